//! The fast path through a snapshot's integer arrays, which are most of the file.
//!
//! It looks at 64 bytes at once, and describes them with masks in which bit `i` stands for byte `i`. So `mask << 1`
//! marks the bytes that come just after those of `mask`. For each window:
//!
//! 1. SIMD comparisons find the digits, the commas and the line feeds.
//! 2. Operations on those masks find the first byte that breaks the plain form.
//! 3. The numbers that end before that byte are converted, four at a time.
//!
//! ```text
//! bytes          12,7,305,-4,81
//! digits         11.1.111..1.11
//! commas         ..1.1...1..1..
//! number ends    ..1.1...1..1..     the bytes just after them
//! misplaced      .........11...     the minus sign, and a number that follows no comma
//! taken          ^^^^^^^^^          12, 7 and 305
//! ```
//!
//! A window's first eight bytes are the last of the one before. So nothing is carried from one to the next, and the
//! processor can work on several. Nothing is refused here. Whatever is not plain is left to the scanner's byte-wise
//! path, which reads it or reports the error.

use wide::u8x16;

use crate::base::digits;

/// One for each bit of a mask.
const CLASSIFIED_BYTES: usize = 64;
/// As many as a plain value has digits.
const OVERLAP: usize = 8;
const NEW_BYTES: usize = CLASSIFIED_BYTES - OVERLAP;
/// Eight more, which are loaded in place of a number once a window has none left.
const WINDOW_BYTES: usize = CLASSIFIED_BYTES + 8;
const VECTOR_BYTES: usize = 16;

type Window = [u8; WINDOW_BYTES];

/// Appends the plain values that the block starts with, and returns the bytes used. It opens no further window once
/// there are `enough` values.
///
/// A plain value has up to eight digits, and a comma follows it. One line feed may stand on either side of a comma.
pub fn scan_plain_integers(block: &[u8], values: &mut Vec<u64>, enough: usize) -> usize {
    let Some(start) = block.first_chunk::<NEW_BYTES>() else {
        return 0;
    };
    // A block starts where a value may, as if after a comma.
    let mut first_window = [b','; WINDOW_BYTES];
    first_window[OVERLAP..CLASSIFIED_BYTES].copy_from_slice(start);
    let mut next_window = Some(&first_window);
    let mut plain_bytes = 0;
    while let Some(window) = next_window
        && values.len() < enough
    {
        let masks = ByteMasks::of(window);
        let misplaced = masks.misplaced() >> OVERLAP;
        let ends = masks.number_ends() >> OVERLAP;
        append_numbers(window, ends & below_lowest_bit(misplaced), values);
        if misplaced != 0 {
            plain_bytes += misplaced.trailing_zeros() as usize;
            break;
        }
        plain_bytes += NEW_BYTES;
        next_window = block[plain_bytes - OVERLAP..].first_chunk();
    }

    let plain = &block[..plain_bytes];
    let used = plain
        .iter()
        .rposition(|&byte| byte == b',')
        .map_or(0, |comma| comma + 1);
    // A line feed has ended a last number, which is not plain until a comma follows.
    if matches!(plain[used..].trim_ascii_start(), [_, .., b'\n']) {
        values.pop();
    }
    used
}

/// Bit `i` of `ends` says that a number ends with the eight bytes from `i` on.
#[inline]
fn append_numbers(window: &Window, mut ends: u64, values: &mut Vec<u64>) {
    let count = ends.count_ones() as usize;
    let len = values.len() + count;
    let mut next_word = || {
        let word = digits::word(&window[ends.trailing_zeros() as usize..]);
        // Clears the lowest bit.
        ends &= ends.wrapping_sub(1);
        word
    };
    for _ in 0..count.div_ceil(4) {
        let words = [next_word(), next_word(), next_word(), next_word()];
        values.extend_from_slice(&digits::four_closing_decimals(words));
    }
    values.truncate(len);
}

/// Which of a window's first 64 bytes are of each kind.
#[derive(Clone, Copy, Default)]
struct ByteMasks {
    digits: u64,
    commas: u64,
    line_feeds: u64,
}

impl ByteMasks {
    #[inline]
    fn of(window: &Window) -> Self {
        let mut masks = Self::default();
        let (vectors, _spare) = window.as_chunks::<VECTOR_BYTES>();
        for (nth, &vector) in vectors.iter().enumerate() {
            let bytes = u8x16::from(vector);
            let equal_to = |wanted: u8x16| {
                let bits = bytes.cmp_eq(wanted).move_mask() as u16;
                u64::from(bits) << (VECTOR_BYTES * nth)
            };
            // A digit is a byte that clamping to the digits leaves unchanged.
            let clamped = bytes.max(u8x16::splat(b'0')).min(u8x16::splat(b'9'));
            masks.digits |= equal_to(clamped);
            masks.commas |= equal_to(u8x16::splat(b','));
            masks.line_feeds |= equal_to(u8x16::splat(b'\n'));
        }
        masks
    }

    /// The digits that follow no digit.
    #[inline]
    fn number_starts(self) -> u64 {
        self.digits & !(self.digits << 1)
    }

    /// The bytes that follow a number.
    #[inline]
    fn number_ends(self) -> u64 {
        !self.digits & (self.digits << 1)
    }

    /// The bytes that break the plain form. Before the first of them, numbers and commas alternate.
    #[inline]
    fn misplaced(self) -> u64 {
        let foreign = !(self.digits | self.commas | self.line_feeds);

        let after_digit = self.digits << 1;
        let stray_commas = self.commas & !self.or_past_line_feed(after_digit);

        let after_comma = self.commas << 1;
        let stray_numbers = self.number_starts() & !self.or_past_line_feed(after_comma);

        foreign | stray_commas | stray_numbers | self.digits_past_eighth()
    }

    /// The places and, where one of them holds a line feed, the place after it.
    #[inline]
    fn or_past_line_feed(self, places: u64) -> u64 {
        places | ((places & self.line_feeds) << 1)
    }

    /// The digits that do not fit in their number's first word. Each step marks the ends of longer runs of digits.
    #[inline]
    fn digits_past_eighth(self) -> u64 {
        let two = self.digits & (self.digits << 1);
        let four = two & (two << 2);
        let eight = four & (four << 4);
        eight & (eight << 1)
    }
}

/// All 64 bits if the mask has none set.
#[inline]
fn below_lowest_bit(mask: u64) -> u64 {
    mask.wrapping_sub(1) & !mask
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values taken, and the text that they were taken from.
    fn scan(text: &str) -> (Vec<u64>, &str) {
        let padded = format!("{text:WINDOW_BYTES$}");
        let mut values = Vec::new();
        let used = scan_plain_integers(padded.as_bytes(), &mut values, usize::MAX);
        (values, &text[..used])
    }

    #[test]
    fn scanning_stops_at_the_last_comma_before_anything_that_is_not_plain() {
        assert_eq!(scan("12,7,305,-4,81"), (vec![12, 7, 305], "12,7,305,"));
        assert_eq!(scan("1\n,2,\n3,,"), (vec![1, 2, 3], "1\n,2,\n3,"));
        assert_eq!(scan("12345678,123456789,"), (vec![12_345_678], "12345678,"));
        assert_eq!(scan("1,2\n3,"), (vec![1], "1,"));
        assert_eq!(scan("1,2\n\n,3,"), (vec![1], "1,"));
    }
}
