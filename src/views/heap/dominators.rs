//! The dominator tree. In the explorer, siblings of one class share a row.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::{node_subject, set_subject};
use crate::base::units::{count, share};
use crate::base::{HashMap, Id, group_in_order, stable_hash};
use crate::heap::{Heap, NodeId, NodeKind};
use crate::load::Data;
use crate::table::{Cell, Column, Linked, Matcher, RowId, Rows, Structure};
use crate::views::subject::NodeSet;
use crate::views::{Context, Sheet, Subject, View};

pub static DOMINATORS: View = View::new(
    "dominators",
    Data::Heap,
    build,
    "The dominator tree: what would be freed with each object",
);

/// Marks the row of a bundle. The rest of its id is its first member.
const BUNDLE: RowId = 1 << 62;
const FEWEST_BUNDLED: usize = 3;

const NAME: usize = 0;
const RETAINED: usize = 1;
const OWN: usize = 2;
const BAR: usize = 3;

struct DominatorRows {
    heap: Arc<Heap>,
    columns: [Column; 5],
    bundles_siblings: bool,
    /// Filled in when their parent's children are asked for.
    bundles: Mutex<HashMap<RowId, SiblingBundle>>,
}

#[derive(Clone)]
struct SiblingBundle {
    members: Arc<NodeSet>,
    self_bytes: u64,
    retained_bytes: u64,
}

fn build(context: &Context) -> Result<Sheet> {
    let columns = [
        Column::text("name").titled("Object"),
        Column::bytes("retained_bytes").sorted().weight(),
        Column::bytes("self_bytes"),
        Column::bar(),
        Column::id("id").minor(),
    ];
    Ok(Sheet::of(DominatorRows {
        heap: context.heap().clone(),
        columns,
        bundles_siblings: context.is_screen,
        bundles: Mutex::default(),
    }))
}

fn node_of(row: RowId) -> NodeId {
    NodeId::at((row & !BUNDLE) as usize)
}

fn row_of(node: &NodeId) -> RowId {
    node.index() as RowId
}

impl DominatorRows {
    fn bundles(&self) -> MutexGuard<'_, HashMap<RowId, SiblingBundle>> {
        self.bundles.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn bundle(&self, row: RowId) -> Option<SiblingBundle> {
        if row & BUNDLE == 0 {
            return None;
        }
        self.bundles().get(&row).cloned()
    }

    fn rows_below(&self, parent: NodeId) -> Vec<RowId> {
        let heap = &self.heap;
        let children = heap.dominator_tree().dominated(parent).iter();
        if !self.bundles_siblings {
            return children.map(row_of).collect();
        }
        let sized = children.filter(|&&node| heap.retained(node) > 0);
        let mut rows = Vec::new();
        for (_, nodes) in group_in_order(sized.map(|&node| (heap.classes().of(node), node))) {
            // Each of the root's own lists has a name worth seeing.
            if nodes.len() < FEWEST_BUNDLED || heap.graph.kind(nodes[0]) == NodeKind::Synthetic {
                rows.extend(nodes.iter().map(row_of));
            } else {
                rows.push(self.add_bundle(parent, nodes));
            }
        }
        rows
    }

    fn add_bundle(&self, parent: NodeId, nodes: Vec<NodeId>) -> RowId {
        let heap = &self.heap;
        let row = row_of(&nodes[0]) | BUNDLE;
        let title = format!("{} ×{}", heap.class_name(nodes[0]), count(nodes.len()));
        let bundle = SiblingBundle {
            self_bytes: nodes.iter().map(|&node| heap.graph.size(node)).sum(),
            retained_bytes: nodes.iter().map(|&node| heap.retained(node)).sum(),
            members: Arc::new(NodeSet {
                title,
                nodes,
                holder: Some(parent),
                ..NodeSet::default()
            }),
        };
        self.bundles().insert(row, bundle);
        row
    }

    fn bar(&self, retained_bytes: u64) -> Cell<'static> {
        share(retained_bytes, self.heap.retained(self.heap.graph.root)).into()
    }

    fn bundle_cell(&self, bundle: &SiblingBundle, column: usize) -> Cell<'static> {
        match column {
            NAME => bundle.members.title.clone().into(),
            RETAINED => bundle.retained_bytes.into(),
            OWN => bundle.self_bytes.into(),
            BAR => self.bar(bundle.retained_bytes),
            _ => Cell::Null,
        }
    }

    fn node_cell(&self, node: NodeId, column: usize) -> Cell<'_> {
        let heap = &self.heap;
        match column {
            NAME => match heap.name_in_dominator(node) {
                Some(name) => format!("{name}: {}", heap.label(node)).into(),
                None => heap.label(node).into(),
            },
            RETAINED => heap.retained(node).into(),
            OWN => heap.graph.size(node).into(),
            BAR => self.bar(heap.retained(node)),
            _ => heap.graph.id(node).into(),
        }
    }
}

impl Rows for DominatorRows {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn roots(&self) -> Vec<RowId> {
        self.rows_below(self.heap.graph.root)
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        match self.bundle(row) {
            Some(bundle) => self.bundle_cell(&bundle, column),
            None => self.node_cell(node_of(row), column),
        }
    }

    fn structure(&self) -> Structure {
        Structure::Chains
    }

    fn children(&self, row: RowId) -> Vec<RowId> {
        match self.bundle(row) {
            Some(bundle) => bundle.members.nodes.iter().map(row_of).collect(),
            None => self.rows_below(node_of(row)),
        }
    }

    fn child_count(&self, row: RowId) -> usize {
        if let Some(bundle) = self.bundle(row) {
            return bundle.members.nodes.len();
        }
        let node = node_of(row);
        let tree = self.heap.dominator_tree();
        let holds_any_bytes = self.heap.retained(node) > self.heap.graph.size(node);
        if holds_any_bytes {
            tree.dominated(node).len()
        } else {
            0
        }
    }

    fn key(&self, row: RowId) -> u64 {
        stable_hash((row & BUNDLE, self.heap.graph.id(node_of(row))))
    }

    fn offer(&self, row: RowId, matcher: &mut Matcher) {
        let heap = &self.heap;
        let node = node_of(row);
        matcher.offer(heap.class_name(node));
        if row & BUNDLE == 0 {
            let edge_name = heap
                .last_edge_to(node)
                .and_then(|edge| heap.graph.edge_name(edge));
            matcher.offer(heap.graph.name(node));
            matcher.offer(edge_name.unwrap_or_default());
            matcher.offer_id(heap.graph.id(node));
        }
    }
}

impl Linked<Subject> for DominatorRows {
    fn subject(&self, row: RowId) -> Option<Subject> {
        match self.bundle(row) {
            Some(bundle) => set_subject(&self.heap, &bundle.members),
            None => node_subject(&self.heap, node_of(row)),
        }
    }
}
