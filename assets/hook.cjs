// Preloaded by `v8scope record`: takes samples as the program runs, and a last one at exit.
'use strict';
const fs = require('fs');
const path = require('path');
// The program may replace the global one with a fake.
const { setTimeout } = require('timers');

const heapFolder = process.env.V8SCOPE_HEAP_FOLDER;
const intervalMs = Number(process.env.V8SCOPE_EVERY_MS || 0);
let snapshots = 0;
/** @type {{ file: string, uptime: number } | undefined} */
let lastPeriodic;

function snapshot() {
  if (!heapFolder) return undefined;
  const name = `heap-${process.pid}-${String(++snapshots).padStart(3, '0')}.heapsnapshot`;
  return require('v8').writeHeapSnapshot(path.join(heapFolder, name));
}

function takeSamples() {
  if (process.env.V8SCOPE_GC_STATS && global.gc) global.gc();
  return snapshot();
}

// The wait starts after each sample, so the program gets to run however long one takes.
function sampleLater() {
  setTimeout(() => {
    const file = takeSamples();
    if (file) lastPeriodic = { file, uptime: process.uptime() };
    sampleLater();
  }, intervalMs).unref();
}

// A verdict rests on the last step of a series, so that step must not be much shorter than the others.
function takeLastSamples() {
  const tooRecent = lastPeriodic && (process.uptime() - lastPeriodic.uptime) * 1000 < intervalMs / 2;
  takeSamples();
  if (lastPeriodic && tooRecent && snapshots > 2) fs.unlinkSync(lastPeriodic.file);
}

// Without a handler Ctrl-C would skip the exit event. A program's own handler decides for itself.
function interrupt() {
  fs.writeFileSync(path.join(__dirname, 'exiting'), '');
  if (process.listenerCount('SIGINT') === 1) process.exit(130);
}

if (require('worker_threads').isMainThread) {
  process.on('exit', takeLastSamples);
  process.on('SIGINT', interrupt);
  if (heapFolder && process.platform !== 'win32') process.on('SIGUSR2', snapshot);
  if (intervalMs > 0) sampleLater();
}
