// Sends `record` the text that a loader has compiled, as from TypeScript. Snapshots and profiles only name their
// scripts, and that text is in no file.
'use strict';
const { takesCoverage } = require('./coverage.cjs');

/**
 * @param {import('./link.cjs').Asker} link
 * @param {import('inspector').Session} session
 * @returns {() => void} Sends the scripts that are new since its last call.
 */
function compiledScriptSender(link, session) {
  let newestScriptId = 0;
  return () => {
    if (takesCoverage()) return;
    /** @type {import('inspector').Debugger.ScriptParsedEventDataType[]} */
    const scripts = [];
    session.on('Debugger.scriptParsed', ({ params }) => scripts.push(params));
    session.post('Debugger.enable');
    session.removeAllListeners('Debugger.scriptParsed');
    const known = newestScriptId;
    for (const { scriptId, url, sourceMapURL = '' } of scripts) {
      newestScriptId = Math.max(newestScriptId, Number(scriptId));
      if (Number(scriptId) <= known || !url || !sourceMapURL.startsWith('data:')) continue;
      const name = url.startsWith('file:') ? require('url').fileURLToPath(url) : url;
      session.post('Debugger.getScriptSource', { scriptId }, (error, result) => {
        if (!error) link.ask({ compiled: { name, text: result.scriptSource } });
      });
    }
    session.post('Debugger.disable');
  };
}

module.exports = { compiledScriptSender };
