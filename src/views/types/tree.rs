//! The tree of one collection's types.

use anyhow::Result;

use crate::base::Owned;
use crate::base::units::share;
use crate::gc::TypeNode;
use crate::table::{Cell, Column, Notation, Tone, sparkline};
use crate::views::{Context, Sheet, Subject, Table};

const TREND_CELLS: usize = 8;

pub fn build(context: &Context) -> Result<Sheet> {
    let collection = context.collection();
    let index = collection.map_or(0, |collection| collection.index);
    let nodes = collection
        .map(|collection| context.gc().type_tree(collection))
        .unwrap_or_default();
    let is_incomplete = nodes.iter().any(|node| !node.is_complete);
    let table = Table::tree(
        context.gc().clone(),
        nodes.into_iter().map(|node| (node.parent, node)),
    )
    .column(Column::text("type").toned(), |_, node| label(node))
    .column(Column::text("name").hidden().identity(), |_, node| {
        (&node.set.name).into()
    })
    .column(Column::bytes("bytes").measure(), |_, node| {
        node.known_sums().map(|sums| sums.bytes).into()
    })
    .column(Column::percent("share"), |_, node| {
        share_of_bytes(node).into()
    })
    .column(Column::count("count").measure(), |_, node| {
        node.known_sums().map(|sums| sums.count).into()
    })
    .column(
        Column::bytes("change_bytes").signed().major(),
        move |_, node| node.change_at(index).into(),
    )
    .column(
        Column::new("trend", Notation::Drawing)
            .screen_only()
            .major(),
        |_, node| sparkline(&node.history, TREND_CELLS).into(),
    )
    .column(Column::bytes("peak_bytes").minor(), |_, node| {
        node.history.iter().flatten().copied().max().into()
    })
    .column(
        Column::bytes("over_allocated_bytes")
            .titled("Unused")
            .minor(),
        |_, node| node.sums.over_allocated.into(),
    )
    .column(
        Column::percent("over_allocated_share")
            .titled("of unused")
            .minor(),
        |_, node| share_of_unused(node).into(),
    )
    .toned(|_, node| match node.parent {
        None if !node.is_complete => Tone::Warning,
        None => Tone::Strong,
        Some(_) => Tone::Plain,
    })
    .about(|gc, node| Some(Subject::Types(Owned::new(gc, node.set.clone()))));
    Ok(Sheet::of(table)
        .preferring_rows()
        .opened(1)
        .noting_if(is_incomplete, "records were lost in this GC"))
}

fn label(node: &TypeNode) -> Cell<'_> {
    if node.parent.is_none() && !node.is_complete {
        format!("{} (incomplete)", node.set.name).into()
    } else {
        (&node.set.name).into()
    }
}

fn share_of_bytes(node: &TypeNode) -> Option<f64> {
    if !node.is_complete {
        return None;
    }
    share(node.sums.bytes, node.parent_sums?.bytes)
}

fn share_of_unused(node: &TypeNode) -> Option<f64> {
    share(node.sums.over_allocated?, node.parent_sums?.over_allocated?)
}
