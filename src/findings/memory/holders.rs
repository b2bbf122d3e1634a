//! Finding the holders.
//!
//! A path multiplies if it has clearly more objects than before. Going down from a root through paths that do not,
//! each is a holder: of its own bytes, and of all that lies below its children that do.

use std::cmp::Reverse;

use super::history::{PathHistory, Turnover};
use crate::base::IdVec;
use crate::heap::{Label, PathId, PathTally};

/// A path multiplies once its count has risen by both.
pub const LEAST_NEW_OBJECTS: u32 = 5;
const LEAST_RISE_PERCENT: u64 = 2;
/// In a single snapshot it takes this many objects, and this many times those of the parent.
const LEAST_OBJECTS: u32 = 50;
const LEAST_OBJECTS_FOR_EACH_PARENT: u64 = 10;
const LEAST_BYTES: u64 = 32 << 10;
/// Smaller holders count only together, where they differ in no more than a key.
const LEAST_BYTES_UNDER_ONE_KEY: u64 = 512;

#[derive(Clone)]
pub struct Holder {
    pub path: PathId,
    /// The children that multiply, most growth first.
    pub entry_paths: Vec<PathId>,
    /// The step on its path that stands for many keys.
    pub any_key: Option<PathId>,
    /// In each snapshot.
    pub sizes: Vec<u64>,
    /// The part of those that is not its own store.
    pub entry_sizes: Vec<u64>,
    /// Its entries in each snapshot, if it has any.
    pub counts: Option<Vec<u64>>,
    /// Its net growth in the last step, or its size in the only snapshot.
    pub bytes: u64,
    /// The same over the whole series.
    pub series_bytes: u64,
    /// How much of its newest size had another path in the first snapshot.
    pub moved_bytes: u64,
    /// Its long strings outside the heap, to which the snapshot gives no size.
    pub unsized_strings: u64,
    pub turnover: Option<Turnover>,
}

pub fn find(history: &PathHistory) -> Vec<Holder> {
    let tree = history.tree;
    let multiplies = multiplying_paths(history);
    let mut is_entry = IdVec::filled(false, tree.paths.len());
    let mut holders = Vec::new();
    for path in tree.paths.ids() {
        let children = history.children(path);
        for &child in children {
            is_entry[child] = is_entry[path] || multiplies[child];
        }
        if !is_entry[path] && tree.tallies[path].bytes >= LEAST_BYTES_UNDER_ONE_KEY {
            let entry_paths = children.iter().copied().filter(|&child| multiplies[child]);
            holders.extend(holder(history, path, entry_paths.collect()));
        }
    }
    holders
}

/// A pool that filled during warm-up is no holder if something in it still multiplies in the second half of the series.
fn multiplying_paths(history: &PathHistory) -> IdVec<PathId, bool> {
    let tree = history.tree;
    let middle = history.steps.middle();
    let mut multiplies = IdVec::filled(false, tree.paths.len());
    let mut has_late_rise_below = multiplies.clone();
    for id in tree.paths.ids().rev() {
        let count = tree.tallies[id].count;
        let Some(parent) = tree.paths[id].parent else {
            continue;
        };
        if history.newest() == 0 {
            let parents = u64::from(tree.tallies[parent].count);
            multiplies[id] = count >= LEAST_OBJECTS
                && u64::from(count) >= parents * LEAST_OBJECTS_FOR_EACH_PARENT;
            continue;
        }
        let has_risen_since = |snapshot| {
            count >= LEAST_NEW_OBJECTS && is_clear_rise(history.tally(id, snapshot).count, count)
        };
        let rises_late = has_risen_since(middle);
        multiplies[id] = rises_late || !has_late_rise_below[id] && has_risen_since(0);
        has_late_rise_below[parent] |= rises_late || has_late_rise_below[id];
    }
    multiplies
}

fn is_clear_rise(before: u32, after: u32) -> bool {
    let rise = after.saturating_sub(before);
    rise >= LEAST_NEW_OBJECTS && u64::from(rise) * 100 >= u64::from(before) * LEAST_RISE_PERCENT
}

fn bytes_of_entries(tally: impl Fn(PathId) -> PathTally, entry_paths: &[PathId]) -> u64 {
    entry_paths.iter().map(|&path| tally(path).bytes).sum()
}

/// `None` if it has grown too little.
fn holder(history: &PathHistory, path: PathId, mut entry_paths: Vec<PathId>) -> Option<Holder> {
    let newest = history.newest();
    let entries_in =
        |snapshot| bytes_of_entries(|path| history.tally(path, snapshot), &entry_paths);
    let size_in = |snapshot| history.tally(path, snapshot).own_bytes + entries_in(snapshot);
    let growth_since =
        |snapshot: Option<usize>| size_in(newest).saturating_sub(snapshot.map_or(0, size_in));
    let series_bytes = growth_since(history.first());
    if series_bytes < LEAST_BYTES_UNDER_ONE_KEY {
        return None;
    }
    // A Map's table can double while the number of its entries stays the same.
    let entries = history.tally(path, newest).entries;
    let has_only_more_room = entry_paths.is_empty()
        && entries > 0
        && newest > 0
        && history.tally(path, 0).entries >= entries;
    if has_only_more_room {
        return None;
    }
    let sizes = (0..=newest).map(size_in).collect();
    let entry_sizes = (0..=newest).map(entries_in).collect();
    let bytes = growth_since(newest.checked_sub(1));
    entry_paths.sort_by_cached_key(|&child| Reverse(history.growth(child)));
    Some(Holder {
        counts: counts(history, path, entry_paths.first().copied()),
        unsized_strings: entry_paths
            .iter()
            .map(|&entry| history.unsized_strings_below(entry))
            .sum(),
        path,
        entry_paths,
        any_key: None,
        sizes,
        entry_sizes,
        bytes,
        series_bytes,
        moved_bytes: 0,
        turnover: None,
    })
}

/// A collection's own number of entries also has those that other paths reached first. It does not change while an
/// array of fixed length fills, and then the objects of the heaviest path below it are counted.
fn counts(history: &PathHistory, path: PathId, heaviest: Option<PathId>) -> Option<Vec<u64>> {
    let tallies = |path| (0..=history.newest()).map(move |snapshot| history.tally(path, snapshot));
    let entries: Vec<_> = tallies(path).map(|tally| tally.entries.into()).collect();
    let has_more_entries =
        entries[history.newest()] > history.first().map_or(0, |first| entries[first]);
    let is_entry = |path| {
        let label = history.tree.paths[path].label;
        matches!(label, Label::Entry | Label::EntryHalf)
    };
    if has_more_entries && heaviest.is_none_or(is_entry) {
        return Some(entries);
    }
    Some(tallies(heaviest?).map(|tally| tally.count.into()).collect())
}

/// Caps each one's growth by the bytes of its new objects, and counts the entries that died.
pub fn compare_ids(history: &PathHistory, holders: &mut [Holder]) {
    let Some(previous) = history.newest().checked_sub(1) else {
        return;
    };
    let new_since =
        |snapshot| history.bytes_new_since(snapshot, holders.iter().map(|holder| holder.path));
    let (Some(in_series), Some(in_last_step)) = (new_since(0), new_since(previous)) else {
        return;
    };
    let judged_paths: Vec<_> = holders
        .iter()
        .map(|holder| holder.paths_that_show_eviction(history))
        .collect();
    let turnovers = history.turnovers(&judged_paths);
    for (holder, turnover) in holders.iter_mut().zip(turnovers) {
        let size = |new: &IdVec<PathId, PathTally>| {
            new[holder.path].own_bytes + bytes_of_entries(|path| new[path], &holder.entry_paths)
        };
        let new_bytes = size(&in_series);
        holder.bytes = holder.bytes.min(size(&in_last_step));
        holder.moved_bytes = holder.series_bytes.saturating_sub(new_bytes);
        holder.series_bytes -= holder.moved_bytes;
        holder.turnover = Some(turnover);
    }
}

impl Holder {
    pub fn least_bytes(&self) -> u64 {
        if self.unsized_strings > 0 {
            0
        } else {
            LEAST_BYTES
        }
    }

    pub fn is_worth_a_row(&self) -> bool {
        self.series_bytes >= self.least_bytes()
    }

    pub fn loses_entries(&self) -> bool {
        self.turnover
            .is_some_and(|turnover| turnover.dead >= LEAST_NEW_OBJECTS.into())
    }

    pub fn has_much_that_moved(&self) -> bool {
        self.moved_bytes >= LEAST_BYTES
    }

    /// Adds the figures and the entries of one that is like it.
    pub fn absorb(&mut self, other: Self) {
        let add = |sums: &mut [u64], parts: &[u64]| {
            for (sum, part) in sums.iter_mut().zip(parts) {
                *sum += part;
            }
        };
        add(&mut self.sizes, &other.sizes);
        add(&mut self.entry_sizes, &other.entry_sizes);
        if let (Some(sums), Some(parts)) = (&mut self.counts, &other.counts) {
            add(sums, parts);
        }
        if let (Some(sums), Some(parts)) = (&mut self.turnover, other.turnover) {
            sums.old += parts.old;
            sums.dead += parts.dead;
        }
        self.bytes += other.bytes;
        self.series_bytes += other.series_bytes;
        self.moved_bytes += other.moved_bytes;
        self.unsized_strings += other.unsized_strings;
        self.entry_paths.extend(other.entry_paths);
    }

    /// Its entries or, where many objects only grew in size, those objects.
    fn paths_that_show_eviction(&self, history: &PathHistory) -> &[PathId] {
        if self.entry_paths.is_empty() && history.tree.tallies[self.path].count >= LEAST_OBJECTS {
            std::slice::from_ref(&self.path)
        } else {
            &self.entry_paths
        }
    }
}
