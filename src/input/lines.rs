//! Splitting text into lines, copying only those that cross a block.

use std::io::BufRead;

use anyhow::{Result, ensure};

use super::line_ends::LineEnds;

/// The longest line, trace event or string. Real lines, which hold a script's whole source, reach 10 MB.
pub const MAX_RECORD_BYTES: usize = 128 << 20;
/// A line adds at most two items to any column, so this keeps every id within 32 bits.
const MAX_LINES: u64 = 2_000_000_000;
/// Few lines are longer, so the room that one of them needed is given back.
const KEPT_BUFFER_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Without the line ending.
    pub bytes: &'a [u8],
    /// Counts from 1.
    pub number: u64,
    /// Of the first byte, in the whole text.
    pub offset: u64,
    /// False for a last line with no line feed, which may have been cut anywhere.
    pub is_whole: bool,
}

/// Takes a text in blocks, which may end anywhere.
#[derive(Clone, Default)]
pub struct LineSplitter {
    lines_visited: u64,
    /// Of the next line.
    offset: u64,
    /// The start of a line that began in an earlier block.
    unfinished: Vec<u8>,
    /// A carriage return ends a line too, as in text from an old Mac or out of some web forms.
    splits_at_returns: bool,
}

impl LineSplitter {
    /// Visits each line that ends in this block, and stops at the first error.
    pub fn feed(&mut self, block: &[u8], mut visit: impl FnMut(Line) -> Result<()>) -> Result<()> {
        if self.lines_visited == 0 && !block.contains(&b'\n') {
            self.splits_at_returns = without_returns(block).contains(&b'\r');
        }
        let other_end = if self.splits_at_returns { b'\r' } else { b'\n' };
        let mut start = 0;
        for end in LineEnds::new(block, other_end) {
            let mut bytes = &block[start..end];
            if !self.unfinished.is_empty() {
                self.unfinished.extend_from_slice(bytes);
                bytes = &self.unfinished;
            }
            self.lines_visited += 1;
            visit(Line {
                bytes: without_returns(bytes),
                number: self.lines_visited,
                offset: self.offset,
                is_whole: true,
            })?;
            self.offset += bytes.len() as u64 + 1;
            start = end + 1;
            self.unfinished.clear();
        }
        if self.unfinished.is_empty() {
            self.unfinished.shrink_to(KEPT_BUFFER_BYTES);
        }
        check_limits(
            self.lines_visited + 1,
            self.unfinished.len() + block.len() - start,
        )?;
        self.unfinished.extend_from_slice(&block[start..]);
        Ok(())
    }

    /// What has come since the last line feed, if anything.
    pub fn last_line(&self) -> Option<Line<'_>> {
        (!self.unfinished.is_empty()).then(|| Line {
            bytes: without_returns(&self.unfinished),
            number: self.lines_visited + 1,
            offset: self.offset,
            is_whole: false,
        })
    }
}

/// Visits each line in order, and stops at the first error.
pub fn for_each_line(
    reader: &mut impl BufRead,
    mut visit: impl FnMut(Line) -> Result<()>,
) -> Result<()> {
    let mut splitter = LineSplitter::default();
    loop {
        let block = reader.fill_buf()?;
        if block.is_empty() {
            return splitter.last_line().map_or(Ok(()), visit);
        }
        splitter.feed(block, &mut visit)?;
        let consumed = block.len();
        reader.consume(consumed);
    }
}

fn check_limits(line_number: u64, bytes_so_far: usize) -> Result<()> {
    ensure!(
        bytes_so_far <= MAX_RECORD_BYTES,
        "line {line_number} is longer than the limit of {} MiB",
        MAX_RECORD_BYTES >> 20
    );
    ensure!(
        line_number <= MAX_LINES,
        "more lines than the limit of {MAX_LINES}"
    );
    Ok(())
}

/// Text that passed through `adb shell` or two conversions ends its lines in more than one carriage return.
fn without_returns(mut bytes: &[u8]) -> &[u8] {
    while let [rest @ .., b'\r'] = bytes {
        bytes = rest;
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_wherever_blocks_end() {
        for block_bytes in 1..12 {
            let mut lines = Vec::new();
            let mut reader =
                std::io::BufReader::with_capacity(block_bytes, &b"one\r\n\nthree\ncut"[..]);
            for_each_line(&mut reader, |line| {
                lines.push(format!(
                    "{} {} {} {}",
                    line.number,
                    line.offset,
                    line.bytes.escape_ascii(),
                    line.is_whole
                ));
                Ok(())
            })
            .unwrap();
            assert_eq!(
                lines,
                [
                    "1 0 one true",
                    "2 5  true",
                    "3 6 three true",
                    "4 12 cut false"
                ]
            );
        }
    }
}
