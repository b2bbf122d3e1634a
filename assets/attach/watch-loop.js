// Runs the hook's watch on the event loop, for as long as someone reads it.
(/** @type {typeof import('../hook/loop.cjs')} */ { LoopWatch, canWatch }) => {
  if (!canWatch) return undefined;
  const STOP_AFTER_LOOKS = 200;
  let looksSinceRead = 0;
  const watch = new LoopWatch(true, () => {
    if (++looksSinceRead > STOP_AFTER_LOOKS) watch.end();
  });
  // The inspector interrupts the program anywhere, even while the runtime rearranges its timers.
  Promise.resolve().then(() => watch.begin()).catch(() => {});
  return {
    read() {
      looksSinceRead = 0;
      return { waits: watch.take().waits };
    },
    end() {
      watch.end();
      return this.read();
    },
  };
}
