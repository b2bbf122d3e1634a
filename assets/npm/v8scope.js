#!/usr/bin/env node
// The `v8scope` command of the npm package. It runs the binary from the optional package for this platform.
'use strict';

const { spawn } = require('child_process');
const { signals } = require('os').constants;

const isWindows = process.platform === 'win32';
const platform = `${process.platform}-${process.arch}`;

function findBinary() {
  try {
    return require.resolve(`@v8scope/${platform}/v8scope${isWindows ? '.exe' : ''}`);
  } catch (_error) {
    console.error(`v8scope: @v8scope/${platform} is not installed; allow optional dependencies, or build it with cargo`);
    return process.exit(2);
  }
}

const binary = findBinary();
const words = process.argv.slice(2);

// From Node 22.15 the binary takes this process's place, and so has its terminal, its signals and its status.
if (process.execve && !isWindows) process.execve(binary, [binary, ...words], process.env);

const child = spawn(binary, words, { stdio: 'inherit' });
// The terminal sends these to both processes.
for (const signal of ['SIGINT', 'SIGQUIT']) process.on(signal, () => {});
/** @type {NodeJS.Signals[]} */
const PASSED_ON = isWindows ? [] : ['SIGTERM', 'SIGHUP', 'SIGUSR2'];
for (const signal of PASSED_ON) process.on(signal, () => child.kill(signal));
child.on('exit', (status, signal) => process.exit(signal ? 128 + signals[signal] : status));
