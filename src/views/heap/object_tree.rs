//! Letting any heap table open to its objects, and those to their references or retainers.

use std::cmp::Reverse;
use std::sync::Arc;

use super::node_subject;
use crate::base::text::clip;
use crate::base::{Id, stable_hash};
use crate::heap::{EdgeId, EdgeKind, Heap, NodeId, NodeKind};
use crate::table::{Cell, Column, Linked, Matcher, RowId, Rows, Structure, Tone};
use crate::views::{Context, Sheet, Subject, Table};

const WIDEST_EDGE_NAME: usize = 40;

/// In the explorer the table's rows open to objects. A report prints the table as it is.
pub fn opening_to_objects(context: &Context, table: impl Linked<Subject> + 'static) -> Sheet {
    if context.is_screen {
        Sheet::of(ObjectTree::new(context.heap(), table, ObjectRoots::OfTable))
    } else {
        Sheet::of(table)
    }
}

impl<Model, Item> Table<Model, Item> {
    /// Adds the columns that only the objects below the table's own rows fill.
    pub(super) fn with_object_columns(mut self) -> Self {
        if !self.has_column("retained_bytes") {
            self = self.column(Column::bytes("retained_bytes").screen_only(), |_, _| {
                Cell::Null
            });
        }
        self.column(
            Column::id("object_id").titled("Id").screen_only().minor(),
            |_, _| Cell::Null,
        )
    }
}

#[derive(Clone, Copy)]
pub enum ObjectRoots {
    /// The table's own rows. Objects open to what they refer to.
    OfTable,
    /// This node. Objects open to their retainers.
    Retained(NodeId),
    /// Likewise, without a row for the node itself.
    RetainersOf(NodeId),
}

/// Below the table's own rows, a column shows the object's value for the same key, if there is one.
pub struct ObjectTree {
    heap: Arc<Heap>,
    table: Box<dyn Linked<Subject>>,
    roots: ObjectRoots,
}

/// What a row's id stands for. Two high bits tell them apart.
#[derive(Clone, Copy)]
enum ObjectRow {
    OfTable(RowId),
    Node(NodeId),
    Edge(EdgeId),
}

const NODE: RowId = 1 << 62;
const EDGE: RowId = 1 << 61;

impl ObjectRow {
    fn of(row: RowId) -> Self {
        match row & (NODE | EDGE) {
            NODE => Self::Node(NodeId::at((row & !NODE) as usize)),
            EDGE => Self::Edge(EdgeId::at((row & !EDGE) as usize)),
            _ => Self::OfTable(row),
        }
    }
}

fn node_row(node: NodeId) -> RowId {
    node.index() as RowId | NODE
}

fn edge_row(edge: EdgeId) -> RowId {
    edge.index() as RowId | EDGE
}

impl ObjectTree {
    pub fn new(
        heap: &Arc<Heap>,
        table: impl Linked<Subject> + 'static,
        roots: ObjectRoots,
    ) -> Self {
        Self {
            heap: heap.clone(),
            table: Box::new(table),
            roots,
        }
    }

    fn walks_retainers(&self) -> bool {
        !matches!(self.roots, ObjectRoots::OfTable)
    }

    fn far_end(&self, edge: EdgeId) -> NodeId {
        if self.walks_retainers() {
            self.heap.graph.source(edge)
        } else {
            self.heap.graph.target(edge)
        }
    }

    /// `None` for a row of the table that stands for several.
    fn node(&self, row: RowId) -> Option<NodeId> {
        match ObjectRow::of(row) {
            ObjectRow::Node(node) => Some(node),
            ObjectRow::Edge(edge) => Some(self.far_end(edge)),
            ObjectRow::OfTable(row) => match self.table.subject(row)? {
                Subject::Node(node) => Some(node.id),
                _ => None,
            },
        }
    }

    fn with_members<T>(&self, row: RowId, take: impl FnOnce(&[NodeId]) -> T) -> T {
        match self.table.subject(row) {
            Some(Subject::Class(class)) => take(class.owner.classes().members(class.id)),
            Some(Subject::Nodes(set)) => take(&set.id.nodes),
            _ => take(&[]),
        }
    }

    fn edge_rows(&self, node: NodeId) -> Vec<RowId> {
        if self.walks_retainers() {
            self.heap
                .ranked_retainers(node)
                .into_iter()
                .map(edge_row)
                .collect()
        } else {
            let mut edges: Vec<_> = self.heap.graph.edges(node).collect();
            edges.sort_by_cached_key(|&edge| self.is_shared(node, edge));
            edges.into_iter().map(edge_row).collect()
        }
    }

    /// Others hold its target too, so that is no part of what the source retains, and can be larger.
    fn is_shared(&self, source: NodeId, edge: EdgeId) -> bool {
        let target = self.heap.graph.target(edge);
        self.heap.dominator_tree().dominator(target) != Some(source)
    }

    /// Why the edge's far end is of less interest.
    fn remark_on(&self, edge: EdgeId) -> Option<&'static str> {
        let graph = &self.heap.graph;
        if graph.edge_kind(edge) == EdgeKind::Weak {
            Some(" (weak)")
        } else if !self.walks_retainers() && self.is_shared(graph.source(edge), edge) {
            Some(" (shared)")
        } else {
            None
        }
    }

    fn edge_label(&self, edge: EdgeId) -> String {
        let name = self.heap.graph.edge_label(edge);
        let remark = self.remark_on(edge).unwrap_or_default();
        let joint = if self.walks_retainers() { " in" } else { ":" };
        format!(
            "{}{remark}{joint} {}",
            clip(&name, WIDEST_EDGE_NAME),
            self.heap.label(self.far_end(edge))
        )
    }

    fn object_cell(&self, node: NodeId, column: usize) -> Cell<'_> {
        let heap = &self.heap;
        match self.columns()[column].key.as_str() {
            "id" | "object_id" => heap.graph.id(node).into(),
            "self_bytes" => heap.graph.size(node).into(),
            "retained_bytes" => heap.retained(node).into(),
            "distance" => heap.distance(node).into(),
            "at" => heap.location(node).short().into(),
            _ => Cell::Null,
        }
    }
}

impl Rows for ObjectTree {
    fn columns(&self) -> &[Column] {
        self.table.columns()
    }

    fn roots(&self) -> Vec<RowId> {
        match self.roots {
            ObjectRoots::OfTable => self.table.roots(),
            ObjectRoots::Retained(node) => vec![node_row(node)],
            ObjectRoots::RetainersOf(node) => self.edge_rows(node),
        }
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        let is_label = column == 0;
        match ObjectRow::of(row) {
            ObjectRow::OfTable(row) => self.table.cell(row, column),
            ObjectRow::Node(node) if is_label => self.heap.preview(node).into(),
            ObjectRow::Node(node) => self.object_cell(node, column),
            ObjectRow::Edge(edge) if is_label => self.edge_label(edge).into(),
            ObjectRow::Edge(edge) => self.object_cell(self.far_end(edge), column),
        }
    }

    fn structure(&self) -> Structure {
        Structure::Graph { levels: 2 }
    }

    fn children(&self, row: RowId) -> Vec<RowId> {
        if let Some(node) = self.node(row) {
            return self.edge_rows(node);
        }
        let mut members = self.with_members(row, <[NodeId]>::to_vec);
        members.sort_by_key(|&node| Reverse(self.heap.retained(node)));
        members.into_iter().map(node_row).collect()
    }

    fn child_count(&self, row: RowId) -> usize {
        match self.node(row) {
            Some(node) if self.walks_retainers() => self.heap.retainers(node).len(),
            Some(node) => self.heap.graph.edges(node).len(),
            None => self.with_members(row, <[NodeId]>::len),
        }
    }

    fn tone(&self, row: RowId) -> Tone {
        match ObjectRow::of(row) {
            ObjectRow::OfTable(row) => self.table.tone(row),
            ObjectRow::Edge(edge) if self.remark_on(edge).is_some() => Tone::Dim,
            _ => Tone::Plain,
        }
    }

    /// By V8's ids, which also hold in a later snapshot of the process.
    fn key(&self, row: RowId) -> u64 {
        let graph = &self.heap.graph;
        match (ObjectRow::of(row), self.node(row)) {
            (ObjectRow::Edge(edge), Some(node)) => {
                stable_hash((graph.edge_label(edge), graph.id(node)))
            }
            (_, Some(node)) => graph.id(node),
            (_, None) => self.table.key(row),
        }
    }

    fn vertex(&self, row: RowId) -> Option<u64> {
        self.node(row).map(|node| node.index() as u64)
    }

    fn offer(&self, row: RowId, matcher: &mut Matcher) {
        let graph = &self.heap.graph;
        let Some(node) = self.node(row) else {
            return self.table.offer(row, matcher);
        };
        matcher.offer_id(graph.id(node));
        match (ObjectRow::of(row), graph.kind(node)) {
            // An object's name is its class's, which has matched already.
            (ObjectRow::Node(_), NodeKind::Object) => {}
            (ObjectRow::Edge(edge), _) => {
                matcher.offer(graph.edge_name(edge).unwrap_or_default());
                matcher.offer(graph.name(node));
            }
            (_, NodeKind::ConcatenatedString) => matcher.offer(&self.heap.label(node)),
            (ObjectRow::Node(_), _) => matcher.offer(graph.name(node)),
            (ObjectRow::OfTable(_), _) => {
                matcher.offer(self.heap.class_name(node));
                matcher.offer(graph.name(node));
            }
        }
    }
}

impl Linked<Subject> for ObjectTree {
    fn subject(&self, row: RowId) -> Option<Subject> {
        match self.node(row) {
            Some(node) => node_subject(&self.heap, node),
            None => self.table.subject(row),
        }
    }
}
