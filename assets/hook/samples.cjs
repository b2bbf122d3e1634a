// Takes each kind of sample, and sees it onto disk.
'use strict';
const { renameSync, unlinkSync, writeFileSync } = require('fs');
const v8 = require('v8');
const { threadId } = require('worker_threads');
const { settings, quietly } = require('./settings.cjs');
const { compiledScriptSender } = require('./compiled-scripts.cjs');
const { takesCoverage } = require('./coverage.cjs');
const { GarbageStretch, canSampleGarbage } = require('./garbage.cjs');
const readVitals = require('./vitals.cjs');

const { heap, gcStats, samplesStacks } = settings.run;

const programsGc = global.gc;
/** @type {(() => void) | undefined} */
let ownGc;

/** A full collection. The program gets no global `gc` by it. */
function collectGarbage() {
  if (programsGc) return void programsGc();
  // The flag gives `gc` to the contexts that are made while it is set. Node 12 checks it at each call too.
  v8.setFlagsFromString('--expose-gc');
  if (!ownGc) ownGc = /** @type {() => void} */ (require('vm').runInNewContext('gc'));
  ownGc();
  v8.setFlagsFromString('--no-expose-gc');
}

/**
 * No reader sees the file until it is whole.
 * @param {string} file
 * @param {(draft: string) => void} write
 * @returns {boolean} Whether it was written.
 */
function save(file, write) {
  const isWritten = quietly(() => {
    write(`${file}.partial`);
    renameSync(`${file}.partial`, file);
    return true;
  });
  return Boolean(isWritten);
}

/**
 * @param {string} file
 * @param {unknown} contents
 */
function saveJson(file, contents) {
  save(file, (draft) => writeFileSync(draft, JSON.stringify(contents), { mode: 0o600 }));
}

class Sampler {
  /**
   * @param {import('./link.cjs').Asker} link
   * @param {import('./recording.cjs').Welcome} welcome
   * @param {string[]} flags Those that the launcher has added.
   */
  constructor(link, welcome, flags) {
    this.link = link;
    this.cpuProfile = takesCoverage() ? null : welcome.cpuProfile;
    this.allocations = welcome.allocations;
    this.isTracing = gcStats && flags.some((flag) => flag.startsWith('--trace-event-'));
    this.hasHeapProfFlag = flags.includes('--heap-prof');
    // It is never disconnected, since that makes V8 number its objects afresh.
    this.session = new (require('inspector').Session)();
    this.session.connect();
    this.sendCompiledScripts = compiledScriptSender(link, this.session);

    if (this.cpuProfile) {
      this.session.post('Profiler.enable');
      this.session.post('Profiler.start');
    }
    // An isolate has one sampler. If a flag has started it, ours or the program's, it is only read.
    this.hasOwnInterval = this.hasHeapProfFlag;
    if (this.allocations || samplesStacks) {
      this.session.post('HeapProfiler.getSamplingProfile', (error) => {
        if (error) this.session.post('HeapProfiler.startSampling');
        if (error) this.hasOwnInterval = true;
      });
    }
    this.garbage = welcome.garbage;
    // A session that ends also ends the program's own coverage.
    const mayInterrupt = this.garbage && this.hasOwnInterval && canSampleGarbage() && !takesCoverage();
    this.stretch = mayInterrupt ? new GarbageStretch(this.session) : undefined;
    // Node opens the trace with its first event, and hangs at exit if it cannot do so by then, as after `setuid`.
    this.flushTrace();
    // The flag for this would apply to workers too, and abort the process when one reaches its own limit.
    if (welcome.hasRoomForLastSnapshot && v8.setHeapSnapshotNearHeapLimit) v8.setHeapSnapshotNearHeapLimit(1);
  }

  /** Node holds trace events back until it exits, or until the set of categories changes. */
  flushTrace() {
    if (!this.isTracing) return;
    const tracing = require('trace_events').createTracing({ categories: ['v8scope'] });
    tracing.enable();
    tracing.disable();
  }

  takeObjectStatistics() {
    if (!this.isTracing) return;
    collectGarbage();
    this.flushTrace();
  }

  /**
   * All that is recorded of one moment, with the vital figures before and after it.
   * @param {boolean} isLast The thread is about to end.
   */
  takeSample(isLast) {
    const before = readVitals();
    this.takeObjectStatistics();
    /** @type {{ snapshot: string | null, stacks: string | null } | null} */
    const files = this.link.ask({ wantsSample: { thread: threadId, heapBytes: heap ? before.heap_used : null } });
    if (!files) return;
    if (samplesStacks) quietly(this.sendCompiledScripts);
    const isWhole = !files.snapshot || save(files.snapshot, v8.writeHeapSnapshot);
    if (files.stacks) this.saveProfile(files.stacks);
    const { hasOwnInterval } = this;
    this.link.ask({ tookSample: { thread: threadId, isWhole, isLast, hasOwnInterval, before, after: readVitals() } });
  }

  /** @param {string} file */
  saveProfile(file) {
    this.session.post('HeapProfiler.getSamplingProfile', (error, result) => {
      if (!error) saveJson(file, result.profile);
    });
  }

  /** @returns {boolean} Whether to look again. */
  lookAtGarbage() {
    if (!this.stretch) return false;
    const isUndecided = this.stretch.look();
    if (!isUndecided) this.saveAllocations();
    return isUndecided;
  }

  saveAllocations() {
    const { allocations, garbage, stretch } = this;
    if (!allocations) return;
    if (!garbage || !stretch || !stretch.liveBefore) return this.saveProfile(allocations);
    this.session.post('HeapProfiler.getSamplingProfile', (error, result) => {
      if (error) return;
      saveJson(allocations, stretch.live(stretch.isOpen ? undefined : result.profile));
      saveJson(garbage, stretch.keepPlaces(stretch.garbage || result.profile));
    });
  }

  /**
   * Under `--heap-prof` Node writes a profile for each thread at exit, and ours only stood in for it until then,
   * unless the sampler was switched.
   */
  finishAllocations() {
    const file = this.allocations;
    if (!file) return;
    const wasSwitched = Boolean(this.stretch && this.stretch.liveBefore);
    if (wasSwitched) this.link.ask('replacesHeapProfile');
    if (this.hasHeapProfFlag && !wasSwitched) quietly(() => unlinkSync(file));
    else this.saveAllocations();
    this.sendCompiledScripts();
  }

  finishCpuProfile() {
    const file = this.cpuProfile;
    if (!file) return;
    this.cpuProfile = null;
    this.session.post('Profiler.stop', (error, result) => {
      if (!error) saveJson(file, result.profile);
    });
    this.sendCompiledScripts();
  }
}

module.exports = { Sampler };
