//! From generated code to the lines that people wrote. Source maps come from local files only.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use sourcemap::DecodedMap;

use super::{Location, Script, disk};
use crate::base::text::file_name;

const COMMENT: &str = "//# sourceMappingURL=";
/// Only a comment this near the end counts: bundlers and compilers hold the same words in their strings.
const LAST_LINES_SEARCHED: usize = 3;

pub struct SourceMap {
    map: sourcemap::SourceMap,
    /// The map's `sources`, resolved against its folder.
    originals: Vec<Script>,
    /// The file name of the script that it is for.
    generated: String,
}

impl SourceMap {
    pub fn read(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path)?;
        let text = disk::read_text(&path)?;
        let decoded = sourcemap::decode_slice(text.as_bytes()).context("not a source map")?;
        Self::new(decoded, &path)
    }

    /// Inline, where the script's last comment says, or beside the script. A missing or broken one is no error.
    pub(super) fn discover(script: &Script) -> Option<Self> {
        let path = script.local_path();
        let text = script.generated_text_from_last(COMMENT);
        match text.as_deref().and_then(source_mapping_url) {
            Some(url) if url.starts_with("data:") => {
                Self::from_data_url(url, &path.unwrap_or_else(|| script.name().into()))
            }
            Some(url) => {
                let resolved = url::Url::from_file_path(path?).ok()?.join(url).ok()?;
                Self::read(&disk::local_path(resolved.as_str())?).ok()
            }
            None => Self::read(Path::new(&format!("{}.map", path?.display()))).ok(),
        }
    }

    fn from_data_url(url: &str, script: &Path) -> Option<Self> {
        // The decoder takes only this preamble, so one with a charset is replaced.
        let (_preamble, payload) = url.split_once(";base64,")?;
        let decoded =
            sourcemap::decode_data_url(&format!("data:application/json;base64,{payload}")).ok()?;
        Self::new(decoded, script).ok()
    }

    fn new(decoded: DecodedMap, path: &Path) -> Result<Self> {
        let mut map = match decoded {
            DecodedMap::Regular(map) => map,
            DecodedMap::Index(index) => index.flatten()?,
            DecodedMap::Hermes(_) => bail!("a Hermes source map is not for V8"),
        };
        let folder = path.parent().unwrap_or(path);
        let mut originals = Vec::new();
        for index in 0..map.get_source_count() {
            let name = resolve(folder, map.get_source(index).unwrap_or_default());
            let content = map
                .get_source_contents(index)
                .map(|text| Box::new(text.to_owned()) as _);
            map.set_source_contents(index, None);
            originals.push(Script::original(&name, content));
        }
        let own_name = path.file_stem().unwrap_or_default().to_string_lossy();
        let generated = file_name(map.get_file().unwrap_or(&own_name)).to_owned();
        Ok(Self {
            map,
            originals,
            generated,
        })
    }

    pub(super) fn is_for(&self, script: &Script) -> bool {
        let without_query = file_name(script.name()).split('?').next();
        without_query == Some(&self.generated)
    }

    pub(super) fn original_named(&self, name: &str) -> Option<&Script> {
        self.originals
            .iter()
            .find(|original| original.name() == name)
    }

    /// The line and the column count from 1.
    pub(super) fn original(&self, line: u32, column: Option<u32>) -> Option<Location> {
        match column {
            Some(column) => self.original_at(line, column),
            None => self.original_line(line),
        }
    }

    /// A line that was joined from several, as a minified one is, has no single original.
    fn original_line(&self, line: u32) -> Option<Location> {
        let mut tokens = self.map.tokens();
        let first_column = if tokens.seek(line - 1, 0) {
            tokens.find(|token| token.get_dst_line() >= line - 1)
        } else {
            self.map.get_token(0)
        }?
        .get_dst_col();
        let first = self
            .original_at(line, 1)
            .or_else(|| self.original_at(line, first_column.saturating_add(1)))?
            .without_column();
        let last = self.original_at(line, u32::MAX)?.without_column();
        (first == last).then_some(first)
    }

    fn original_at(&self, line: u32, column: u32) -> Option<Location> {
        let token = self.map.lookup_token(line - 1, column - 1)?;
        let is_from_earlier_line = token.get_dst_line() != line - 1;
        if is_from_earlier_line {
            return None;
        }
        let script = self.originals.get(token.get_src_id() as usize)?;
        let line = i64::from(token.get_src_line()) + 1;
        let column = i64::from(token.get_src_col()) + 1;
        Some(Location::new(Some(script.clone()), line, column))
    }
}

/// The name of a source: its URL, or its path without `..`.
fn resolve(folder: &Path, source: &str) -> String {
    if source.contains("://") {
        return source.to_owned();
    }
    let mut path = PathBuf::new();
    for component in folder.join(source).components() {
        if component == Component::ParentDir && path.parent().is_some() {
            path.pop();
        } else {
            path.push(component);
        }
    }
    path.display().to_string()
}

/// The text starts at the comment.
fn source_mapping_url(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(COMMENT)?.trim_end();
    let url = rest.lines().next()?.trim();
    let is_inside_code =
        url.contains(['"', '\'', '`', ' ']) || rest.lines().count() > LAST_LINES_SEARCHED;
    (!is_inside_code).then_some(url)
}
