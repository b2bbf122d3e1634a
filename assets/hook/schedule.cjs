// When samples are taken: periodically, on request, and last before the process ends.
'use strict';
const { writeFileSync } = require('fs');
// The program may replace the global ones with fakes.
const { setInterval, setTimeout } = require('timers');
const { settings, quietly } = require('./redirect.cjs');
const samples = require('./samples.cjs');
const { delayStopSignals } = require('./signals.cjs');

const HEARTBEAT_MS = 500;
const SAVE_ALLOCATIONS_MS = 2000;
const { uptime } = process;

/** @param {string} marker It tells `record` what this process is doing, and by its time that its loop still turns. */
function start(marker) {
  const takesRequests = settings.heap && process.platform !== 'win32';
  const delayedSignals = delayStopSignals(() => takeLastSamples(false), () => report());
  /** @type {{ file: string, uptime: number }[]} */
  const periodic = [];
  let hasEnded = false;

  /** @param {string[]} states */
  function report(...states) {
    const words = [...states, ...delayedSignals(), takesRequests ? 'SIGUSR2' : ''];
    quietly(() => writeFileSync(marker, words.join(' ')));
  }

  /**
   * @param {boolean} withStatistics
   * @param {string} [replacedSnapshot]
   */
  function takeSamples(withStatistics, replacedSnapshot) {
    report('sampling');
    if (withStatistics) samples.takeObjectStatistics();
    const file = samples.takeSnapshot(replacedSnapshot);
    report();
    return file;
  }

  // The wait starts after each sample, so the program gets to run however long one takes.
  function sampleLater() {
    setTimeout(() => {
      const file = takeSamples(true);
      if (file) periodic.push({ file, uptime: uptime() });
      sampleLater();
    }, settings.everyMs).unref();
  }

  /** @param {boolean} hasFinished Then its data may be gone, and a last snapshot would hide that it grew. */
  function takeLastSamples(hasFinished) {
    if (hasEnded) return;
    hasEnded = true;
    // A verdict rests on the last step of a series, so that step must not be much shorter than the others.
    const latest = periodic[periodic.length - 1];
    const isTooRecent = periodic.length > 1 && (uptime() - latest.uptime) * 1000 < settings.everyMs / 2;
    const isTooLate = hasFinished && quietly(samples.hasShrunkSinceSeries);
    if (!isTooLate) takeSamples(true, isTooRecent ? latest.file : undefined);
    samples.finishAllocations();
  }

  process.on('exit', () => takeLastSamples(true));
  if (takesRequests) process.on('SIGUSR2', () => takeSamples(false));
  if (settings.everyMs > 0) sampleLater();
  if (settings.allocations) setInterval(samples.saveAllocations, SAVE_ALLOCATIONS_MS).unref();
  if (settings.gcStats) flushAfterFullCollections();
  setInterval(() => report(), HEARTBEAT_MS).unref();
  report();
}

function flushAfterFullCollections() {
  const { PerformanceObserver, constants } = require('perf_hooks');
  /** @param {{ detail?: any, kind?: number, name: string }} entry Up to Node 14 an entry has no `detail`. */
  const isFull = (entry) => (entry.detail || entry).kind === constants.NODE_PERFORMANCE_GC_MAJOR;
  const observer = new PerformanceObserver((list) => {
    if (list.getEntries().some(isFull)) quietly(samples.flushTrace);
  });
  observer.observe({ entryTypes: ['gc'] });
}

module.exports = { start };
