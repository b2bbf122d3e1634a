// Reads the vital figures of this thread and its process. `attach` evaluates this file too, so it needs no other.
'use strict';
const { readdirSync, readlinkSync } = require('fs');
const { performance } = require('perf_hooks');

// The program may replace these with fakes.
const { cpuUsage, memoryUsage, uptime } = process;
const { now } = Date;
const { eventLoopUtilization } = performance;

/** @param {string[]} names */
function tally(names) {
  /** @type {Record<string, number>} */
  const counts = Object.create(null);
  for (const name of names) counts[name] = (counts[name] || 0) + 1;
  return counts;
}

/** @param {string} descriptor */
function targetOf(descriptor) {
  try {
    // A socket or a pipe has its number in brackets.
    return readlinkSync(`/proc/self/fd/${descriptor}`).replace(/:\[\d+\]$/, '');
  } catch (_error) {
    return '';
  }
}

/** `undefined` where the system does not list them. Those that V8 opens for our log are left out. */
function openDescriptors() {
  try {
    const targets = readdirSync('/dev/fd').map(targetOf).filter((target) => !target.includes('v8scope-hook'));
    const [commonest] = Object.entries(tally(targets)).sort((a, b) => b[1] - a[1]);
    return { count: targets.length, commonest };
  } catch (_error) {
    return undefined;
  }
}

/** `docs/manifest.md` describes the fields. */
module.exports = function readVitals() {
  const { user, system } = cpuUsage();
  const memory = memoryUsage();
  const host = /** @type {any} */ (process);
  return {
    time: now(),
    uptime_ms: uptime() * 1000,
    cpu_ms: (user + system) / 1000,
    busy_ms: eventLoopUtilization && eventLoopUtilization().active,
    rss: memory.rss,
    heap_total: memory.heapTotal,
    heap_used: memory.heapUsed,
    external: memory.external,
    array_buffers: memory.arrayBuffers,
    descriptors: openDescriptors(),
    handles: host.getActiveResourcesInfo && tally(host.getActiveResourcesInfo()),
  };
};
