// Leads each process that this one starts to the recording: a Node through the launcher, and any other program by its
// environment. The program's own `process.env` and `process.execPath` stay as they are.
'use strict';
const { ChildProcess } = require('child_process');
const { existsSync } = require('fs');
const path = require('path');
const { settings, isRecording, quietly, nativeBinding } = require('./settings.cjs');

/** @typedef {{ file: string, args: string[], envPairs: string[], uid?: number }} SpawnOptions */

/**
 * A single executable application is a Node too, but does not take Node's flags.
 * @param {string} file
 */
function isNode(file) {
  return path.isAbsolute(file) && /^node(js)?[-.\d]*$/.test(path.basename(file)) && existsSync(file);
}

/**
 * The command line that starts a Node with our flags. `undefined` if the file is no Node, or there is no launcher.
 * @param {string} file
 * @param {string[]} words The Node's own command line, which starts with its name.
 */
function throughLauncher(file, words) {
  if (!settings.launcher || !isNode(file) || file.startsWith(settings.shimFolder)) return undefined;
  return [settings.launcher, '--as-node', settings.stage, file, ...words];
}

/**
 * Version managers and package managers put their own `node` first on PATH, so the shim is moved in front again. The
 * shim then runs the `node` that they chose. An environment without PATH was emptied on purpose, and stays so.
 * @param {string[]} pairs
 * @param {string} file The program that gets them.
 */
function withRecording(pairs, file) {
  const isPath = (/** @type {string} */ pair) => /^PATH=/i.test(pair);
  const isOptions = (/** @type {string} */ pair) => pair.startsWith('NODE_OPTIONS=');
  const valueOf = (/** @type {string} */ pair) => pair.slice(pair.indexOf('=') + 1);
  const searchPath = pairs.find(isPath);
  if (!searchPath) return pairs;
  const folders = valueOf(searchPath).split(path.delimiter).filter((folder) => folder !== settings.shimFolder);
  const ownOptions = valueOf(pairs.find(isOptions) || '').replace(settings.preload, '');
  // On Windows, killing the shim would leave its Node running. Killing a shell does that anyway.
  if (process.platform !== 'win32' || /(^|\\)cmd(\.exe)?$/i.test(file)) folders.unshift(settings.shimFolder);
  return [
    ...pairs.filter((pair) => pair !== searchPath && !isOptions(pair)),
    `${searchPath.slice(0, 'PATH='.length)}${folders.join(path.delimiter)}`,
    `NODE_OPTIONS=${`${settings.preload} ${ownOptions}`.trim()}`,
  ];
}

/**
 * @param {SpawnOptions} options
 * @returns {SpawnOptions}
 */
function redirected(options) {
  const changesUser = typeof options.uid === 'number' && process.getuid && options.uid !== process.getuid();
  if (changesUser || !isRecording()) return options;
  const args = throughLauncher(options.file, options.args);
  const changes = args ? { file: args[0], args } : { envPairs: withRecording(options.envPairs, options.file) };
  return Object.assign(Object.create(null), options, changes);
}

function reachChildren() {
  const prototype = /** @type {any} */ (ChildProcess.prototype);
  const spawnAsync = prototype.spawn;
  prototype.spawn = function spawn(/** @type {SpawnOptions} */ options) {
    const used = quietly(() => redirected(options)) || options;
    const result = spawnAsync.call(this, used);
    if (used !== options) Object.assign(this, { spawnfile: options.file, spawnargs: options.args });
    return result;
  };

  // The synchronous functions share no public step.
  quietly(() => {
    const binding = nativeBinding('spawn_sync');
    const spawnSync = binding.spawn;
    binding.spawn = (/** @type {SpawnOptions} */ options) => spawnSync(quietly(() => redirected(options)) || options);
  });
}

module.exports = { reachChildren, throughLauncher };
