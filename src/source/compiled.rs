//! The text that V8 compiled, in which its position tables count.

use super::{Location, Script, SourceText};
use crate::base::text::utf16_slice;

/// Enough for one statement, and no more of a minified line.
const UNITS_AROUND: usize = 60;

pub struct CompiledText {
    script: Script,
    text: SourceText,
    /// In UTF-16 units, as V8 counts. The last is the end of the text.
    line_offsets: Vec<u32>,
}

impl CompiledText {
    pub(super) fn new(script: Script, text: SourceText) -> Self {
        Self {
            line_offsets: text.utf16_line_starts(),
            script,
            text,
        }
    }

    /// `None` beyond the end.
    pub fn location_at(&self, offset: u64) -> Option<Location> {
        let line = self
            .line_offsets
            .partition_point(|&start| u64::from(start) <= offset);
        if line == self.line_offsets.len() {
            return None;
        }
        let column = offset - u64::from(self.line_offsets[line - 1]) + 1;
        Some(Location::new(
            Some(self.script.clone()),
            line as i64,
            column as i64,
        ))
    }

    /// `format` at `a.format(b)`, and `new Intl.Collator` at `new Intl.Collator()`: V8 puts a call at those words.
    pub fn call_at(&self, location: &Location) -> Option<String> {
        let line = self.text.line(location.line()?)?;
        let text = utf16_slice(line, location.column()? as usize - 1, UNITS_AROUND);
        let (callee, _) = text.split_once('(')?;
        let name = callee.strip_prefix("new ").unwrap_or(callee);
        let is_name = !name.is_empty()
            && name
                .chars()
                .all(|character| character.is_alphanumeric() || "_$.#".contains(character));
        is_name.then(|| callee.to_owned())
    }

    /// The part of the line that is near the location.
    pub fn around(&self, location: &Location) -> Option<String> {
        let line = self.text.line(location.line()?)?;
        let start = (location.column()? as usize).saturating_sub(UNITS_AROUND);
        Some(utf16_slice(line, start, 2 * UNITS_AROUND))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_count_utf16_units_and_whole_line_ends() {
        let text = CompiledText::new(
            Script::named("/a.js"),
            SourceText::recorded("'😀'\r\nab".into()),
        );
        let at = |offset| text.location_at(offset).map(|location| location.full());
        assert_eq!(at(3).as_deref(), Some("/a.js:1:4"));
        assert_eq!(at(7).as_deref(), Some("/a.js:2:2"));
        assert_eq!(at(8), None);
    }
}
