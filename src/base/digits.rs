//! Reading eight bytes at a time. The large formats are mostly numbers, and this takes no branch for each digit.
//!
//! A *word* is eight bytes of text in a `u64`, with the first byte lowest. One arithmetic operation then works on all
//! eight, provided that no byte's result carries into its neighbour. *Flags* are a word in which the high bit of each
//! byte answers a question about that byte, and all other bits are 0.

use bytemuck::cast;
use wide::{CmpLt, i8x16, i16x8, u8x16, u16x8, u64x2};

/// Multiplying a byte by this repeats it in all eight places.
const EACH_BYTE: u64 = u64::from_ne_bytes([1; 8]);
const HIGH_BITS: u64 = EACH_BYTE * 0x80;
/// The low four bits of `0` to `9` are their values. Those of `a` to `f` and `A` to `F` are 1 to 6.
const LOW_NIBBLES: u64 = EACH_BYTE * 0x0f;
/// The bit that makes an ASCII letter lower case.
const LOWER_CASE_BITS: u64 = EACH_BYTE * 0x20;

/// The first eight bytes, first byte lowest, padded with zeros.
#[inline]
pub fn word(bytes: &[u8]) -> u64 {
    if let Some(&chunk) = bytes.first_chunk() {
        return u64::from_le_bytes(chunk);
    }
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        // Where the two halves overlap, they hold the same bytes.
        let half = |bytes| u64::from(u32::from_le_bytes(bytes));
        return half(first) | half(last) << (8 * (bytes.len() - last.len()));
    }
    let last_to_first = bytes.iter().rev();
    last_to_first.fold(0, |word, &byte| (word << 8) | u64::from(byte))
}

/// How many bytes come before the first `byte`, or 8.
#[inline]
pub fn until(word: u64, byte: u8) -> usize {
    flagged_at_start(!flag_range(word, byte, byte))
}

/// The value and the length of the decimal digits that the word starts with.
#[inline]
pub fn decimal(word: u64) -> (u64, usize) {
    let len = flagged_at_start(flag_range(word, b'0', b'9'));
    (combine(word & LOW_NIBBLES, len, 10), len)
}

/// For each word, the value of the digits that it ends with. The byte before them must be ASCII below `0`.
///
/// These are the rounds of [`combine`], on vectors. The digits are in place already, so only the rest must be cleared.
#[inline(always)]
pub fn four_closing_decimals(words: [u64; 4]) -> [u64; 4] {
    // The casts below rely on the first byte being lowest in memory too.
    if cfg!(target_endian = "big") {
        return words.map(closing_decimal);
    }
    let scales = |scale| i16x8::from([scale, 1, scale, 1, scale, 1, scale, 1]);
    let fours = cast::<_, [u64x2; 2]>(words).map(|words| {
        let is_separator = cast::<_, i8x16>(words).cmp_lt(i8x16::splat(b'0' as i8));
        let mut is_before_number: u64x2 = cast(is_separator);
        for bits in [8, 16, 32] {
            is_before_number |= is_before_number >> bits;
        }
        let digits: u16x8 = cast(words & !is_before_number & u64x2::splat(LOW_NIBBLES));
        let pairs: i16x8 = cast((digits * u16x8::splat(1 + (10 << 8))) >> 8);
        pairs.dot(scales(100))
    });
    let eights = i16x8::from_i32x8_saturate(cast(fours)).dot(scales(10_000));
    eights.to_array().map(|value| u64::from(value as u32))
}

fn closing_decimal(word: u64) -> u64 {
    let len = flagged_at_start(flag_range(word.swap_bytes(), b'0', b'9'));
    decimal(word.unbounded_shr(64 - 8 * len as u32)).0
}

/// The value and the length of the hex digits that the word starts with.
#[inline(always)]
pub fn hex(word: u64) -> (u64, usize) {
    let letters = flag_range(word | LOWER_CASE_BITS, b'a', b'f');
    let len = flagged_at_start(flag_range(word, b'0', b'9') | letters);
    // The shift turns each letter's flag into a 1, so this adds 9 to letters alone.
    let digits = (word & LOW_NIBBLES) + (letters >> 7) * 9;
    (combine(digits, len, 16), len)
}

/// The value of twelve lower-case hex digits, which is how V8 writes an address. One vector is faster than two words.
#[inline(always)]
pub fn twelve_hex(text: &[u8; 12]) -> Option<u64> {
    const PADDING_BITS: u32 = 16;
    let mut padded = [b'0'; 16];
    padded[..text.len()].copy_from_slice(text);
    let bytes = u8x16::from(padded);
    let all = u8x16::splat;
    let within = |first, last| bytes.max(all(first)).min(all(last)).cmp_eq(bytes);
    let letters = within(b'a', b'f');
    if !(within(b'0', b'9') | letters).all() {
        return None;
    }
    let digits = ((bytes & all(0x0f)) + (letters & all(9))).to_array();
    let pair = |nth: usize| i16::from_le_bytes([digits[2 * nth], digits[2 * nth + 1]]);
    let pairs = i16x8::from(std::array::from_fn::<_, 8, _>(pair));
    let joined = (pairs << 4 | pairs >> 8) & i16x8::splat(0xff);
    let value = word(u8x16::narrow_i16x8(joined, joined).as_array_ref()).swap_bytes();
    Some(value >> PADDING_BITS)
}

/// Flags the bytes in `first..=last`, which must be ASCII.
///
/// Adding `0x80 - n` to a seven-bit value sets its high bit exactly if the value is at least `n`. The sum is at most
/// 0xff, so nothing carries into the next byte.
#[inline]
fn flag_range(word: u64, first: u8, last: u8) -> u64 {
    let seven_bits = word & !HIGH_BITS;
    let from_first = seven_bits + EACH_BYTE * u64::from(0x80 - first);
    let past_last = seven_bits + EACH_BYTE * u64::from(0x7f - last);
    let ascii = !word;
    from_first & !past_last & ascii & HIGH_BITS
}

/// How many bytes are flagged before the first that is not. Only high bits are looked at.
#[inline]
fn flagged_at_start(flags: u64) -> usize {
    (!flags & HIGH_BITS).trailing_zeros() as usize / 8
}

/// The number spelled by the first `len` bytes of `digits`, each of which holds one digit's value.
///
/// A shift drops the other bytes and brings in leading zeros, so that there are always eight digits. Three rounds then
/// join neighbours. In decimal:
///
/// ```text
/// digits   1  2  3  4  5  x  x  x     (len is 5)
/// padded   0  0  0  1  2  3  4  5
/// pairs    0     1     23    45
/// fours    1           2345
/// result   12345
/// ```
///
/// In each round one multiplication adds every group, scaled up, to the group after it. The shift moves that sum to
/// where the first of the two was, and the mask clears every second sum, which joins groups that are no pair.
#[inline]
fn combine(digits: u64, len: usize, base: u64) -> u64 {
    let padded = digits.unbounded_shl(64 - 8 * len as u32);
    let pairs = (padded.wrapping_mul(1 + (base << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (base.pow(2) << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(1 + (base.pow(4) << 32)) >> 32
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Digits, the bytes next to each range of digits, and bytes that differ from a digit in one bit.
    const ALPHABET: &[u8] = b"0123456789019afAF,/:@`gG\x10\x19\xb1\xe1";

    fn texts() -> impl Strategy<Value = Vec<u8>> {
        prop::collection::vec(prop::sample::select(ALPHABET), 0..10)
    }

    fn read_bytewise(bytes: &[u8], radix: u32) -> (u64, usize) {
        let mut value = 0;
        let mut len = 0;
        for &byte in bytes.iter().take(8) {
            let Some(digit) = char::from(byte).to_digit(radix) else {
                break;
            };
            value = value * u64::from(radix) + u64::from(digit);
            len += 1;
        }
        (value, len)
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn words_read_as_single_bytes_would(bytes in texts()) {
            prop_assert_eq!(decimal(word(&bytes)), read_bytewise(&bytes, 10));
            prop_assert_eq!(hex(word(&bytes)), read_bytewise(&bytes, 16));
            let comma = bytes.iter().take(8).position(|&byte| byte == b',');
            prop_assert_eq!(until(word(&bytes), b','), comma.unwrap_or(8));
        }

        #[test]
        fn closing_digits_read_back(values: [u32; 4], shift in 0..32_u32) {
            let values = values.map(|value| u64::from(value >> shift) % 100_000_000);
            let words = values.map(|value| {
                let text = format!("7,12345,{value}");
                word(&text.as_bytes()[text.len() - 8..])
            });
            prop_assert_eq!(four_closing_decimals(words), values);
            prop_assert_eq!(words.map(closing_decimal), values);
        }

        #[test]
        fn twelve_hex_digits_read_back(value in 0..1_u64 << 48, place in 0..12_usize, other: u8) {
            let mut text: [u8; 12] = format!("{value:012x}").as_bytes().try_into().unwrap();
            prop_assert_eq!(twelve_hex(&text), Some(value));
            text[place] = other;
            prop_assert_eq!(twelve_hex(&text).is_some(), matches!(other, b'0'..=b'9' | b'a'..=b'f'));
        }
    }
}
