// Watches the collector and the event loop of the process in which it is evaluated. It sets no global, and its timer
// keeps nothing from exiting. Once nobody reads it, it stops and can be collected.
(() => {
  const TICK_MS = 20;
  const STOP_AFTER_MS = 5000;
  const STUCK_MS = 500;
  const MOST_FRAMES = 64;
  const host = /** @type {any} */ (globalThis);
  const isNode = !host.Deno && Boolean(host.process?.versions?.node) && typeof require === 'function';
  // The program may have replaced the globals of these names.
  const timers = isNode ? require('timers') : host;
  const clock = isNode ? require('perf_hooks').performance : host.performance;
  const Observer = isNode ? require('perf_hooks').PerformanceObserver : undefined;

  let isRunning = false;
  let lastTick = 0;
  let ticksSinceRead = 0;
  let longestGap = 0;
  let longestPause = 0;

  function start() {
    const observer = Observer && new Observer(notePauses);
    observer?.observe({ entryTypes: ['gc'] });
    const timer = timers.setInterval(() => {
      const now = clock.now();
      longestGap = Math.max(longestGap, now - lastTick);
      lastTick = now;
      if (++ticksSinceRead * TICK_MS < STOP_AFTER_MS) return;
      timers.clearInterval(timer);
      observer?.disconnect();
      isRunning = false;
    }, TICK_MS);
    if (host.Deno) host.Deno.unrefTimer(Number(timer));
    else timer.unref?.();
  }

  /** @param {import('perf_hooks').PerformanceObserverEntryList} list */
  function notePauses(list) {
    for (const entry of list.getEntries()) longestPause = Math.max(longestPause, entry.duration);
  }

  /** The inspector has interrupted the program, so its frames are below ours. The user's own comes first. */
  function runningLine() {
    const { prepareStackTrace, stackTraceLimit } = Error;
    try {
      Error.prepareStackTrace = (_error, frames) => frames;
      Error.stackTraceLimit = MOST_FRAMES;
      const all = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack));
      const frames = all.filter((frame) => !/^(node:|ext:|$)/.test(frame.getFileName() ?? ''));
      const frame = frames.find((frame) => !frame.getFileName()?.includes('node_modules')) ?? frames[0];
      return { function: frame.getFunctionName() ?? '', script: frame.getFileName(), line: frame.getLineNumber(), column: frame.getColumnNumber() };
    } catch (_error) {
      return undefined;
    } finally {
      Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
      Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
    }
  }

  return {
    read() {
      const now = clock.now();
      if (!isRunning) {
        isRunning = true;
        lastTick = now;
        // The inspector interrupts the program anywhere, even while the runtime rearranges its timers.
        Promise.resolve().then(start).catch(() => {});
      }
      const cpu = host.process?.cpuUsage?.();
      const delay = Math.max(longestGap, now - lastTick, TICK_MS) - TICK_MS;
      const reading = {
        rss: isNode ? process.memoryUsage.rss() : host.Deno?.memoryUsage().rss,
        cpuMicros: cpu && cpu.user + cpu.system,
        pauseMillis: isNode ? longestPause : undefined,
        // A browser slows the timers of a hidden page.
        delayMillis: host.document?.hidden ? undefined : delay,
        stuckAt: now - lastTick > STUCK_MS ? runningLine() : undefined,
      };
      ticksSinceRead = 0;
      longestGap = 0;
      longestPause = 0;
      return reading;
    },
  };
})();
