//! Strings stored end to end, with and without interning.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::{Id, define_id};

define_id! {
    /// A string in a [`StringList`] or in [`Strings`].
    Sym
}

impl Sym {
    /// The empty string, in any [`Strings`].
    pub const EMPTY: Self = Self(std::num::NonZeroU32::MIN);
}

/// Strings in the order in which they were added. Equal texts are not merged.
#[derive(Clone, Default)]
pub struct StringList {
    text: String,
    /// Where each string ends in `text`, which is where the next starts.
    ends: Vec<usize>,
}

impl StringList {
    pub fn push(&mut self, text: &str) -> Sym {
        self.text.push_str(text);
        self.ends.push(self.text.len());
        Sym::at(self.ends.len() - 1)
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }
}

impl Index<Sym> for StringList {
    type Output = str;

    #[inline]
    fn index(&self, sym: Sym) -> &str {
        let start = match sym.index() {
            0 => 0,
            index => self.ends[index - 1],
        };
        &self.text[start..self.ends[sym.index()]]
    }
}

/// Interned strings: equal text has one [`Sym`].
#[derive(Clone)]
pub struct Strings {
    list: StringList,
    table: HashTable<Sym>,
    hasher: DefaultHashBuilder,
}

impl Strings {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn intern(&mut self, text: &str) -> Sym {
        if let Some(known) = self.find(text.as_bytes()) {
            return known;
        }
        let sym = self.list.push(text);
        let hash = |sym: &Sym| self.hasher.hash_one(self.list[*sym].as_bytes());
        self.table.insert_unique(hash(&sym), sym, hash);
        sym
    }

    /// Takes bytes, so that a reader need not check the encoding of text that it has met before.
    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<Sym> {
        let hash = self.hasher.hash_one(text);
        let has_text = |&sym: &Sym| self.list[sym].as_bytes() == text;
        self.table.find(hash, has_text).copied()
    }
}

impl Default for Strings {
    fn default() -> Self {
        let mut strings = Self {
            list: StringList::default(),
            table: HashTable::new(),
            hasher: Default::default(),
        };
        // The first string is `Sym::EMPTY`.
        strings.intern("");
        strings
    }
}

impl Index<Sym> for Strings {
    type Output = str;

    #[inline]
    fn index(&self, sym: Sym) -> &str {
        &self.list[sym]
    }
}
