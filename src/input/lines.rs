//! Splitting text into lines, copying only those that cross a block.

use std::io::BufRead;

use anyhow::{Result, ensure};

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

/// Visits each line in order, and stops at the first error.
pub fn for_each_line(
    reader: &mut impl BufRead,
    mut visit: impl FnMut(Line) -> Result<()>,
) -> Result<()> {
    let mut number = 1;
    let mut offset = 0;
    // The start of a line that began in an earlier block.
    let mut unfinished = Vec::new();
    loop {
        let block = reader.fill_buf()?;
        if block.is_empty() {
            break;
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', block) {
            let mut bytes = &block[start..end];
            if !unfinished.is_empty() {
                unfinished.extend_from_slice(bytes);
                bytes = &unfinished;
            }
            visit(Line {
                bytes: without_returns(bytes),
                number,
                offset,
                is_whole: true,
            })?;
            number += 1;
            offset += bytes.len() as u64 + 1;
            start = end + 1;
            unfinished.clear();
        }
        if unfinished.is_empty() {
            unfinished.shrink_to(KEPT_BUFFER_BYTES);
        }
        check_limits(number, unfinished.len() + block.len() - start)?;
        unfinished.extend_from_slice(&block[start..]);
        let consumed = block.len();
        reader.consume(consumed);
    }
    if unfinished.is_empty() {
        return Ok(());
    }
    visit(Line {
        bytes: without_returns(&unfinished),
        number,
        offset,
        is_whole: false,
    })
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
