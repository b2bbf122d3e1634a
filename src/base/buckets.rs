//! Many short lists in one allocation.

/// The values of each key in `0..keys`, in the order in which they were given.
///
/// The lists lie end to end in `values`, by key: that of `key` is `starts[key]..starts[key + 1]`. There must be fewer
/// than 2³² values.
#[derive(Clone)]
pub struct Buckets<T> {
    starts: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy> Buckets<T> {
    /// A counting sort: it walks `pairs` twice, and never holds them.
    ///
    /// One array serves as the counts, the write positions and the result, which is why the first two steps store
    /// their numbers further to the right. For the keys 2, 0, 2 out of three:
    ///
    /// ```text
    /// counted   0 0 1 0 2     starts[key + 2] is the length of the key's list
    /// summed    0 0 1 1 3     starts[key + 1] is where its next value goes
    /// filled    0 1 1 3 3     starts[key + 1] is where it ends, and so where the next list starts
    /// ```
    pub fn new(keys: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        // Both walks use `for_each`, which is faster than `for` over the nested iterators that callers pass.
        let mut starts = vec![0_u32; keys + 2];
        pairs.clone().for_each(|(key, _)| starts[key + 2] += 1);

        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let total = starts[keys + 1] as usize;

        // `T` has no default. Any value will do, since every place is written over.
        let mut values = match pairs.clone().next() {
            Some((_, filler)) => vec![filler; total],
            None => Vec::new(),
        };
        pairs.for_each(|(key, value)| {
            let next_free = &mut starts[key + 1];
            values[*next_free as usize] = value;
            *next_free += 1;
        });
        Self { starts, values }
    }

    #[inline]
    pub fn get(&self, key: usize) -> &[T] {
        &self.values[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_keep_their_order_within_a_key() {
        let buckets = Buckets::new(3, [(2, 'a'), (0, 'b'), (2, 'c')].into_iter());
        assert_eq!(buckets.get(0), ['b']);
        assert!(buckets.get(1).is_empty());
        assert_eq!(buckets.get(2), ['a', 'c']);
    }
}
