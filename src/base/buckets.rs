//! Many short lists in one allocation.

/// The values of each key in `0..keys`, in the order in which they were given.
pub struct Buckets<T> {
    starts: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy> Buckets<T> {
    /// A counting sort: it walks `pairs` twice, and never holds them.
    pub fn new(keys: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0_u32; keys + 2];
        pairs.clone().for_each(|(key, _)| starts[key + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let total = starts[keys + 1] as usize;
        let mut values = pairs
            .clone()
            .next()
            .map_or_else(Vec::new, |(_, filler)| vec![filler; total]);
        pairs.for_each(|(key, value)| {
            values[starts[key + 1] as usize] = value;
            starts[key + 1] += 1;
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
        assert_eq!(
            [buckets.get(0), buckets.get(1), buckets.get(2)],
            [&['b'][..], &[], &['a', 'c']]
        );
    }
}
