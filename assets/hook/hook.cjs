// Preloaded into each process and thread that `v8scope record` records. It must parse in Node 8.
'use strict';
const fs = require('fs');
const path = require('path');
const { settings, quietly, addToManifest } = require('./redirect.cjs');

const isWorker = quietly(() => !require('worker_threads').isMainThread);

if (!isWorker) {
  addToManifest({ process: { pid: process.pid, arguments: process.argv.slice(1) } });
  const marker = path.join(settings.markers, String(process.pid));
  quietly(() => fs.writeFileSync(marker, ''));
  if (settings.heap || settings.gcStats || settings.allocations) {
    quietly(() => require('./schedule.cjs').start(marker));
  }
}

for (const name of Object.keys(require.cache)) {
  if (path.dirname(name) === __dirname) delete require.cache[name];
}
