//! The snapshot's nodes and edges, as columns.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::OnceLock;

use super::allocations::AllocationTrace;
use super::detached::Detachedness;
use super::pair_edges::PairEdges;
use super::wide_column::WideColumn;
use crate::base::{Id, IdVec, StringList, Sym, define_id};

define_id! {
    /// A node's place in the file. Its `id` is another thing, and is sparse.
    NodeId
}
define_id! {
    /// An edge's place in the file. The edges of one node are consecutive.
    EdgeId
}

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

/// Invariants, checked by the reader: every index is in range, and the sum of all sizes fits in 63 bits.
pub struct Graph {
    pub root: NodeId,
    pub is_dart: bool,
    pub extra_native_bytes: u64,
    pub strings: StringList,
    pub(super) type_names: Vec<String>,
    pub(super) type_kinds: Vec<NodeKind>,
    /// An index into `type_names` and `type_kinds`.
    pub(super) types: IdVec<NodeId, u16>,
    pub(super) names: IdVec<NodeId, Sym>,
    pub(super) ids: WideColumn,
    /// Sizes as the file has them.
    pub(super) file_sizes: WideColumn,
    /// Sizes with backing stores moved to their holders.
    self_sizes: OnceLock<WideColumn>,
    /// Where each node's edges start, and lastly where those of the last node end.
    pub(super) first_edges: Vec<u32>,
    /// Empty if the file has no such field.
    pub(super) detachedness: Vec<Detachedness>,
    pub(super) edge_kinds: IdVec<EdgeId, EdgeKind>,
    /// An index into `strings`, or a plain number.
    pub(super) edge_labels: IdVec<EdgeId, u32>,
    pub(super) edge_targets: IdVec<EdgeId, NodeId>,
    /// Sorted by node.
    pub(super) locations: Vec<NodeLocation>,
    pub(super) trace: AllocationTrace,
    pair_edges: OnceLock<PairEdges>,
}

impl Graph {
    /// The start for the reader. The invariants do not hold until it has filled and checked the columns.
    pub(super) fn without_nodes(
        root: NodeId,
        type_names: Vec<String>,
        extra_native_bytes: u64,
    ) -> Self {
        Self {
            root,
            is_dart: false,
            extra_native_bytes,
            strings: StringList::default(),
            type_kinds: type_names
                .iter()
                .map(|name| NodeKind::named(name))
                .collect(),
            type_names,
            types: IdVec::default(),
            names: IdVec::default(),
            ids: WideColumn::default(),
            file_sizes: WideColumn::default(),
            self_sizes: OnceLock::new(),
            first_edges: vec![0],
            detachedness: Vec::new(),
            edge_kinds: IdVec::default(),
            edge_labels: IdVec::default(),
            edge_targets: IdVec::default(),
            locations: Vec::new(),
            trace: AllocationTrace::default(),
            pair_edges: OnceLock::new(),
        }
    }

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

    /// The self size, which includes the backing stores that only this node holds.
    #[inline]
    pub fn size(&self, node: NodeId) -> u64 {
        self.self_sizes
            .get_or_init(|| super::self_size::with_backing_stores(self))
            .get(node.index())
    }

    /// Without any backing store.
    #[inline]
    pub fn file_size(&self, node: NodeId) -> u64 {
        self.file_sizes.get(node.index())
    }

    pub fn is_string(&self, node: NodeId) -> bool {
        matches!(
            self.kind(node),
            NodeKind::String | NodeKind::ConcatenatedString | NodeKind::SlicedString
        )
    }

    /// Whether it is nothing that JavaScript can refer to: a list of roots, or an object of the embedder's.
    pub fn is_root_or_native(&self, node: NodeId) -> bool {
        matches!(self.kind(node), NodeKind::Synthetic | NodeKind::Native)
    }

    pub fn location(&self, node: NodeId) -> Option<NodeLocation> {
        let found = self
            .locations
            .binary_search_by_key(&node, |location| location.node);
        Some(self.locations[found.ok()?])
    }

    #[inline]
    pub fn edges(
        &self,
        node: NodeId,
    ) -> impl DoubleEndedIterator<Item = EdgeId> + ExactSizeIterator + Clone + use<> {
        let first = self.first_edges[node.index()];
        let end = self.first_edges[node.index() + 1];
        (first..end).map(|edge| EdgeId::at(edge as usize))
    }

    #[inline]
    pub fn edge_kind(&self, edge: EdgeId) -> EdgeKind {
        self.edge_kinds[edge]
    }

    #[inline]
    pub fn target(&self, edge: EdgeId) -> NodeId {
        self.edge_targets[edge]
    }

    pub fn targets(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.edges(node).map(|edge| self.target(edge))
    }

    /// A binary search: sources are not stored.
    pub fn source(&self, edge: EdgeId) -> NodeId {
        let next_node = self
            .first_edges
            .partition_point(|&first| first as usize <= edge.index());
        NodeId::at(next_node - 1)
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

    /// It compares numbers and no texts, so it is quick.
    pub(super) fn edges_named(&self, name: &str) -> impl Iterator<Item = EdgeId> {
        let wanted =
            (0..self.strings.len()).filter(move |&index| &self.strings[Sym::at(index)] == name);
        wanted.flat_map(move |wanted| {
            let labelled = self
                .edge_labels
                .entries()
                .filter(move |&(_, &label)| label as usize == wanted);
            labelled
                .map(|(edge, _)| edge)
                .filter(|&edge| self.edge_sym(edge).is_some())
        })
    }

    /// The edge's name, or its number in brackets. Older Dart negates an element's index for a replacement.
    pub fn edge_label(&self, edge: EdgeId) -> Cow<'_, str> {
        if let Some(name) = self.edge_name(edge) {
            return Cow::Borrowed(name);
        }
        let number = self.edge_labels[edge];
        if self.is_dart {
            Cow::Owned(format!("[{}]", number as i32))
        } else {
            Cow::Owned(format!("[{number}]"))
        }
    }

    /// The edge's index, or the digits that its name starts with.
    pub(super) fn slot_number(&self, edge: EdgeId) -> Option<u64> {
        let Some(name) = self.edge_name(edge) else {
            return Some(self.edge_labels[edge].into());
        };
        let digits = name.split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse().ok()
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
        self.targets(self.root)
            .filter(|&node| self.kind(node) != NodeKind::Synthetic || self.is_document_trees(node))
    }

    pub(super) fn is_document_trees(&self, node: NodeId) -> bool {
        self.kind(node) == NodeKind::Synthetic && self.name(node) == "(Document DOM trees)"
    }

    pub(super) fn pair_edges(&self) -> &PairEdges {
        self.pair_edges
            .get_or_init(|| PairEdges::new(&self.strings))
    }

    /// Walks the graph from each start in turn.
    ///
    /// `enter` is given each edge that is met, with its source. It updates the caller's state for the target, and says
    /// whether that changed. Only then does the walk go on from the target.
    pub(super) fn spread(
        &self,
        starts: impl IntoIterator<Item = NodeId>,
        mut enter: impl FnMut(NodeId, EdgeId) -> bool,
    ) {
        // Breadth first, because the next nodes are then known early and their memory can be fetched meanwhile.
        let mut pending = VecDeque::new();
        for start in starts {
            pending.push_back(start);
            while let Some(node) = pending.pop_front() {
                for edge in self.edges(node) {
                    if enter(node, edge) {
                        pending.push_back(self.target(edge));
                    }
                }
            }
        }
    }
}

impl EdgeKind {
    pub(super) fn named(name: &str) -> Self {
        match name {
            "context" => Self::Context,
            "element" => Self::Element,
            "property" => Self::Property,
            "internal" => Self::Internal,
            "hidden" => Self::Hidden,
            "shortcut" => Self::Shortcut,
            "weak" => Self::Weak,
            _ => Self::Other,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Context => "context",
            Self::Element => "element",
            Self::Property => "property",
            Self::Internal => "internal",
            Self::Hidden => "hidden",
            Self::Shortcut => "shortcut",
            Self::Weak => "weak",
            Self::Other => "other",
        }
    }
}

impl NodeKind {
    fn named(name: &str) -> Self {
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
