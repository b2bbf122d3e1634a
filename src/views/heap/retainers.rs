//! Why one object is alive: what refers to it, and a path from a root.

use std::sync::Arc;

use anyhow::{Context as _, Result};

use super::node_subject;
use super::object_tree::{ObjectRoots, ObjectTree};
use super::objects::object_table;
use crate::base::units::plural;
use crate::heap::{EdgeId, Heap, NodeId};
use crate::load::Data;
use crate::table::Column;
use crate::views::detail::Detail;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static RETAINERS: View = View::new(
    "retainers",
    Data::Heap,
    list,
    "The edges that lead to one object (--id N), nearest to a root first",
)
.explored_as(walk)
.drill_down();

pub static PATH: View = View::new(
    "path",
    Data::Heap,
    path,
    "A retaining path from the program's variables to one object (--id N)",
)
.drill_down();

/// The node that a link or `--id` names, with its snapshot.
fn chosen(context: &Context) -> Result<(&Arc<Heap>, NodeId)> {
    if let Some(Subject::Node(node)) = &context.focus {
        return Ok((&node.owner, node.id));
    }
    let id = context
        .settings
        .id
        .context("this table is about one object: give its id with --id, as `objects` lists it")?;
    let node = context.heap().graph.node_with_id(id);
    let node =
        node.with_context(|| format!("{} has no object with the id {id}", context.file.name))?;
    Ok((context.heap(), node))
}

fn list(context: &Context) -> Result<Sheet> {
    let (heap, node) = chosen(context)?;
    let edges = heap
        .ranked_retainers(node)
        .into_iter()
        .map(|edge| (Some(edge), heap.graph.source(edge)));
    Ok(edge_sheet(heap, edges))
}

fn path(context: &Context) -> Result<Sheet> {
    let (heap, node) = chosen(context)?;
    Ok(edge_sheet(heap, heap.steps_to(node)).or_say("No root leads to this object."))
}

fn walk(context: &Context) -> Result<Sheet> {
    let (heap, node) = chosen(context)?;
    Ok(tree(heap, ObjectRoots::Retained(node)).under_headings())
}

/// The retainers of a node, each opening to its own.
pub fn retainer_tree(heap: &Arc<Heap>, node: NodeId) -> Sheet {
    tree(heap, ObjectRoots::RetainersOf(node))
}

fn tree(heap: &Arc<Heap>, roots: ObjectRoots) -> Sheet {
    let columns = object_table(heap, []).unsorted();
    Sheet::of(ObjectTree::new(heap, columns, roots))
}

/// One row for each node, with the edge that connects it.
fn edge_sheet(
    heap: &Arc<Heap>,
    steps: impl IntoIterator<Item = (Option<EdgeId>, NodeId)>,
) -> Sheet {
    let table = Table::new(heap.clone(), steps)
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
            heap.retained(node).into()
        })
        .column(Column::plain("distance").minor(), |heap, &(_, node)| {
            heap.distance(node).into()
        })
        .column(Column::text("name").reports_only(), |heap, &(_, node)| {
            heap.graph.name(node).into()
        })
        .about(|heap, &(_, node)| node_subject(heap, node));
    Sheet::of(table)
}

pub fn relate_retainers(detail: &mut Detail, heap: &Arc<Heap>, node: NodeId) {
    let retainers = heap.retainers(node).len();
    if retainers > 0 {
        detail.relate(Some(
            retainer_tree(heap, node).noting(plural(retainers, "retainer")),
        ));
    }
}
