//! A streaming scanner for a snapshot's JSON: serde is too slow for its integer arrays, and this never recurses.

use std::io::BufRead;
use std::sync::mpsc::{channel, sync_channel};

use anyhow::{Result, anyhow, bail, ensure};
use serde::de::{Deserializer, Visitor};
use wide::u8x16;

use crate::base::digits;
use crate::input::MAX_RECORD_BYTES;

/// Makes hand-overs between the threads rare, and keeps a batch in the processor's cache.
const BATCH_VALUES: usize = 32 << 10;
const BATCHES_AHEAD: usize = 4;

pub struct Scanner<'a, R> {
    reader: &'a mut R,
    /// Bytes consumed so far.
    pub offset: u64,
    token: Vec<u8>,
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
    fn consume(&mut self, bytes: usize) {
        self.reader.consume(bytes);
        self.offset += bytes as u64;
    }

    #[inline]
    fn peek_raw(&mut self) -> Result<u8> {
        let byte = self.reader.fill_buf()?.first().copied();
        byte.ok_or_else(|| {
            anyhow!("the snapshot is cut short (was the process killed, or the disk full?)")
        })
    }

    /// The next byte that is no white space.
    #[inline]
    pub fn peek(&mut self) -> Result<u8> {
        loop {
            match self.peek_raw()? {
                byte if byte.is_ascii_whitespace() => self.consume(1),
                byte => return Ok(byte),
            }
        }
    }

    /// Takes `byte` if it comes next.
    #[inline]
    pub fn eat(&mut self, byte: u8) -> Result<bool> {
        let is_next = self.peek()? == byte;
        self.consume(is_next.into());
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

    /// After an item: whether another follows, or else `close`.
    #[inline]
    pub fn has_more(&mut self, close: u8) -> Result<bool> {
        if self.eat(b',')? {
            Ok(true)
        } else {
            self.expect(close).map(|()| false)
        }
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
            let next = value
                .checked_mul(10)
                .and_then(|value| value.checked_add(u64::from(digit - b'0')));
            value = next.ok_or_else(|| anyhow!("a number does not fit in 64 bits"))?;
            self.consume(1);
        }
        Ok(if is_negative {
            value.wrapping_neg()
        } else {
            value
        })
    }

    /// Reads a flat array, and hands over many whole records of `width` values at a time, on the second core.
    pub fn records(
        &mut self,
        width: usize,
        mut take: impl FnMut(&[u64]) -> Result<()> + Send,
    ) -> Result<()> {
        std::thread::scope(|scope| {
            let ((full, batches), (give_back, emptied)) =
                (sync_channel::<Vec<u64>>(BATCHES_AHEAD), channel());
            let taker = scope.spawn(move || {
                batches
                    .iter()
                    .try_for_each(|batch| take(&batch).map(|()| drop(give_back.send(batch))))
            });
            let scanned = self.scan_batches(width, move |batch| {
                full.send(batch)
                    .ok()
                    .map(|()| emptied.try_recv().unwrap_or_default())
            });
            taker
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                .and(scanned)
        })
    }

    /// `exchange` takes a batch and gives a buffer for the next, or `None` to stop.
    fn scan_batches(
        &mut self,
        width: usize,
        mut exchange: impl FnMut(Vec<u64>) -> Option<Vec<u64>>,
    ) -> Result<()> {
        self.expect(b'[')?;
        let (mut values, mut has_more) = (Vec::new(), !self.eat(b']')?);
        while has_more {
            let consumed = scan_plain_values(self.reader.fill_buf()?, &mut values);
            self.consume(consumed);
            values.push(self.integer()?);
            has_more = self.has_more(b']')?;
            if values.len() >= BATCH_VALUES.max(width) || !has_more {
                let unfinished = values.split_off(values.len() - values.len() % width);
                let Some(buffer) = exchange(values) else {
                    return Ok(());
                };
                values = buffer;
                values.clear();
                values.extend(unfinished);
            }
        }
        ensure!(
            values.is_empty(),
            "the array ends in the middle of a record"
        );
        Ok(())
    }

    /// V8 writes lone surrogates, which become U+FFFD.
    pub fn string<T>(&mut self, take: impl FnOnce(&str) -> T) -> Result<T> {
        self.token.clear();
        if !self.copy_string()? {
            let text = &self.token[1..self.token.len() - 1];
            // The strict check is much faster, and nearly always passes.
            return Ok(take(
                &str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text), Into::into),
            ));
        }
        let mut wtf8 =
            serde_json::Deserializer::from_slice(&self.token).deserialize_byte_buf(Bytes)?;
        for at in 0..wtf8.len() {
            if let [0xed, 0xa0..=0xbf, _, ..] = wtf8[at..] {
                wtf8[at..at + 3].copy_from_slice("\u{fffd}".as_bytes());
            }
        }
        Ok(take(&String::from_utf8_lossy(&wtf8)))
    }

    /// Appends the next string, quotes included, to `token`. Says whether it has escapes.
    fn copy_string(&mut self) -> Result<bool> {
        self.expect(b'"')?;
        self.token.push(b'"');
        let mut has_escapes = false;
        loop {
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

    /// Passes over any value. With `keep`, returns its text for serde.
    pub fn value(&mut self, keep: bool) -> Result<&[u8]> {
        self.token.clear();
        let mut depth = 0_u64;
        loop {
            match self.peek()? {
                b',' | b'}' | b']' if depth == 0 => return Ok(&self.token),
                b'"' => _ = self.copy_string()?,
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
            if keep {
                self.check_token()?
            } else {
                self.token.clear()
            }
        }
    }
}

/// Takes values of up to eight digits that a comma follows, 64 bytes at a time, and returns the bytes used. It stops
/// at anything else, which the caller reads the slow way. A line feed may stand on either side of a comma.
#[inline]
fn scan_plain_values(block: &[u8], values: &mut Vec<u64>) -> usize {
    let mut at = 0;
    while let Some(window) = block[at..]
        .first_chunk::<72>()
        .filter(|_| values.len() < BATCH_VALUES)
    {
        let [numerals, commas, line_feeds] = classify(window);
        let (firsts, after_number, after_comma) =
            (numerals & !(numerals << 1), numerals << 1, commas << 1 | 1);
        let misplaced = !(numerals | commas | line_feeds)
            | commas & !(after_number | (after_number & line_feeds) << 1)
            | firsts & !(after_comma | (after_comma & line_feeds) << 1)
            | [1, 2, 4, 1]
                .into_iter()
                .fold(numerals, |run, shift| run & run << shift);
        let sound_commas = commas & (misplaced.wrapping_sub(1) & !misplaced);
        let Some(last_comma) = sound_commas.checked_ilog2() else {
            break;
        };
        let mut firsts = firsts & ((1 << last_comma) - 1);
        values.extend((0..firsts.count_ones()).map(|_| {
            let first = firsts.trailing_zeros() as usize % 64;
            firsts &= firsts - 1;
            digits::decimal_of(
                digits::word(&window[first..]),
                (numerals >> first).trailing_ones() as usize,
            )
        }));
        at += last_comma as usize + 1;
    }
    at
}

/// One bit for each of the first 64 bytes that is a digit, a comma, and a line feed.
#[inline]
fn classify(window: &[u8; 72]) -> [u64; 3] {
    let mut masks = [0; 3];
    for (nth, &chunk) in window.as_chunks::<16>().0.iter().enumerate() {
        let bytes = u8x16::from(chunk);
        let numerals = bytes.max(u8x16::splat(b'0')).min(u8x16::splat(b'9'));
        for (mask, wanted) in
            masks
                .iter_mut()
                .zip([numerals, u8x16::splat(b','), u8x16::splat(b'\n')])
        {
            *mask |= u64::from(bytes.cmp_eq(wanted).move_mask() as u16) << (16 * nth);
        }
    }
    masks
}

/// Asking serde for bytes makes it accept lone surrogates.
struct Bytes;

impl Visitor<'_> for Bytes {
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

    #[test]
    fn broken_syntax_is_refused_in_the_middle_of_a_long_array() {
        for broken in ["1,,2", "1\n2", "1 2", "1.5", "1,\n,2", "0x1", "1e3"] {
            let json = format!("[{0}{broken},{0}0]", "7,".repeat(100));
            assert!(
                Scanner::new(&mut json.as_bytes())
                    .records(1, |_| Ok(()))
                    .is_err(),
                "{broken}"
            );
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn integers_of_any_length_survive_any_spacing_and_block_size(
            items in prop::collection::vec((any::<u64>(), 0..64_u32, 0..4_usize), 1..80),
            block in 1..100_usize,
        ) {
            let values: Vec<_> = items.iter().map(|(value, shift, _)| value >> shift).collect();
            let spelled = values.iter().zip(&items).map(|(value, item)| format!("{value}{}", [",", "\n,", ",\n", " ,\r\n"][item.2]));
            let json = format!("[{}0]", spelled.collect::<String>());
            let mut read = Vec::new();
            let mut reader = std::io::BufReader::with_capacity(block, json.as_bytes());
            Scanner::new(&mut reader).records(1, |batch| {
                read.extend_from_slice(batch);
                Ok(())
            }).unwrap();
            prop_assert_eq!(read, [values, vec![0]].concat());
        }
    }
}
