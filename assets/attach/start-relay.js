// Starts the relay on a worker thread of the process in which it is evaluated. The worker keeps nothing from exiting,
// and ends when its connection does.
(/** @param {string} relay Its source. @param {object} meeting */ (relay, meeting) => {
  const LAST_SAMPLES_LIMIT_MS = 5000;
  const { Worker } = require('worker_threads');
  const hasLeft = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));

  // Node announces a worker to the program in the next tick, and the inspector may have interrupted the queue of those.
  const { nextTick } = process;
  process.nextTick = () => {};
  /** @type {import('worker_threads').Worker} */
  let worker;
  try {
    const workerData = { ...meeting, hasLeft };
    const apartFromProgram = { execArgv: ['--no-warnings'], env: {}, stdout: true, stderr: true };
    worker = new Worker(relay, { eval: true, workerData, ...apartFromProgram });
  } finally {
    process.nextTick = nextTick;
  }

  // Node stops its workers as it exits. The inspector still answers during this wait, so a running profile is saved.
  function waitForLastSamples() {
    worker.postMessage('exit');
    Atomics.wait(hasLeft, 0, 0, LAST_SAMPLES_LIMIT_MS);
  }

  process.on('exit', waitForLastSamples);
  worker.on('exit', () => process.off('exit', waitForLastSamples));
  worker.on('message', () => worker.terminate());
  worker.on('error', () => {});
  worker.unref();
  return true;
})
