// The entry of the hook that `v8scope record` preloads into each Node. Every file here must parse in Node 8.
'use strict';

// The hook is named in NODE_OPTIONS and twice on the command line, and must run once. The watcher reaches
// the main thread through this property too.
const HAS_RUN = Symbol.for('v8scope');
// Deno, Bun and Electron read NODE_OPTIONS too. The permission model forbids all that the hook does.
const { deno, bun, electron } = process.versions;

if (!deno && !bun && !electron && !process.permission && !(HAS_RUN in process)) {
  Object.defineProperty(process, HAS_RUN, { value: {} });
  try {
    require('./start.cjs');
  } catch (_error) {
    // The recording has ended, or belongs to another user. The program runs without it.
  }
}

for (const name of Object.keys(require.cache)) {
  if (name.startsWith(__dirname)) delete require.cache[name];
}
