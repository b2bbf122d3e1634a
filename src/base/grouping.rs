//! Grouping by key, with the keys in order of first appearance, so that results are the same in every run.

use std::hash::Hash;

use hashbrown::DefaultHashBuilder;
use indexmap::{IndexMap, IndexSet};

/// Collects values under their keys, keeping both in order of first appearance.
pub fn group_in_order<K: Hash + Eq, V>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    fold_in_order(pairs, Vec::push)
}

/// The sum for each key, in order of first appearance.
pub fn sum_in_order<K: Hash + Eq, V: Default + std::ops::AddAssign>(
    items: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, V)> {
    fold_in_order(items, |sum: &mut V, value| *sum += value)
}

/// The same for counts that a file gives, which may be too large to add up.
pub fn count_in_order<K: Hash + Eq>(items: impl IntoIterator<Item = (K, u64)>) -> Vec<(K, u64)> {
    fold_in_order(items, |sum: &mut u64, count| {
        *sum = sum.saturating_add(count)
    })
}

/// Each item once, in order of first appearance.
pub fn distinct<T: Hash + Eq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let set: IndexSet<T, DefaultHashBuilder> = items.into_iter().collect();
    set.into_iter().collect()
}

/// How often each key occurs, in order of first appearance.
pub fn tally<K: Hash + Eq>(keys: impl IntoIterator<Item = K>) -> Vec<(K, u64)> {
    let pairs = keys.into_iter().map(|key| (key, ()));
    fold_in_order(pairs, |count, ()| *count += 1)
}

/// Folds the values of each key into one total, in order of the keys' first appearance.
pub fn fold_in_order<K: Hash + Eq, V, T: Default>(
    pairs: impl IntoIterator<Item = (K, V)>,
    add: impl Fn(&mut T, V),
) -> Vec<(K, T)> {
    let mut totals = IndexMap::<K, T, DefaultHashBuilder>::default();
    for (key, value) in pairs {
        add(totals.entry(key).or_default(), value);
    }
    totals.into_iter().collect()
}

/// Cuts the values into at most `count` stretches, and gives the highest value of each.
pub fn highs(values: &[Option<u64>], count: usize) -> Vec<Option<u64>> {
    let count = count.min(values.len());
    let start_of = |stretch: usize| stretch * values.len() / count;
    (0..count)
        .map(|stretch| &values[start_of(stretch)..start_of(stretch + 1)])
        .map(|values| values.iter().flatten().max().copied())
        .collect()
}
