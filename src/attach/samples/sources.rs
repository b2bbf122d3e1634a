//! The text of the scripts that run, and their source maps.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::attach::inspector::{Limit, TargetThread, Trouble};
use crate::attach::program::RuntimeKind;
use crate::attach::{Attachment, News};
use crate::base::group_in_order;
use crate::source::{
    Origin, Script, TextStart, is_source_map, local_path, resolve, without_file_scheme,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AnnouncedScript {
    script_id: String,
    url: String,
    #[serde(default)]
    hash: String,
    #[serde(default)]
    start_line: i64,
    #[serde(default)]
    start_column: i64,
    #[serde(default, rename = "sourceMapURL")]
    source_map_url: String,
    #[serde(default, rename = "hasSourceURL")]
    has_source_url: bool,
}

impl AnnouncedScript {
    /// V8 counts the lines of a script with a `sourceURL` from its own first one.
    fn start(&self) -> TextStart {
        if self.has_source_url {
            return TextStart::default();
        }
        TextStart {
            line: self.start_line,
            column: self.start_column,
        }
    }

    /// The inline scripts of a page share its URL.
    fn is_inline(&self) -> bool {
        !self.has_source_url && (self.start_line > 0 || self.start_column > 0)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ScriptSource {
    script_source: String,
}

impl Attachment {
    /// Puts into the recording those that it does not have yet.
    pub(super) fn keep_sources(&mut self) -> Result<()> {
        if self.program.takes_coverage {
            return Ok(());
        }
        for isolate in self.session.isolates() {
            // While the debugger is on, a `debugger` statement would stop the program.
            let skip_all = json!({ "skip": true });
            let kept = self
                .session
                .command(isolate, "Debugger.setSkipAllPauses", skip_all)
                .and_then(|()| self.keep_sources_of(isolate));
            self.session.send(isolate, "Debugger.disable", json!({}))?;
            if isolate == TargetThread::Main {
                kept?;
            }
        }
        Ok(())
    }

    /// For scripts that were loaded during a sample, which is worth keeping without them too.
    pub(super) fn keep_late_sources(&mut self) {
        if self.session.has_program_ended() {
            return;
        }
        if let Err(error) = self.keep_sources() {
            let remark = format!("scripts that were loaded meanwhile have no source: {error:#}");
            self.tell(News::Remark(remark));
        }
    }

    fn keep_sources_of(&mut self, isolate: TargetThread) -> Result<()> {
        let scripts = self.list_scripts(isolate)?;
        let by_url = group_in_order(
            scripts
                .into_iter()
                .map(|script| (script.url.clone(), script)),
        );
        for (url, mut namesakes) in by_url {
            if namesakes.iter().any(AnnouncedScript::is_inline) {
                namesakes.retain(AnnouncedScript::is_inline);
                namesakes.sort_by_cached_key(|script| (script.start_line, script.start_column));
            } else {
                // A module that was loaded again replaces the earlier ones.
                namesakes.drain(..namesakes.len() - 1);
            }
            let hash: String = namesakes
                .iter()
                .map(|script| script.hash.as_str())
                .collect();
            if self.recording.script_hashes.get(&url) == Some(&hash) {
                continue;
            }
            match self.keep_script(isolate, &url, &namesakes) {
                Err(error) if error.is::<Trouble>() => return Err(error),
                // It was collected meanwhile, or is no valid Unicode. Its file stands in for it.
                Err(_) => Script::named(&url, Origin::of(&url), &self.recording.disk).visit_files(),
                Ok(()) => {}
            }
            self.recording.script_hashes.insert(url, hash);
        }
        Ok(())
    }

    /// Oldest first, and without the runtime's own.
    fn list_scripts(&mut self, isolate: TargetThread) -> Result<Vec<AnnouncedScript>> {
        let mut scripts = Vec::new();
        let keep_nothing_collected = json!({ "maxScriptsCacheSize": 0 });
        let request = self
            .session
            .send(isolate, "Debugger.enable", keep_nothing_collected)?;
        let IgnoredAny = self
            .session
            .reply_after_events(request, Limit::USUAL, &mut |event| {
                if event.method() == "Debugger.scriptParsed" {
                    scripts.extend(event.params::<AnnouncedScript>().ok());
                }
                Ok(())
            })?;
        scripts.retain(|script| {
            let is_text = !script.url.is_empty() && !script.url.starts_with("wasm:");
            is_text && Origin::of(&script.url) != Origin::Runtime
        });
        scripts.sort_by_cached_key(|script| script.script_id.parse::<u64>().ok());
        Ok(scripts)
    }

    /// The parts are laid out as one text, each at its own line and column.
    fn keep_script(
        &mut self,
        isolate: TargetThread,
        url: &str,
        parts: &[AnnouncedScript],
    ) -> Result<()> {
        let name = without_file_scheme(url);
        let mut text = String::new();
        for part in parts {
            let params = json!({ "scriptId": part.script_id });
            let source: ScriptSource =
                self.session
                    .call(isolate, "Debugger.getScriptSource", params)?;
            part.start().append_to(&mut text, source.script_source);
            self.fetch_source_map(&name, &part.source_map_url)?;
        }
        let disk = &self.recording.disk;
        disk.keep_script(&name, &text);
        let script = Script::named(&name, Origin::of(&name), disk);
        script.with_text(text).visit_files();
        Ok(())
    }

    /// A program at an address may be on another machine, so it is asked for its map. A page asks its own origin alone.
    fn fetch_source_map(&mut self, script: &str, reference: &str) -> Result<()> {
        let is_external = !reference.is_empty() && !reference.starts_with("data:");
        if !is_external || self.is_by_pid() || self.has_unanswered_map_request {
            return Ok(());
        }
        let location = resolve(script, reference);
        let quoted = json!(location);
        let fetched: Result<String> = match self.program.kind {
            RuntimeKind::Node if local_path(&location).is_some() => {
                self.session.resolve_with_require(&format!(
                    "require('fs').promises.readFile({quoted}, 'utf8')"
                ))
            }
            RuntimeKind::Page => {
                let fetch = format!(
                    "fetch({quoted}, {{ mode: 'same-origin' }}).then((reply) => reply.ok ? reply.text() : null)"
                );
                self.session
                    .resolve(TargetThread::Main, &fetch, Limit::USUAL)
            }
            // Deno would stop and ask its user for permission.
            RuntimeKind::Node | RuntimeKind::Deno => return Ok(()),
        };
        match fetched {
            Ok(map) if is_source_map(&map) => {
                self.recording.disk.keep_file(Path::new(&location), &map)
            }
            Err(error) if self.session.is_lost() => return Err(error),
            Err(error) if error.is::<Trouble>() => self.has_unanswered_map_request = true,
            // Builds are often shipped without their maps.
            Ok(_) | Err(_) => {}
        }
        Ok(())
    }
}
