// Decides what the hook does in this thread, and hides the hook from the program.
'use strict';
const path = require('path');
const { settings, quietly } = require('./settings.cjs');
const { reachChildren } = require('./children.cjs');

/** The launcher writes the hook before and after its flags. `undefined` if the launcher did not start this Node. */
function takeLauncherFlags() {
  const marker = `--require=${path.join(__dirname, 'hook.cjs')}`;
  const first = process.execArgv.indexOf(marker);
  if (first < 0) return undefined;
  const taken = process.execArgv.splice(first, process.execArgv.lastIndexOf(marker) - first + 1);
  return taken.slice(1, -1);
}

function removePreloadFromEnvironment() {
  const options = process.env.NODE_OPTIONS;
  if (options === undefined || !options.includes(settings.preload)) return;
  const own = options.replace(settings.preload, '').trim();
  if (own) process.env.NODE_OPTIONS = own;
  else delete process.env.NODE_OPTIONS;
}

const flags = takeLauncherFlags();
removePreloadFromEnvironment();
reachChildren();

const isWorker = quietly(() => !require('worker_threads').isMainThread);
const isPackageManager = new RegExp(settings.packageManager).test(process.argv[1] || '');
if (isWorker) {
  if (settings.run.samplesStacks) require('./workers.cjs').sampleIfInvited();
} else if (!isPackageManager) {
  if (!flags) quietly(() => require('./relaunch.cjs').relaunchIfHarmless());
  require('./recording.cjs').startRecording(flags);
}
