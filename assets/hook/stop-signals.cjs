// Runs in the watcher. It delays a signal that would end the process, so that the main thread can take its last
// samples. If the main thread is too busy for that, the signal takes its course.
'use strict';
const { constants } = require('os');

/** How long a busy program runs on after a signal that would have ended it. */
const PATIENCE_MS = 1000;
const CHECK_MS = 50;
/** From Node 24, `process.binding` no longer has the handle for signals. */
const BINDINGS = 'internal/test/binding';

/**
 * @param {import('./link.cjs').Shared} shared
 * @param {import('worker_threads').MessagePort} main
 */
function watchStopSignals(shared, main) {
  /** @type {Map<string, { close(): void }>} */
  const handles = new Map();
  let firstSignalTime = 0;

  /** @param {number} signal */
  function endProcess(signal) {
    delayOnly([]);
    process.kill(process.pid, signal);
  }

  /** @param {number} signal */
  function delay(signal) {
    if (firstSignalTime) {
      // A launcher such as npm repeats a signal at once. A later one is from someone who will not wait for a sample.
      if (Date.now() - firstSignalTime > PATIENCE_MS) endProcess(signal);
      return;
    }
    firstSignalTime = Date.now();
    Atomics.store(shared.stopSignal, 0, signal);
    main.postMessage('stop');
    let lastSamplingTime = firstSignalTime;
    setInterval(() => {
      if (Atomics.load(shared.isSampling, 0)) lastSamplingTime = Date.now();
      else if (Date.now() - lastSamplingTime > PATIENCE_MS) endProcess(signal);
    }, CHECK_MS);
  }

  /**
   * Node gives a worker no signal events, but has the native handle for them. Without that, no signal is delayed.
   * @param {string} name
   */
  function listenFor(name) {
    try {
      const handle = new (require(BINDINGS).internalBinding('signal_wrap').Signal)();
      handle.onsignal = delay;
      handle.start(constants.signals[/** @type {NodeJS.Signals} */ (name)]);
      handles.set(name, handle);
    } catch (_error) {
      // The signal keeps its default.
    }
  }

  /** @param {string[]} names */
  function delayOnly(names) {
    for (const [name, handle] of handles) {
      if (names.includes(name)) continue;
      handle.close();
      handles.delete(name);
    }
    names.filter((name) => !handles.has(name)).forEach(listenFor);
  }

  return { delayOnly };
}

module.exports = { watchStopSignals };
