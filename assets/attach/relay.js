// Passes inspector messages between the main thread and v8scope, one JSON line each, so that the inspector's own port
// can be closed. It listens nowhere: it calls v8scope on loopback, and each side proves itself with a word that only
// the two know.
'use strict';
const { parentPort, threadId, workerData } = require('worker_threads');

/** @type {{ port: number, greeting: string, response: string, hasLeft: Int32Array }} */
const { port, greeting, response, hasLeft } = workerData;
const session = new (require('inspector').Session)();
const socket = require('net').connect({ host: '127.0.0.1', port, noDelay: true });
let isTrusted = false;

/** @param {object} message */
function send(message) {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/** The system's number for this thread, by which traces name it. */
function systemThreadId() {
  try {
    return Number(require('fs').readlinkSync('/proc/thread-self').split('/').pop());
  } catch (_error) {
    return undefined;
  }
}

/** @param {string} line */
function take(line) {
  if (isTrusted) {
    const { id, method, params } = JSON.parse(line);
    session.post(method, params, (error, result) => {
      send(error ? { id, error: { message: error.message.replace(/^Inspector error \S+ /, '') } } : { id, result });
    });
  } else if (line === response) {
    isTrusted = true;
    session.connectToMainThread();
    send({ method: 'Relay.connected', params: { threadId: systemThreadId() } });
  } else {
    leave();
  }
}

// Disconnecting stops the profilers that v8scope has started, however v8scope has gone. The main thread then ends this
// one: a worker that ends by itself may be torn down while the main thread still writes to it.
function leave() {
  if (Atomics.load(hasLeft, 0)) return;
  if (isTrusted) session.disconnect();
  isTrusted = false;
  socket.destroy();
  parentPort?.postMessage('left');
  Atomics.store(hasLeft, 0, 1);
  Atomics.notify(hasLeft, 0);
}

session.on('inspectorNotification', (/** @type {{ params: any }} */ event) => {
  const isAboutRelay = event.params?.workerInfo?.workerId === String(threadId);
  if (!isAboutRelay) send(event);
});
parentPort?.on('message', () => send({ method: 'Relay.programEnded' }));
require('readline').createInterface({ input: socket }).on('line', take).on('error', leave);
socket.on('error', leave);
socket.on('close', leave);
socket.write(`${greeting}\n`);
