//! DOM nodes that have left their document.

use std::sync::Arc;

use anyhow::Result;

use super::object_tree::opening_to_objects;
use super::objects::object_table;
use super::set_subject;
use crate::base::units::plural;
use crate::heap::{DetachedTrees, Heap};
use crate::load::Data;
use crate::table::{Column, Notation};
use crate::views::subject::NodeSet;
use crate::views::{Context, Sheet, Table, View};

pub static DETACHED: View = View::new(
    "detached",
    Data::JavaScriptHeap,
    each_node,
    "DOM nodes that have left their document but are still held",
)
.explored_as(by_holder);

struct TreesRow {
    trees: DetachedTrees,
    roots: Arc<NodeSet>,
    retained_bytes: u64,
}

fn each_node(context: &Context) -> Result<Sheet> {
    let graph = &context.heap().graph;
    Ok(Sheet::of(object_table(
        context.heap(),
        graph.nodes().filter(|&node| graph.is_detached(node)),
    )))
}

fn by_holder(context: &Context) -> Result<Sheet> {
    let heap = context.heap();
    let rows = heap
        .detached_trees()
        .into_iter()
        .map(|trees| row(heap, trees));
    let table = Table::new(heap.clone(), rows)
        .column(
            Column::new("holder", Notation::Trail)
                .titled("Held at")
                .toned(),
            |heap, row| heap.path_text(row.trees.roots[0]).into(),
        )
        .column(Column::text("root"), |_, row| (&row.roots.title).into())
        .column(Column::count("trees"), |_, row| {
            row.trees.roots.len().into()
        })
        .column(Column::count("nodes"), |_, row| row.trees.nodes.into())
        .column(Column::bytes("retained_bytes").sorted(), |_, row| {
            row.retained_bytes.into()
        })
        .with_object_columns()
        .about(|heap, row| set_subject(heap, &row.roots));
    Ok(opening_to_objects(context, table).or_say("No node is detached."))
}

fn row(heap: &Heap, trees: DetachedTrees) -> TreesRow {
    let remark = format!(
        "{} in {}. A tree stays for as long as any node of it is held.",
        plural(trees.nodes, "detached node"),
        plural(trees.roots.len(), "tree")
    );
    let roots = NodeSet {
        title: heap.tag_of(trees.roots[0]),
        remarks: vec![remark],
        nodes: trees.roots.clone(),
        ..NodeSet::default()
    };
    TreesRow {
        retained_bytes: heap.retained_together(&trees.roots),
        roots: Arc::new(roots),
        trees,
    }
}
