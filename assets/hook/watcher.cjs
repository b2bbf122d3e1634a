// The thread that holds the socket to `record`. It sets the V8 flags that `record` orders, which are the whole
// process's, and passes the main thread's questions on. Once the socket closes, all logging ends.
'use strict';
const { closeSync, openSync } = require('fs');
const net = require('net');
const { setFlagsFromString } = require('v8');
const { BroadcastChannel, parentPort, workerData } = require('worker_threads');

/** V8 aborts if it cannot open a file at a deopt. The launcher logs deopts only with a limit far above this. */
const MOST_DESCRIPTORS_WITH_DEOPTS = 4096;
const DESCRIPTOR_CHECK_MS = 20;
/** Lets a thread that is starting with a profiler get past V8's check for a log. */
const LOG_OFF_DELAY_MS = 100;

/**
 * @typedef {object} WatcherData
 * @property {string} address
 * @property {{ requests: string, orders: string } | null} channels To the program's workers, if they take samples.
 * @property {MessagePort} replies
 * @property {string[]} restored The flags that were changed for this thread's start, as they were before.
 * @property {string[]} off The flags that end logging.
 * @property {string[]} on The flags that resume it.
 * @property {boolean} opensFileAtDeopt
 * @property {import('./link.cjs').Shared} shared
 */

/** @type {WatcherData} */
const { address, channels, replies, restored, off, on, opensFileAtDeopt, shared } = workerData;
const main = /** @type {import('worker_threads').MessagePort} */ (parentPort);
const socket = net.connect(address);
/** @type {((answer: unknown) => void)[]} In the order of asking, which is that of the answers. */
const waiting = [];
/** @type {ReturnType<import('./stop-signals.cjs').watchStopSignals> | undefined} */
let stopSignals;
let hasStarted = false;
let hasEnded = false;

/** @param {string[]} flags */
function setFlags(flags) {
  if (flags.length > 0) setFlagsFromString(flags.join(' '));
}

/**
 * @param {unknown} message
 * @param {(answer: unknown) => void} takeAnswer
 */
function ask(message, takeAnswer) {
  if (hasEnded) return takeAnswer(null);
  waiting.push(takeAnswer);
  socket.write(`${JSON.stringify(message)}\n`);
}

/**
 * @param {string} name
 * @param {unknown} message
 */
function broadcast(name, message) {
  const channel = new BroadcastChannel(name);
  channel.postMessage(message);
  channel.close();
}

/** @param {string} order */
function tellAll(order) {
  main.postMessage(order);
  if (channels && BroadcastChannel) broadcast(channels.orders, order);
}

/** @param {{ flags?: string[], answer?: unknown, order?: string }} message */
function obey({ flags = [], answer, order }) {
  if (!hasStarted && answer) startLogging();
  setFlags(flags);
  if (order === 'end') end();
  else if (order) tellAll(order);
  const takeAnswer = answer === undefined ? undefined : waiting.shift();
  if (takeAnswer) takeAnswer(answer);
}

function startLogging() {
  hasStarted = true;
  setFlags(on);
  if (opensFileAtDeopt) watchDescriptors();
}

function lowestFreeDescriptor() {
  try {
    const descriptor = openSync(__filename, 'r');
    closeSync(descriptor);
    return descriptor;
  } catch (_error) {
    return Infinity;
  }
}

function watchDescriptors() {
  const timer = setInterval(() => {
    if (lowestFreeDescriptor() < MOST_DESCRIPTORS_WITH_DEOPTS) return;
    clearInterval(timer);
    setFlags(['--no-log-deopt']);
    ask('hasManyDescriptors', () => {});
  }, DESCRIPTOR_CHECK_MS);
  socket.on('close', () => clearInterval(timer));
}

function end() {
  if (hasEnded) return;
  hasEnded = true;
  setFlags(off.slice(0, -1));
  setTimeout(() => setFlags(off.slice(-1)), LOG_OFF_DELAY_MS);
  socket.destroy();
  if (stopSignals) stopSignals.delayOnly([]);
  tellAll('end');
  for (const takeAnswer of waiting.splice(0)) takeAnswer(null);
}

/** @param {{ number?: number, ask?: unknown, delaySignals?: string[], interrupts?: boolean }} request */
function serve(request) {
  /** @param {unknown} answer */
  function reply(answer) {
    if (!request.number) return;
    replies.postMessage({ number: request.number, answer });
    Atomics.add(shared.answers, 0, 1);
    Atomics.notify(shared.answers, 0);
  }

  if (request.interrupts !== undefined) {
    require('./interrupts.cjs').setInterrupts(request.interrupts);
    return reply(true);
  }
  if (!request.delaySignals) return ask(request.ask, reply);
  if (!stopSignals) stopSignals = require('./stop-signals.cjs').watchStopSignals(shared, main);
  stopSignals.delayOnly(hasEnded ? [] : request.delaySignals);
  reply(true);
}

/** @param {{ number: number, ask: unknown, replyTo: string, answers: Int32Array }} request */
function serveWorker(request) {
  ask(request.ask, (answer) => {
    broadcast(request.replyTo, { number: request.number, answer });
    Atomics.add(request.answers, 0, 1);
    Atomics.notify(request.answers, 0);
  });
}

let unfinishedLine = '';
socket.setEncoding('utf8');
socket.on('data', (text) => {
  const lines = (unfinishedLine + text).split('\n');
  unfinishedLine = lines.pop() || '';
  for (const line of lines) if (!hasEnded) obey(JSON.parse(line));
});
socket.on('error', end);
socket.on('close', end);
main.on('message', serve);
if (channels && BroadcastChannel) {
  new BroadcastChannel(channels.requests).onmessage = (event) => serveWorker(/** @type {any} */ (event).data);
}
setFlags(restored);
