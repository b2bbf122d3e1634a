//! The text of a script: from the log, from a source map, or from disk.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use anyhow::{Context, Result, ensure};

use super::Log;
use crate::base::Sym;
use crate::input::MAX_RECORD_BYTES;

/// Decoding a bundle takes longer than a key may, so the latest few texts are kept.
const SOURCES_KEPT: usize = 8;

#[derive(Default)]
pub struct SourceText {
    text: String,
    line_starts: Vec<usize>,
    /// Such text may have been edited since the recording.
    pub is_from_disk: bool,
}

impl SourceText {
    fn new(text: String, is_from_disk: bool) -> Self {
        // JavaScript also ends a line at a lone CR, U+2028 and U+2029, and V8 numbers lines that way.
        let ends = text.char_indices().filter(|&(at, c)| {
            matches!(c, '\n' | '\u{2028}' | '\u{2029}')
                || c == '\r' && text.as_bytes().get(at + 1) != Some(&b'\n')
        });
        let starts = ends
            .map(|(at, c)| at + c.len_utf8())
            .filter(|&start| start < text.len());
        Self {
            line_starts: std::iter::once(0).chain(starts).collect(),
            text,
            is_from_disk,
        }
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    /// Counts from 1.
    pub fn line(&self, line: u32) -> Option<&str> {
        let start = *self.line_starts.get((line as usize).checked_sub(1)?)?;
        let end = self
            .line_starts
            .get(line as usize)
            .copied()
            .unwrap_or(self.text.len());
        Some(self.text[start..end].trim_end_matches(['\n', '\r', '\u{2028}', '\u{2029}']))
    }
}

impl Log {
    /// The text of a logged script, or of an original that one of their source maps names.
    pub fn source(&self, script: &str) -> Result<Arc<SourceText>> {
        let mut recent = self
            .recent_sources
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some((_, text)) = recent.iter().find(|(name, _)| name == script) {
            return Ok(text.clone());
        }
        let text = Arc::new(self.read_source(script)?);
        recent.truncate(SOURCES_KEPT - 1);
        recent.insert(0, (script.to_owned(), text.clone()));
        Ok(text)
    }

    fn read_source(&self, script: &str) -> Result<SourceText> {
        let logged = self
            .strings
            .find(script.as_bytes())
            .map(|script| self.logged_source(script))
            .transpose()?;
        // A loader such as tsx logs compiled text under the original's name, so a source map's copy comes first.
        if let Some(text) = self.original_source(script).or(logged.flatten()) {
            return Ok(SourceText::new(text, false));
        }
        let on_disk = local_path(script)
            .context("it is no local file")
            .and_then(|path| read_text(&path));
        Ok(SourceText::new(
            on_disk.context("the log does not hold this script's text")?,
            true,
        ))
    }

    pub(super) fn logged_source(&self, script: Sym) -> Result<Option<String>> {
        let Some(extent) = self.scripts.get(&script).and_then(|script| script.source) else {
            return Ok(None);
        };
        Ok(Some(
            self.escapes()
                .decode(&self.store.read(extent)?)
                .into_owned(),
        ))
    }
}

/// The file that a script's name stands for, if it is an absolute path or a `file:` URL on this machine.
pub fn local_path(script: &str) -> Option<PathBuf> {
    let path = if script.starts_with("file:") {
        url::Url::parse(script).ok()?.to_file_path().ok()?
    } else {
        script.into()
    };
    let is_network_share = path.to_string_lossy().starts_with(r"\\");
    (path.is_absolute() && !is_network_share).then_some(path)
}

/// Names come from the log, so this must not open a device or a pipe, nor read without end.
pub(super) fn read_text(path: &Path) -> Result<String> {
    let metadata = path.metadata()?;
    ensure!(
        metadata.is_file() && metadata.len() <= MAX_RECORD_BYTES as u64,
        "it is no regular file of a sensible size"
    );
    let mut text = String::new();
    encoding_rs_io::DecodeReaderBytes::new(std::fs::File::open(path)?.take(metadata.len()))
        .read_to_string(&mut text)?;
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_end_where_javascript_ends_them() {
        let source = SourceText::new("a\r\nb\rc\u{2028}d\n".into(), false);
        let lines: Vec<_> = (0..=5).map(|line| source.line(line)).collect();
        assert_eq!(
            lines,
            [None, Some("a"), Some("b"), Some("c"), Some("d"), None]
        );
    }
}
