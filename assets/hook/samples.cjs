// Takes each kind of sample, and sees it onto disk.
'use strict';
const { renameSync, unlinkSync, writeFileSync } = require('fs');
const v8 = require('v8');
const { settings, quietly } = require('./settings.cjs');
const { compiledScriptSender } = require('./compiled-scripts.cjs');
const { takesCoverage } = require('./coverage.cjs');

/** Less than this comes and goes in any program. */
const LEAST_RELEASED_BYTES = 256 * 1024;
const { heap, gcStats } = settings.run;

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

function usedBytes() {
  return v8.getHeapStatistics().used_heap_size;
}

/**
 * No reader sees the file until it is whole.
 * @param {string} file
 * @param {unknown} contents
 */
function saveJson(file, contents) {
  writeFileSync(`${file}.partial`, JSON.stringify(contents), { mode: 0o600 });
  renameSync(`${file}.partial`, file);
}

class Sampler {
  /**
   * @param {import('./link.cjs').Link} link
   * @param {import('./recording.cjs').Welcome} welcome
   * @param {string[]} flags Those that the launcher has added.
   */
  constructor(link, welcome, flags) {
    this.link = link;
    this.cpuProfile = takesCoverage() ? null : welcome.cpuProfile;
    this.allocations = welcome.allocations;
    this.isTracing = gcStats && flags.some((flag) => flag.startsWith('--trace-event-'));
    this.hasHeapProfFlag = flags.includes('--heap-prof');
    this.snapshots = 0;
    this.bytesAtLastSnapshot = 0;
    // It is never disconnected, since that makes V8 number its objects afresh.
    this.session = new (require('inspector').Session)();
    this.session.connect();
    this.sendCompiledScripts = compiledScriptSender(link, this.session);

    if (this.cpuProfile) {
      this.session.post('Profiler.enable');
      this.session.post('Profiler.start');
    }
    // An isolate has one sampler. If a flag has started it, ours or the program's, it is only read.
    if (this.allocations) {
      this.session.post('HeapProfiler.getSamplingProfile', (error) => {
        if (error) this.session.post('HeapProfiler.startSampling');
      });
    }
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
   * @param {string} [replaced] An earlier snapshot, which stays until this one is whole.
   * @returns {string | undefined} The file, unless snapshots are not recorded or there is no room for this one.
   */
  takeSnapshot(replaced) {
    if (!heap) return undefined;
    /** @type {string | null} */
    const file = this.link.ask({ wantsSnapshot: { heapBytes: usedBytes(), replacesLast: Boolean(replaced) } });
    if (!file) return undefined;
    quietly(this.sendCompiledScripts);
    const isWhole = quietly(() => {
      v8.writeHeapSnapshot(replaced ? `${file}.partial` : file);
      if (replaced) renameSync(`${file}.partial`, file);
      return true;
    });
    this.link.ask({ tookSnapshot: { isWhole: Boolean(isWhole) } });
    this.snapshots++;
    this.bytesAtLastSnapshot = usedBytes();
    return file;
  }

  /** Whether there is a series of snapshots, and the program has let go of data since the last. */
  hasShrunkSinceSeries() {
    if (this.snapshots < 2) return false;
    collectGarbage();
    return usedBytes() < this.bytesAtLastSnapshot - LEAST_RELEASED_BYTES;
  }

  saveAllocations() {
    const file = this.allocations;
    if (!file) return;
    this.session.post('HeapProfiler.getSamplingProfile', (error, result) => {
      if (!error) quietly(() => saveJson(file, result.profile));
    });
  }

  /** Under `--heap-prof` Node writes a profile for each thread at exit, and ours only stood in for it until then. */
  finishAllocations() {
    const file = this.allocations;
    if (!file) return;
    if (this.hasHeapProfFlag) quietly(() => unlinkSync(file));
    else this.saveAllocations();
    this.sendCompiledScripts();
  }

  finishCpuProfile() {
    const file = this.cpuProfile;
    if (!file) return;
    this.cpuProfile = null;
    this.session.post('Profiler.stop', (error, result) => {
      if (!error) quietly(() => saveJson(file, result.profile));
    });
    this.sendCompiledScripts();
  }
}

module.exports = { Sampler };
