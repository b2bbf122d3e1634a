// Makes the Nodes that this process starts go through the shim, and hides the shim's arguments.
'use strict';
const fs = require('fs');
const path = require('path');

/**
 * @typedef {object} Settings
 * @property {string | null} shim
 * @property {string} folder Of the recording.
 * @property {string} manifest
 * @property {string} markers A folder, in which each process says what it is doing.
 * @property {boolean} heap
 * @property {boolean} gcStats
 * @property {boolean} allocations
 * @property {number} everyMs 0 for no periodic samples.
 */

/** @type {Settings} */
const settings = JSON.parse(fs.readFileSync(path.join(__dirname, 'settings.json'), 'utf8'));

if (settings.shim) {
  // The shim puts the hook last among its own arguments.
  const last = process.execArgv.findIndex((argument) => path.dirname(argument) === __dirname);
  process.execArgv.splice(0, last + 1);
  process.execPath = settings.shim;
}

/**
 * No failure of ours may reach the program, whatever its permissions or its version of Node.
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

/** @param {object} entry */
function addToManifest(entry) {
  quietly(() => fs.appendFileSync(settings.manifest, `${JSON.stringify(entry)}\n`));
}

module.exports = { settings, quietly, addToManifest };
