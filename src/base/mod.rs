//! Containers and text helpers that every layer uses. Nothing here knows about V8.

mod buckets;
pub mod digits;
mod ids;
mod pipeline;
mod strings;
pub mod text;
pub mod units;

pub use buckets::Buckets;
pub use hashbrown::{HashMap, HashSet};
pub(crate) use ids::define_id;
pub use ids::{Id, IdVec, Interner};
pub use pipeline::{Consumer, Pipeline};
pub use strings::{StringList, Strings, Sym};

/// A hash that is the same in every run.
pub fn stable_hash(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), value)
}

/// Collects values under their keys, keeping both in order of first appearance.
pub fn group_in_order<K: std::hash::Hash + Eq + Clone, V>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    fold_in_order(pairs, Vec::push)
}

/// How often each key occurs, in order of first appearance.
pub fn tally<K: std::hash::Hash + Eq + Clone>(keys: impl IntoIterator<Item = K>) -> Vec<(K, u64)> {
    fold_in_order(keys.into_iter().map(|key| (key, ())), |count, ()| {
        *count += 1
    })
}

/// Folds the values of each key into one total, in order of the keys' first appearance.
pub fn fold_in_order<K: std::hash::Hash + Eq + Clone, V, T: Default>(
    pairs: impl IntoIterator<Item = (K, V)>,
    add: impl Fn(&mut T, V),
) -> Vec<(K, T)> {
    let mut places = HashMap::new();
    let mut totals: Vec<(K, T)> = Vec::new();
    for (key, value) in pairs {
        let place = *places.entry(key).or_insert_with_key(|key: &K| {
            totals.push((key.clone(), T::default()));
            totals.len() - 1
        });
        add(&mut totals[place].1, value);
    }
    totals
}
