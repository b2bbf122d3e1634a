//! What is kept of a snapshot to compare later ones with, at a fraction of its graph's size.

use super::{Graph, Heap, NodeId, NodeKind, PathId, PathKey, PathTally};
use crate::base::IdVec;

/// Few objects lead to as much, and a holder with less was as good as empty.
const LEAST_BYTES_TO_KEEP_ID: u64 = 4 << 10;

#[derive(Clone)]
pub struct Summary {
    pub highest_id: u64,
    pub total_bytes: u64,
    pub native_bytes: u64,
    /// Sorted by key.
    tallies: Vec<(PathKey, PathTally)>,
    /// Sorted by id. Few are left once they are forgotten.
    members: Vec<PathMember>,
    has_all_ids: bool,
    keys: IdVec<PathId, PathKey>,
}

/// V8's own counter of ids has 32 bits.
#[derive(Clone, Copy)]
struct PathMember {
    id: u32,
    /// `None` for what gets a new id while it lives on: a backing store as its owner grows, and Node's native objects each time.
    path: Option<PathId>,
}

impl Summary {
    pub fn of(heap: &Heap) -> Self {
        let graph = &heap.graph;
        let names = heap.names();
        let keys: IdVec<_, _> = names.tree.paths.iter().map(|path| path.key).collect();
        let mut tallies: Vec<_> = keys
            .iter()
            .copied()
            .zip(names.tree.tallies.iter().copied())
            .collect();
        tallies.sort_unstable_by_key(|&(key, _)| key);
        let member = |node: NodeId| PathMember {
            id: graph.id(node) as u32,
            path: match graph.kind(node) {
                NodeKind::Array | NodeKind::Code => None,
                NodeKind::Native | NodeKind::Synthetic
                    if graph.name(node).starts_with("Node / ") =>
                {
                    None
                }
                _ => names.path_of[node],
            },
        };
        let mut members: Vec<_> = graph.nodes().map(member).collect();
        members.sort_unstable_by_key(|member| member.id);
        Self {
            highest_id: heap.highest_id(),
            total_bytes: heap.reachable_bytes(),
            native_bytes: heap.native_bytes(),
            tallies,
            members,
            has_all_ids: true,
            keys,
        }
    }

    /// Only the last snapshots of a series are compared object by object. What may be a holder keeps its id, so that it
    /// is known again under another path.
    pub fn forget_ids(&mut self) {
        if !self.has_all_ids {
            return;
        }
        self.has_all_ids = false;
        let tallies = self.keys.iter().map(|&key| self.tally(key));
        let may_be_holder: IdVec<PathId, _> = tallies
            .map(|tally| tally.count == 1 && tally.bytes >= LEAST_BYTES_TO_KEEP_ID)
            .collect();
        self.members
            .retain(|member| member.path.is_some_and(|path| may_be_holder[path]));
        self.members.shrink_to_fit();
    }

    /// All 0 for a path that the snapshot lacks.
    pub fn tally(&self, key: PathKey) -> PathTally {
        match self.tallies.binary_search_by_key(&key, |&(key, _)| key) {
            Ok(index) => self.tallies[index].1,
            Err(_) => PathTally::default(),
        }
    }

    /// For a node of a later snapshot of the process. Native nodes are numbered apart from the rest.
    pub fn lacks(&self, graph: &Graph, node: NodeId) -> bool {
        let id = graph.id(node);
        if self.has_all_ids || graph.is_root_or_native(node) {
            self.member(id).is_none()
        } else {
            id > self.highest_id
        }
    }

    /// The path of the object, if no other object shares it.
    pub fn path_of_only(&self, id: u64) -> Option<PathKey> {
        let key = self.keys[self.member(id)?.path?];
        (self.tally(key).count == 1).then_some(key)
    }

    fn member(&self, id: u64) -> Option<PathMember> {
        let index = self
            .members
            .binary_search_by_key(&(id as u32), |member| member.id);
        Some(self.members[index.ok()?])
    }

    /// The id and the path of each object.
    pub fn objects(&self) -> impl Iterator<Item = (u64, PathKey)> {
        self.members
            .iter()
            .filter_map(|member| Some((member.id.into(), self.keys[member.path?])))
    }
}

impl Heap {
    /// It orders the snapshots of one process, which have no timestamps. Native nodes are numbered apart.
    pub fn highest_id(&self) -> u64 {
        let graph = &self.graph;
        let on_heap = graph
            .nodes()
            .filter(|&node| !matches!(graph.kind(node), NodeKind::Native | NodeKind::Synthetic));
        on_heap.map(|node| graph.id(node)).max().unwrap_or(0)
    }

    /// What it counts of the memory outside V8's heap, such as that of buffers.
    pub fn native_bytes(&self) -> u64 {
        let graph = &self.graph;
        let native = graph
            .nodes()
            .filter(|&node| graph.kind(node) == NodeKind::Native);
        *self
            .native_bytes
            .get_or_init(|| native.map(|node| graph.file_size(node)).sum())
    }

    pub fn reachable_bytes(&self) -> u64 {
        self.names()
            .tree
            .tallies
            .iter()
            .map(|tally| tally.own_bytes)
            .sum()
    }
}
