//! The tables that have one row for each object.

use std::sync::Arc;

use anyhow::Result;

use super::node_subject;
use super::object_tree::opening_to_objects;
use crate::heap::{Heap, NodeId};
use crate::load::Data;
use crate::table::Column;
use crate::views::maps::name_of_shape;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static OBJECTS: View = View::new(
    "objects",
    Data::Heap,
    all,
    "Every object, with its sizes, distance and dominator",
);

pub static CONTAINMENT: View = View::new(
    "containment",
    Data::Heap,
    of_root,
    "What the root refers to; the explorer opens each to its references",
);

fn all(context: &Context) -> Result<Sheet> {
    let heap = context.heap();
    // This runs the analyses that the cells need on both cores, where the first cell would use one.
    heap.class_totals();
    if let Some(Subject::Shape(live)) = &context.focus {
        let objects = heap.objects_in_branch(live.shape.id);
        let has_forks = heap.shapes()[live.shape.id].branch.used_maps > 1;
        let note = name_of_shape(heap, live.shape.id)
            + if has_forks {
                ", and the maps below"
            } else {
                ""
            };
        return Ok(opening_to_objects(context, object_table(heap, objects)).noting(note));
    }
    Ok(opening_to_objects(
        context,
        object_table(heap, heap.graph.nodes()),
    ))
}

fn of_root(context: &Context) -> Result<Sheet> {
    let graph = &context.heap().graph;
    let targets = graph.edges(graph.root).map(|edge| graph.target(edge));
    Ok(opening_to_objects(
        context,
        object_table(context.heap(), targets),
    ))
}

/// Largest first. Reports give the name in the file, and the screen a preview.
pub fn object_table(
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
            heap.retained(node).into()
        })
        .column(Column::plain("distance").minor(), |heap, &node| {
            heap.distance(node).into()
        })
        .column(Column::id("dominator_id").reports_only(), |heap, &node| {
            heap.dominator_tree()
                .dominator(node)
                .map(|dominator| heap.graph.id(dominator))
                .into()
        })
        .column(Column::text("name").reports_only(), |heap, &node| {
            heap.graph.name(node).into()
        })
        .about(|heap, &node| node_subject(heap, node))
}
