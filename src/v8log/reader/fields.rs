//! The comma-separated fields of one record.

use crate::base::digits;

/// How many bytes [`digits`] reads at a time.
const WORD_BYTES: usize = 8;

/// A cursor. Each method takes one field, and gives `None` if it is missing or of another kind.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    /// `None` after the last field, which may be empty.
    rest: Option<&'a [u8]>,
}

impl<'a> Fields<'a> {
    pub fn new(record: &'a [u8]) -> Self {
        Self { rest: Some(record) }
    }

    /// Looks for the comma a word at a time. Fields are short, so this beats `memchr`.
    #[inline(always)]
    pub fn raw(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest?;
        let mut len = 0;
        while len < rest.len() {
            let before_comma = digits::until(digits::word(&rest[len..]), b',');
            len += before_comma;
            if before_comma < WORD_BYTES {
                break;
            }
        }
        // The last word is padded, so without a comma `len` can be past the end.
        self.take(len.min(rest.len()))
    }

    /// Up to V8 6.2 some fields are in quotes, with raw commas inside.
    pub fn unquoted(&mut self) -> Option<&'a [u8]> {
        let Some(inside) = self.rest?.strip_prefix(b"\"") else {
            return self.raw();
        };
        let len = match memchr::memmem::find(inside, b"\",") {
            Some(closing_quote) => closing_quote,
            None => inside.strip_suffix(b"\"")?.len(),
        };
        let len_with_quotes = len + 2;
        self.take(len_with_quotes)?;
        Some(&inside[..len])
    }

    /// An IC key of V8 6.2, where a backslash protects a comma.
    pub fn backslashed(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest?;
        let mut len = 0;
        while rest.get(len).is_some_and(|&byte| byte != b',') {
            len += if rest[len] == b'\\' { 2 } else { 1 };
        }
        self.take(len.min(rest.len()))
    }

    /// `0x` and up to 16 digits.
    #[inline(always)]
    pub fn address(&mut self) -> Option<u64> {
        let text = self.rest?.strip_prefix(b"0x")?;
        if let Some((usual, [] | [b',', ..])) = text.split_first_chunk()
            && let Some(value) = digits::twelve_hex(usual)
        {
            self.take("0x".len() + usual.len())?;
            return Some(value);
        }
        let (value, digit_count) = leading_hex(text);
        self.take("0x".len() + digit_count)?;
        if digit_count == 0 {
            return None;
        }
        Some(value)
    }

    /// Of up to 16 digits.
    #[inline(always)]
    pub fn integer(&mut self) -> Option<i64> {
        let rest = self.rest?;
        let text = rest.strip_prefix(b"-").unwrap_or(rest);
        let sign_len = rest.len() - text.len();
        let (magnitude, digit_count) = leading_decimal(text);
        self.take(sign_len + digit_count)?;
        if digit_count == 0 {
            return None;
        }
        let magnitude = magnitude as i64;
        Some(if sign_len > 0 { -magnitude } else { magnitude })
    }

    #[inline(always)]
    pub fn unsigned(&mut self) -> Option<u64> {
        self.integer()?.try_into().ok()
    }

    #[inline(always)]
    pub fn letter(&mut self) -> Option<u8> {
        let letter = *self.rest?.first()?;
        self.take(1)?;
        Some(letter)
    }

    /// All that is left, commas included.
    pub fn remainder(&mut self) -> Option<&'a [u8]> {
        self.rest.take()
    }

    pub fn is_at_address(&self) -> bool {
        self.rest.is_some_and(|rest| rest.starts_with(b"0x"))
    }

    pub fn is_finished(&self) -> bool {
        self.rest.is_none()
    }

    /// Fails where another record was spliced on.
    pub fn end(&self) -> Option<()> {
        self.is_finished().then_some(())
    }

    /// Takes `len` bytes, if a comma or the end follows them.
    #[inline(always)]
    fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        let (field, after) = self.rest?.split_at_checked(len)?;
        self.rest = match after {
            [] => None,
            [b',', rest @ ..] => Some(rest),
            _ => return None,
        };
        Some(field)
    }
}

/// The value and the number of the hex digits that the text starts with. It reads at most two words.
#[inline(never)]
fn leading_hex(text: &[u8]) -> (u64, usize) {
    const BITS_PER_DIGIT: usize = 4;
    let (high, high_len) = digits::hex(digits::word(text));
    if high_len != WORD_BYTES {
        return (high, high_len);
    }
    let (low, low_len) = digits::hex(digits::word(&text[WORD_BYTES..]));
    (high << (BITS_PER_DIGIT * low_len) | low, high_len + low_len)
}

/// The value and the number of the decimal digits that the text starts with. It reads at most two words.
#[inline(always)]
fn leading_decimal(text: &[u8]) -> (u64, usize) {
    const POWERS_OF_TEN: [u64; WORD_BYTES + 1] = [
        1,
        10,
        100,
        1000,
        10_000,
        100_000,
        1_000_000,
        10_000_000,
        100_000_000,
    ];
    let (high, high_len) = digits::decimal(digits::word(text));
    if high_len != WORD_BYTES || !text.get(WORD_BYTES).is_some_and(u8::is_ascii_digit) {
        return (high, high_len);
    }
    let (low, low_len) = digits::decimal(digits::word(&text[WORD_BYTES..]));
    (high * POWERS_OF_TEN[low_len] + low, high_len + low_len)
}
