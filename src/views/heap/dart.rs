//! The tables that only a Dart size profile has.

use anyhow::Result;

use super::node_subject;
use crate::base::units::{bytes, share};
use crate::heap::dart::dropped_references;
use crate::heap::dart_parts::{self, PartKind};
use crate::load::Data;
use crate::table::Column;
use crate::views::{Context, Sheet, Table, View};

pub static LIBRARIES: View = View::new(
    "libraries",
    Data::Dart,
    libraries,
    "Bytes by package, library, class and function; each level adds up to the total",
);

pub static DROPPED: View = View::new(
    "dropped",
    Data::Dart,
    dropped,
    "References to objects that the compiler dropped, and what was written instead",
);

fn libraries(context: &Context) -> Result<Sheet> {
    let heap = context.heap();
    let parts = dart_parts::tree(heap);
    let total = parts
        .iter()
        .filter(|part| part.parent.is_none())
        .map(|part| part.bytes)
        .sum();
    let table = Table::tree(
        heap.clone(),
        parts.into_iter().map(|part| (part.parent, part)),
    )
    .column(Column::text("name").identity(), |_, part| {
        (&part.name).into()
    })
    .column(Column::text("kind").minor(), |_, part| {
        part.kind.map(PartKind::name).into()
    })
    .column(
        Column::bytes("bytes").measure().sorted().weight(),
        |_, part| part.bytes.into(),
    )
    .column(Column::percent("share"), move |_, part| {
        share(part.bytes, total).into()
    })
    .bar(|part| part.bytes)
    .about(|heap, part| node_subject(heap, part.node?));
    Ok(Sheet::of(table).noting(format!("total {}", bytes(total))))
}

fn dropped(context: &Context) -> Result<Sheet> {
    let heap = context.heap();
    let rows = dropped_references(&heap.graph)
        .into_iter()
        .map(|dropped| (heap.graph.target(dropped.reference), dropped));
    let table = Table::new(heap.clone(), rows)
        .column(
            Column::text("name").titled("Dropped"),
            |heap, &(node, _)| heap.label(node).into(),
        )
        .column(Column::text("type"), |heap, &(node, _)| {
            heap.graph.type_name(node).into()
        })
        .column(Column::id("id").minor(), |heap, &(node, _)| {
            heap.graph.id(node).into()
        })
        .column(Column::text("edge"), |heap, (_, dropped)| {
            heap.graph.edge_label(dropped.reference).into()
        })
        .column(Column::text("referrer").minor(), |heap, (_, dropped)| {
            heap.label(heap.graph.source(dropped.reference)).into()
        })
        .column(Column::text("replacement"), |heap, (_, dropped)| {
            heap.label(dropped.replacement).into()
        })
        .about(|heap, &(node, _)| node_subject(heap, node));
    Ok(Sheet::of(table).or_say("The compiler dropped nothing."))
}
