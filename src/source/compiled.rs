//! The text that V8 compiled, in which its position tables count.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use super::js::ParsedScript;
use super::{Location, Script, SourceText};
use crate::base::text::utf16_len;

/// Further than any page has a script, and little enough to pad.
const FURTHEST_START: i64 = 1 << 20;

/// The line and column that V8 gives to a text's first character, counted from 0. A page's script starts further down,
/// and a loader starts its wrapper below 0.
#[derive(Clone, Copy, Default)]
pub struct TextStart {
    pub line: i64,
    pub column: i64,
}

impl TextStart {
    /// Adds a page's script to the text of its earlier ones, so that it has V8's lines and columns.
    pub fn append_to(self, page: &mut String, script: String) {
        let last_line = page.rsplit('\n').next().unwrap_or_default();
        let lines_down = self.line.saturating_sub(page.matches('\n').count() as i64);
        let columns_taken = if lines_down == 0 {
            utf16_len(last_line)
        } else {
            0
        };
        let from_end = Self {
            line: lines_down,
            column: self.column.saturating_sub(columns_taken as i64),
        };
        *page += &from_end.place(script).0;
    }

    /// The text, padded or cut so that its lines and columns are V8's, and how many UTF-16 units that has added.
    pub(super) fn place(self, text: String) -> (String, i64) {
        let line = self.line.clamp(-FURTHEST_START, FURTHEST_START);
        let column = self.column.clamp(-FURTHEST_START, FURTHEST_START);
        if (line, column) == (0, 0) {
            return (text, 0);
        }
        let cut_bytes = if line < 0 {
            text.split_inclusive('\n')
                .take(-line as usize)
                .map(str::len)
                .sum()
        } else {
            let first_line = text.chars().take_while(|&character| character != '\n');
            first_line
                .take(-column.min(0) as usize)
                .map(char::len_utf8)
                .sum()
        };
        let mut placed = String::new();
        if line >= 0 {
            placed = "\n".repeat(line as usize) + &" ".repeat(column.max(0) as usize);
        }
        let shift = placed.len() as i64 - utf16_len(&text[..cut_bytes]) as i64;
        (placed + &text[cut_bytes..], shift)
    }
}

pub struct CompiledText {
    script: Script,
    /// Read again when it is asked for. Offsets alone need much less memory.
    text: OnceCell<Option<Arc<SourceText>>>,
    /// In UTF-16 units, as V8 counts. The last is the end of the text.
    line_offsets: Vec<u32>,
    /// From an offset of V8's to one in `text`.
    shift: i64,
}

impl CompiledText {
    pub(super) fn new(script: Script, text: SourceText, shift: i64) -> Self {
        Self {
            shift,
            line_offsets: text.utf16_line_starts(),
            script,
            text: OnceCell::new(),
        }
    }

    /// `None` beyond the end. A loader's wrapper has no line.
    pub fn location_at(&self, offset: u64) -> Option<Location> {
        let Some(offset) = offset.checked_add_signed(self.shift) else {
            return Some(Location::of_script(self.script.clone()));
        };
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

    /// For a function whose text has these offsets of V8's. That of a whole module starts at 0.
    pub fn parse_function(&self, offsets: Range<u64>) -> Option<ParsedScript> {
        let text = self
            .text
            .get_or_init(|| self.script.recorded_text().map(Arc::new));
        let text = text.as_ref()?;
        let byte_at = |offset| {
            let place = self.location_at(offset)?;
            text.offset_of(place.line()?, place.column()?)
        };
        if offsets.start == 0 {
            return ParsedScript::of_script(self.script.clone(), text.clone()).ok();
        }
        let start = byte_at(offsets.start)?;
        let end = byte_at(offsets.end).unwrap_or(text.whole().len());
        ParsedScript::of_function(self.script.clone(), text.clone(), start..end).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::ScriptParts;

    fn compiled(text: &str, line: i64, column: i64) -> CompiledText {
        let parts = ScriptParts {
            name: "/a.js".to_owned(),
            recorded: Some(Box::new(text.to_owned())),
            start: TextStart { line, column },
            ..ScriptParts::default()
        };
        Script::new(parts).compiled_text().unwrap()
    }

    #[test]
    fn a_text_starts_where_its_page_or_loader_says() {
        let at = |line, column, offset| {
            compiled("wrap(a\nb", line, column)
                .location_at(offset)
                .unwrap()
                .full()
        };
        assert_eq!(at(9, 8, 0), "/a.js:10:9");
        assert_eq!(at(9, 8, 7), "/a.js:11:1");
        assert_eq!(at(0, -5, 5), "/a.js:1:1");
        assert_eq!(at(0, -5, 4), "/a.js");
        assert_eq!(at(-1, 0, 7), "/a.js:1:1");
    }

    #[test]
    fn the_inline_scripts_of_a_page_make_one_text() {
        let mut page = String::new();
        for (line, column, script) in [(1, 2, "a\nb"), (2, 4, "c"), (4, 1, "d")] {
            TextStart { line, column }.append_to(&mut page, script.to_owned());
        }
        assert_eq!(page, "\n  a\nb   c\n\n d");
    }

    #[test]
    fn offsets_count_utf16_units_and_whole_line_ends() {
        let text = compiled("'😀'\r\nab", 0, 0);
        let at = |offset| text.location_at(offset).map(|location| location.full());
        assert_eq!(at(3).as_deref(), Some("/a.js:1:4"));
        assert_eq!(at(7).as_deref(), Some("/a.js:2:2"));
        assert_eq!(at(8), None);
    }
}
