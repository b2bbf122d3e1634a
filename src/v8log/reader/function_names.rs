//! Splitting `function script:line:column`, where either name can be empty or hold spaces and colons.

use std::borrow::Cow;

use super::code::UnsplitName;
use super::scripts::{BuiltScripts, ScriptRecords, TextId};
use crate::base::IdVec;
use crate::profile::{Function, FunctionId, FunctionKind};
use crate::source::{Location, TextStart};
use crate::v8log::Version;
use crate::v8log::escapes::Escapes;

/// Bounds the search for where a script's name starts.
const MAX_SPACES_IN_SCRIPT: usize = 32;

pub struct NameSplitter {
    pub version: Option<Version>,
    pub escapes: Escapes,
}

/// A function whose script is still a name, and is missing from its `start`.
pub struct SplitFunction {
    function: Function,
    script: String,
    /// Where that name does not tell.
    text: Option<TextId>,
}

impl SplitFunction {
    pub fn resolve(mut self, scripts: &BuiltScripts) -> Function {
        self.function.start.script = match self.text {
            Some(text) => scripts.of_text[text].clone(),
            None => scripts.all.get(&self.script).cloned(),
        };
        self.function
    }
}

/// A name field as text.
struct NameField<'a> {
    text: Cow<'a, str>,
    /// Up to V8 6.2 a name is in quotes, and nothing in it is escaped.
    escapes: Option<Escapes>,
}

impl<'a> NameField<'a> {
    fn new(field: &'a [u8], escapes: Escapes) -> Self {
        match field {
            [b'"', inside @ .., b'"'] => Self {
                text: String::from_utf8_lossy(inside),
                escapes: None,
            },
            _ => Self {
                text: String::from_utf8_lossy(field),
                escapes: (escapes != Escapes::Quoted).then_some(escapes),
            },
        }
    }

    fn unescape<'part>(&self, part: &'part str) -> Cow<'part, str> {
        match self.escapes {
            Some(escapes) => escapes.decode(part.as_bytes()),
            None => Cow::Borrowed(part),
        }
    }

    /// The script of anonymous and top-level code, which shows where that script's name starts in other records.
    fn script_alone(&self) -> Option<Cow<'_, str>> {
        let (names, start) = split_location(&self.text);
        if let Some(script) = names.strip_prefix(' ') {
            return Some(self.unescape(script));
        }
        // Top-level code that predates the log carries only the script's name.
        let is_bare_script = start.line().is_none() && names.ends_with(".js");
        is_bare_script.then(|| self.unescape(names))
    }

    fn is_script(&self, part: &str, scripts: &ScriptRecords) -> bool {
        !part.is_empty() && scripts.names.contains(&*self.unescape(part))
    }

    /// At the first space that a known script follows, or else at the last.
    fn split_at_script<'part>(
        &self,
        names: &'part str,
        scripts: &ScriptRecords,
    ) -> (&'part str, &'part str) {
        let spaces_from_end = names
            .rmatch_indices(' ')
            .take(MAX_SPACES_IN_SCRIPT)
            .map(|(at, _)| at);
        let before_script = spaces_from_end
            .filter(|&at| self.is_script(&names[at + 1..], scripts))
            .last();
        match before_script.or_else(|| names.rfind(' ')) {
            Some(space) => (&names[..space], &names[space + 1..]),
            None => (names, ""),
        }
    }
}

impl NameSplitter {
    /// Adds the scripts that only these names mention.
    pub fn split_all(
        &self,
        names: IdVec<FunctionId, UnsplitName>,
        scripts: &mut ScriptRecords,
    ) -> Vec<SplitFunction> {
        for name in names
            .iter()
            .filter(|name| name.kind == FunctionKind::JavaScript)
        {
            if let Some(script) = NameField::new(&name.text, self.escapes).script_alone() {
                scripts.mention(&script);
            }
        }
        let mut functions = Vec::with_capacity(names.len());
        for name in names {
            let split = self.split(&name, scripts);
            scripts.mention(&split.script);
            functions.push(split);
        }
        functions
    }

    fn split(&self, unsplit: &UnsplitName, scripts: &ScriptRecords) -> SplitFunction {
        let field = NameField::new(&unsplit.text, self.escapes);
        let function = |name: &str, script: &str, start| SplitFunction {
            function: Function {
                name: name.into(),
                kind: unsplit.kind.clone(),
                start,
            },
            script: field.unescape(script).into_owned(),
            text: unsplit.script,
        };
        if unsplit.kind != FunctionKind::JavaScript {
            return function(&field.unescape(&field.text), "", Location::default());
        }
        let (names, start) = split_location(&field.text);
        let has_position = names.len() < field.text.len();
        let (name, script) = if has_position {
            field.split_at_script(names, scripts)
        } else if field.is_script(names, scripts) {
            ("", names)
        } else {
            (names, "")
        };
        // From V8 9.4 the function's name is not escaped, while the script's still is.
        let is_name_escaped = self.version.is_some_and(|version| version < Version(8, 9));
        if is_name_escaped {
            function(&field.unescape(name), script, start)
        } else {
            function(name, script, start)
        }
    }
}

/// Splits off `:line:column`, or the bare `:line` of logs older than V8 5.1. The location has no script.
pub fn split_location(text: &str) -> (&str, Location) {
    let Some((rest, last)) = split_number(text) else {
        return (text, Location::default());
    };
    match split_number(rest) {
        Some((rest, line)) => (rest, Location::new(None, line, last)),
        None => (rest, Location::new(None, last, 1)),
    }
}

/// From the name of a function that starts where its script does.
pub fn text_start_in(name: &[u8]) -> Option<TextStart> {
    let name = String::from_utf8_lossy(name);
    let (rest, column) = split_number(name.trim_end_matches('"'))?;
    let (_, line) = split_number(rest)?;
    Some(TextStart {
        line: line.saturating_sub(1),
        column: column.saturating_sub(1),
    })
}

fn split_number(text: &str) -> Option<(&str, i64)> {
    let (rest, number) = text.rsplit_once(':')?;
    Some((rest, number.parse().ok()?))
}
