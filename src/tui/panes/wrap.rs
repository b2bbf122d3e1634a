//! Breaking text into lines.

use crate::base::text::{head, printable, width};
use crate::table::Tone;
use crate::views::detail::Span;

/// A narrower line cannot hold a wide character.
const NARROWEST_LINE: usize = 2;

/// Breaks between words, and inside one only if it is longer than a line. There is always at least one line.
pub fn wrap(spans: &[Span], line_cells: usize) -> Vec<Vec<Span>> {
    if line_cells < NARROWEST_LINE {
        return vec![Vec::new()];
    }
    let mut breaker = LineBreaker {
        line_cells,
        finished: Vec::new(),
        line: Vec::new(),
        used_cells: 0,
    };
    for (text, tone) in spans {
        for word in printable(text).split_inclusive(' ') {
            breaker.add_word(word, *tone);
        }
    }
    breaker.finish_line();
    breaker.finished
}

struct LineBreaker {
    line_cells: usize,
    finished: Vec<Vec<Span>>,
    line: Vec<Span>,
    /// Of `line`. Never more than `line_cells`.
    used_cells: usize,
}

impl LineBreaker {
    /// The word includes the space after it, which is dropped at the end of a line.
    fn add_word(&mut self, mut word: &str, tone: Tone) {
        while width(word.trim_end()) > self.room() {
            let must_split = self.used_cells == 0 || width(word) > self.line_cells;
            if must_split {
                word = self.add_start_of(word, tone);
            }
            self.finish_line();
        }
        self.line.push((head(word, self.room()).to_owned(), tone));
        self.used_cells = self.line_cells.min(self.used_cells + width(word));
    }

    /// Adds as much of the word as fits, and returns the rest.
    fn add_start_of<'a>(&mut self, word: &'a str, tone: Tone) -> &'a str {
        let start = head(word, self.room());
        self.line.push((start.to_owned(), tone));
        // A character that is wider than a whole line would never fit, so its word ends there.
        let can_never_fit = start.is_empty() && self.used_cells == 0;
        if can_never_fit {
            ""
        } else {
            &word[start.len()..]
        }
    }

    fn finish_line(&mut self) {
        self.finished.push(std::mem::take(&mut self.line));
        self.used_cells = 0;
    }

    fn room(&self) -> usize {
        self.line_cells - self.used_cells
    }
}
