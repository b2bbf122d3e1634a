//! What an edge adds to a path: its label, and the class of its target.

use super::roles::{EdgeRole, NodeRole, Roles};
use super::tree::{Folding, Label, Root, Step};
use crate::base::{Id, Sym, stable_hash};
use crate::heap::detached;
use crate::heap::{EdgeId, EdgeKind, Graph, Heap, NodeId, NodeKind};

/// An object with more properties is used as a map, so their names are data.
const MOST_NAMED_PROPERTIES: usize = 64;

/// Labels the edges of one node, which must come in order.
pub struct Labeller<'a> {
    graph: &'a Graph,
    shape: SourceShape,
    /// The slot of a table's last key, whose value is in the next.
    key_slot: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum SourceShape {
    Object,
    ObjectAsMap,
    Table,
    Store,
    Internal,
}

impl<'a> Labeller<'a> {
    /// `arrival` is the role of the edge that led to the node.
    #[inline]
    pub fn new(graph: &'a Graph, node: NodeId, arrival: EdgeRole) -> Self {
        let is_used_as_map = || {
            let mut properties = graph
                .edges(node)
                .filter(|&edge| graph.edge_kind(edge) == EdgeKind::Property);
            graph.edges(node).len() > MOST_NAMED_PROPERTIES
                && properties.nth(MOST_NAMED_PROPERTIES).is_some()
        };
        let shape = match (graph.kind(node), arrival) {
            (NodeKind::Object | NodeKind::Closure, _) if is_used_as_map() => {
                SourceShape::ObjectAsMap
            }
            (NodeKind::Object | NodeKind::Closure, _) => SourceShape::Object,
            (_, EdgeRole::Table) => SourceShape::Table,
            (_, EdgeRole::Store) => SourceShape::Store,
            _ => SourceShape::Internal,
        };
        Self {
            graph,
            shape,
            key_slot: None,
        }
    }

    /// A global object and Node's `process` have many built-in properties, and are no maps for that.
    pub fn keep_names(&mut self) {
        self.shape = SourceShape::Object;
    }

    /// False only if such an edge is neither an entry nor a slot of a table.
    #[inline]
    pub fn may_be_entry(&self, kind: EdgeKind) -> bool {
        kind == EdgeKind::Element
            || matches!(self.shape, SourceShape::ObjectAsMap | SourceShape::Table)
    }

    #[inline]
    pub fn label(&mut self, edge: EdgeId, role: EdgeRole) -> Label {
        let kind = self.graph.edge_kind(edge);
        let is_slot = role == EdgeRole::Slot || kind == EdgeKind::Hidden;
        match (kind, self.graph.edge_sym(edge), self.shape) {
            (EdgeKind::Context, Some(name), _) => Label::Variable(name),
            (EdgeKind::Property, _, SourceShape::ObjectAsMap) if role == EdgeRole::Plain => {
                Label::Entry
            }
            (EdgeKind::Property, Some(name), _) => Label::Property(name),
            (EdgeKind::Element, _, SourceShape::Object | SourceShape::ObjectAsMap) => Label::Entry,
            (_, _, SourceShape::Table) if is_slot => self.table_label(edge),
            (_, _, SourceShape::Store) if is_slot => Label::EntryHalf,
            _ if is_slot => Label::Internal(None),
            (_, name, _) => Label::Internal(name),
        }
    }

    fn table_label(&mut self, edge: EdgeId) -> Label {
        let slot = self.graph.slot_number(edge);
        let is_value =
            slot.is_some() && slot == self.key_slot.map(|key_slot| key_slot.wrapping_add(1));
        if is_value {
            self.key_slot = None;
            Label::EntryHalf
        } else {
            self.key_slot = slot;
            Label::Entry
        }
    }
}

/// Hashes steps by their texts, since the numbers of strings differ between snapshots.
pub struct StepHasher<'a> {
    heap: &'a Heap,
    roles: &'a Roles<'a>,
    /// By string. 0 until it is needed.
    text_hashes: Vec<u64>,
}

impl<'a> StepHasher<'a> {
    pub fn new(heap: &'a Heap, roles: &'a Roles<'a>) -> Self {
        Self {
            heap,
            roles,
            text_hashes: vec![0; heap.graph.strings.len()],
        }
    }

    pub fn root(root: Root, identity: u64, first: NodeId) -> Step {
        Step {
            label: Label::Root(root),
            hash: stable_hash((root, identity)),
            folding: Folding::Never,
            owner: first,
            target: first,
        }
    }

    #[inline]
    pub fn of_type(graph: &Graph, node: NodeId) -> Step {
        Step {
            label: Label::Internal(None),
            hash: stable_hash(graph.type_name(node)),
            folding: Folding::Never,
            owner: node,
            target: node,
        }
    }

    #[inline]
    pub fn step(&mut self, owner: NodeId, label: Label, role: EdgeRole, target: NodeId) -> Step {
        let name = match label {
            Label::Variable(name) | Label::Property(name) | Label::Internal(Some(name)) => {
                self.text_hash(name)
            }
            _ => 0,
        };
        let folds = match label {
            // V8 does not name the variables of some blocks.
            Label::Internal(None) if self.roles.of_node(owner) == NodeRole::Context => {
                self.heap.graph.kind(target) == NodeKind::Closure
            }
            Label::Internal(None) => is_link_of_native_list(self.heap.graph.name(target)),
            _ => !label.is_any() && role != EdgeRole::Scope,
        };
        Step {
            label,
            hash: stable_hash((
                std::mem::discriminant(&label),
                name,
                self.class_hash(target),
            )),
            folding: if folds {
                Folding::Folds
            } else {
                Folding::Never
            },
            owner,
            target,
        }
    }

    /// A closure's class is its place in source, so that listeners from two places stay apart.
    pub fn class_hash(&mut self, node: NodeId) -> u64 {
        let graph = &self.heap.graph;
        let kind = graph.kind(node);
        let role = self.roles.of_node(node);
        match kind {
            // These names hold ids and URLs.
            _ if matches!(role, NodeRole::Context | NodeRole::NativeContext) => role as u64,
            NodeKind::Closure => graph.location(node).map_or(0, |at| {
                stable_hash((self.heap.scripts().get(&at.script_id), at.line, at.column))
            }),
            NodeKind::Native => stable_hash(without_attributes(graph.name(node))),
            NodeKind::Object | NodeKind::Hidden | NodeKind::Synthetic => {
                self.text_hash(graph.names[node])
            }
            // V8 changes a string's form as it likes.
            _ if graph.is_string(node) => stable_hash(NodeKind::String as u8),
            _ => stable_hash(kind as u8),
        }
    }

    #[inline]
    fn text_hash(&mut self, text: Sym) -> u64 {
        let hash = &mut self.text_hashes[text.index()];
        if *hash == 0 {
            *hash = stable_hash(&self.heap.graph.strings[text]);
        }
        *hash
    }
}

/// A promise's reactions and an element's siblings refer to the next by an edge with no name.
fn is_link_of_native_list(name: &str) -> bool {
    name == "system / PromiseReaction"
        || name
            .strip_prefix(detached::PREFIX)
            .unwrap_or(name)
            .starts_with('<')
}

/// `Detached <div` of `Detached <div id="row-7">`
pub fn without_attributes(name: &str) -> &str {
    let tag_end = name
        .find('<')
        .and_then(|tag| Some(tag + name[tag..].find([' ', '>'])?));
    &name[..tag_end.unwrap_or(name.len())]
}
