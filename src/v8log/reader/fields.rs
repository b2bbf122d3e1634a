//! The comma-separated fields of one record.

/// A cursor. Each method takes one field, and gives `None` if it is missing or of another kind.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    /// `None` after the last field, which may be empty.
    rest: Option<&'a [u8]>,
}

const NOT_HEX: u8 = 0xff;
const HEX_VALUES: [u8; 256] = {
    let mut values = [NOT_HEX; 256];
    let mut value = 0;
    while value < 16 {
        let digit = b"0123456789abcdef"[value];
        values[digit as usize] = value as u8;
        values[digit.to_ascii_uppercase() as usize] = value as u8;
        value += 1;
    }
    values
};

impl<'a> Fields<'a> {
    pub fn new(record: &'a [u8]) -> Self {
        Self { rest: Some(record) }
    }

    /// Fields are short, so a plain loop beats `memchr` here.
    #[inline]
    pub fn raw(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest?;
        self.take(rest.iter().position(|&byte| byte == b',').unwrap_or(rest.len()))
    }

    /// Up to V8 6.2 some fields are in quotes, with raw commas inside.
    pub fn unquoted(&mut self) -> Option<&'a [u8]> {
        let Some(inside) = self.rest?.strip_prefix(b"\"") else { return self.raw() };
        let len = memchr::memmem::find(inside, b"\",").or_else(|| Some(inside.strip_suffix(b"\"")?.len()))?;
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

    #[inline]
    pub fn address(&mut self) -> Option<u64> {
        let digits = self.rest?.strip_prefix(b"0x")?;
        let (mut value, mut len) = (0_u64, 0);
        while let Some(digit) = digits.get(len).map(|&byte| HEX_VALUES[byte as usize]).filter(|&digit| digit != NOT_HEX)
        {
            value = value << 4 | u64::from(digit);
            len += 1;
        }
        (1..=16).contains(&len).then(|| self.take(len + 2))?.map(|_| value)
    }

    #[inline]
    pub fn integer(&mut self) -> Option<i64> {
        let rest = self.rest?;
        let sign = usize::from(rest.first() == Some(&b'-'));
        let (mut value, mut len) = (0_i64, sign);
        while let Some(digit) = rest.get(len).filter(|byte| byte.is_ascii_digit()) {
            value = value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            len += 1;
        }
        (1..=18).contains(&(len - sign)).then(|| self.take(len))?.map(|_| if sign == 1 { -value } else { value })
    }

    #[inline]
    pub fn unsigned(&mut self) -> Option<u64> {
        self.integer()?.try_into().ok()
    }

    #[inline]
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
    #[inline]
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
