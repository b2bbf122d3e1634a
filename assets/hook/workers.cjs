// Samples in the program's worker threads. A worker has no socket to `record`, so it asks through the watcher.
'use strict';
const threads = require('worker_threads');
const { settings } = require('./settings.cjs');
const { awaitReply } = require('./replies.cjs');

const { BroadcastChannel, getEnvironmentData, setEnvironmentData, threadId } = threads;
/** The names of the channels to the watcher, and from it to all workers. */
const CHANNELS = { requests: `${settings.address}:requests`, orders: `${settings.address}:orders` };

/** On the main thread, once `record` has answered. Workers that start from now on take samples. Needs Node 15.12. */
function inviteWorkers() {
  if (setEnvironmentData) setEnvironmentData(settings.address, true);
}

/** @returns {import('./link.cjs').Asker} */
function askerOfWorker() {
  const answers = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const replyTo = `${settings.address}:${threadId}`;
  let requests = 0;
  return {
    ask(message) {
      const number = ++requests;
      // An open channel would collect the requests of all other workers.
      const [outgoing, replies] = [CHANNELS.requests, replyTo].map((name) => new BroadcastChannel(name));
      outgoing.postMessage({ number, ask: message, replyTo, answers });
      outgoing.close();
      const answer = awaitReply(/** @type {any} */ (replies), answers, number);
      replies.close();
      return answer;
    },
  };
}

/** In a worker. */
function sampleIfInvited() {
  if (!getEnvironmentData || !getEnvironmentData(settings.address)) return;
  if (/** @type {any} */ (threads).isInternalThread) return;
  const orders = new (require('events').EventEmitter)();
  const channel = new BroadcastChannel(CHANNELS.orders);
  channel.onmessage = (event) => orders.emit(/** @type {any} */ (event).data);
  channel.unref();
  require('./schedule.cjs').startInWorker(askerOfWorker(), orders);
}

module.exports = { CHANNELS, inviteWorkers, sampleIfInvited };
