// Has the watcher delay the signals that would end the process, for as long as the program does not listen for them.
// A program that listens decides for itself. It sees no listener of ours, since some only exit if theirs is the last.
'use strict';
const { constants } = require('os');
const { quietly } = require('./settings.cjs');

/** @type {NodeJS.Signals[]} */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Node's own handler of these signals does this, and no longer runs once they have been listened for. */
function leaveRawMode() {
  if (require('tty').isatty(0) && process.stdin.isRaw) process.stdin.setRawMode(false);
}

/**
 * @param {import('./link.cjs').Link} link
 * @param {() => void} beforeStop
 */
function delayStopSignals(link, beforeStop) {
  const { kill } = process;
  const unheard = () => STOP_SIGNALS.filter((signal) => process.listenerCount(signal) === 0);

  /** @param {string | number} signal */
  function stop(signal) {
    quietly(beforeStop);
    quietly(leaveRawMode);
    link.call({ delaySignals: [] });
    return kill.call(process, process.pid, signal);
  }

  function stopIfSignalled() {
    const signal = Atomics.load(link.shared.stopSignal, 0);
    if (signal) stop(signal);
  }

  link.orders.on('stop', stopIfSignalled);
  // The task that was running may be the program's last, and its parent must still see the signal in its status.
  process.on('exit', stopIfSignalled);

  /** @type {NodeJS.EventEmitter} */
  const events = process;
  events.on('newListener', (name) => {
    if (STOP_SIGNALS.includes(name)) link.call({ delaySignals: unheard().filter((signal) => signal !== name) });
  });
  events.on('removeListener', (name) => {
    if (STOP_SIGNALS.includes(name)) link.post({ delaySignals: unheard() });
  });

  // A process that signals itself expects to run no further.
  process.kill = function (pid, given = 'SIGTERM') {
    const isFatal = unheard().some((signal) => signal === given || constants.signals[signal] === given);
    return isFatal && Number(pid) === process.pid ? stop(given) : kill.call(process, pid, given);
  };

  link.call({ delaySignals: unheard() });
}

module.exports = { delayStopSignals };
