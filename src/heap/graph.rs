//! The snapshot's nodes and edges, as columns.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::allocations::AllocationTrace;
use super::pair_edges::PairEdges;
use crate::base::{Id, IdVec, StringList, Sym, define_id};

define_id! {
    /// A node's place in the file. Its `id` is another thing, and is sparse.
    NodeId
}
define_id!(EdgeId);

/// The node types that some rule treats specially.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    Hidden,
    Array,
    String,
    Object,
    Code,
    Closure,
    RegExp,
    Native,
    Synthetic,
    ConcatenatedString,
    SlicedString,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    Context,
    Element,
    Property,
    Internal,
    Hidden,
    Shortcut,
    Weak,
    Other,
}

/// Where a closure, or an object's constructor, starts. Line and column count from 0.
#[derive(Clone, Copy)]
pub struct NodeLocation {
    pub node: NodeId,
    pub script_id: u32,
    pub line: u32,
    pub column: u32,
}

/// Numbers that nearly always fit in 32 bits. The high halves take no room until one is needed.
#[derive(Clone, Default)]
pub struct WideColumn {
    low: Vec<u32>,
    high: Vec<u32>,
}

impl WideColumn {
    #[inline]
    pub fn push(&mut self, value: u64) {
        self.low.push(0);
        self.set(self.low.len() - 1, value);
    }

    #[inline]
    pub fn get(&self, index: usize) -> u64 {
        u64::from(self.low[index])
            | self
                .high
                .get(index)
                .map_or(0, |&high| u64::from(high) << 32)
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: u64) {
        self.low[index] = value as u32;
        if value >> 32 != 0 || index < self.high.len() {
            self.high.resize(self.high.len().max(index + 1), 0);
            self.high[index] = (value >> 32) as u32;
        }
    }
}

/// Invariants, checked by the reader: every index is in range, and the sum of all sizes fits in 63 bits.
pub struct Graph {
    pub root: NodeId,
    pub is_dart: bool,
    pub extra_native_bytes: u64,
    pub strings: StringList,
    pub(super) type_names: Vec<String>,
    pub(super) type_kinds: Vec<NodeKind>,
    pub(super) types: IdVec<NodeId, u16>,
    pub(super) names: IdVec<NodeId, Sym>,
    pub(super) ids: WideColumn,
    /// As the file has them, and with backing stores moved to their holders.
    pub(super) file_sizes: WideColumn,
    pub(super) self_sizes: OnceLock<WideColumn>,
    /// One more than there are nodes.
    pub(super) first_edges: Vec<u32>,
    /// Empty if the file has no such field.
    pub(super) detachedness: Vec<u8>,
    pub(super) edge_kinds: IdVec<EdgeId, EdgeKind>,
    /// An index into `strings`, or a plain number.
    pub(super) edge_labels: IdVec<EdgeId, u32>,
    pub(super) edge_targets: IdVec<EdgeId, NodeId>,
    /// By node.
    pub(super) locations: Vec<NodeLocation>,
    pub(super) trace: AllocationTrace,
    pub(super) pair_edges: OnceLock<PairEdges>,
}

impl Graph {
    pub fn node_count(&self) -> usize {
        self.types.len()
    }

    pub fn edge_count(&self) -> usize {
        self.edge_kinds.len()
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone + use<> {
        self.types.ids()
    }

    pub fn all_edges(&self) -> impl Iterator<Item = EdgeId> + Clone + use<> {
        self.edge_kinds.ids()
    }

    #[inline]
    pub fn kind(&self, node: NodeId) -> NodeKind {
        self.type_kinds[usize::from(self.types[node])]
    }

    pub fn type_name(&self, node: NodeId) -> &str {
        &self.type_names[usize::from(self.types[node])]
    }

    #[inline]
    pub fn name(&self, node: NodeId) -> &str {
        &self.strings[self.names[node]]
    }

    #[inline]
    pub fn id(&self, node: NodeId) -> u64 {
        self.ids.get(node.index())
    }

    pub fn node_with_id(&self, id: u64) -> Option<NodeId> {
        self.nodes().find(|&node| self.id(node) == id)
    }

    #[inline]
    pub fn size(&self, node: NodeId) -> u64 {
        self.self_sizes
            .get_or_init(|| super::self_size::with_backing_stores(self))
            .get(node.index())
    }

    pub fn is_string(&self, node: NodeId) -> bool {
        matches!(
            self.kind(node),
            NodeKind::String | NodeKind::ConcatenatedString | NodeKind::SlicedString
        )
    }

    pub fn location(&self, node: NodeId) -> Option<NodeLocation> {
        self.locations
            .binary_search_by_key(&node, |location| location.node)
            .ok()
            .map(|index| self.locations[index])
    }

    #[inline]
    pub fn edges(&self, node: NodeId) -> impl ExactSizeIterator<Item = EdgeId> + Clone + use<> {
        (self.first_edges[node.index()]..self.first_edges[node.index() + 1])
            .map(|edge| EdgeId::at(edge as usize))
    }

    #[inline]
    pub fn edge_kind(&self, edge: EdgeId) -> EdgeKind {
        self.edge_kinds[edge]
    }

    #[inline]
    pub fn target(&self, edge: EdgeId) -> NodeId {
        self.edge_targets[edge]
    }

    pub fn source(&self, edge: EdgeId) -> NodeId {
        NodeId::at(
            self.first_edges
                .partition_point(|&first| first as usize <= edge.index())
                - 1,
        )
    }

    /// `None` for an edge that has a number instead. In Dart that includes the root's `internal` edges.
    #[inline]
    pub(super) fn edge_sym(&self, edge: EdgeId) -> Option<Sym> {
        match self.edge_kind(edge) {
            EdgeKind::Element | EdgeKind::Hidden => None,
            EdgeKind::Internal if self.is_dart => None,
            _ => Some(Sym::at(self.edge_labels[edge] as usize)),
        }
    }

    pub fn edge_name(&self, edge: EdgeId) -> Option<&str> {
        self.edge_sym(edge).map(|name| &self.strings[name])
    }

    /// The edge's name, or its number in brackets. Older Dart negates an element's index for a replacement.
    pub fn edge_label(&self, edge: EdgeId) -> Cow<'_, str> {
        let number = self.edge_labels[edge];
        let number = if self.is_dart {
            i64::from(number as i32)
        } else {
            number.into()
        };
        self.edge_name(edge)
            .map_or_else(|| Cow::Owned(format!("[{number}]")), Cow::Borrowed)
    }

    /// The target of the node's first edge of this kind and name.
    pub fn follow(&self, node: NodeId, kind: EdgeKind, name: &str) -> Option<NodeId> {
        let is_wanted =
            |&edge: &EdgeId| self.edge_kind(edge) == kind && self.edge_name(edge) == Some(name);
        self.edges(node)
            .find(is_wanted)
            .map(|edge| self.target(edge))
    }

    /// Where the program's own references start, as opposed to the engine's.
    pub(super) fn user_roots(&self) -> impl Iterator<Item = NodeId> {
        let targets = self.edges(self.root).map(|edge| self.target(edge));
        targets
            .filter(|&node| self.kind(node) != NodeKind::Synthetic || self.is_document_trees(node))
    }

    pub(super) fn is_document_trees(&self, node: NodeId) -> bool {
        self.kind(node) == NodeKind::Synthetic && self.name(node) == "(Document DOM trees)"
    }

    pub(super) fn pair_edges(&self) -> &PairEdges {
        self.pair_edges
            .get_or_init(|| PairEdges::new(&self.strings))
    }

    /// Spreads from each start along the edges for which `enter` says that it has newly claimed the target.
    pub(super) fn spread(
        &self,
        starts: impl IntoIterator<Item = NodeId>,
        mut enter: impl FnMut(NodeId, EdgeId) -> bool,
    ) {
        // Breadth first, because the next nodes are then known early and their memory can be fetched meanwhile.
        let mut pending = std::collections::VecDeque::new();
        for start in starts {
            pending.push_back(start);
            while let Some(node) = pending.pop_front() {
                self.edges(node)
                    .filter(|&edge| enter(node, edge))
                    .for_each(|edge| pending.push_back(self.target(edge)));
            }
        }
    }
}

impl EdgeKind {
    pub(super) const NAMED: [Self; 7] = [
        Self::Context,
        Self::Element,
        Self::Property,
        Self::Internal,
        Self::Hidden,
        Self::Shortcut,
        Self::Weak,
    ];

    pub fn name(self) -> &'static str {
        [
            "context", "element", "property", "internal", "hidden", "shortcut", "weak", "other",
        ][self as usize]
    }
}

impl NodeKind {
    pub(super) fn named(name: &str) -> Self {
        match name {
            "hidden" => Self::Hidden,
            "array" => Self::Array,
            "string" => Self::String,
            "object" => Self::Object,
            "code" => Self::Code,
            "closure" => Self::Closure,
            "regexp" => Self::RegExp,
            "native" => Self::Native,
            "synthetic" => Self::Synthetic,
            "concatenated string" => Self::ConcatenatedString,
            "sliced string" => Self::SlicedString,
            _ => Self::Other,
        }
    }
}
