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

#[derive(Default)]
pub struct StringList {
    text: String,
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
        let start = sym
            .index()
            .checked_sub(1)
            .map_or(0, |previous| self.ends[previous]);
        &self.text[start..self.ends[sym.index()]]
    }
}

/// Interned strings: equal text has one [`Sym`].
pub struct Strings {
    list: StringList,
    table: HashTable<Sym>,
    hasher: DefaultHashBuilder,
}

impl Strings {
    pub fn intern(&mut self, text: &str) -> Sym {
        self.find(text.as_bytes()).unwrap_or_else(|| {
            let sym = self.list.push(text);
            let hash = |sym: &Sym| self.hasher.hash_one(self.list[*sym].as_bytes());
            self.table.insert_unique(hash(&sym), sym, hash);
            sym
        })
    }

    /// Takes bytes, so that a reader need not check the encoding of text that it has met before.
    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<Sym> {
        self.table
            .find(self.hasher.hash_one(text), |&sym| {
                self.list[sym].as_bytes() == text
            })
            .copied()
    }
}

impl Default for Strings {
    fn default() -> Self {
        let mut strings = Self {
            list: StringList::default(),
            table: HashTable::new(),
            hasher: Default::default(),
        };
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
