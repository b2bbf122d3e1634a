// Starts the recording of this process, on its main thread.
'use strict';
const { settings, quietly } = require('./settings.cjs');
const { connect } = require('./link.cjs');

/**
 * What `record` answers to a process that has started.
 * @typedef {object} Welcome
 * @property {string | null} cpuProfile The file for a profile by the inspector, where V8's log cannot have the ticks.
 * @property {string | null} allocations The file for the heap profile.
  * @property {string | null} garbage The file for the one with dead objects, if the sampler is ours alone.
 * @property {boolean} hasRoomForLastSnapshot
 */

/**
 * The maps of the built-in arrays are made before V8 logs details. A map's child tells its type and elements kind, so
 * each of them gets one.
 */
function describeArrayMaps() {
  for (const element of [0, 0.5, null]) {
    for (const holes of [0, 1]) {
      const array = JSON.parse(`[${element}]`);
      array[1 + holes] = element;
      array.v8scope = true;
    }
  }
}

/**
 * V8 opens files for each deopt and each new thread, and another user may not.
 * @param {import('./link.cjs').Link} link
 */
function announceChangeOfUser(link) {
  const host = /** @type {any} */ (process);
  for (const name of ['setuid', 'seteuid'].filter((name) => host[name])) {
    const change = host[name];
    host[name] = (/** @type {string | number} */ user) => {
      if (user !== host.geteuid()) quietly(link.prepareForOtherUser);
      return change(user);
    };
  }
}

/** @param {string[] | undefined} launcherFlags `undefined` if the launcher did not start this Node. */
function startRecording(launcherFlags) {
  const flags = launcherFlags || [];
  const link = connect(flags);
  /** @type {Welcome | null} */
  const welcome = link.ask({
    started: {
      pid: process.pid,
      arguments: process.argv.slice(1),
      flags: launcherFlags,
      heapLimit: require('v8').getHeapStatistics().heap_size_limit,
    },
  });
  if (!welcome) return;
  announceChangeOfUser(link);
  if (flags.some((flag) => flag.endsWith('-maps-details'))) describeArrayMaps();
  const { profile, heap, gcStats, allocations, samplesStacks } = settings.run;
  if (profile) require('./loop-reports.cjs').reportLoop(link, Boolean(welcome.cpuProfile));
  if (samplesStacks) require('./workers.cjs').inviteWorkers();
  if (heap || gcStats || allocations || welcome.cpuProfile) require('./schedule.cjs').start(link, welcome, flags);
}

module.exports = { startRecording };
