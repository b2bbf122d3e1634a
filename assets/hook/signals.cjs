// Delays the signals that would end the process, for as long as the program has no listener of its own for them.
// A program that listens decides for itself, and must not see another listener: some only exit if theirs is the last.
'use strict';
const { constants } = require('os');

/** @type {NodeJS.Signals[]} */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/**
 * @param {() => void} beforeStop
 * @param {() => void} onChange
 * @returns {() => string[]} The signals that are being delayed.
 */
function delayStopSignals(beforeStop, onChange) {
  const kill = process.kill;
  /** @type {NodeJS.EventEmitter} */
  const events = process;
  const delayed = () => STOP_SIGNALS.filter((signal) => events.listeners(signal).includes(stop));

  /** @param {NodeJS.Signals} signal */
  function stop(signal) {
    beforeStop();
    events.removeListener(signal, stop);
    kill.call(process, process.pid, signal);
  }

  // This must come before Node's own listener, which starts to watch the signal if nothing does.
  events.prependListener('newListener', (signal, listener) => {
    if (listener === stop || !STOP_SIGNALS.includes(signal)) return;
    events.removeListener(signal, stop);
    onChange();
  });
  events.on('removeListener', (signal, listener) => {
    if (listener === stop || !STOP_SIGNALS.includes(signal) || events.listenerCount(signal) > 0) return;
    events.on(signal, stop);
    onChange();
  });

  // A process that signals itself expects to run no further.
  process.kill = function (pid, given = 'SIGTERM') {
    const signal = delayed().find((name) => name === given || constants.signals[name] === given);
    if (signal && Number(pid) === process.pid) stop(signal);
    return kill.call(process, pid, given);
  };

  for (const signal of STOP_SIGNALS) {
    if (events.listenerCount(signal) === 0) events.on(signal, stop);
  }
  return delayed;
}

module.exports = { delayStopSignals };
