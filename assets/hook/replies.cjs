// Waiting for the watcher's reply, in a thread that must not return to its event loop meanwhile.
'use strict';
const { receiveMessageOnPort } = require('worker_threads');

/** An answer takes a millisecond, and the watcher's start some tens. After this the program goes on without. */
const ANSWER_LIMIT_MS = 10000;

/**
 * The answers to earlier requests come first, if those have been given up.
 * @param {import('worker_threads').MessagePort} replies
 * @param {Int32Array} answers The watcher adds one to it after each reply.
 * @param {number} number Of the request.
 * @returns {any} `null` if none comes.
 */
function awaitReply(replies, answers, number) {
  for (;;) {
    const answered = Atomics.load(answers, 0);
    const reply = receiveMessageOnPort(replies);
    if (reply && reply.message.number === number) return reply.message.answer;
    if (!reply && Atomics.wait(answers, 0, answered, ANSWER_LIMIT_MS) === 'timed-out') return null;
  }
}

module.exports = { awaitReply };
