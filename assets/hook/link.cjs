// The main thread's end of the connection to `record`. A worker thread, the watcher, holds the socket, so that logging
// can be switched off while the main thread is busy.
'use strict';
const { EventEmitter } = require('events');
const path = require('path');
const { setFlagsFromString } = require('v8');
const { MessageChannel, Worker } = require('worker_threads');
const { settings, quietly } = require('./settings.cjs');
const { awaitReply } = require('./replies.cjs');
const { CHANNELS } = require('./workers.cjs');

/** A watcher with V8's defaults would reserve more address space than `ulimit -v` may leave. */
const WATCHER_LIMITS = { codeRangeSizeMb: 8, maxYoungGenerationSizeMb: 4, stackSizeMb: 1 };

/**
 * Numbers that both threads read and write, each in an array of one.
 * @typedef {object} Shared
 * @property {Int32Array} answers How many requests the watcher has answered.
 * @property {Int32Array} stopSignal The signal that is being delayed, or 0.
 * @property {Int32Array} isSampling 1 while the main thread takes a sample.
 */

/**
 * @typedef {object} Link
 * @property {(message: object | string) => any} ask Blocks until `record` answers. The answer is `null` if it has gone.
 * @property {(request: object) => any} call The same, for what the watcher answers itself.
 * @property {(request: object) => void} post The same, without waiting.
 * @property {() => void} prepareForOtherUser
 * @property {EventEmitter} orders Emits `snapshot`, `stop` and `end`.
 * @property {Shared} shared
 */

/** @typedef {Pick<Link, 'ask'>} Asker */

/**
 * The flags that switch all logging off, and those that switch it on again. `--no-log` comes last, since a thread that
 * starts with a profiler and no log aborts the process.
 * @param {string[]} flags
 */
function switchesFor(flags) {
  const logging = flags.filter((flag) => /^--(prof|log-[a-z-]+|trace-maps|trace-ic)$/.test(flag));
  if (logging.length === 0) return { off: [], on: [] };
  if (logging.includes('--prof')) logging.push('--prof-cpp');
  const on = ['--log', ...logging];
  return { off: on.map((flag) => flag.replace('--', '--no-')).reverse(), on };
}

/**
 * V8 reads its flags as it sets up a thread, so they are changed for that moment. The watcher then has no profiler and
 * no log, and makes no idle collection that would show among the program's.
 * @param {string[]} flags
 * @param {Shared} shared
 * @param {import('worker_threads').MessagePort} replies
 */
function startWatcher(flags, shared, replies) {
  const { off, on } = switchesFor(flags);
  const isLogging = on.length > 0;
  const reducesMemory = !process.execArgv.some((option) => /^--no-?memory[-_]reducer/.test(option));
  // The main thread logs on until the worker is made. Should the worker be quick enough to open a log, it has a name of
  // another form, and `record` deletes it.
  if (isLogging) setFlagsFromString('--no-prof --no-prof-cpp --no-logfile-per-isolate');
  if (reducesMemory) setFlagsFromString('--no-memory-reducer');
  const restored = [...(reducesMemory ? ['--memory-reducer'] : []), ...(isLogging ? ['--logfile-per-isolate'] : [])];
  const opensFileAtDeopt = flags.includes('--redirect-code-traces');
  const channels = settings.run.samplesStacks ? CHANNELS : null;
  // Node announces a worker to the program's `process.on('worker')` in the next tick.
  const { nextTick } = process;
  process.nextTick = () => {};
  try {
    return new Worker(path.join(__dirname, 'watcher.cjs'), {
      workerData: { address: settings.address, channels, replies, restored, off, on, opensFileAtDeopt, shared },
      transferList: [replies],
      // A warning from the watcher would keep the program from exiting until that output was read.
      // The internals are for `stop-signals.cjs`, and the option holds in this thread alone.
      execArgv: ['--no-warnings', '--expose-internals'],
      env: {},
      stdout: true,
      stderr: true,
      resourceLimits: WATCHER_LIMITS,
    });
  } finally {
    process.nextTick = nextTick;
    if (isLogging) setFlagsFromString(off.join(' '));
  }
}

/**
 * @param {string[]} flags Those that the launcher has added.
 * @returns {Link}
 */
function connect(flags) {
  const cell = () => new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const shared = { answers: cell(), stopSignal: cell(), isSampling: cell() };
  const { port1: replies, port2 } = new MessageChannel();
  const orders = new EventEmitter();
  let requests = 0;

  /** @param {object} request */
  function call(request) {
    const number = ++requests;
    watcher.postMessage(Object.assign({ number }, request));
    return awaitReply(replies, shared.answers, number);
  }

  function prepareForOtherUser() {
    call({ ask: 'changesUser' });
    // A later thread can only log to a temporary file, whose size `record` cannot see.
    const channel = quietly(() => require('diagnostics_channel').channel('worker_threads'));
    if (channel) channel.subscribe(() => call({ ask: 'startedUnseenThread' }));
  }

  const watcher = startWatcher(flags, shared, port2);
  watcher.on('message', (order) => orders.emit(order));
  watcher.on('error', () => {});
  watcher.unref();
  return {
    ask: (message) => call({ ask: message }),
    call,
    post: (request) => watcher.postMessage(request),
    prepareForOtherUser,
    orders,
    shared,
  };
}

module.exports = { connect };
