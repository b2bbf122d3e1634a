//! From generated code to the lines that people wrote.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::IgnoredAny;
use sourcemap::{DecodedMap, Token};

use super::package::installed_package;
use super::{Location, Origin, Script, ScriptParts, SourceText, comparison, paths};
use crate::base::text::{file_name, utf16_len};

/// What stands between a function's name and its start: nothing, `=` or `:`, `: `, and ` = `.
const GAPS_AFTER_NAME: [u32; 4] = [0, 1, 2, 3];
/// The shortest of Babel's helpers has as many. A constructor that it supplies has fewer.
const FEWEST_TOKENS_OF_HELPER: usize = 5;

pub struct SourceMap {
    mappings: Mappings,
    originals: Vec<Script>,
    /// The file name of the script that it is for.
    generated: String,
    /// Whether a bundle holds dependencies besides the program's own code.
    pub(super) has_dependencies: bool,
}

enum Mappings {
    Tokens(Box<sourcemap::SourceMap>),
    /// For each generated line, its line in the one original. Columns are unknown, and taken to be the same.
    Lines(Vec<Option<u32>>),
}

impl SourceMap {
    /// One that the user has named.
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(&std::path::absolute(path)?, &ScriptParts::default())
    }

    pub(super) fn read(path: &Path, generated: &ScriptParts) -> Result<Self> {
        let json = generated.disk.read_source_map(path, is_source_map)?;
        Self::parse(json.as_bytes(), &path.to_string_lossy(), generated)
    }

    /// `base` is the name of the file that holds the map.
    pub(super) fn parse(json: &[u8], base: &str, generated: &ScriptParts) -> Result<Self> {
        let mut map = match decode(json)? {
            DecodedMap::Regular(map) => map,
            DecodedMap::Index(index) => index.flatten()?,
            DecodedMap::Hermes(_) => bail!("a Hermes source map is not for V8"),
        };
        let ignored: Vec<_> = map.ignore_list().copied().collect();
        let mut originals = Vec::new();
        for index in 0..map.get_source_count() {
            let name = paths::resolve(base, map.get_source(index).unwrap_or_default());
            let is_foreign =
                ignored.binary_search(&index).is_ok() || Origin::of(&name) == Origin::Dependency;
            let content = map
                .get_source_contents(index)
                .map(|text| Box::new(text.to_owned()) as _);
            map.set_source_contents(index, None);
            originals.push(Script::new(ScriptParts {
                is_original: true,
                name,
                origin: if is_foreign {
                    Origin::Dependency
                } else {
                    generated.origin
                },
                recorded: content,
                named_in: paths::local_path(base).or(generated.named_in.clone()),
                package: installed_package(&generated.name).map(str::to_owned),
                disk: generated.disk.clone(),
                ..ScriptParts::default()
            }));
        }
        Script::tell_apart(originals.iter());
        let own_name = file_name(base).strip_suffix(".map").unwrap_or(base);
        Ok(Self {
            generated: file_name(map.get_file().unwrap_or(own_name)).to_owned(),
            has_dependencies: originals
                .iter()
                .any(|original| original.origin() == Origin::Dependency),
            mappings: Mappings::Tokens(Box::new(map)),
            originals,
        })
    }

    /// For a module that webpack evaluates with no map. `None` if its file is not found.
    pub(super) fn by_alignment(script: &Script) -> Option<Self> {
        let (path, text) = script.find_on_disk().ok()?;
        let lines = comparison::align(&script.recorded_text()?, &SourceText::recorded(text));
        let original = Script::new(ScriptParts {
            is_original: true,
            name: path.to_string_lossy().into_owned(),
            origin: script.origin(),
            disk: script.parts().disk.clone(),
            ..ScriptParts::default()
        });
        Some(Self {
            mappings: Mappings::Lines(lines),
            originals: vec![original],
            generated: String::new(),
            has_dependencies: false,
        })
    }

    pub(super) fn is_for(&self, script: &Script) -> bool {
        let without_query = file_name(script.name()).split('?').next();
        without_query == Some(&self.generated)
    }

    pub(super) fn originals(&self) -> &[Script] {
        &self.originals
    }

    /// A loader such as tsx runs compiled text under the name of its original.
    pub(super) fn namesake_of(&self, script: &Script) -> Option<&Script> {
        self.originals
            .iter()
            .find(|original| original.path() == script.path())
    }

    /// The line and the column count from 1.
    pub(super) fn original(&self, line: u32, column: Option<u32>) -> Option<Location> {
        match (&self.mappings, column) {
            (Mappings::Tokens(tokens), Some(column)) => self.original_at(tokens, line, column),
            (Mappings::Tokens(tokens), None) => self.original_line(tokens, line),
            (Mappings::Lines(lines), _) => {
                let script = self.originals.first().cloned();
                let line = (*lines.get(line as usize - 1)?)?.into();
                Some(match column {
                    Some(column) => Location::new(script, line, column.into()),
                    None => Location::on_line(script, line),
                })
            }
        }
    }

    /// The line and the column, from 1, of the first code that was made of the original's line.
    pub(super) fn generated(&self, original: &Location) -> Option<(u32, u32)> {
        let Mappings::Tokens(tokens) = &self.mappings else {
            return None;
        };
        let source = self
            .originals
            .iter()
            .position(|own| Some(own) == original.script.as_ref())?;
        let line = original.line().unwrap_or(1) - 1;
        let of_source = tokens
            .tokens()
            .filter(|token| token.get_src_id() as usize == source);
        let token = of_source
            .filter(|token| token.get_src_line() >= line)
            .min_by_key(Token::get_src)?;
        Some((
            token.get_dst_line().saturating_add(1),
            token.get_dst_col().saturating_add(1),
        ))
    }

    /// What the function that starts there was called before it was minified. V8 starts a function after its name.
    pub(super) fn original_name(&self, name: &str, line: u32, column: u32) -> Option<&str> {
        // In `a.b`, the map names each part alone.
        if name.is_empty() || name.contains(['.', ' ']) {
            return None;
        }
        let right_before = (column - 1).checked_sub(utf16_len(name) as u32)?;
        let mut starts = GAPS_AFTER_NAME
            .iter()
            .filter_map(|&gap| right_before.checked_sub(gap));
        starts
            .find_map(|start| self.token_at(line - 1, start))?
            .get_name()
    }

    /// The line and the column count from 0.
    pub(super) fn name_at(&self, line: u32, column: u32) -> Option<&str> {
        self.token_at(line, column)?.get_name()
    }

    fn token_at(&self, line: u32, column: u32) -> Option<Token<'_>> {
        let Mappings::Tokens(tokens) = &self.mappings else {
            return None;
        };
        tokens
            .lookup_token(line, column)
            .filter(|token| token.get_dst() == (line, column))
    }

    /// A line that was joined from several, as a minified one is, has no single original.
    fn original_line(&self, map: &sourcemap::SourceMap, line: u32) -> Option<Location> {
        let first = self
            .original_at(map, line, 1)
            .or_else(|| {
                let column = tokens_on(map, line).next()?.get_dst_col();
                self.original_at(map, line, column.saturating_add(1))
            })?
            .without_column();
        let last = self.original_at(map, line, u32::MAX)?.without_column();
        (first == last).then_some(first)
    }

    fn original_at(&self, map: &sourcemap::SourceMap, line: u32, column: u32) -> Option<Location> {
        let token = map.lookup_token(line - 1, column - 1)?;
        let is_from_earlier_line = token.get_dst_line() != line - 1;
        if is_from_earlier_line || is_helper(map, line) {
            return None;
        }
        let script = self.originals.get(token.get_src_id() as usize)?;
        let line = i64::from(token.get_src_line()) + 1;
        let column = i64::from(token.get_src_col()) + 1;
        Some(Location::new(Some(script.clone()), line, column))
    }
}

/// The error quotes nothing of the text, which may be any file that a script has named as its map.
fn decode(json: &[u8]) -> Result<DecodedMap> {
    match sourcemap::decode_slice(json) {
        Err(sourcemap::Error::BadJson(error)) => bail!(
            "not a source map, at line {} and column {}",
            error.line(),
            error.column()
        ),
        decoded => decoded.context("not a source map"),
    }
}

/// The decoder takes any JSON object for an empty map, so this asks for the fields that make one.
pub fn is_source_map(text: &str) -> bool {
    #[derive(Deserialize)]
    struct Fields {
        mappings: Option<IgnoredAny>,
        sections: Option<IgnoredAny>,
    }

    // A map may start with a line that keeps it from running as a script.
    let json = &text[text.find('{').unwrap_or(0)..];
    let has_fields = serde_json::from_str(json)
        .is_ok_and(|fields: Fields| fields.mappings.is_some() || fields.sections.is_some());
    has_fields && decode(text.as_bytes()).is_ok()
}

/// The line counts from 1.
fn tokens_on(map: &sourcemap::SourceMap, line: u32) -> impl Iterator<Item = Token<'_>> {
    let mut tokens = map.tokens();
    // `seek` passes over a token too many, unless it is given a token's very place.
    if let Some(line_before) = line.checked_sub(2)
        && let Some(last_before) = map.lookup_token(line_before, u32::MAX)
    {
        tokens.seek(last_before.get_dst_line(), last_before.get_dst_col());
    }
    tokens
        .skip_while(move |token| token.get_dst_line() < line - 1)
        .take_while(move |token| token.get_dst_line() == line - 1)
}

/// Babel writes each of its helpers as `function name(…) {…}` on one line, and maps all of that to the end of the
/// statement before, which is usually an import. Nobody wrote it.
fn is_helper(map: &sourcemap::SourceMap, line: u32) -> bool {
    let mut tokens = tokens_on(map, line);
    let (Some(keyword), Some(name)) = (tokens.next(), tokens.next()) else {
        return false;
    };
    let gap = name.get_dst_col().abs_diff(keyword.get_dst_col());
    let is_at_keyword = |token: Token| token.get_src() == keyword.get_src();
    gap as usize == "function ".len()
        && is_at_keyword(name)
        && tokens.all(is_at_keyword)
        && tokens_on(map, line).count() >= FEWEST_TOKENS_OF_HELPER
}
