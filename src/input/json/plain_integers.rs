//! The fast path through a snapshot's integer arrays, which are most of the file.
//!
//! It looks at 64 bytes at once, and describes them with masks in which bit `i` stands for byte `i`. So `mask << 1`
//! marks the bytes that come just after those of `mask`. For each window:
//!
//! 1. SIMD comparisons find the digits, the commas and the line feeds.
//! 2. Operations on those masks find the first byte that breaks the plain form.
//! 3. Each number up to the last comma before that byte is converted. The next window starts after that comma.
//!
//! ```text
//! bytes          12,7,305,-4,81
//! digits         11.1.111..1.11
//! commas         ..1.1...1..1..
//! number starts  1..1.1....1.1.
//! misplaced      .........11...     the minus sign, and a number that follows no comma
//! taken          ^^^^^^^^^          12, 7 and 305
//! ```
//!
//! A window always starts where a value may: after `[` or a comma. Nothing is refused here. Whatever is not plain is
//! left to the scanner's byte-wise path, which reads it or reports the error.

use wide::u8x16;

use crate::base::digits;

/// One for each bit of a mask.
const CLASSIFIED_BYTES: usize = 64;
/// Eight more, so that a whole word can be loaded from any classified byte.
const WINDOW_BYTES: usize = CLASSIFIED_BYTES + 8;
const VECTOR_BYTES: usize = 16;

/// Appends the plain values that the block starts with, and returns the bytes used. It opens no further window once
/// there are `enough` values.
///
/// A plain value has up to eight digits, and a comma follows it. One line feed may stand on either side of a comma.
#[inline]
pub fn scan_plain_integers(block: &[u8], values: &mut Vec<u64>, enough: usize) -> usize {
    let mut used = 0;
    while values.len() < enough {
        let Some(window) = block[used..].first_chunk::<WINDOW_BYTES>() else {
            break;
        };
        let masks = ByteMasks::of(window);
        let sound_commas = masks.commas & below_lowest_bit(masks.misplaced());
        let Some(last_comma) = sound_commas.checked_ilog2() else {
            break;
        };
        let mut starts = masks.number_starts() & ((1 << last_comma) - 1);
        // A range has a known length, so `extend` checks the capacity once for the whole window.
        values.extend((0..starts.count_ones()).map(|_| {
            // The remainder changes nothing, but shows the compiler that the word lies inside the window.
            let start = starts.trailing_zeros() as usize % CLASSIFIED_BYTES;
            // Clears the lowest bit.
            starts &= starts - 1;
            let len = (masks.digits >> start).trailing_ones() as usize;
            digits::decimal_of(digits::word(&window[start..]), len)
        }));
        used += last_comma as usize + 1;
    }
    used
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
    fn of(window: &[u8; WINDOW_BYTES]) -> Self {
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

    /// The bytes that break the plain form. Before the first of them, numbers and commas alternate.
    #[inline]
    fn misplaced(self) -> u64 {
        let foreign = !(self.digits | self.commas | self.line_feeds);

        let after_digit = self.digits << 1;
        let stray_commas = self.commas & !self.or_past_line_feed(after_digit);

        // The window's first byte counts as coming after a comma.
        let after_comma = (self.commas << 1) | 1;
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
    }
}
