//! A small cache in front of a hash table. A log repeats a few names and frames millions of times.

use crate::base::{Sym, digits, stable_hash};

const SLOTS: usize = 512;
/// Two words.
const SHORT_FIELD_BYTES: usize = 16;

/// Each key has one slot, which other keys share, so the caller checks that a value is its own.
#[derive(Clone)]
pub struct Recent<T>([Option<T>; SLOTS]);

impl<T> Recent<T> {
    #[inline]
    pub fn slot(&mut self, hash: usize) -> &mut Option<T> {
        &mut self.0[hash % SLOTS]
    }
}

impl<T: Copy> Default for Recent<T> {
    fn default() -> Self {
        Self([None; SLOTS])
    }
}

/// Strings by the bytes of their fields.
#[derive(Default)]
pub struct RecentStrings(Recent<(ShortField, Sym)>);

/// A whole field as its first and last word, which may overlap. It compares without a loop.
#[derive(Clone, Copy, PartialEq)]
struct ShortField {
    len: usize,
    start: u64,
    end: u64,
}

impl RecentStrings {
    #[inline(always)]
    pub fn get_or_insert_with(&mut self, field: &[u8], intern: impl FnOnce() -> Sym) -> Sym {
        let Some(key) = ShortField::new(field) else {
            return intern();
        };
        // Without the rotation, two equal words would cancel out.
        let hash = stable_hash(key.start ^ key.end.rotate_left(1));
        let slot = self.0.slot(hash as usize);
        match *slot {
            Some((known, sym)) if known == key => sym,
            _ => slot.insert((key, intern())).1,
        }
    }
}

impl ShortField {
    #[inline(always)]
    fn new(field: &[u8]) -> Option<Self> {
        (field.len() <= SHORT_FIELD_BYTES).then(|| Self {
            len: field.len(),
            start: digits::word(field),
            end: field.last_chunk().copied().map_or(0, u64::from_le_bytes),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Strings;

    #[test]
    fn fields_that_differ_in_one_byte_or_in_length_stay_apart() {
        let mut strings = Strings::default();
        let mut recent = RecentStrings::default();
        for len in 1..=SHORT_FIELD_BYTES + 2 {
            for place in 0..len {
                for other in ["a", "b", "\0"] {
                    let mut text = "a".repeat(len);
                    text.replace_range(place..=place, other);
                    let sym = recent.get_or_insert_with(text.as_bytes(), || strings.intern(&text));
                    assert_eq!(&strings[sym], text);
                }
            }
        }
    }
}
