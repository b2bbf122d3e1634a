//! The dominator tree, with like siblings folded in the explorer.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use crate::base::units::{count, share};
use crate::base::{HashMap, Id, group_in_order};
use crate::heap::{Heap, NodeId, NodeKind};
use crate::table::{Cell, Column, Format, Linked, Matcher, RowId, Rows, Shape};
use crate::views::subject::NodeSet;
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "dominators",
    Screen::Heap,
    Need::Heap,
    build,
    "The dominator tree: what would be freed with each object",
);

/// Marks the row of a fold. The rest of its id is its first member.
const FOLD: RowId = 1 << 62;
const FEWEST_FOLDED: usize = 3;

struct DominatorTree {
    heap: Arc<Heap>,
    columns: [Column; 5],
    folds_siblings: bool,
    /// Filled in when their parent's children are asked for.
    folds: Mutex<HashMap<RowId, Fold>>,
}

#[derive(Clone)]
struct Fold {
    members: Arc<NodeSet>,
    self_bytes: u64,
    retained_bytes: u64,
}

fn build(context: &Context) -> Result<Sheet> {
    let columns = [
        Column::text("name").titled("Object"),
        Column::bytes("retained_bytes").sorted(),
        Column::bytes("self_bytes"),
        Column::new("bar", Format::Bar).titled("").screen_only(),
        Column::id("id").minor(),
    ];
    let tree = DominatorTree {
        heap: context.heap().clone(),
        columns,
        folds_siblings: context.is_screen,
        folds: Mutex::default(),
    };
    Ok(Sheet::of(tree))
}

fn node_of(row: RowId) -> NodeId {
    NodeId::at((row & !FOLD) as usize)
}

impl DominatorTree {
    fn fold(&self, row: RowId) -> Option<Fold> {
        (row & FOLD != 0).then(|| {
            self.folds
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .get(&row)
                .cloned()
        })?
    }

    fn rows_below(&self, parent: NodeId) -> Vec<RowId> {
        let (heap, mut rows) = (&self.heap, Vec::new());
        let children = heap
            .retention()
            .dominated(parent)
            .iter()
            .filter(|&&node| !self.folds_siblings || heap.retention().retained(node) > 0);
        if !self.folds_siblings || children.clone().nth(FEWEST_FOLDED - 1).is_none() {
            return children.map(|node| node.index() as RowId).collect();
        }
        for (class, nodes) in group_in_order(children.map(|&node| (heap.classes().of(node), node)))
        {
            // Each of the root's own lists has a name worth seeing.
            if nodes.len() < FEWEST_FOLDED || heap.graph.kind(nodes[0]) == NodeKind::Synthetic {
                rows.extend(nodes.iter().map(|node| node.index() as RowId));
                continue;
            }
            let row = nodes[0].index() as RowId | FOLD;
            let self_bytes = nodes.iter().map(|&node| heap.graph.size(node)).sum();
            let retained_bytes = nodes
                .iter()
                .map(|&node| heap.retention().retained(node))
                .sum();
            let title = format!("{} ×{}", heap.classes().name(class), count(nodes.len()));
            let members = Arc::new(NodeSet {
                title,
                nodes,
                holder: Some(parent),
                ..NodeSet::default()
            });
            self.folds
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(
                    row,
                    Fold {
                        members,
                        self_bytes,
                        retained_bytes,
                    },
                );
            rows.push(row);
        }
        rows
    }
}

impl Rows for DominatorTree {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn roots(&self) -> Vec<RowId> {
        self.rows_below(self.heap.graph.root)
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        let (heap, node, fold) = (&self.heap, node_of(row), self.fold(row));
        let retained = fold.as_ref().map_or_else(
            || heap.retention().retained(node),
            |fold| fold.retained_bytes,
        );
        match (column, fold) {
            (0, Some(fold)) => fold.members.title.clone().into(),
            (0, None) => {
                let is_direct =
                    |&edge: &_| Some(heap.graph.source(edge)) == heap.retention().dominator(node);
                let name = heap
                    .last_edge_to(node)
                    .filter(is_direct)
                    .and_then(|edge| heap.graph.edge_name(edge));
                let name = name.filter(|name| !name.starts_with(|c: char| c.is_ascii_digit()));
                name.map_or_else(
                    || heap.label(node),
                    |name| format!("{name}: {}", heap.label(node)).into(),
                )
                .into()
            }
            (1, _) => retained.into(),
            (2, fold) => fold
                .map_or_else(|| heap.graph.size(node), |fold| fold.self_bytes)
                .into(),
            (3, _) => share(retained, heap.retention().retained(heap.graph.root)).into(),
            (_, fold) => fold.is_none().then(|| heap.graph.id(node)).into(),
        }
    }

    fn shape(&self) -> Shape {
        Shape::Chains
    }

    fn children(&self, row: RowId) -> Vec<RowId> {
        let members = |fold: Fold| {
            fold.members
                .nodes
                .iter()
                .map(|node| node.index() as RowId)
                .collect()
        };
        self.fold(row)
            .map_or_else(|| self.rows_below(node_of(row)), members)
    }

    fn child_count(&self, row: RowId) -> usize {
        let (node, retention) = (node_of(row), self.heap.retention());
        let below = || {
            if retention.retained(node) > self.heap.graph.size(node) {
                retention.dominated(node).len()
            } else {
                0
            }
        };
        self.fold(row)
            .map_or_else(below, |fold| fold.members.nodes.len())
    }

    fn key(&self, row: RowId) -> u64 {
        row
    }

    fn offer(&self, row: RowId, matcher: &mut Matcher) {
        let (heap, node) = (&self.heap, node_of(row));
        matcher.offer(heap.class_name(node));
        if row & FOLD == 0 {
            matcher.offer(heap.graph.name(node));
            matcher.offer(
                heap.last_edge_to(node)
                    .and_then(|edge| heap.graph.edge_name(edge))
                    .unwrap_or_default(),
            );
            matcher.offer_id(heap.graph.id(node));
        }
    }
}

impl Linked<Subject> for DominatorTree {
    fn subject(&self, row: RowId) -> Option<Subject> {
        Some(self.fold(row).map_or(Subject::Node(node_of(row)), |fold| {
            Subject::Nodes(fold.members)
        }))
    }
}
