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
const { everyMs, gcStats, samplesStacks } = settings.run;

/**
 * The wait starts after each sample, so the program gets to run however long one takes.
 * @param {() => void} take
 * @param {() => boolean} hasEnded
 */
function repeat(take, hasEnded) {
  if (everyMs === 0) return;
  setTimeout(() => {
    take();
    if (!hasEnded()) repeat(take, hasEnded);
  }, everyMs).unref();
}

/**
 * @param {import('./link.cjs').Link} link
 * @param {import('./recording.cjs').Welcome} welcome
 * @param {string[]} flags Those that the launcher has added.
 */
function start(link, welcome, flags) {
  const sampler = new Sampler(link, welcome, flags);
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

  function takeSample() {
    whileSampling(() => sampler.takeSample(false));
  }

  function takeLastSamples() {
    whileSampling(() => {
      link.ask('takesLastSamples');
      if (sampler.stretch) link.call({ interrupts: false });
      sampler.finishCpuProfile();
      if (gcStats || samplesStacks) sampler.takeSample(true);
      sampler.finishAllocations();
    });
    hasEnded = true;
  }

  delayStopSignals(link, takeLastSamples);
  process.on('exit', takeLastSamples);
  link.orders.on('snapshot', takeSample);
  link.orders.on('end', () => {
    whileSampling(() => sampler.finishCpuProfile());
    hasEnded = true;
  });
  repeat(takeSample, () => hasEnded);
  if (welcome.allocations) setInterval(() => whileSampling(() => sampler.saveAllocations()), SAVE_ALLOCATIONS_MS).unref();
  if (sampler.stretch) {
    // A program that makes garbage may never return to its loop, so the watcher interrupts it.
    /** @type {any} */ (process)[Symbol.for('v8scope')].look = () => !hasEnded && quietly(() => sampler.lookAtGarbage());
    link.post({ interrupts: true });
  }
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

/**
 * A pool may start thousands of workers, so only one that has taken a sample takes another at its end.
 * @param {import('./link.cjs').Asker} link
 * @param {import('events').EventEmitter} orders
 */
function startInWorker(link, orders) {
  const sampler = new Sampler(link, { cpuProfile: null, allocations: null, garbage: null, hasRoomForLastSnapshot: false }, []);
  let hasSampled = false;
  let hasEnded = false;

  /** @param {boolean} isLast */
  function takeSample(isLast) {
    if (!hasEnded) quietly(() => sampler.takeSample(isLast));
    hasSampled = true;
  }

  process.on('exit', () => hasSampled && takeSample(true));
  orders.on('snapshot', () => takeSample(false));
  orders.on('end', () => (hasEnded = true));
  repeat(() => takeSample(false), () => hasEnded);
}

module.exports = { start, startInWorker };
