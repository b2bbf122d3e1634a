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
    /// No text that is read is longer than 32 bits can count.
    line_starts: Vec<u32>,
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
    pub fn recorded(text: String) -> Self {
        let mut line_starts = vec![0];
        // U+2028 and U+2029 start with this byte.
        for at in memchr::memchr3_iter(b'\n', b'\r', 0xe2, text.as_bytes()) {
            let rest = &text[at..];
            if let Some(next) = rest.strip_prefix(LINE_ENDS)
                && !rest.starts_with("\r\n")
                && !next.is_empty()
            {
                line_starts.push((text.len() - next.len()) as u32);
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
        let bytes = self.bytes_of_line((line as usize).checked_sub(1)?)?;
        Some(self.text[bytes].trim_end_matches(LINE_ENDS))
    }

    pub fn whole(&self) -> &str {
        &self.text
    }

    /// The line that holds the byte.
    pub(super) fn line_at(&self, offset: usize) -> u32 {
        self.line_starts
            .partition_point(|&start| start as usize <= offset) as u32
    }

    /// The line and the column of the byte. Columns count UTF-16 units from 1.
    pub(super) fn position_at(&self, offset: usize) -> (u32, u32) {
        let line = self.line_at(offset);
        let line_start = self.line_starts[line as usize - 1] as usize;
        (line, utf16_len(&self.text[line_start..offset]) as u32 + 1)
    }

    pub(super) fn offset_of(&self, line: u32, column: u32) -> Option<usize> {
        let bytes = self.bytes_of_line((line as usize).checked_sub(1)?)?;
        let mut units_left = column as usize - 1;
        let text = &self.text[bytes.clone()];
        if text.get(..units_left).is_some_and(str::is_ascii) {
            return Some(bytes.start + units_left);
        }
        for (at, character) in text.char_indices() {
            if units_left == 0 {
                return Some(bytes.start + at);
            }
            units_left = units_left.checked_sub(character.len_utf16())?;
        }
        None
    }

    /// With its ending.
    fn bytes_of_line(&self, index: usize) -> Option<Range<usize>> {
        let start = *self.line_starts.get(index)? as usize;
        let next = self.line_starts.get(index + 1);
        Some(start..next.map_or(self.text.len(), |&next| next as usize))
    }

    /// Where each line starts in UTF-16 units, and lastly where the text ends.
    pub(super) fn utf16_line_starts(&self) -> Vec<u32> {
        if self.text.is_ascii() {
            return [&self.line_starts[..], &[self.text.len() as u32]].concat();
        }
        let mut starts = vec![0];
        let mut offset = 0;
        for bytes in (0..).map_while(|index| self.bytes_of_line(index)) {
            offset += utf16_len(&self.text[bytes]) as u32;
            starts.push(offset);
        }
        starts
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

    /// Where the piece lies in the whole text.
    pub fn bytes_of_piece(&self, piece: &Piece) -> Range<usize> {
        let line_start = self
            .bytes_of_line(piece.line as usize - 1)
            .unwrap_or_default()
            .start;
        line_start + piece.bytes.start..line_start + piece.bytes.end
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
