//! Splitting `function script:line:column`, where either name can be empty or hold spaces and colons.

use std::borrow::Cow;

use super::LogReader;
use super::code::{JAVASCRIPT, UnsplitName};
use crate::v8log::escapes::Escapes;
use crate::v8log::{Function, Origin, Spot, Version};

/// Bounds the search for where a script's name starts.
const MAX_SPACES_IN_SCRIPT: usize = 32;

impl LogReader {
    pub(super) fn name_functions(&mut self) {
        let names = std::mem::take(&mut self.code.functions).values;
        for name in names.iter() {
            if let Some(script) = self.script_alone(name) {
                self.script_named(&script);
            }
        }
        self.log.functions = names.iter().map(|name| self.split(name)).collect();
        self.settle_origins();
    }

    /// The script of anonymous and top-level code, which shows where that script's name starts in other records.
    fn script_alone(&self, name: &UnsplitName) -> Option<String> {
        let (text, is_quoted) = unquote(&name.text);
        let text = String::from_utf8_lossy(text);
        let (whole, spot) = split_spot(&text);
        // Top-level code that predates the log carries only the script's name.
        let script = whole
            .strip_prefix(' ')
            .or((spot.is_none() && whole.ends_with(".js")).then_some(whole))?;
        (&self.log.strings[name.kind] == JAVASCRIPT)
            .then(|| self.unescape(script, is_quoted).into_owned())
    }

    fn split(&mut self, name: &UnsplitName) -> Function {
        let (text, is_quoted) = unquote(&name.text);
        let text = String::from_utf8_lossy(text);
        let is_javascript = &self.log.strings[name.kind] == JAVASCRIPT;
        let (function, script, start) = match split_spot(&text) {
            _ if !is_javascript => (self.unescape(&text, is_quoted), Cow::Borrowed(""), None),
            (whole, None) if self.is_script(whole, is_quoted) => {
                (Cow::Borrowed(""), self.unescape(whole, is_quoted), None)
            }
            (whole, start) => {
                let (function, script) = self
                    .split_at_script(whole, is_quoted)
                    .filter(|_| start.is_some())
                    .unwrap_or((whole, ""));
                // From V8 9.4 the function's name is not escaped, while the script's still is.
                let is_raw = is_quoted
                    || self
                        .log
                        .version
                        .is_none_or(|version| version >= Version(8, 9));
                (
                    self.unescape(function, is_raw),
                    self.unescape(script, is_quoted),
                    start,
                )
            }
        };
        let (name_text, script) = (
            self.log.strings.intern(&function),
            self.script_named(&script),
        );
        Function {
            name: name_text,
            kind: name.kind,
            script,
            start,
            origin: Origin::Runtime,
        }
    }

    /// At the first space that a known script follows, or else at the last.
    fn split_at_script<'a>(&self, text: &'a str, is_quoted: bool) -> Option<(&'a str, &'a str)> {
        let spaces = text
            .rmatch_indices(' ')
            .take(MAX_SPACES_IN_SCRIPT)
            .map(|(at, _)| at);
        let space = spaces
            .filter(|&at| self.is_script(&text[at + 1..], is_quoted))
            .last()
            .or_else(|| text.rfind(' '))?;
        Some((&text[..space], &text[space + 1..]))
    }

    fn is_script(&self, text: &str, is_raw: bool) -> bool {
        let name = self
            .log
            .strings
            .find(self.unescape(text, is_raw).as_bytes());
        name.is_some_and(|name| self.log.scripts.contains_key(&name))
    }

    fn unescape<'a>(&self, text: &'a str, is_raw: bool) -> Cow<'a, str> {
        if is_raw || self.escapes == Escapes::Quoted {
            Cow::Borrowed(text)
        } else {
            self.escapes.decode(text.as_bytes())
        }
    }

    fn settle_origins(&mut self) {
        let log = &mut self.log;
        let is_old_node = log
            .scripts
            .keys()
            .any(|&name| log.strings[name].starts_with("internal/"));
        for (&name, script) in &mut log.scripts {
            script.origin = Origin::of(&log.strings[name], is_old_node);
        }
        for function in log.functions.iter_mut() {
            function.origin = function
                .script
                .map_or(Origin::Runtime, |script| log.scripts[&script].origin);
        }
    }
}

/// Up to V8 6.2 a name is in quotes, and nothing in it is escaped.
fn unquote(text: &[u8]) -> (&[u8], bool) {
    match text {
        [b'"', inside @ .., b'"'] => (inside, true),
        _ => (text, false),
    }
}

/// Strips `:line:column`, or the bare `:line` of logs older than V8 5.1.
pub fn split_spot(text: &str) -> (&str, Option<Spot>) {
    fn strip_number(text: &str) -> Option<(&str, i64)> {
        let (rest, number) = text.rsplit_once(':')?;
        Some((rest, number.parse().ok()?))
    }
    match strip_number(text).map(|(rest, last)| (strip_number(rest), rest, last)) {
        Some((Some((rest, line)), _, column)) => (rest, Spot::new(line, column)),
        Some((None, rest, line)) => (rest, Spot::new(line, 1)),
        None => (text, None),
    }
}
