//! The paths of the newest snapshot, with their figures in every snapshot of its series.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::sync::Arc;

use super::renames::{self, Renames};
use crate::base::{Buckets, HashMap, HashSet, Id, IdVec, group_in_order};
use crate::heap::{Heap, Label, NodeId, PathId, PathKey, PathTally, PathTree, Root, Summary};
use crate::load::Series;

/// Fewer old entries say nothing about eviction.
const FEWEST_OLD_ENTRIES: u64 = 5;
const OBJECTS_SAMPLED: usize = 50;

/// Snapshots are numbered from 0, oldest first.
pub struct PathHistory<'a> {
    pub heap: &'a Arc<Heap>,
    pub tree: &'a PathTree,
    pub total_bytes: u64,
    earlier: Vec<&'a Summary>,
    /// For each earlier snapshot.
    renames: Vec<Renames>,
    shares_ids: bool,
    children: Buckets<PathId>,
    objects: OnceCell<Buckets<NodeId>>,
}

/// What became of the entries that a holder had before the newest snapshot.
#[derive(Clone, Copy, Default)]
pub struct Turnover {
    pub old: u64,
    pub dead: u64,
}

impl<'a> PathHistory<'a> {
    pub fn new(series: &Series<'a>) -> Self {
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

    /// The bytes that the path and those below it have gained since that snapshot. With none, it is all of them.
    pub fn growth(&self, path: PathId, since: Option<usize>) -> u64 {
        let before = since.map_or(0, |snapshot| self.tally(path, snapshot).bytes);
        self.tree.tallies[path].bytes.saturating_sub(before)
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
                && !earlier.has_id(graph.id(node))
            {
                tallies[path].own_bytes += graph.file_size(node);
            }
        }
        self.tree.add_up(&mut tallies);
        Some(tallies)
    }

    fn at_or_below(&self, tops: impl Iterator<Item = PathId>) -> IdVec<PathId, bool> {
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

    /// For each list of paths. Entries that come and go between two snapshots are work in progress and no sign of
    /// eviction, so those that lasted through two count, if there are any.
    pub fn turnovers(&self, entry_paths: &[&[PathId]]) -> Option<Vec<Turnover>> {
        let previous = self.previous_with_ids()?;
        let before_previous = self.earlier.iter().rev().nth(1);
        let mut list_of_path = HashMap::new();
        for (list, paths) in entry_paths.iter().enumerate() {
            list_of_path.extend(
                paths
                    .iter()
                    .map(|&path| (self.key_in(self.newest() - 1, path), list)),
            );
        }
        let entries: Vec<_> = previous
            .objects()
            .filter_map(|(id, key)| Some((id, *list_of_path.get(&key)?)))
            .collect();
        let mut dead: HashSet<_> = entries.iter().map(|&(id, _)| id).collect();
        for node in self.heap.graph.nodes() {
            dead.remove(&self.heap.graph.id(node));
        }

        let mut of_all = vec![Turnover::default(); entry_paths.len()];
        let mut of_lasting = of_all.clone();
        for (id, list) in entries {
            let is_dead = dead.contains(&id);
            of_all[list].count(is_dead);
            if before_previous.is_some_and(|summary| summary.has_id(id)) {
                of_lasting[list].count(is_dead);
            }
        }
        let telling = |(lasting, all): (Turnover, Turnover)| {
            if lasting.old >= FEWEST_OLD_ENTRIES {
                lasting
            } else {
                all
            }
        };
        Some(of_lasting.into_iter().zip(of_all).map(telling).collect())
    }

    fn previous_with_ids(&self) -> Option<&Summary> {
        if self.shares_ids {
            self.earlier.last().copied()
        } else {
            None
        }
    }
}

impl Turnover {
    fn count(&mut self, is_dead: bool) {
        self.old += 1;
        self.dead += u64::from(is_dead);
    }
}
