//! The paths of the newest snapshot, with their figures in every snapshot of its series.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::sync::Arc;

use super::renames::{self, Renames};
use super::workload::Steps;
use crate::base::{Buckets, HashMap, HashSet, Id, IdVec, group_in_order};
use crate::heap::{
    Heap, Label, NodeId, NodeKind, PathId, PathKey, PathTally, PathTree, Root, Summary,
};
use crate::load::Series;

const FEWEST_UNSIZED_STRINGS: u32 = 5;
const MOST_STEPS_TO_INSTANCE: usize = 4;
const OBJECTS_SAMPLED: usize = 50;

/// Snapshots are numbered from 0, oldest first.
pub struct PathHistory<'a> {
    pub heap: &'a Arc<Heap>,
    pub tree: &'a PathTree,
    pub total_bytes: u64,
    pub steps: Steps,
    earlier: Vec<&'a Summary>,
    /// For each earlier snapshot.
    renames: Vec<Renames>,
    shares_ids: bool,
    children: Buckets<PathId>,
    objects: OnceCell<Buckets<NodeId>>,
    unsized_strings: HashMap<PathId, u64>,
}

/// What became of the entries that a holder had before the newest snapshot.
#[derive(Clone, Copy, Default)]
pub struct Turnover {
    pub old: u64,
    pub dead: u64,
}

impl<'a> PathHistory<'a> {
    pub fn new(series: &Series<'a>, steps: Steps) -> Self {
        let tree = &series.heap.names().tree;
        let by_parent = tree
            .paths
            .entries()
            .filter_map(|(id, path)| Some((path.parent?.index(), id)));
        Self {
            heap: series.heap,
            tree,
            total_bytes: series.heap.reachable_bytes(),
            earlier: series
                .earlier
                .iter()
                .map(|snapshot| &snapshot.summary)
                .collect(),
            renames: renames::find(series),
            shares_ids: series.shares_ids,
            children: Buckets::new(tree.paths.len(), by_parent),
            objects: OnceCell::new(),
            unsized_strings: unsized_strings(series.heap),
            steps,
        }
    }

    /// An object of the path that comes from the same code as most. The first may be one that belongs there.
    pub fn typical(&self, path: PathId) -> NodeId {
        let by_path = self.objects.get_or_init(|| {
            let entries = self.heap.names().path_of.entries();
            let pairs = entries.filter_map(|(node, &path)| Some((path?.index(), node)));
            Buckets::new(self.tree.paths.len(), pairs)
        });
        let first = self.tree.paths[path].first;
        let objects = by_path.get(path.index());
        let sample = objects.iter().step_by(objects.len() / OBJECTS_SAMPLED + 1);
        let nodes = std::iter::once(&first).chain(sample.filter(|&&node| node != first));
        let by_code = group_in_order(nodes.map(|&node| (self.heap.generated_location(node), node)));
        let commonest = by_code.iter().min_by_key(|(_, nodes)| Reverse(nodes.len()));
        commonest.map_or(first, |(_, nodes)| nodes[0])
    }

    /// The path's first object or, for a native one, the instance that it stands for, such as the `Socket` of a TCP handle.
    pub fn object_behind(&self, path: PathId) -> NodeId {
        let first = self.tree.paths[path].first;
        if !self.heap.graph.is_root_or_native(first) {
            return first;
        }
        let largest = |&path: &PathId| {
            self.children(path)
                .iter()
                .copied()
                .max_by_key(|&child| self.tree.tallies[child].bytes)
        };
        let below = std::iter::successors(Some(path), largest).take(MOST_STEPS_TO_INSTANCE);
        let mut objects = below.map(|path| self.tree.paths[path].first);
        objects
            .find(|&node| {
                self.heap.graph.kind(node) == NodeKind::Object
                    && self.heap.origin_of(node).is_some()
            })
            .unwrap_or(first)
    }

    pub fn newest(&self) -> usize {
        self.earlier.len()
    }

    pub fn tally(&self, path: PathId, snapshot: usize) -> PathTally {
        match self.earlier.get(snapshot) {
            Some(summary) => summary.tally(self.key_in(snapshot, path)),
            None => self.tree.tallies[path],
        }
    }

    fn key_in(&self, earlier: usize, path: PathId) -> PathKey {
        let renamed = self.renames[earlier].get(&path).copied();
        renamed.unwrap_or(self.tree.paths[path].key)
    }

    /// The snapshot that growth is measured from. `None` if there is only one.
    pub fn first(&self) -> Option<usize> {
        (self.newest() > 0).then_some(0)
    }

    /// The bytes that the path and those below it have gained over the series. With one snapshot, it is all of them.
    pub fn growth(&self, path: PathId) -> u64 {
        let before = self
            .first()
            .map_or(0, |first| self.tally(path, first).bytes);
        self.tree.tallies[path].bytes.saturating_sub(before)
    }

    /// What native objects and the contents of buffers have gained at and below these paths.
    pub fn native_growth(&self, tops: &[PathId]) -> u64 {
        let mut pending = tops.to_vec();
        let mut growth = 0;
        while let Some(path) = pending.pop() {
            if self.heap.graph.kind(self.tree.paths[path].first) == NodeKind::Native {
                let before = self
                    .first()
                    .map_or(0, |first| self.tally(path, first).own_bytes);
                growth += self.tree.tallies[path].own_bytes.saturating_sub(before);
            }
            pending.extend(self.children(path));
        }
        growth
    }

    /// Of the whole heap, in each snapshot.
    pub fn totals(&self) -> Vec<u64> {
        let earlier = self.earlier.iter().map(|summary| summary.total_bytes);
        earlier.chain([self.total_bytes]).collect()
    }

    pub fn unsized_strings_below(&self, path: PathId) -> u64 {
        self.unsized_strings.get(&path).copied().unwrap_or(0)
    }

    pub fn children(&self, path: PathId) -> &[PathId] {
        self.children.get(path.index())
    }

    /// With the first object there.
    pub fn root_of(&self, path: PathId) -> (Root, NodeId) {
        let top = &self.tree.paths[self.tree.ancestry(path).last().unwrap_or(path)];
        match top.label {
            Label::Root(root) => (root, top.first),
            _ => (Root::Engine, top.first),
        }
    }

    /// Like the tree's tallies, but only the bytes of objects that this snapshot lacks, and only at and below `tops`.
    /// `None` if ids cannot tell.
    pub fn bytes_new_since(
        &self,
        snapshot: usize,
        tops: impl Iterator<Item = PathId>,
    ) -> Option<IdVec<PathId, PathTally>> {
        if !self.shares_ids {
            return None;
        }
        let earlier = self.earlier.get(snapshot)?;
        let is_wanted = self.at_or_below(tops);
        let graph = &self.heap.graph;
        let mut tallies = IdVec::filled(PathTally::default(), self.tree.paths.len());
        for (node, path) in self.heap.names().path_of.entries() {
            if let Some(path) = *path
                && is_wanted[path]
                && earlier.lacks(graph, node)
            {
                tallies[path].own_bytes += graph.file_size(node);
            }
        }
        self.tree.add_up(&mut tallies);
        Some(tallies)
    }

    pub fn at_or_below(&self, tops: impl Iterator<Item = PathId>) -> IdVec<PathId, bool> {
        let mut is_marked = IdVec::filled(false, self.tree.paths.len());
        for top in tops {
            is_marked[top] = true;
        }
        // A path comes after its parent.
        for (id, path) in self.tree.paths.entries() {
            is_marked[id] |= path.parent.is_some_and(|parent| is_marked[parent]);
        }
        is_marked
    }

    /// For each list of paths, in the last step. The snapshots must share their ids.
    pub fn turnovers(&self, entry_paths: &[&[PathId]]) -> Vec<Turnover> {
        let oldest_with_ids = self.newest().saturating_sub(2);
        let previous = self.steps.start_of_last_full().max(oldest_with_ids);
        let mut list_of_path = HashMap::new();
        for (list, paths) in entry_paths.iter().enumerate() {
            list_of_path.extend(
                paths
                    .iter()
                    .map(|&path| (self.key_in(previous, path), list)),
            );
        }
        let entries: Vec<_> = self.earlier[previous]
            .objects()
            .filter_map(|(id, key)| Some((id, *list_of_path.get(&key)?)))
            .collect();
        let mut dead: HashSet<_> = entries.iter().map(|&(id, _)| id).collect();
        for node in self.heap.graph.nodes() {
            dead.remove(&self.heap.graph.id(node));
        }
        let mut turnovers = vec![Turnover::default(); entry_paths.len()];
        for (id, list) in entries {
            turnovers[list].old += 1;
            turnovers[list].dead += u64::from(dead.contains(&id));
        }
        turnovers
    }
}

/// For each path, those at and below it.
fn unsized_strings(heap: &Heap) -> HashMap<PathId, u64> {
    let tree = &heap.names().tree;
    let mut counts = HashMap::new();
    for (id, path) in tree.paths.entries() {
        let count = tree.tallies[id].count;
        if count >= FEWEST_UNSIZED_STRINGS && heap.graph.is_unsized_string(path.first) {
            for above in tree.ancestry(id) {
                *counts.entry(above).or_default() += u64::from(count);
            }
        }
    }
    counts
}
