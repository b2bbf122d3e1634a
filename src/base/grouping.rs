//! Grouping by key, with the keys in order of first appearance, so that results are the same in every run.

use std::hash::Hash;

use super::{HashMap, HashSet};

/// Collects values under their keys, keeping both in order of first appearance.
pub fn group_in_order<K: Hash + Eq + Clone, V>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    fold_in_order(pairs, Vec::push)
}

/// The sum for each key, in order of first appearance.
pub fn sum_in_order<K: Hash + Eq + Clone, V: Default + std::ops::AddAssign>(
    items: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, V)> {
    fold_in_order(items, |sum: &mut V, value| *sum += value)
}

/// The same for counts that a file gives, which may be too large to add up.
pub fn count_in_order<K: Hash + Eq + Clone>(
    items: impl IntoIterator<Item = (K, u64)>,
) -> Vec<(K, u64)> {
    fold_in_order(items, |sum: &mut u64, count| {
        *sum = sum.saturating_add(count)
    })
}

/// Each item once, in order of first appearance.
pub fn distinct<T: Hash + Eq + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items
        .into_iter()
        .filter(|item| seen.insert(item.clone()))
        .collect()
}

/// How often each key occurs, in order of first appearance.
pub fn tally<K: Hash + Eq + Clone>(keys: impl IntoIterator<Item = K>) -> Vec<(K, u64)> {
    let pairs = keys.into_iter().map(|key| (key, ()));
    fold_in_order(pairs, |count, ()| *count += 1)
}

/// Folds the values of each key into one total, in order of the keys' first appearance.
pub fn fold_in_order<K: Hash + Eq + Clone, V, T: Default>(
    pairs: impl IntoIterator<Item = (K, V)>,
    add: impl Fn(&mut T, V),
) -> Vec<(K, T)> {
    let mut index_of_key = HashMap::new();
    let mut totals: Vec<(K, T)> = Vec::new();
    for (key, value) in pairs {
        let index = *index_of_key.entry(key).or_insert_with_key(|key: &K| {
            totals.push((key.clone(), T::default()));
            totals.len() - 1
        });
        let (_, total) = &mut totals[index];
        add(total, value);
    }
    totals
}
