//! Typed 32-bit handles, and the columns that they index.

use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ops::{Deref, Index, IndexMut};

use hashbrown::{DefaultHashBuilder, HashTable};

/// A position in a column. Readers refuse input with more items than 32 bits can number.
pub trait Id: Copy + Eq + Hash + 'static {
    fn at(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares an [`Id`]. It holds its index plus one, so that an `Option` of it takes no more room.
macro_rules! define_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(std::num::NonZeroU32);

        impl $crate::base::Id for $name {
            #[inline]
            fn at(index: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    };
}
pub(crate) use define_id;

/// A column that only ids of type `I` can index.
#[derive(Clone, Debug)]
pub struct IdVec<I, T>(Vec<T>, PhantomData<fn(I)>);

impl<I: Id, T> IdVec<I, T> {
    pub fn filled(value: T, len: usize) -> Self
    where
        T: Clone,
    {
        Self(vec![value; len], PhantomData)
    }

    pub fn push(&mut self, value: T) -> I {
        self.0.push(value);
        I::at(self.0.len() - 1)
    }

    pub fn reserve(&mut self, room: usize) {
        self.0.reserve(room);
    }

    pub fn extend(&mut self, values: impl Iterator<Item = T>) {
        self.0.extend(values);
    }

    pub fn ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone + use<I, T> {
        (0..self.0.len()).map(I::at)
    }

    pub fn entries(&self) -> impl Iterator<Item = (I, &T)> + Clone {
        self.ids().zip(&self.0)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut()
    }
}

impl<I, T> Default for IdVec<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I, T> Deref for IdVec<I, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<I: Id, T> Index<I> for IdVec<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for IdVec<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}

impl<I, T> FromIterator<T> for IdVec<I, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Self(items.into_iter().collect(), PhantomData)
    }
}

/// Gives equal values one id. Its table holds ids alone, so each value is stored once.
#[derive(Clone)]
pub struct Interner<I, T> {
    pub values: IdVec<I, T>,
    ids: HashTable<I>,
    hasher: DefaultHashBuilder,
}

impl<I: Id, T: Hash + Eq> Interner<I, T> {
    #[inline]
    pub fn intern(&mut self, value: T) -> I {
        let hash = self.hasher.hash_one(&value);
        if let Some(&known) = self.ids.find(hash, |&id| self.values[id] == value) {
            return known;
        }
        let id = self.values.push(value);
        self.ids
            .insert_unique(hash, id, |&id| self.hasher.hash_one(&self.values[id]));
        id
    }

    /// Takes back the newest value. Its id must no longer be in use.
    pub fn forget_newest(&mut self) {
        let Some(value) = self.values.0.pop() else {
            return;
        };
        let newest = self.values.len();
        let hash = self.hasher.hash_one(&value);
        if let Ok(entry) = self.ids.find_entry(hash, |id| id.index() == newest) {
            entry.remove();
        }
    }
}

impl<I, T> Default for Interner<I, T> {
    fn default() -> Self {
        Self {
            values: IdVec::default(),
            ids: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }
}

impl<I, T> IntoIterator for IdVec<I, T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
