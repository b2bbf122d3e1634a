//! The escapes in a log's text fields.

use std::borrow::Cow;

use super::Version;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Escapes {
    /// To V8 6.2: `\,` for a comma and a doubled `"`.
    Quoted,
    /// V8 6.8 leaves a backslash raw, and sign-extends U+0080 to U+00FF: `\xffffffe9`.
    RawBackslash,
    #[default]
    Modern,
}

/// What `\xNN` stands for.
#[derive(Clone, Copy, PartialEq)]
enum HexUnit {
    CodePoint,
    Utf8Byte,
}

impl Escapes {
    pub fn of(version: Option<Version>) -> Self {
        match version {
            Some(version) if version < Version(6, 4) => Self::Quoted,
            Some(version) if version < Version(7, 0) => Self::RawBackslash,
            _ => Self::Modern,
        }
    }

    /// For names and sources.
    pub fn decode(self, field: &[u8]) -> Cow<'_, str> {
        self.decode_as(field, HexUnit::CodePoint)
    }

    /// For a script's text, which is too large to copy.
    pub fn decode_owned(self, field: Vec<u8>) -> String {
        self.decode_in_place(field, HexUnit::CodePoint)
    }

    /// For deopt locations and map details, which V8 prints as UTF-8 and then escapes byte by byte.
    pub fn decode_utf8(self, field: &[u8]) -> Cow<'_, str> {
        self.decode_as(field, HexUnit::Utf8Byte)
    }

    #[inline]
    fn next_escape(self, field: &[u8]) -> Option<usize> {
        if self == Self::Quoted {
            memchr::memchr2(b'\\', b'"', field)
        } else {
            memchr::memchr(b'\\', field)
        }
    }

    fn decode_as(self, field: &[u8], unit: HexUnit) -> Cow<'_, str> {
        if self.next_escape(field).is_none() {
            return String::from_utf8_lossy(field);
        }
        Cow::Owned(self.decode_in_place(field.to_vec(), unit))
    }

    /// No escape is shorter than its text, so what is written never overtakes what is still to be read.
    fn decode_in_place(self, mut bytes: Vec<u8>, unit: HexUnit) -> String {
        let mut read = 0;
        let mut written = 0;
        loop {
            let plain = self
                .next_escape(&bytes[read..])
                .unwrap_or(bytes.len() - read);
            bytes.copy_within(read..read + plain, written);
            read += plain;
            written += plain;
            if read == bytes.len() {
                break;
            }
            let mut buffer = [0; 4];
            let (decoded, rest) = self.decode_one(&bytes[read..], unit, &mut buffer);
            read = bytes.len() - rest.len();
            bytes[written..written + decoded].copy_from_slice(&buffer[..decoded]);
            written += decoded;
        }
        bytes.truncate(written);
        String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }

    /// Decodes the escape at the start of `field`, or keeps its first byte if it is none.
    /// Returns how many bytes that put into the buffer, and the rest of the field.
    fn decode_one<'a>(
        self,
        field: &'a [u8],
        unit: HexUnit,
        buffer: &mut [u8; 4],
    ) -> (usize, &'a [u8]) {
        let (character, rest) = match (self.hex_escape(field), unit) {
            (Some((byte, rest)), HexUnit::Utf8Byte) => {
                buffer[0] = byte;
                return (1, rest);
            }
            (Some((byte, rest)), HexUnit::CodePoint) => (char::from(byte), rest),
            (None, _) => utf16_escape(field).unwrap_or_else(|| self.short_escape(field)),
        };
        (character.encode_utf8(buffer).len(), rest)
    }

    /// An escape of two bytes, or else the first byte as it is.
    fn short_escape(self, field: &[u8]) -> (char, &[u8]) {
        match (self, field) {
            (Self::Quoted | Self::Modern, [b'\\', b'\\', rest @ ..]) => ('\\', rest),
            (Self::RawBackslash | Self::Modern, [b'\\', b'n', rest @ ..]) => ('\n', rest),
            (Self::Quoted, [b'\\', b',', rest @ ..]) => (',', rest),
            (Self::Quoted, [b'"', b'"', rest @ ..]) => ('"', rest),
            _ => (char::from(field[0]), &field[1..]),
        }
    }

    /// `\xNN`, or the sign-extended `\xffffffNN` of V8 6.8.
    fn hex_escape(self, field: &[u8]) -> Option<(u8, &[u8])> {
        let digits = field.strip_prefix(b"\\x")?;
        if self == Self::RawBackslash
            && let Some(last_digits) = digits.strip_prefix(b"ffffff")
            && let Some((value, rest)) = take_hex(last_digits, 2)
        {
            return Some((value as u8, rest));
        }
        let (value, rest) = take_hex(digits, 2)?;
        Some((value as u8, rest))
    }
}

/// One `\uXXXX`, or two that form a surrogate pair. A lone surrogate is U+FFFD.
fn utf16_escape(field: &[u8]) -> Option<(char, &[u8])> {
    let (first, after_first) = utf16_unit(field)?;
    if let Some(c) = char::from_u32(first.into()) {
        return Some((c, after_first));
    }
    if let Some((second, after_second)) = utf16_unit(after_first)
        && let Some(Ok(c)) = char::decode_utf16([first, second]).next()
    {
        return Some((c, after_second));
    }
    Some((char::REPLACEMENT_CHARACTER, after_first))
}

fn utf16_unit(field: &[u8]) -> Option<(u16, &[u8])> {
    take_hex(field.strip_prefix(b"\\u")?, 4)
}

/// The value of the first `count` bytes, if they are all hex digits, and the rest.
fn take_hex(field: &[u8], count: usize) -> Option<(u16, &[u8])> {
    let (digits, rest) = field.split_at_checked(count)?;
    let mut value = 0;
    for &digit in digits {
        value = value << 4 | char::from(digit).to_digit(16)? as u16;
    }
    Some((value, rest))
}

#[cfg(test)]
mod tests {
    use super::Escapes::*;

    #[test]
    fn each_generation_has_its_own_escapes() {
        assert_eq!(
            Modern.decode(br"a\x2Cb\n\\n caf\xe9 \u65e5"),
            "a,b\n\\n café 日"
        );
        assert_eq!(
            RawBackslash.decode(br"caf\xffffffe9 back\slash\\ end\"),
            r"café back\slash\\ end\"
        );
        assert_eq!(Quoted.decode(br#"a\,b quote""d \x0a"#), "a,b quote\"d \n");
    }

    #[test]
    fn surrogates_join_or_become_the_replacement_character() {
        assert_eq!(
            Modern.decode(br"\ud83d\ude00 \ud800\u0041 \udc00"),
            "😀 \u{fffd}A \u{fffd}"
        );
    }

    #[test]
    fn a_deopt_location_is_escaped_utf8() {
        assert_eq!(Modern.decode_utf8(br"caf\xc3\xa9.js"), "café.js");
    }
}
