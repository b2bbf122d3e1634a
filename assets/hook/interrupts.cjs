// Runs in the watcher. It has the main thread look at its garbage, wherever that is in the program.
'use strict';

const { Session } = require('inspector');

const FIRST_DELAY_MS = 50;
const LONGEST_DELAY_MS = 1000;
const BACK_OFF = 1.2;
const LOOK = { expression: "process[Symbol.for('v8scope')].look()\n//# sourceURL=node:v8scope", silent: true };

/** @type {NodeJS.Timeout | undefined} */
let timer;
/** @type {import('inspector').Session | undefined} */
let session;

/**
 * Node announces an open session as it exits, and waits for it. So each lasts for one look.
 * @param {number} delay
 */
function lookIn(delay) {
  timer = setTimeout(() => {
    session = new Session();
    session.connectToMainThread();
    session.post('Runtime.evaluate', LOOK, (error, answer) => {
      if (error) return;
      disconnect();
      const wantsMore = /** @type {{result: {value?: boolean}}} */ (answer).result.value;
      if (wantsMore) lookIn(Math.min(delay * BACK_OFF, LONGEST_DELAY_MS));
    });
  }, delay);
}

function disconnect() {
  if (session) session.disconnect();
  session = undefined;
}

/** @param {boolean} areWanted */
function setInterrupts(areWanted) {
  clearTimeout(timer);
  disconnect();
  if (areWanted) lookIn(FIRST_DELAY_MS);
}

module.exports = { setInterrupts };
