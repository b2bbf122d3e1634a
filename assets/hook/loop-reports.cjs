// Sends `record` what the watch on the event loop has seen.
'use strict';

const { LoopWatch, canWatch } = require('./loop.cjs');

const { now } = Date;

const SHORTEST_REPORT_MS = 250;
/** Reports grow rarer as a run goes on, so that the manifest stays small. */
const REPORTS_PER_AGE = 100;

/**
 * @param {import('./link.cjs').Link} link
 * @param {boolean} isInterrupted Whether the inspector takes the profile.
 */
function reportLoop(link, isInterrupted) {
  if (!canWatch) return;
  let lastReport = now();
  let listensForExit = false;

  /** @param {(request: object) => void} send */
  function report(send) {
    lastReport = now();
    send({ ask: { sawLoop: Object.assign({ time: lastReport }, watch.take()) } });
  }

  const watch = new LoopWatch(isInterrupted, () => {
    if (!listensForExit) process.on('exit', () => report(link.call));
    listensForExit = true;
    if (now() - lastReport >= Math.max(SHORTEST_REPORT_MS, (now() - watch.start) / REPORTS_PER_AGE)) report(link.post);
  });
  link.orders.on('end', () => watch.end());
  watch.begin();
  // A program that never waits sends no other.
  report(link.post);
}

module.exports = { reportLoop };
