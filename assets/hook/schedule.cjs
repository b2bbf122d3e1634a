// When samples are taken: periodically, on request, and last before the process ends.
'use strict';
// The program may replace the global ones with fakes.
const { setInterval, setTimeout } = require('timers');
const { settings, quietly } = require('./settings.cjs');
const { Sampler } = require('./samples.cjs');
const { delayStopSignals } = require('./signals.cjs');

const SAVE_ALLOCATIONS_MS = 2000;
/** The inspector keeps a CPU profile in the program's memory until it ends. */
const LONGEST_CPU_PROFILE_MS = 10 * 60 * 1000;
const { uptime } = process;

/**
 * @param {import('./link.cjs').Link} link
 * @param {import('./recording.cjs').Welcome} welcome
 * @param {string[]} flags Those that the launcher has added.
 */
function start(link, welcome, flags) {
  const { everyMs, gcStats } = settings.run;
  const sampler = new Sampler(link, welcome, flags);
  /** @type {{ file: string, uptime: number }[]} */
  const periodic = [];
  let hasEnded = false;

  /**
   * The watcher lets a sample finish before a delayed signal takes its course.
   * @param {() => void} take
   */
  function whileSampling(take) {
    if (hasEnded) return;
    Atomics.store(link.shared.isSampling, 0, 1);
    quietly(take);
    Atomics.store(link.shared.isSampling, 0, 0);
  }

  function takePeriodicSamples() {
    sampler.takeObjectStatistics();
    const file = sampler.takeSnapshot();
    if (file) periodic.push({ file, uptime: uptime() });
  }

  // The wait starts after each sample, so the program gets to run however long one takes.
  function sampleLater() {
    setTimeout(() => {
      whileSampling(takePeriodicSamples);
      if (!hasEnded) sampleLater();
    }, everyMs).unref();
  }

  /** @param {boolean} hasFinished Then its data may be gone, and a last snapshot would hide that it grew. */
  function takeLastSamples(hasFinished) {
    whileSampling(() => {
      link.ask('takesLastSamples');
      sampler.finishCpuProfile();
      // A verdict rests on the last step of a series, so that step must not be much shorter than the others.
      const latest = periodic[periodic.length - 1];
      const isTooRecent = periodic.length > 1 && (uptime() - latest.uptime) * 1000 < everyMs / 2;
      if (!(hasFinished && sampler.hasShrunkSinceSeries())) {
        sampler.takeObjectStatistics();
        sampler.takeSnapshot(isTooRecent ? latest.file : undefined);
      }
      sampler.finishAllocations();
    });
    hasEnded = true;
  }

  delayStopSignals(link, () => takeLastSamples(false));
  process.on('exit', () => takeLastSamples(true));
  link.orders.on('snapshot', () => whileSampling(() => sampler.takeSnapshot()));
  link.orders.on('end', () => {
    whileSampling(() => sampler.finishCpuProfile());
    hasEnded = true;
  });
  if (everyMs > 0) sampleLater();
  if (welcome.allocations) setInterval(() => whileSampling(() => sampler.saveAllocations()), SAVE_ALLOCATIONS_MS).unref();
  if (welcome.cpuProfile) setTimeout(() => whileSampling(() => sampler.finishCpuProfile()), LONGEST_CPU_PROFILE_MS).unref();
  if (gcStats) afterFullCollections(() => whileSampling(() => sampler.flushTrace()));
}

/** @param {() => void} action */
function afterFullCollections(action) {
  const { PerformanceObserver, constants } = require('perf_hooks');
  /** @param {{ detail?: any, kind?: number, name: string }} entry Up to Node 14 an entry has no `detail`. */
  const isFull = (entry) => (entry.detail || entry).kind === constants.NODE_PERFORMANCE_GC_MAJOR;
  const observer = new PerformanceObserver((list) => {
    if (list.getEntries().some(isFull)) action();
  });
  observer.observe({ entryTypes: ['gc'] });
}

module.exports = { start };
