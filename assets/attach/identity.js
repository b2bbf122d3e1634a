// Says which program it is evaluated in. It calls nothing for which Deno would ask its user's permission.
(() => {
  const { Deno, process, location, navigator } = /** @type {any} */ (globalThis);
  if (Deno) {
    return { kind: 'deno', name: `Deno ${Deno.version.deno}`, pid: Deno.pid, arguments: [Deno.mainModule, ...Deno.args] };
  }
  if (process?.versions?.node) {
    const takesCoverage = process.env.NODE_V8_COVERAGE || process.execArgv.includes('--experimental-test-coverage');
    const identity = { kind: 'node', name: `Node ${process.versions.node}`, pid: process.pid };
    return { ...identity, arguments: process.argv.slice(1), takes_coverage: Boolean(takesCoverage) };
  }
  const version = /Chrome\/(\d+)/.exec(navigator.userAgent)?.[1] ?? '';
  return { kind: 'page', name: `Chromium ${version}`, pid: 0, arguments: [location.href] };
})();
