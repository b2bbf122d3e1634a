// Closes the inspector once all these processes are gone, as after `pkill -9 v8scope`. It ends with that inspector.
(/** @param {number[]} pids */ (pids) => {
  const CHECK_EVERY_MS = 1000;
  const inspector = require('inspector');
  const timers = require('timers');
  const url = inspector.url();

  /** @param {number} pid */
  function isGone(pid) {
    try {
      process.kill(pid, 0);
      return false;
    } catch (error) {
      return /** @type {NodeJS.ErrnoException} */ (error).code === 'ESRCH';
    }
  }

  function start() {
    const timer = timers.setInterval(() => {
      if (inspector.url() !== url) timers.clearInterval(timer);
      else if (pids.every(isGone)) inspector.close();
    }, CHECK_EVERY_MS);
    timer.unref();
  }

  // The inspector interrupts the program anywhere, even while Node rearranges its timers.
  Promise.resolve().then(start);
})
