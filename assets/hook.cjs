// Preloaded by `v8scope record`: takes a last sample at exit, so that a short program is not empty.
'use strict';
const fs = require('fs');
const path = require('path');

const heapFolder = process.env.V8SCOPE_HEAP_FOLDER;
let snapshots = 0;

function snapshot() {
  if (!heapFolder) return;
  const name = `heap-${process.pid}-${String(++snapshots).padStart(3, '0')}.heapsnapshot`;
  require('v8').writeHeapSnapshot(path.join(heapFolder, name));
}

function takeLastSamples() {
  if (process.env.V8SCOPE_GC_STATS && global.gc) global.gc();
  snapshot();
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
}
