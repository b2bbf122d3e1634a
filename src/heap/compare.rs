//! Two snapshots of one process: what was added and removed, and what holds the new objects.

use std::cmp::Reverse;
use std::hash::Hash;

use super::{Classes, Heap, NodeId, NodeKind};
use crate::base::{Cancellation, HashMap, HashSet, IdVec, fold_in_order, group_in_order};

/// Of the objects whose id is in both snapshots. A few changed names are not taken as proof of two processes.
const MOST_MISMATCHES_PER_THOUSAND: u64 = 5;
/// About how many ids are compared to tell that.
const IDS_SAMPLED: usize = 100_000;

#[derive(Default)]
pub struct ClassChange {
    pub name: String,
    /// Nodes of the newer snapshot.
    pub added: Vec<NodeId>,
    pub added_bytes: u64,
    pub removed: u64,
    pub removed_bytes: u64,
}

/// One node that joined or left a class.
pub(super) enum MemberChange {
    Added { node: NodeId, bytes: u64 },
    Removed { bytes: u64 },
}

impl ClassChange {
    /// Sums the changes of each class, in order of first appearance.
    pub(super) fn sum_by_class<Class: Hash + Eq + Clone>(
        changes: impl Iterator<Item = (Class, MemberChange)>,
        name_of: impl Fn(Class) -> String,
    ) -> Vec<Self> {
        let named = |(class, change)| Self {
            name: name_of(class),
            ..change
        };
        fold_in_order(changes, Self::count)
            .into_iter()
            .map(named)
            .collect()
    }

    fn count(&mut self, change: MemberChange) {
        match change {
            MemberChange::Added { node, bytes } => {
                self.added.push(node);
                self.added_bytes += bytes;
            }
            MemberChange::Removed { bytes } => {
                self.removed += 1;
                self.removed_bytes += bytes;
            }
        }
    }
}

/// An old object, and the new ones whose nearest old dominator it is.
pub struct OldHolder {
    pub node: NodeId,
    pub added: Vec<NodeId>,
    pub added_bytes: u64,
    /// Of the objects that are gone, and whose nearest surviving dominator it was.
    pub freed_bytes: u64,
}

impl OldHolder {
    pub fn net_bytes(&self) -> i128 {
        i128::from(self.added_bytes) - i128::from(self.freed_bytes)
    }
}

impl Heap {
    fn ids(&self) -> HashSet<u64> {
        self.graph.nodes().map(|node| self.graph.id(node)).collect()
    }

    /// An object that changed class, say by being detached, leaves one and joins another.
    pub fn class_changes(&self, baseline: &Self, cancellation: &Cancellation) -> Vec<ClassChange> {
        let new = self.classes();
        let old = Classes::new(&baseline.graph, Some(&new.shapes));
        // The baseline's members by id. Those that are still here at the end were removed.
        let mut unmatched: HashMap<_, _> = old
            .all_members()
            .map(|node| (baseline.graph.id(node), node))
            .collect();
        let mut added = Vec::new();
        for node in cancellation.watch(new.all_members()) {
            let id = self.graph.id(node);
            let class = new.identity_of(node);
            let was_member = unmatched
                .get(&id)
                .is_some_and(|&before| old.identity_of(before) == class);
            if was_member {
                unmatched.remove(&id);
            } else {
                let bytes = self.graph.size(node);
                added.push((class, MemberChange::Added { node, bytes }));
            }
        }
        let removed = old
            .all_members()
            .filter(|&node| unmatched.contains_key(&baseline.graph.id(node)))
            .map(|node| {
                let bytes = baseline.graph.size(node);
                (old.identity_of(node), MemberChange::Removed { bytes })
            });
        let changes = added.into_iter().chain(removed);
        ClassChange::sum_by_class(changes, |class| class.name.to_owned())
    }

    /// The old objects that hold new ones, those that grew most first.
    pub fn growth(&self, baseline: &Self, cancellation: &Cancellation) -> Vec<OldHolder> {
        let graph = &self.graph;
        let holder_of = self.nearest_shared_dominators(baseline);
        let freed = baseline.bytes_freed_by(self);
        let held = cancellation
            .watch(graph.nodes())
            .filter(|&node| holder_of[node] != node)
            .map(|node| (holder_of[node], node));
        let mut holders: Vec<_> = group_in_order(held)
            .into_iter()
            .map(|(node, added)| OldHolder {
                node,
                added_bytes: added.iter().map(|&new| graph.size(new)).sum(),
                freed_bytes: freed.get(&graph.id(node)).copied().unwrap_or(0),
                added,
            })
            .collect();
        holders.sort_by_cached_key(|holder| Reverse(holder.net_bytes()));
        holders
    }

    /// By the id of each object that survives: the bytes below it that the later snapshot lacks.
    fn bytes_freed_by(&self, later: &Self) -> HashMap<u64, u64> {
        let mut freed = HashMap::new();
        for (node, &holder) in self.nearest_shared_dominators(later).entries() {
            if holder != node {
                *freed.entry(self.graph.id(holder)).or_default() += self.graph.size(node);
            }
        }
        freed
    }

    /// For each node that the other snapshot lacks, its nearest dominator that both have. Any other node gets itself.
    fn nearest_shared_dominators(&self, other: &Self) -> IdVec<NodeId, NodeId> {
        let tree = self.dominator_tree();
        let shared = other.ids();
        let mut nearest: IdVec<NodeId, NodeId> = self.graph.nodes().collect();
        for node in tree.top_down() {
            let is_own = !shared.contains(&self.graph.id(node));
            if is_own && let Some(dominator) = tree.dominator(node) {
                nearest[node] = nearest[dominator];
            }
        }
        nearest
    }

    /// Within a process an id stays with its object. Between processes, even of one program, ids soon drift apart.
    pub fn seems_same_process_as(&self, baseline: &Self) -> bool {
        let graph = &self.graph;
        // Odd, because the ids of objects are.
        let stride = (baseline.graph.node_count() / IDS_SAMPLED) as u64 | 1;
        let sample = baseline
            .graph
            .nodes()
            .filter(|&node| baseline.graph.id(node).is_multiple_of(stride));
        let old: HashMap<_, _> = sample.map(|node| (baseline.graph.id(node), node)).collect();
        let mut shared = 0;
        let mut mismatched = 0;
        for node in graph.nodes() {
            let is_object = matches!(graph.kind(node), NodeKind::Object | NodeKind::Closure);
            if is_object && let Some(&before) = old.get(&graph.id(node)) {
                shared += 1;
                if baseline.graph.name(before) != graph.name(node) {
                    mismatched += 1;
                }
            }
        }
        shared > 0 && mismatched * 1000 <= shared * MOST_MISMATCHES_PER_THOUSAND
    }
}
