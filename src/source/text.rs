//! The text of a script, by line.

use std::ops::Range;

use crate::base::text::utf16_len;

/// A longer line is minified code, and is read in pieces.
const LONGEST_LINE: usize = 240;
const SHORTEST_PIECE: usize = 32;
/// It fits 80 columns with a gutter.
const LONGEST_PIECE: usize = 56;
/// JavaScript also ends a line at a lone CR, U+2028 and U+2029, and V8 numbers lines that way.
const LINE_ENDS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

#[derive(Default)]
pub struct SourceText {
    text: String,
    line_starts: Vec<usize>,
    /// Such text may have been edited since the recording.
    pub is_from_disk: bool,
}

/// A line, or part of a minified one.
pub struct Piece {
    pub line: u32,
    pub column: u32,
    /// Where the next piece of the line starts, if there is one.
    pub end_column: Option<u32>,
    /// Within the line.
    bytes: Range<usize>,
}

impl SourceText {
    pub(super) fn recorded(text: String) -> Self {
        let mut line_starts = vec![0];
        // U+2028 and U+2029 start with this byte.
        for at in memchr::memchr3_iter(b'\n', b'\r', 0xe2, text.as_bytes()) {
            let rest = &text[at..];
            if let Some(next) = rest.strip_prefix(LINE_ENDS)
                && !rest.starts_with("\r\n")
                && !next.is_empty()
            {
                line_starts.push(text.len() - next.len());
            }
        }
        Self {
            text,
            line_starts,
            is_from_disk: false,
        }
    }

    pub(super) fn from_disk(text: String) -> Self {
        Self {
            is_from_disk: true,
            ..Self::recorded(text)
        }
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    /// Counts from 1.
    pub fn line(&self, line: u32) -> Option<&str> {
        let index = (line as usize).checked_sub(1)?;
        let start = *self.line_starts.get(index)?;
        let end = self
            .line_starts
            .get(index + 1)
            .copied()
            .unwrap_or(self.text.len());
        Some(self.text[start..end].trim_end_matches(LINE_ENDS))
    }

    /// Each line with its ending.
    pub(super) fn whole_lines(&self) -> impl Iterator<Item = &str> {
        let ends = self.line_starts[1..]
            .iter()
            .copied()
            .chain([self.text.len()]);
        self.line_starts
            .iter()
            .zip(ends)
            .map(|(&start, end)| &self.text[start..end])
    }

    /// Never empty.
    pub fn pieces(&self, line: u32) -> Vec<Piece> {
        let text = self.line(line).unwrap_or_default();
        let mut pieces = Vec::new();
        let mut start = 0;
        let mut column = 1;
        if text.len() > LONGEST_LINE {
            while let Some(length) = first_piece_length(&text[start..]) {
                let bytes = start..start + length;
                let end_column = column + utf16_len(&text[bytes.clone()]) as u32;
                pieces.push(Piece {
                    line,
                    column,
                    end_column: Some(end_column),
                    bytes,
                });
                start += length;
                column = end_column;
            }
        }
        pieces.push(Piece {
            line,
            column,
            end_column: None,
            bytes: start..text.len(),
        });
        pieces
    }

    pub fn piece(&self, piece: &Piece) -> &str {
        &self.line(piece.line).unwrap_or_default()[piece.bytes.clone()]
    }
}

/// A piece ends after the first `;`, `{`, `}` or `,` that makes it long enough. `None` if it takes all the text.
fn first_piece_length(text: &str) -> Option<usize> {
    let is_last = |&(at, character): &(usize, char)| {
        at >= LONGEST_PIECE || at >= SHORTEST_PIECE && ";{},".contains(character)
    };
    let (at, last) = text.char_indices().find(is_last)?;
    let length = at + last.len_utf8();
    (length < text.len()).then_some(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_end_where_javascript_ends_them() {
        let source = SourceText::recorded("a\r\nb\rc\u{2028}d\n".into());
        let lines: Vec<_> = (0..=5).map(|line| source.line(line)).collect();
        assert_eq!(
            lines,
            [None, Some("a"), Some("b"), Some("c"), Some("d"), None]
        );
    }
}
