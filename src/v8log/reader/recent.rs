//! A small cache in front of a hash table. A log repeats a few names and frames millions of times.

const SLOTS: usize = 512;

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
