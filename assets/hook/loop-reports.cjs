// Sends `record` what the watch on the event loop has seen.
'use strict';

const { LoopWatch } = require('./loop.cjs');

const { now } = Date;

const SHORTEST_REPORT_MS = 250;
/** Reports grow rarer as a run goes on, so that the manifest stays small. */
const REPORTS_PER_AGE = 100;

/** @param {import('./link.cjs').Link} link */
function reportLoop(link) {
  let lastReport = now();
  let listensForExit = false;

  /** @param {(request: object) => void} send */
  function report(send) {
    lastReport = now();
    const seen = Object.assign({ time: lastReport }, watch.take());
    if (seen.waits.length + seen.turning.length > 0) send({ ask: { sawLoop: seen } });
  }

  const watch = new LoopWatch(() => {
    if (watch.hasTraced && !listensForExit) process.on('exit', () => report(link.call));
    listensForExit = watch.hasTraced;
    if (now() - lastReport >= Math.max(SHORTEST_REPORT_MS, (now() - watch.start) / REPORTS_PER_AGE)) report(link.post);
  });
  link.orders.on('end', () => watch.end());
  watch.begin();
}

module.exports = { reportLoop };
