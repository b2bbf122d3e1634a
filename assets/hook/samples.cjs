// Takes each kind of sample, and sees it onto disk.
'use strict';
const { renameSync, unlinkSync, writeFileSync } = require('fs');
const path = require('path');
const { settings, quietly, addToManifest } = require('./redirect.cjs');

/** Less than this comes and goes in any program. */
const LEAST_RELEASED_BYTES = 256 * 1024;
const interimAllocations = path.join(settings.folder, `allocations-${process.pid}.heapprofile`);
const collectGarbage = global.gc;
let snapshots = 0;
let bytesAtLastSnapshot = 0;
let newestScriptId = 0;

// It is never disconnected, since that makes V8 number its objects afresh.
const inspector = quietly(() => {
  if (!settings.heap && !settings.allocations) return undefined;
  const session = new (require('inspector').Session)();
  session.connect();
  return session;
});

/** Snapshots and heap profiles only name their scripts, and what a loader compiled is in no file. */
function keepCompiledScripts() {
  if (!inspector) return;
  /** @type {import('inspector').Debugger.ScriptParsedEventDataType[]} */
  const scripts = [];
  inspector.on('Debugger.scriptParsed', ({ params }) => scripts.push(params));
  inspector.post('Debugger.enable');
  inspector.removeAllListeners('Debugger.scriptParsed');
  const known = newestScriptId;
  for (const { scriptId, url, sourceMapURL = '' } of scripts) {
    newestScriptId = Math.max(newestScriptId, Number(scriptId));
    if (Number(scriptId) <= known || !url || !sourceMapURL.startsWith('data:')) continue;
    const name = url.startsWith('file:') ? require('url').fileURLToPath(url) : url;
    inspector.post('Debugger.getScriptSource', { scriptId }, (error, result) => {
      if (!error) addToManifest({ script: { name, text: result.scriptSource } });
    });
  }
  inspector.post('Debugger.disable');
}

/** Node holds trace events back until it exits, or until the set of categories changes. */
function flushTrace() {
  const tracing = require('trace_events').createTracing({ categories: ['v8scope'] });
  tracing.enable();
  tracing.disable();
}

/**
 * @param {string} [replaced] An earlier snapshot, which stays until this one is whole.
 * @returns {string | undefined} The file, if snapshots are recorded.
 */
function takeSnapshot(replaced) {
  if (!settings.heap) return undefined;
  const name = `heap-${process.pid}-${String(++snapshots).padStart(3, '0')}.heapsnapshot`;
  const file = replaced ? `${replaced}.partial` : path.join(settings.folder, name);
  quietly(keepCompiledScripts);
  return quietly(() => {
    require('v8').writeHeapSnapshot(file);
    bytesAtLastSnapshot = usedBytes();
    if (replaced) renameSync(file, replaced);
    return replaced || file;
  });
}

function usedBytes() {
  return require('v8').getHeapStatistics().used_heap_size;
}

/** Whether there is a series of snapshots, and the program has let go of data since the last. Only for use at exit. */
function hasShrunkSinceSeries() {
  if (snapshots < 2) return false;
  // The flag gives `gc` to contexts that are made from now on.
  require('v8').setFlagsFromString('--expose-gc');
  require('vm').runInNewContext('gc()');
  return usedBytes() < bytesAtLastSnapshot - LEAST_RELEASED_BYTES;
}

function takeObjectStatistics() {
  if (!settings.gcStats || !collectGarbage) return;
  collectGarbage();
  quietly(flushTrace);
}

/** Node writes its heap profile at exit. This one stands in for it if the process never gets there. */
function saveAllocations() {
  if (!inspector) return;
  inspector.post('HeapProfiler.getSamplingProfile', (error, result) => {
    if (error) return;
    quietly(() => {
      writeFileSync(`${interimAllocations}.partial`, JSON.stringify(result.profile));
      renameSync(`${interimAllocations}.partial`, interimAllocations);
    });
  });
}

function finishAllocations() {
  if (!settings.allocations) return;
  quietly(keepCompiledScripts);
  quietly(() => unlinkSync(interimAllocations));
}

module.exports = {
  flushTrace,
  takeSnapshot,
  hasShrunkSinceSeries,
  takeObjectStatistics,
  saveAllocations,
  finishAllocations,
};
