//! Tables of heap objects.

use std::sync::Arc;

use anyhow::{Context as _, Result};

use super::Table;
use super::object_tree::ObjectTree;
use crate::base::fold_in_order;
use crate::heap::{EdgeId, Graph, Heap, NodeId};
use crate::table::{Cell, Column, Linked};
use crate::v8log::{Location, Spot};
use crate::views::{Context, Sheet, Subject};

pub fn location(heap: &Heap, node: NodeId) -> Location<'_> {
    let position = heap.position(node);
    Location {
        script: position.map(|(script, ..)| script.into()),
        spot: position.and_then(|(_, line, column)| Spot::new(line.into(), column.into())),
    }
}

/// One row for each node, largest first. Reports give the name in the file, and the screen a preview.
pub fn table(
    heap: &Arc<Heap>,
    nodes: impl IntoIterator<Item = NodeId>,
) -> Table<Arc<Heap>, NodeId> {
    Table::new(heap.clone(), nodes)
        .column(
            Column::text("object").screen_only().toned(),
            |heap, &node| heap.preview(node).into(),
        )
        .column(Column::id("id").minor(), |heap, &node| {
            heap.graph.id(node).into()
        })
        .column(Column::text("type").reports_only(), |heap, &node| {
            heap.graph.type_name(node).into()
        })
        .column(Column::text("class").reports_only(), |heap, &node| {
            heap.class_name(node).into()
        })
        .column(Column::bytes("self_bytes").minor(), |heap, &node| {
            heap.graph.size(node).into()
        })
        .column(Column::bytes("retained_bytes").sorted(), |heap, &node| {
            heap.retention().retained(node).into()
        })
        .column(Column::plain("distance").minor(), |heap, &node| {
            heap.distance(node).into()
        })
        .column(Column::id("dominator_id").reports_only(), |heap, &node| {
            heap.retention()
                .dominator(node)
                .map(|node| heap.graph.id(node))
                .into()
        })
        .column(Column::text("name").reports_only(), |heap, &node| {
            heap.graph.name(node).into()
        })
        .about(|_, &node| Some(Subject::Node(node)))
}

/// One row for each node, with the edge that connects it.
pub fn edge_table(
    heap: &Arc<Heap>,
    steps: impl IntoIterator<Item = (Option<EdgeId>, NodeId)>,
) -> Table<Arc<Heap>, (Option<EdgeId>, NodeId)> {
    Table::new(heap.clone(), steps)
        .column(Column::text("edge"), |heap, &(edge, _)| {
            edge.map(|edge| heap.graph.edge_label(edge)).into()
        })
        .column(Column::text("edge_type").minor(), |heap, &(edge, _)| {
            edge.map(|edge| heap.graph.edge_kind(edge).name()).into()
        })
        .column(Column::id("id"), |heap, &(_, node)| {
            heap.graph.id(node).into()
        })
        .column(Column::text("class"), |heap, &(_, node)| {
            heap.class_name(node).into()
        })
        .column(Column::bytes("self_bytes").minor(), |heap, &(_, node)| {
            heap.graph.size(node).into()
        })
        .column(Column::bytes("retained_bytes"), |heap, &(_, node)| {
            heap.retention().retained(node).into()
        })
        .column(Column::plain("distance").minor(), |heap, &(_, node)| {
            heap.distance(node).into()
        })
        .column(Column::text("name").reports_only(), |heap, &(_, node)| {
            heap.graph.name(node).into()
        })
        .about(|_, &(_, node)| Some(Subject::Node(node)))
}

/// Counts all nodes and their bytes under a name each.
pub fn tallied(
    context: &Context,
    column: Column,
    name: for<'a> fn(&'a Graph, NodeId) -> &'a str,
) -> Sheet {
    let graph = &context.heap().graph;
    let sizes = graph
        .nodes()
        .map(|node| (name(graph, node), graph.size(node)));
    let sums = fold_in_order(sizes, |(count, bytes): &mut (u64, u64), size| {
        (*count, *bytes) = (*count + 1, *bytes + size)
    });
    let table = Table::new(
        (),
        sums.into_iter()
            .map(|(name, (count, bytes))| (name.to_owned(), count, bytes)),
    )
    .column(column.identity(), |(), (name, ..)| name.into())
    .column(Column::count("count").measure(), |(), &(_, count, _)| {
        count.into()
    })
    .column(
        Column::bytes("self_bytes")
            .titled("Size")
            .measure()
            .sorted(),
        |(), &(.., bytes)| bytes.into(),
    )
    .bar(|&(.., bytes)| bytes);
    Sheet::of(table)
}

impl<Model, Item> Table<Model, Item> {
    /// Adds the columns that only the objects below the table's own rows fill.
    pub fn with_object_columns(self) -> Self {
        let retained = Column::bytes("retained_bytes").screen_only();
        let table = if self.has_column(&retained.key) {
            self
        } else {
            self.column(retained, |_, _| Cell::Null)
        };
        table.column(
            Column::id("object_id").titled("Id").screen_only().minor(),
            |_, _| Cell::Null,
        )
    }
}

/// In the explorer the table's rows open to objects. A report prints the table as it is.
pub fn opening(context: &Context, table: impl Linked<Subject> + 'static) -> Sheet {
    if context.is_screen {
        Sheet::of(ObjectTree::below(context.heap(), table))
    } else {
        Sheet::of(table)
    }
}

/// The retainers of a node, each opening to its own.
pub fn retainers(heap: &Arc<Heap>, node: NodeId, shows_node: bool) -> Sheet {
    Sheet {
        starts_inside: shows_node,
        ..Sheet::of(ObjectTree::retaining(heap, node, shows_node)).opened(shows_node.into())
    }
}

/// The node that a link or `--id` names.
pub fn chosen(context: &Context) -> Result<NodeId> {
    if let Some(Subject::Node(node)) = context.focus {
        return Ok(node);
    }
    let id = context
        .settings
        .id
        .context("this table is about one object: give its id with --id, as `objects` lists it")?;
    context
        .heap()
        .graph
        .node_with_id(id)
        .with_context(|| format!("{} has no object with the id {id}", context.heap().file))
}
