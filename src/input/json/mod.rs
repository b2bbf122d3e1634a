//! A streaming scanner for snapshots and profiles: serde is too slow for their JSON, and this never recurses.

mod plain_integers;

use std::borrow::Cow;
use std::io::BufRead;

use anyhow::{Context, Result, bail, ensure};
use serde::de::{Deserializer, Visitor};

use self::plain_integers::scan_plain_integers;
use crate::base::{BufferSender, recycling_channel};
use crate::input::MAX_RECORD_BYTES;

/// Makes hand-overs between the threads rare, and keeps a batch in the processor's cache.
const BATCH_VALUES: usize = 32 << 10;
/// Evens out the two threads' pace, and bounds the memory that waiting values take.
const BATCHES_AHEAD: usize = 4;
/// Bounds what is looked at in vain before each string that is not plain.
const STRING_LOOK_AHEAD: usize = 2 << 10;

pub type NumberRecords<'a> = std::slice::ChunksExact<'a, u64>;

pub struct Scanner<'a, R> {
    reader: &'a mut R,
    /// Bytes consumed so far.
    pub offset: u64,
    /// The text of the current string or value, which may span several of the reader's blocks.
    token: Vec<u8>,
}

/// What becomes of the text of a value that the scanner passes over.
#[derive(Clone, Copy)]
enum ValueText {
    Keep,
    Discard,
}

impl<'a, R: BufRead> Scanner<'a, R> {
    pub fn new(reader: &'a mut R) -> Self {
        Self {
            reader,
            offset: 0,
            token: Vec::new(),
        }
    }

    #[inline]
    pub fn consume(&mut self, bytes: usize) {
        self.reader.consume(bytes);
        self.offset += bytes as u64;
    }

    /// The next byte. The end of the input is an error, since a document ends with its closing brace.
    #[inline]
    fn peek_raw(&mut self) -> Result<u8> {
        let byte = self.reader.fill_buf()?.first().copied();
        byte.context("the file is cut short (was the process killed, or the disk full?)")
    }

    /// The next byte that is no white space.
    #[inline]
    fn peek(&mut self) -> Result<u8> {
        loop {
            match self.peek_raw()? {
                byte if byte.is_ascii_whitespace() => self.consume(1),
                byte => return Ok(byte),
            }
        }
    }

    /// The bytes that are at hand, from the next that is no white space. They can end anywhere.
    #[inline]
    pub fn look_ahead(&mut self) -> Result<&[u8]> {
        self.peek()?;
        Ok(self.reader.fill_buf()?)
    }

    /// Takes `byte` if it comes next.
    #[inline]
    pub fn eat(&mut self, byte: u8) -> Result<bool> {
        let is_next = self.peek()? == byte;
        if is_next {
            self.consume(1);
        }
        Ok(is_next)
    }

    #[inline]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        ensure!(
            self.eat(byte)?,
            "expected `{}` but found `{}`",
            char::from(byte),
            self.peek()?.escape_ascii()
        );
        Ok(())
    }

    /// Takes what follows an item: a comma, which means that there are more, or else `close`.
    #[inline]
    pub fn has_more(&mut self, close: u8) -> Result<bool> {
        if self.eat(b',')? {
            return Ok(true);
        }
        self.expect(close)?;
        Ok(false)
    }

    /// A negative number wraps, and so fails any later range check.
    pub fn integer(&mut self) -> Result<u64> {
        let is_negative = self.eat(b'-')?;
        ensure!(
            self.peek_raw()?.is_ascii_digit(),
            "expected a number but found `{}`",
            self.peek_raw()?.escape_ascii()
        );
        let mut value = 0_u64;
        while let digit @ b'0'..=b'9' = self.peek_raw()? {
            value = value
                .checked_mul(10)
                .and_then(|tens| tens.checked_add(u64::from(digit - b'0')))
                .context("a number does not fit in 64 bits")?;
            self.consume(1);
        }
        Ok(if is_negative {
            value.wrapping_neg()
        } else {
            value
        })
    }

    /// Any number, to the nearest whole one.
    pub fn rounded(&mut self) -> Result<i64> {
        let ahead = self.look_ahead()?;
        let digits = ahead
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        let is_plain =
            (1..=18).contains(&digits) && matches!(ahead.get(digits), Some(b',' | b']' | b'}'));
        if !is_plain {
            return Ok(serde_json::from_slice::<f64>(self.value_text()?)?.round() as i64);
        }
        let value = ahead[..digits]
            .iter()
            .fold(0, |value, digit| value * 10 + i64::from(digit - b'0'));
        self.consume(digits);
        Ok(value)
    }

    /// Reads an array, calling `read_item` at the start of each item.
    pub fn items(&mut self, mut read_item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.expect(b'[')?;
        let mut has_more = !self.eat(b']')?;
        while has_more {
            read_item(self)?;
            has_more = self.has_more(b']')?;
        }
        Ok(())
    }

    /// Reads a member's name and the colon after it, and lends the name to `take`.
    pub fn key<T>(&mut self, take: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let ahead = self.look_ahead()?;
        let letters = ahead[1..]
            .iter()
            .take_while(|byte| byte.is_ascii_alphabetic())
            .count();
        if ahead[0] == b'"' && ahead[1 + letters..].starts_with(b"\":") {
            let taken = take(&ahead[1..=letters]);
            self.consume(letters + 3);
            return Ok(taken);
        }
        let taken = self.string(|name| take(name.as_bytes()))?;
        self.expect(b':')?;
        Ok(taken)
    }

    /// Reads a flat array of integers as records of `width` values.
    pub fn records(
        &mut self,
        width: usize,
        mut take: impl FnMut(&[u64]) -> Result<()> + Send,
    ) -> Result<()> {
        self.batches(width, |mut records| records.try_for_each(&mut take))
    }

    /// The same, some thousands at a time.
    ///
    /// This thread scans, and a second one calls `take` for each batch in order. An error from `take` comes before
    /// one from scanning, because it is about an earlier part of the file.
    pub fn batches(
        &mut self,
        width: usize,
        mut take: impl FnMut(NumberRecords) -> Result<()> + Send,
    ) -> Result<()> {
        let (sender, receiver) = recycling_channel::<Vec<u64>>(BATCHES_AHEAD);
        std::thread::scope(|scope| {
            let taker = scope.spawn(move || -> Result<()> {
                while let Ok(batch) = receiver.receive() {
                    take(batch.chunks_exact(width))?;
                    receiver.recycle(batch);
                }
                Ok(())
            });
            let scanned = self.scan_batches(width, sender);
            let taken = taker
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            taken.and(scanned)
        })
    }

    /// Sends the array in batches of whole records. It owns `batches`, so that returning closes the channel.
    fn scan_batches(&mut self, width: usize, batches: BufferSender<Vec<u64>>) -> Result<()> {
        self.expect(b'[')?;
        let mut values = Vec::new();
        let mut has_more = !self.eat(b']')?;
        while has_more {
            let consumed = scan_plain_integers(self.reader.fill_buf()?, &mut values, BATCH_VALUES);
            self.consume(consumed);
            // The fast path stops before a value, whether an unusual one, the last, or one near the end of a block.
            values.push(self.integer()?);
            has_more = self.has_more(b']')?;

            let is_full = values.len() >= BATCH_VALUES.max(width);
            if is_full || !has_more {
                let unfinished_record = values.split_off(values.len() - values.len() % width);
                let Ok(()) = batches.send(values) else {
                    // The other thread has stopped, and reports why.
                    return Ok(());
                };
                values = batches.recycled().unwrap_or_default();
                values.clear();
                values.extend(unfinished_record);
            }
        }
        ensure!(
            values.is_empty(),
            "the array ends in the middle of a record"
        );
        Ok(())
    }

    /// Reads an array of strings, and lends the decoded text of each to `take`.
    pub fn strings(&mut self, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
        self.items(|scanner| {
            let used = take_plain_strings(scanner.look_ahead()?, &mut take)?;
            scanner.consume(used);
            scanner.string(&mut take)?
        })
    }

    /// Reads a string, and lends its decoded text to `take`.
    pub fn string<T>(&mut self, take: impl FnOnce(&str) -> T) -> Result<T> {
        self.token.clear();
        let has_escapes = self.copy_string()?;
        if has_escapes {
            let unescaped = unescape(&self.token)?;
            return Ok(take(&String::from_utf8_lossy(&unescaped)));
        }
        let between_quotes = &self.token[1..self.token.len() - 1];
        // The strict check is much faster, and nearly always passes.
        let text = match str::from_utf8(between_quotes) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => String::from_utf8_lossy(between_quotes),
        };
        Ok(take(&text))
    }

    /// Appends the next string, quotes included, to `token`. Says whether it has escapes.
    fn copy_string(&mut self) -> Result<bool> {
        self.expect(b'"')?;
        self.token.push(b'"');
        let mut has_escapes = false;
        loop {
            // Fails at the end of the input, so the block is never empty.
            self.peek_raw()?;
            let block = self.reader.fill_buf()?;
            let len = memchr::memchr2(b'"', b'\\', block).map_or(block.len(), |at| at + 1);
            self.token.extend_from_slice(&block[..len]);
            self.consume(len);
            self.check_token()?;
            match self.token.last() {
                Some(b'"') => return Ok(has_escapes),
                Some(b'\\') => {
                    has_escapes = true;
                    let escaped = self.peek_raw()?;
                    self.token.push(escaped);
                    self.consume(1);
                }
                _ => {}
            }
        }
    }

    fn check_token(&self) -> Result<()> {
        ensure!(
            self.token.len() <= MAX_RECORD_BYTES,
            "a value is longer than the limit of {} MiB",
            MAX_RECORD_BYTES >> 20
        );
        Ok(())
    }

    /// Passes over any value, and returns its text for serde.
    pub fn value_text(&mut self) -> Result<&[u8]> {
        self.pass_value(ValueText::Keep)?;
        Ok(&self.token)
    }

    pub fn skip_value(&mut self) -> Result<()> {
        self.pass_value(ValueText::Discard)
    }

    /// Finds the value's end by counting brackets outside strings. It checks no other syntax.
    fn pass_value(&mut self, text: ValueText) -> Result<()> {
        self.token.clear();
        let mut depth = 0_u64;
        loop {
            match self.peek()? {
                b',' | b'}' | b']' if depth == 0 => return Ok(()),
                b'"' => {
                    self.copy_string()?;
                }
                byte => {
                    match byte {
                        b'{' | b'[' => depth += 1,
                        b'}' | b']' => depth -= 1,
                        0 => bail!("found a NUL byte"),
                        _ => {}
                    }
                    self.token.push(byte);
                    self.consume(1);
                }
            }
            match text {
                ValueText::Keep => self.check_token()?,
                ValueText::Discard => self.token.clear(),
            }
        }
    }
}

/// Takes the strings that the block starts with, while they have no escapes and a comma follows each. Returns the bytes used.
fn take_plain_strings(block: &[u8], take: &mut impl FnMut(&str) -> Result<()>) -> Result<usize> {
    let block = &block[..block.len().min(STRING_LOOK_AHEAD)];
    let before_escape = &block[..memchr::memchr(b'\\', block).unwrap_or(block.len())];
    // One check of the whole is much faster than one of each.
    let Ok(text) = str::from_utf8(before_escape) else {
        return Ok(0);
    };
    let mut quotes = memchr::memchr_iter(b'"', before_escape);
    let mut used = 0;
    while let (Some(open), Some(close)) = (quotes.next(), quotes.next())
        && before_escape[used..open].trim_ascii().is_empty()
        && before_escape.get(close + 1) == Some(&b',')
    {
        take(&text[open + 1..close])?;
        used = close + 2;
    }
    Ok(used)
}

/// The bytes that a JSON string literal stands for. V8 writes lone surrogates, which become U+FFFD.
fn unescape(literal: &[u8]) -> Result<Vec<u8>> {
    let mut bytes =
        serde_json::Deserializer::from_slice(literal).deserialize_byte_buf(StringAsBytes)?;
    for at in 0..bytes.len() {
        // serde encodes a lone surrogate as if it were a character, in as many bytes as U+FFFD takes.
        let starts_surrogate = matches!(bytes[at..], [0xed, 0xa0..=0xbf, _, ..]);
        if starts_surrogate {
            bytes[at..at + 3].copy_from_slice("\u{fffd}".as_bytes());
        }
    }
    Ok(bytes)
}

/// Asking serde for bytes makes it accept lone surrogates.
struct StringAsBytes;

impl Visitor<'_> for StringAsBytes {
    type Value = Vec<u8>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.to_vec())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SEPARATORS: &[&str] = &[",", "\n,", ",\n", " ,\r\n"];

    fn read_integers(json: &str, block_bytes: usize) -> Result<Vec<u64>> {
        let mut reader = std::io::BufReader::with_capacity(block_bytes, json.as_bytes());
        let mut values = Vec::new();
        Scanner::new(&mut reader).records(1, |record| {
            values.push(record[0]);
            Ok(())
        })?;
        Ok(values)
    }

    /// Numbers of every length, each with the separator that follows it.
    fn separated_integers() -> impl Strategy<Value = Vec<(u64, &'static str)>> {
        let integer = (any::<u64>(), 0..64_u32).prop_map(|(value, shift)| value >> shift);
        prop::collection::vec((integer, prop::sample::select(SEPARATORS)), 1..80)
    }

    #[test]
    fn broken_syntax_is_refused_in_the_middle_of_a_long_array() {
        for broken in ["1,,2", "1\n2", "1 2", "1.5", "1,\n,2", "0x1", "1e3"] {
            let json = format!("[{0}{broken},{0}0]", "7,".repeat(100));
            assert!(read_integers(&json, json.len()).is_err(), "{broken}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn strings_survive_any_spacing_and_block_size(
            items in prop::collection::vec(("[a,é\"\\\\\n😀]{0,3}", prop::sample::select(SEPARATORS)), 0..20),
            block_bytes in 1..100_usize,
        ) {
            let mut json = String::from("[");
            let mut expected = Vec::new();
            for (text, separator) in items.into_iter().chain([("last".to_owned(), "]")]) {
                json += &format!("{}{separator}", serde_json::json!(text));
                expected.push(text);
            }
            let mut reader = std::io::BufReader::with_capacity(block_bytes, json.as_bytes());
            let mut strings = Vec::new();
            let read = Scanner::new(&mut reader).strings(|text| {
                strings.push(text.to_owned());
                Ok(())
            });
            prop_assert!(read.is_ok());
            prop_assert_eq!(strings, expected);
        }

        #[test]
        fn integers_of_any_length_survive_any_spacing_and_block_size(
            items in separated_integers(),
            block_bytes in 1..400_usize,
        ) {
            let mut json = String::from("[");
            let mut expected = Vec::new();
            for (value, separator) in items {
                json.push_str(&format!("{value}{separator}"));
                expected.push(value);
            }
            json.push_str("0]");
            expected.push(0);
            prop_assert_eq!(read_integers(&json, block_bytes).unwrap(), expected);
        }
    }
}
