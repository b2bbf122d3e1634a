//! Reading eight bytes at a time. The large formats are mostly numbers, and this takes no branch for each digit.

const ONES: u64 = u64::from_ne_bytes([1; 8]);
const HIGH_BITS: u64 = ONES * 0x80;

/// The first eight bytes, first byte lowest, padded with zeros.
#[inline]
pub fn word(bytes: &[u8]) -> u64 {
    bytes.first_chunk().map_or_else(
        || {
            bytes
                .iter()
                .rev()
                .fold(0, |word, &byte| word << 8 | u64::from(byte))
        },
        |&chunk| u64::from_le_bytes(chunk),
    )
}

/// The high bit of each ASCII byte in the range.
#[inline]
fn within(word: u64, first: u8, last: u8) -> u64 {
    let low = word & !HIGH_BITS;
    (low + ONES * u64::from(0x80 - first))
        & !(low + ONES * u64::from(0x7f - last))
        & !word
        & HIGH_BITS
}

#[inline]
fn leading(flags: u64) -> usize {
    (!flags & HIGH_BITS).trailing_zeros() as usize / 8
}

/// How many bytes come before the first `byte`, or 8.
#[inline]
pub fn until(word: u64, byte: u8) -> usize {
    leading(!within(word, byte, byte))
}

/// The value of the word's first `len` bytes, which must be decimal digits.
#[inline]
pub fn decimal_of(word: u64, len: usize) -> u64 {
    combine((word & (ONES * 0xf)).unbounded_shl(64 - 8 * len as u32), 10)
}

/// The value and the length of the decimal digits that the word starts with.
#[inline]
pub fn decimal(word: u64) -> (u64, usize) {
    let len = leading(within(word, b'0', b'9'));
    (decimal_of(word, len), len)
}

/// The value and the length of the hex digits that the word starts with.
#[inline]
pub fn hex(word: u64) -> (u64, usize) {
    let letters = within(word | (ONES * 0x20), b'a', b'f');
    let len = leading(within(word, b'0', b'9') | letters);
    (
        combine(
            ((word & (ONES * 0xf)) + (letters >> 7) * 9).unbounded_shl(64 - 8 * len as u32),
            16,
        ),
        len,
    )
}

/// Joins neighbouring digits into pairs, then fours, then all eight.
#[inline]
fn combine(digits: u64, base: u64) -> u64 {
    let pairs = digits.wrapping_mul(1 + (base << 8)) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(1 + (base.pow(2) << 16)) >> 16 & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(1 + (base.pow(4) << 32)) >> 32
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn words_read_as_single_bytes_would(bytes in prop::collection::vec(prop::sample::select(&b"0123456789019afAF,/:@`gG\x10\x19\xb1\xe1"[..]), 0..10)) {
            for (read, radix) in [(decimal as fn(u64) -> _, 10), (hex, 16)] {
                let digits: Vec<_> = bytes.iter().take(8).map_while(|&byte| char::from(byte).to_digit(radix)).collect();
                let value = digits.iter().fold(0, |value, &digit| value * u64::from(radix) + u64::from(digit));
                prop_assert_eq!(read(word(&bytes)), (value, digits.len()));
            }
            prop_assert_eq!(until(word(&bytes), b','), bytes.iter().take(8).position(|&byte| byte == b',').unwrap_or(8));
        }
    }
}
