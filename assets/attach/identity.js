// Says which program it is evaluated in. It calls nothing for which Deno would ask its user's permission.
(() => {
  const { Deno, process, location, navigator } = /** @type {any} */ (globalThis);
  if (Deno) {
    return { kind: 'deno', name: `Deno ${Deno.version.deno}`, pid: Deno.pid, arguments: [Deno.mainModule, ...Deno.args] };
  }
  if (process?.versions?.node) {
    return { kind: 'node', name: `Node ${process.versions.node}`, pid: process.pid, arguments: process.argv.slice(1) };
  }
  const version = /Chrome\/(\d+)/.exec(navigator.userAgent)?.[1] ?? '';
  return { kind: 'page', name: `Chromium ${version}`, pid: 0, arguments: [location.href] };
})();
