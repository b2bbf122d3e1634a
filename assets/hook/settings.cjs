// What `record` has written down for the hook. Loading this file fails once the recording has ended.
'use strict';
const fs = require('fs');
const path = require('path');

/**
 * @typedef {object} Settings
 * @property {string} stage The temporary folder of this recording.
 * @property {string | null} launcher The program that starts a Node with our flags.
 * @property {string} shimFolder It holds a `node` that leads to the launcher.
 * @property {string} preload What NODE_OPTIONS needs to load the hook.
 * @property {string} address Of the socket on which `record` listens.
 * @property {string} packageManager A pattern for the scripts that are not recorded.
 * @property {{ profile: boolean, heap: boolean, gcStats: boolean, allocations: boolean, samplesStacks: boolean, everyMs: number }} run
 */

const settingsFile = path.join(__dirname, 'private', 'settings.json');
/** @type {Settings} */
const settings = JSON.parse(fs.readFileSync(settingsFile, 'utf8'));
const { existsSync } = fs;

/** False after the end of the recording, and after a change of user. */
function isRecording() {
  return existsSync(settingsFile);
}

/**
 * No failure of ours may reach the program, whatever its version of Node.
 * @template Result
 * @param {() => Result} action
 * @returns {Result | undefined}
 */
function quietly(action) {
  try {
    return action();
  } catch (_error) {
    return undefined;
  }
}

/**
 * One of Node's native modules, without the warning that `--pending-deprecation` would print.
 * @param {string} name
 * @returns {any}
 */
function nativeBinding(name) {
  const host = /** @type {any} */ (process);
  const isSilenced = host.noDeprecation;
  if (!isSilenced) host.noDeprecation = true;
  try {
    return host.binding(name);
  } finally {
    if (!isSilenced) delete host.noDeprecation;
  }
}

module.exports = { settings, isRecording, quietly, nativeBinding };
