//! Letting any heap table open to its objects, and those to their references or retainers.

use std::sync::Arc;

use super::objects::location;
use crate::base::Id;
use crate::base::text::clip;
use crate::heap::{EdgeId, EdgeKind, Heap, NodeId, NodeKind};
use crate::table::{Cell, Column, Linked, Matcher, RowId, Rows, Shape, Tone};
use crate::views::Subject;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    References,
    Retainers,
}

/// Below the table's own rows, a column shows the object's value for the same key, if there is one.
pub struct ObjectTree {
    heap: Arc<Heap>,
    table: Box<dyn Linked<Subject>>,
    direction: Direction,
    /// In place of the table's rows: a node, or only its edges.
    start: Option<(NodeId, bool)>,
}

#[derive(Clone, Copy)]
enum Row {
    Table(RowId),
    Node(NodeId),
    Edge(EdgeId),
}

const NODE: RowId = 1 << 62;
const EDGE: RowId = 1 << 61;

impl Row {
    fn of(row: RowId) -> Self {
        match row & (NODE | EDGE) {
            NODE => Self::Node(NodeId::at((row ^ NODE) as usize)),
            EDGE => Self::Edge(EdgeId::at((row ^ EDGE) as usize)),
            _ => Self::Table(row),
        }
    }
}

impl ObjectTree {
    pub fn below(heap: &Arc<Heap>, table: impl Linked<Subject> + 'static) -> Self {
        Self {
            heap: heap.clone(),
            table: Box::new(table),
            direction: Direction::References,
            start: None,
        }
    }

    pub fn retaining(heap: &Arc<Heap>, node: NodeId, shows_node: bool) -> Self {
        let columns = super::objects::table(heap, []).unsorted();
        Self {
            direction: Direction::Retainers,
            start: Some((node, shows_node)),
            ..Self::below(heap, columns)
        }
    }

    fn node(&self, row: RowId) -> Option<NodeId> {
        match Row::of(row) {
            Row::Node(node) => Some(node),
            Row::Edge(edge) if self.direction == Direction::Retainers => {
                Some(self.heap.graph.source(edge))
            }
            Row::Edge(edge) => Some(self.heap.graph.target(edge)),
            Row::Table(row) => self.table.subject(row).and_then(|subject| {
                if let Subject::Node(node) = subject {
                    Some(node)
                } else {
                    None
                }
            }),
        }
    }

    fn members<T>(&self, row: RowId, take: impl FnOnce(&[NodeId]) -> T) -> T {
        match self.table.subject(row) {
            Some(Subject::Class(class)) => take(self.heap.classes().members(class)),
            Some(Subject::Nodes(set)) => take(&set.nodes),
            _ => take(&[]),
        }
    }

    fn edges(&self, node: NodeId) -> Vec<RowId> {
        let edges = match self.direction {
            Direction::References => self.heap.graph.edges(node).collect(),
            Direction::Retainers => self.heap.ranked_retainers(node),
        };
        edges
            .into_iter()
            .map(|edge| edge.index() as RowId | EDGE)
            .collect()
    }

    fn is_weak(&self, edge: EdgeId) -> bool {
        self.heap.graph.edge_kind(edge) == EdgeKind::Weak
    }

    fn label(&self, row: RowId, node: NodeId) -> Cell<'_> {
        let Row::Edge(edge) = Row::of(row) else {
            return self.heap.preview(node).into();
        };
        let (name, weak) = (
            self.heap.graph.edge_label(edge),
            if self.is_weak(edge) { " (weak)" } else { "" },
        );
        let joint = if self.direction == Direction::Retainers {
            " in"
        } else {
            ":"
        };
        format!("{}{weak}{joint} {}", clip(&name, 40), self.heap.label(node)).into()
    }
}

impl Rows for ObjectTree {
    fn columns(&self) -> &[Column] {
        self.table.columns()
    }

    fn roots(&self) -> Vec<RowId> {
        match self.start {
            Some((node, true)) => vec![node.index() as RowId | NODE],
            Some((node, false)) => self.edges(node),
            None => self.table.roots(),
        }
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        let heap = &self.heap;
        let node = match Row::of(row) {
            Row::Table(row) => return self.table.cell(row, column),
            _ => self.node(row).unwrap_or(heap.graph.root),
        };
        match self.columns()[column].key.as_str() {
            _ if column == 0 => self.label(row, node),
            "id" | "object_id" => heap.graph.id(node).into(),
            "self_bytes" => heap.graph.size(node).into(),
            "retained_bytes" => heap.retention().retained(node).into(),
            "distance" => heap.distance(node).into(),
            "at" => location(heap, node).short().into(),
            _ => Cell::Null,
        }
    }

    fn shape(&self) -> Shape {
        Shape::Graph { levels: 2 }
    }

    fn children(&self, row: RowId) -> Vec<RowId> {
        self.node(row)
            .map(|node| self.edges(node))
            .unwrap_or_else(|| {
                let mut nodes = self.members(row, <[NodeId]>::to_vec);
                nodes.sort_by_key(|&node| std::cmp::Reverse(self.heap.retention().retained(node)));
                nodes
                    .into_iter()
                    .map(|node| node.index() as RowId | NODE)
                    .collect()
            })
    }

    fn child_count(&self, row: RowId) -> usize {
        match (self.node(row), self.direction) {
            (Some(node), Direction::References) => self.heap.graph.edges(node).len(),
            (Some(node), Direction::Retainers) => self.heap.retainers(node).len(),
            (None, _) => self.members(row, <[NodeId]>::len),
        }
    }

    fn tone(&self, row: RowId) -> Tone {
        match Row::of(row) {
            Row::Table(row) => self.table.tone(row),
            Row::Edge(edge) if self.is_weak(edge) => Tone::Dim,
            _ => Tone::Plain,
        }
    }

    fn key(&self, row: RowId) -> u64 {
        row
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
        match Row::of(row) {
            // An object's name is its class's, which has matched already.
            Row::Node(_) if graph.kind(node) == NodeKind::Object => {}
            Row::Edge(edge) => [graph.edge_name(edge).unwrap_or_default(), graph.name(node)]
                .into_iter()
                .for_each(|text| matcher.offer(text)),
            _ if graph.kind(node) == NodeKind::ConcatenatedString => {
                matcher.offer(&self.heap.label(node))
            }
            Row::Node(_) => matcher.offer(graph.name(node)),
            Row::Table(_) => [self.heap.class_name(node), graph.name(node)]
                .into_iter()
                .for_each(|text| matcher.offer(text)),
        }
    }
}

impl Linked<Subject> for ObjectTree {
    fn subject(&self, row: RowId) -> Option<Subject> {
        self.node(row)
            .map(Subject::Node)
            .or_else(|| self.table.subject(row))
    }
}
