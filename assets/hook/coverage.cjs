// Tells whether the program takes code coverage. V8 drops the counters of that when an inspector session switches the
// debugger or the CPU profiler off.
'use strict';
const { Session } = require('inspector');

let isCovered = Boolean(process.env.NODE_V8_COVERAGE) || process.execArgv.includes('--experimental-test-coverage');

const prototype = /** @type {any} */ (Session.prototype);
const { post } = prototype;
prototype.post = function (/** @type {unknown[]} */ ...message) {
  if (message[0] === 'Profiler.startPreciseCoverage') isCovered = true;
  return post.apply(this, message);
};

module.exports = { takesCoverage: () => isCovered };
