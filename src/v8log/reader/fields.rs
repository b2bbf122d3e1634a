//! The comma-separated fields of one record.

use crate::base::digits;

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

    /// Fields are short, so this beats `memchr`.
    #[inline(always)]
    pub fn raw(&mut self) -> Option<&'a [u8]> {
        let (rest, mut len) = (self.rest?, 0);
        while len < rest.len() {
            let plain = digits::until(digits::word(&rest[len..]), b',');
            len += plain;
            if plain < 8 {
                break;
            }
        }
        self.take(len.min(rest.len()))
    }

    /// Up to V8 6.2 some fields are in quotes, with raw commas inside.
    pub fn unquoted(&mut self) -> Option<&'a [u8]> {
        let Some(inside) = self.rest?.strip_prefix(b"\"") else {
            return self.raw();
        };
        let len = memchr::memmem::find(inside, b"\",")
            .or_else(|| Some(inside.strip_suffix(b"\"")?.len()))?;
        self.take(len + 2).map(|_| &inside[..len])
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

    #[inline(always)]
    pub fn address(&mut self) -> Option<u64> {
        let text = self.rest?.strip_prefix(b"0x")?;
        let (high, len) = digits::hex(digits::word(text));
        let (low, more) = if len == 8 {
            digits::hex(digits::word(&text[8..]))
        } else {
            (0, 0)
        };
        self.take(2 + len + more)
            .filter(|_| len > 0)
            .map(|_| high << (4 * more) | low)
    }

    /// Of up to 16 digits.
    #[inline(always)]
    pub fn integer(&mut self) -> Option<i64> {
        const POWERS: [u64; 9] = [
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
        let rest = self.rest?;
        let text = rest.strip_prefix(b"-").unwrap_or(rest);
        let (high, len) = digits::decimal(digits::word(text));
        let (low, more) = if len == 8 {
            digits::decimal(digits::word(&text[8..]))
        } else {
            (0, 0)
        };
        let (value, sign) = ((high * POWERS[more] + low) as i64, rest.len() - text.len());
        self.take(sign + len + more)
            .filter(|_| len > 0)
            .map(|_| if sign == 1 { -value } else { value })
    }

    #[inline(always)]
    pub fn unsigned(&mut self) -> Option<u64> {
        self.integer()?.try_into().ok()
    }

    #[inline(always)]
    pub fn letter(&mut self) -> Option<u8> {
        let letter = *self.rest?.first()?;
        self.take(1).map(|_| letter)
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
