// Samples who makes garbage. An isolate has one sampler, which either forgets dead objects or cannot tell them from
// live ones. So it switches over once, while the program allocates much and keeps little, and then switches back.
'use strict';

const v8 = require('v8');

const MIB = 1024 * 1024;
/** The stretch begins once this much has been allocated, and this many times what the heap holds. */
const LEAST_ALLOCATED = 128 * MIB;
const LEAST_TURNOVER = 4;
/** It ends after this much, or once the heap has grown by more than the sampler would miss anyway. */
const MOST_ALLOCATED = 4096 * MIB;
const MOST_GROWTH = 16 * MIB;
const WITH_DEAD_OBJECTS = { includeObjectsCollectedByMajorGC: true, includeObjectsCollectedByMinorGC: true };

/**
 * @typedef {import('inspector').HeapProfiler.SamplingHeapProfile} HeapProfile
 * @typedef {import('inspector').Runtime.CallFrame} CallFrame
 */

class GarbageStretch {
  /** @param {import('inspector').Session} session */
  constructor(session) {
    this.session = session;
    this.collections = new v8.GCProfiler();
    this.collections.start();
    this.allocated = 0;
    this.heapAtStart = 0;
    /** @type {HeapProfile | undefined} What was live as it began. */
    this.liveBefore = undefined;
    /** @type {HeapProfile | undefined} */
    this.garbage = undefined;
    /** @type {Map<string, CallFrame> | undefined} By script and name. */
    this.frames = undefined;
  }

  get isOpen() {
    return Boolean(this.liveBefore) && !this.garbage;
  }

  /** @returns {boolean} Whether to look again. */
  look() {
    if (this.garbage) return false;
    const { statistics } = this.collections.stop();
    const used = (/** @type {'beforeGC' | 'afterGC'} */ when) => statistics.map((gc) => gc[when].heapStatistics.usedHeapSize);
    const [before, after] = [used('beforeGC'), used('afterGC')];
    this.allocated += before.reduce((sum, size, index) => sum + size - after[index], 0);
    const floors = after.filter((_size, index) => statistics[index].gcType === 'MarkSweepCompact');
    if (this.isOpen) {
      if (!this.frames) this.session.post('HeapProfiler.getSamplingProfile', (error, result) => error || this.keepPlaces(result.profile));
      const hasGrown = floors.length > 0 && Math.min(...floors) > 2 * this.heapAtStart + MOST_GROWTH;
      if (hasGrown || this.allocated > MOST_ALLOCATED) this.close();
    } else if (after.length > 0 && this.allocated > Math.max(LEAST_ALLOCATED, LEAST_TURNOVER * Math.min(...after))) {
      this.liveBefore = this.restartSampler(WITH_DEAD_OBJECTS);
      this.heapAtStart = v8.getHeapStatistics().used_heap_size;
      this.allocated = 0;
    }
    if (!this.garbage) this.collections.start();
    return !this.garbage;
  }

  close() {
    this.garbage = this.restartSampler({});
  }

  /**
   * V8 forgets where a function is once its script has been collected, as a program's main one is at exit.
   * @param {HeapProfile} profile
   */
  keepPlaces(profile) {
    const frames = this.frames || new Map();
    this.frames = frames;
    const nodes = [profile.head];
    for (const node of nodes) {
      const key = `${node.callFrame.scriptId} ${node.callFrame.functionName}`;
      if (node.callFrame.url) frames.set(key, node.callFrame);
      else node.callFrame = frames.get(key) || node.callFrame;
      nodes.push(...node.children);
    }
    return profile;
  }

  /**
   * @param {object} options
   * @returns {HeapProfile | undefined}
   */
  restartSampler(options) {
    let profile;
    this.session.post('HeapProfiler.stopSampling', (error, result) => (profile = error ? undefined : result.profile));
    this.session.post('HeapProfiler.startSampling', Object.assign({ samplingInterval: MIB / 2 }, options));
    return profile;
  }

  /**
   * What was live before the stretch, with what has stayed since. The ids of the two overlap, so it lists no samples.
   * @param {HeapProfile | undefined} since
   */
  live(since) {
    if (!this.liveBefore) return since;
    const children = this.liveBefore.head.children.concat(since ? since.head.children : []);
    return { head: Object.assign({}, this.liveBefore.head, { children }), samples: [] };
  }
}

/** The sampler keeps dead objects from Node 20 on. */
const canSampleGarbage = () => parseInt(process.versions.node, 10) >= 20;

module.exports = { GarbageStretch, canSampleGarbage };
