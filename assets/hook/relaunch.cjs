// Starts this Node again with our flags, in the same process, if a shell or another tool has started it without them.
'use strict';
const fs = require('fs');
const { throughLauncher } = require('./children.cjs');

const CLOSED_BY_EXEC = 0o2000000;

/** @param {string} descriptor */
function isClosedByExec(descriptor) {
  const flags = /^flags:\s*(\d+)/m.exec(fs.readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8'));
  return !flags || (parseInt(flags[1], 8) & CLOSED_BY_EXEC) !== 0;
}

/**
 * Node marks the low descriptors above 2 to be closed by `execve`, so one that the parent has handed over would be lost.
 * Node's own are anonymous, or are pipes of which it holds both ends.
 */
function wouldLoseDescriptors() {
  const link = (/** @type {string} */ descriptor) => `/proc/self/fd/${descriptor}`;
  // The listing has a descriptor itself, which is gone when it is looked at.
  const open = fs.readdirSync(link('')).filter((descriptor) => Number(descriptor) > 2 && fs.existsSync(link(descriptor)));
  const targets = open.filter(isClosedByExec).map((descriptor) => fs.readlinkSync(link(descriptor)));
  const isOwnPipe = (/** @type {string} */ target) =>
    target.startsWith('pipe:') && targets.indexOf(target) !== targets.lastIndexOf(target);
  return !targets.every((target) => target.startsWith('anon_inode:') || target === '/dev/null' || isOwnPipe(target));
}

/** It takes Linux, and Node 22.15 or later. It only returns if the process must stay as it is. */
function relaunchIfHarmless() {
  const words = fs.readFileSync('/proc/self/cmdline', 'utf8').split('\0').slice(0, -1);
  // `--title` overwrites the command line.
  const isWhole = process.execArgv.every((option) => words.includes(option)) && process.title === words[0];
  const command = throughLauncher(process.execPath, words);
  if (command && process.execve && isWhole && !wouldLoseDescriptors()) {
    process.execve(command[0], command, process.env);
  }
}

module.exports = { relaunchIfHarmless };
