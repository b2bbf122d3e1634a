//! Finding the holders, and telling a leak from a cache.
//!
//! A path multiplies if it has clearly more objects than before. Going down from a root through paths that do not,
//! each is a holder: of its own bytes, and of all that lies below its children that do.

use std::cmp::Reverse;

use super::history::{PathHistory, Turnover};
use crate::base::{HashSet, IdVec};
use crate::heap::{Label, PathId, PathTally, Root};

/// A path multiplies once its count has risen by both.
const LEAST_NEW_OBJECTS: u32 = 5;
const LEAST_RISE_PERCENT: u64 = 2;
/// In a single snapshot it takes this many objects, and this many times those of the parent.
const LEAST_OBJECTS: u32 = 50;
const LEAST_OBJECTS_FOR_EACH_PARENT: u64 = 10;
const LEAST_BYTES: u64 = 32 << 10;
const LEAST_EVICTED_PERCENT: u64 = 10;
const LEAST_REPLACED_PERCENT: u64 = 90;
/// Fewer cannot tell a steady rise from a load that is starting.
const FEWEST_SNAPSHOTS_OF_REBUILT: usize = 4;
/// Growth is sudden if it is this many times that of the steps before, and has stopped if it is as many times less.
const CHANGE_OF_PACE: u64 = 4;

/// In the order of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    Growing,
    /// It grows, but old entries die, so it is probably bounded.
    Evicting,
    OneOff,
    /// There is one snapshot, and size is not growth.
    Large,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Growing => "growing",
            Self::Evicting => "evicting",
            Self::OneOff => "one-off",
            Self::Large => "large",
        }
    }
}

#[derive(Clone)]
pub struct Holder {
    pub path: PathId,
    /// The children that multiply, most growth first.
    pub entry_paths: Vec<PathId>,
    /// The snapshot since which they do. `None` if there is only one.
    pub since: Option<usize>,
    /// In each snapshot.
    pub sizes: Vec<u64>,
    /// Its entries in each snapshot, if it has any.
    pub counts: Option<Vec<u64>>,
    /// Its net growth in the last step, or its size in the only snapshot.
    pub bytes: u64,
    /// How much of its newest size had another path in the first snapshot, if that is much.
    pub moved_bytes: Option<u64>,
    pub verdict: Verdict,
    pub turnover: Option<Turnover>,
    /// It is made anew as it grows, as by `list = [...list.map(wrap), entry]`.
    pub is_rebuilt: bool,
}

pub fn find(history: &PathHistory) -> Vec<Holder> {
    let Some(previous) = history.newest().checked_sub(1) else {
        return holders_since(history, None);
    };
    let mut holders = holders_since(history, Some(previous));
    let new_bytes = history.bytes_new_since(previous, paths_of(&holders));
    if let Some(new_bytes) = new_bytes {
        // Objects that only changed their path are no growth.
        for holder in &mut holders {
            holder.bytes = holder.bytes.min(size(
                |path| new_bytes[path],
                holder.path,
                &holder.entry_paths,
            ));
        }
        holders.retain(|holder| holder.bytes >= LEAST_BYTES);
    }
    // In a long series, one step of a slow leak is too small to show.
    if previous > 1 {
        let known: HashSet<_> = holders
            .iter()
            .flat_map(|holder| history.tree.ancestry(holder.path))
            .collect();
        let slow = holders_since(history, Some(0)).into_iter();
        holders
            .extend(slow.filter(|holder| !known.contains(&holder.path) && holder.rises_steadily()));
    }
    judge(history, &mut holders);
    holders.retain(|holder| holder.verdict == Verdict::Growing || holder.is_at_its_largest());
    count_moved_bytes(history, &mut holders);
    holders
}

fn paths_of(holders: &[Holder]) -> impl Iterator<Item = PathId> {
    holders.iter().map(|holder| holder.path)
}

/// An entry that refers to an old object can give it a shorter path, and so bring it into the holder's size.
fn count_moved_bytes(history: &PathHistory, holders: &mut [Holder]) {
    let Some(new_bytes) = history.bytes_new_since(0, paths_of(holders)) else {
        return;
    };
    for holder in holders {
        let new = size(|path| new_bytes[path], holder.path, &holder.entry_paths);
        let moved = holder.sizes[history.newest()].saturating_sub(holder.sizes[0] + new);
        holder.moved_bytes = (moved >= LEAST_BYTES).then_some(moved);
    }
}

fn holders_since(history: &PathHistory, since: Option<usize>) -> Vec<Holder> {
    let tree = history.tree;
    let mut is_entry = IdVec::filled(false, tree.paths.len());
    let mut holders = Vec::new();
    for path in tree.paths.ids() {
        let children = history.children(path);
        if is_entry[path] || history.tree.tallies[path].bytes < LEAST_BYTES {
            for &child in children {
                is_entry[child] = true;
            }
            continue;
        }
        let mut entry_paths: Vec<_> = children
            .iter()
            .copied()
            .filter(|&child| multiplies(history, child, path, since))
            .collect();
        for &child in &entry_paths {
            is_entry[child] = true;
        }
        entry_paths.sort_by_cached_key(|&child| Reverse(history.growth(child, since)));
        holders.extend(holder(history, path, entry_paths, since));
    }
    holders
}

fn multiplies(history: &PathHistory, path: PathId, parent: PathId, since: Option<usize>) -> bool {
    let count = history.tree.tallies[path].count;
    let Some(since) = since else {
        let parents = history.tree.tallies[parent].count;
        return count >= LEAST_OBJECTS
            && u64::from(count) >= u64::from(parents) * LEAST_OBJECTS_FOR_EACH_PARENT;
    };
    if count < LEAST_NEW_OBJECTS {
        return false;
    }
    let before = history.tally(path, since).count;
    let rise = count.saturating_sub(before);
    rise >= LEAST_NEW_OBJECTS && u64::from(rise) * 100 >= u64::from(before) * LEAST_RISE_PERCENT
}

fn size(tally: impl Fn(PathId) -> PathTally, holder: PathId, entry_paths: &[PathId]) -> u64 {
    tally(holder).own_bytes
        + entry_paths
            .iter()
            .map(|&path| tally(path).bytes)
            .sum::<u64>()
}

/// `None` if it has grown too little.
fn holder(
    history: &PathHistory,
    path: PathId,
    entry_paths: Vec<PathId>,
    since: Option<usize>,
) -> Option<Holder> {
    let newest = history.newest();
    let size_in = |snapshot| size(|path| history.tally(path, snapshot), path, &entry_paths);
    let growth_since =
        |snapshot: Option<usize>| size_in(newest).saturating_sub(snapshot.map_or(0, size_in));
    if growth_since(since) < LEAST_BYTES {
        return None;
    }
    // A Map's table can double while the number of its entries stays the same.
    let entries = history.tally(path, newest).entries;
    let has_only_more_room = entry_paths.is_empty()
        && entries > 0
        && since.is_some_and(|since| history.tally(path, since).entries >= entries);
    if has_only_more_room {
        return None;
    }
    Some(Holder {
        sizes: (0..=newest).map(size_in).collect(),
        counts: counts(history, path, entry_paths.first().copied(), since),
        bytes: growth_since(newest.checked_sub(1)),
        moved_bytes: None,
        verdict: Verdict::Large,
        turnover: None,
        is_rebuilt: false,
        path,
        entry_paths,
        since,
    })
}

/// A collection's own number of entries also has those that other paths reached first. It does not change while an
/// array of fixed length fills, and then the objects of the heaviest path below it are counted.
fn counts(
    history: &PathHistory,
    path: PathId,
    heaviest: Option<PathId>,
    since: Option<usize>,
) -> Option<Vec<u64>> {
    let tallies = |path| (0..=history.newest()).map(move |snapshot| history.tally(path, snapshot));
    let entries: Vec<_> = tallies(path).map(|tally| tally.entries.into()).collect();
    let has_more_entries = entries[history.newest()] > since.map_or(0, |since| entries[since]);
    let is_entry = |path| {
        let label = history.tree.paths[path].label;
        matches!(label, Label::Entry | Label::EntryHalf)
    };
    if has_more_entries && heaviest.is_none_or(is_entry) {
        return Some(entries);
    }
    Some(tallies(heaviest?).map(|tally| tally.count.into()).collect())
}

fn judge(history: &PathHistory, holders: &mut [Holder]) {
    let judged_paths: Vec<_> = holders
        .iter()
        .map(|holder| holder.paths_that_show_eviction(history))
        .collect();
    let turnover = history.turnovers(&judged_paths);
    for (index, holder) in holders.iter_mut().enumerate() {
        holder.turnover = turnover.as_ref().map(|turnover| turnover[index]);
        let evicts = holder.turnover.is_some_and(|turnover| {
            turnover.dead > 0 && turnover.dead * 100 >= turnover.old * LEAST_EVICTED_PERCENT
        });
        holder.is_rebuilt = evicts && holder.outgrows_its_turnover(history);
        holder.verdict = if evicts && !holder.is_rebuilt {
            Verdict::Evicting
        } else if holder.is_sudden() || is_work_in_progress(history, holder) {
            Verdict::OneOff
        } else {
            Verdict::Growing
        };
    }
}

/// Streams and requests that are under way have only handles, or calls that wait. One step cannot tell a few more of them from a leak.
fn is_work_in_progress(history: &PathHistory, holder: &Holder) -> bool {
    let is_few_or_new = holder.entry_paths.is_empty() || holder.sizes[0] == 0;
    let (root, _) = history.root_of(holder.path);
    history.newest() == 1 && matches!(root, Root::Native | Root::WaitingCall) && is_few_or_new
}

impl Holder {
    /// Adds the figures and the entries of one that is like it.
    pub fn absorb(&mut self, other: Self) {
        let add = |sums: &mut [u64], parts: &[u64]| {
            for (sum, part) in sums.iter_mut().zip(parts) {
                *sum += part;
            }
        };
        add(&mut self.sizes, &other.sizes);
        if let (Some(sums), Some(parts)) = (&mut self.counts, &other.counts) {
            add(sums, parts);
        }
        if let (Some(sums), Some(parts)) = (&mut self.turnover, other.turnover) {
            sums.old += parts.old;
            sums.dead += parts.dead;
        }
        if let Some(moved) = other.moved_bytes {
            *self.moved_bytes.get_or_insert(0) += moved;
        }
        self.bytes += other.bytes;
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

    /// A cache whose entries do not last for one step would be full after one step.
    fn outgrows_its_turnover(&self, history: &PathHistory) -> bool {
        if self.sizes.len() < FEWEST_SNAPSHOTS_OF_REBUILT {
            return false;
        }
        let newest = history.newest();
        let paths = self.paths_that_show_eviction(history).iter();
        let entries_before: u64 = paths
            .map(|&path| u64::from(history.tally(path, newest - 1).count))
            .sum();
        let dead = self.turnover.map_or(0, |turnover| turnover.dead);
        let is_replaced = dead * 100 >= entries_before * LEAST_REPLACED_PERCENT;
        let has_doubled = self.sizes[newest] / 2 >= self.sizes[0];
        is_replaced && has_doubled && self.sizes.is_sorted() && self.rises_steadily()
    }

    fn is_at_its_largest(&self) -> bool {
        let newest = self.sizes.len() - 1;
        self.sizes[..newest]
            .iter()
            .all(|&size| size < self.sizes[newest])
    }

    /// The mean growth of a step between these snapshots.
    fn pace(&self, from: usize, to: usize) -> u64 {
        self.sizes[to].saturating_sub(self.sizes[from]) / (to - from) as u64
    }

    fn is_sudden(&self) -> bool {
        let newest = self.sizes.len() - 1;
        if newest < 2 {
            return false;
        }
        let pace_before = self
            .pace(newest - 2, newest - 1)
            .max(self.pace(0, newest - 1));
        pace_before < self.pace(newest - 1, newest) / CHANGE_OF_PACE
    }

    /// It grew in each third of the series, and has not slowed down much in the last.
    fn rises_steadily(&self) -> bool {
        let newest = self.sizes.len() - 1;
        let [first_third, second_third] = [newest / 3, newest - newest / 3];
        let least_pace = (self.pace(0, newest) / CHANGE_OF_PACE).max(1);
        [
            (0, first_third),
            (first_third, second_third),
            (second_third, newest),
        ]
        .into_iter()
        .all(|(from, to)| self.pace(from, to) >= least_pace)
    }
}
