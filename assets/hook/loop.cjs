// Watches the main thread's event loop: which await each idle stretch ends, and when a busy loop still turns.
// `attach` evaluates this file too, so it needs no other.
'use strict';

// The program may replace the global ones with fakes.
const { setTimeout } = require('timers');
const { performance } = require('perf_hooks');
const { promiseHooks } = require('v8');

const { now } = Date;
const { uptime } = process;
const { captureStackTrace } = Error;

const STALL_MS = 50;
const LOOK_MS = { busy: STALL_MS / 2, atStart: 50, idle: 100 };
const START_MS = 1000;
/** Once a promise hook has run, V8 keeps every await a little slower. So a busier process gets none. */
const LEAST_IDLE_SHARE = 1 / 3;
/** A server that waits for its first request may be about to be busy. It must be seen to work, and still be idle. */
const LOOKS_AT_WORKING_SERVER = 5;
const LEAST_WORK_MS = 1;
/** A stack takes microseconds, and idle time pays for it. No timer runs among microtasks, so the hook stops itself. */
const PROMISES_PER_IDLE_MS = 20;
const MOST_PROMISES_SAVED = 20000;
const NOT_THE_USERS = /^node:|^internal\/|node_modules|v8scope-hook/;

/**
 * `src/input/timing.rs` describes these.
 * @typedef {{ function: string, script: string, line: number | null, column: number | null }} Site
 * @typedef {{ at: Site, outer?: Site, count: number, in_turn: number, waited_us: number }} Wait
 * @typedef {{ idle_us: number, waits: Wait[], turning: number[][] }} Seen
 */

/** @returns {number} In milliseconds. */
const loopIdleTime = () => performance.nodeTiming.idleTime;

/**
 * The inspector's profiler interrupts each wait with its signal, and the loop then counts only the wait's last part.
 * That still tells whether there was one, and the time without CPU tells how long it was.
 */
function interruptedIdleClock() {
  const cpuUsage = /** @type {any} */ (process).threadCpuUsage || process.cpuUsage;
  function read() {
    const { user, system } = cpuUsage();
    return { counted: loopIdleTime(), withoutCpu: uptime() * 1000 - (user + system) / 1000 };
  }
  let last = read();
  let idle = 0;
  return () => {
    const next = read();
    if (next.counted > last.counted) idle += Math.max(next.counted - last.counted, next.withoutCpu - last.withoutCpu);
    last = next;
    return idle;
  };
}

/**
 * The user's `await` or `then` that is making a promise. `Promise.all` calls `then` itself, and so counts once.
 * @param {Function} hook
 * @returns {Site | undefined}
 */
function siteBelow(hook) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const box = { stack: /** @type {NodeJS.CallSite[]} */ ([]) };
  try {
    Error.prepareStackTrace = (_error, frames) => frames;
    Error.stackTraceLimit = 2;
    captureStackTrace(box, hook);
    const [top, caller] = box.stack;
    const frame = !top.getFileName() && top.getFunctionName() === 'then' ? caller : top;
    const script = frame.getFileName();
    if (!script || NOT_THE_USERS.test(script)) return undefined;
    return { function: frame.getFunctionName() || '', script, line: frame.getLineNumber(), column: frame.getColumnNumber() };
  } catch (_error) {
    // There is no frame, or the program has frozen `Error`.
    return undefined;
  } finally {
    Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  }
}

class WaitTracer {
  /** @param {() => number} idleTime */
  constructor(idleTime) {
    this.idleTime = idleTime;
    /** @type {WeakMap<object, { at: Site, since: number }>} Each with the loop's idle time as it began. */
    this.pending = new WeakMap();
    /** @type {Map<string, Wait>} */
    this.sums = new Map();
    /** @type {Wait | undefined} It stays out of the sums until its outer await is known. */
    this.last = undefined;
    this.charged = 0;
    this.credit = 0;
    /** @type {Function | undefined} */
    this.removeHook = undefined;
  }

  /** @param {number} idleMs */
  earn(idleMs) {
    this.credit = Math.min(Math.max(this.credit, 0) + idleMs * PROMISES_PER_IDLE_MS, MOST_PROMISES_SAVED);
  }

  start() {
    if (this.removeHook) return;
    /** @type {(promise: object, parent?: object) => void} */
    const init = (promise, parent) => {
      if (--this.credit < 0) return this.stop();
      const at = parent && siteBelow(init);
      if (at) this.pending.set(promise, { at, since: this.idleTime() });
    };
    this.removeHook = promiseHooks.createHook({ init, before: (promise) => this.resume(promise) });
  }

  stop() {
    if (this.removeHook) this.removeHook();
    this.removeHook = undefined;
  }

  /** @param {object} promise */
  resume(promise) {
    const wait = this.pending.get(promise);
    if (!wait) return;
    const idle = this.idleTime();
    const waited = idle - Math.max(wait.since, this.charged);
    if (waited > 0) {
      this.addLast();
      this.last = { at: wait.at, count: 1, in_turn: Number(wait.since === this.charged), waited_us: Math.round(waited * 1000) };
      this.charged = idle;
    } else if (wait.since < idle && this.last && !this.last.outer && wait.at.line !== this.last.at.line) {
      this.last.outer = wait.at;
    }
  }

  addLast() {
    const { last } = this;
    if (!last) return;
    this.last = undefined;
    const key = JSON.stringify([last.at, last.outer]);
    const sum = this.sums.get(key);
    if (!sum) return void this.sums.set(key, last);
    sum.count += last.count;
    sum.in_turn += last.in_turn;
    sum.waited_us += last.waited_us;
  }

  take() {
    this.addLast();
    const waits = Array.from(this.sums.values());
    this.sums.clear();
    return waits;
  }
}

function isListening() {
  const host = /** @type {any} */ (process);
  return Boolean(host.getActiveResourcesInfo) && host.getActiveResourcesInfo().includes('TCPServerWrap');
}

class LoopWatch {
  /**
   * @param {boolean} isInterrupted Whether the inspector takes the profile.
   * @param {() => void} afterLook
   */
  constructor(isInterrupted, afterLook) {
    this.afterLook = afterLook;
    this.tracer = new WaitTracer(isInterrupted ? interruptedIdleClock() : loopIdleTime);
    /** @type {number[][]} */
    this.turning = [];
    this.hasTraced = false;
    this.hasEnded = false;
    this.workingLooks = 0;
    this.start = now();
    this.lastLook = { time: this.start, idle: 0 };
    this.idleTaken = 0;
    this.stretch = { start: this.start, idle: 0 };
    this.isBusy = false;
  }

  begin() {
    this.stretch.idle = this.lastLook.idle = this.idleTaken = this.tracer.idleTime();
    this.lookIn(LOOK_MS.atStart);
  }

  /** @param {number} delay */
  lookIn(delay) {
    setTimeout(() => this.look(), delay).unref();
  }

  look() {
    if (this.hasEnded) return;
    const time = now();
    const idle = this.tracer.idleTime();
    const busy = time - this.lastLook.time - (idle - this.lastLook.idle);
    if (busy < STALL_MS) this.noteTurning(this.lastLook.time, time);
    this.lastLook = { time, idle };
    if (time - this.stretch.start >= STALL_MS) this.judgeStretch(time);
    this.afterLook();
    const whenIdle = time - this.start < START_MS ? LOOK_MS.atStart : LOOK_MS.idle;
    this.lookIn(this.isBusy ? LOOK_MS.busy : whenIdle);
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  noteTurning(from, to) {
    const last = this.turning[this.turning.length - 1];
    if (last && last[1] === from) last[1] = to;
    else this.turning.push([from, to]);
  }

  /** @param {number} time */
  judgeStretch(time) {
    const length = time - this.stretch.start;
    const idle = this.tracer.idleTime() - this.stretch.idle;
    this.stretch = { start: time, idle: this.stretch.idle + idle };
    this.tracer.earn(idle);
    this.isBusy = idle < length * LEAST_IDLE_SHARE;
    if (this.isBusy) {
      this.workingLooks = 0;
      return;
    }
    if (length - idle > LEAST_WORK_MS) this.workingLooks += 1;
    this.hasTraced = this.hasTraced || this.workingLooks >= LOOKS_AT_WORKING_SERVER || !isListening();
    if (this.hasTraced) this.tracer.start();
  }

  /** @returns {Seen} What is new since the last call. */
  take() {
    const idle = this.tracer.idleTime() - this.idleTaken;
    this.idleTaken += idle;
    return { idle_us: Math.round(idle * 1000), waits: this.tracer.take(), turning: this.turning.splice(0) };
  }

  end() {
    this.hasEnded = true;
    this.tracer.stop();
  }
}

/** It takes Node 16.14. */
module.exports = { LoopWatch, canWatch: Boolean(promiseHooks) };
