//! Joining the pieces of a GC line that a mail program, a terminal or a bug tracker has wrapped.

use super::pauses::{self, PauseLine};

/// Enough for the longest line at 60 columns.
const MOST_PIECES: usize = 5;

/// The start of a line about a pause, whose rest may be on the next.
#[derive(Clone)]
pub struct WrappedLine {
    pub number: u64,
    /// As it stood, for when nothing completes it.
    pub first_piece: String,
    /// A break may have replaced a space or split a word, so each way of joining is kept.
    joinings: Vec<String>,
    pieces: usize,
}

impl WrappedLine {
    pub fn new(first_piece: String, number: u64) -> Self {
        Self {
            number,
            joinings: vec![first_piece.clone()],
            first_piece,
            pieces: 1,
        }
    }

    pub fn can_take_more(&self) -> bool {
        self.pieces < MOST_PIECES
    }

    /// The line's pauses, if this piece completes it.
    pub fn add(&mut self, piece: &str) -> Option<PauseLine> {
        self.pieces += 1;
        let both_ways = |start: &String| {
            [
                format!("{start}{piece}"),
                format!("{} {}", start.trim_end(), piece.trim_start()),
            ]
        };
        self.joinings = self.joinings.iter().flat_map(both_ways).collect();
        self.joinings.iter().find_map(|line| {
            let parsed = pauses::parse_line(line)?;
            (!is_unfinished(line, &parsed)).then_some(parsed)
        })
    }
}

/// It ends before its figures do, or within one of the notes that come before its reason.
pub fn is_unfinished(line: &str, parsed: &PauseLine) -> bool {
    parsed.is_damaged || line.rfind('(') > line.rfind(')')
}
