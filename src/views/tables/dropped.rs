//! Objects that the Dart compiler left out.

use anyhow::Result;

use crate::heap::dart;
use crate::table::Column;
use crate::views::shared::Table;
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "dropped",
    Screen::Heap,
    Need::Dart,
    build,
    "References to objects that the compiler dropped, and what was written instead",
);

fn build(context: &Context) -> Result<Sheet> {
    let heap = context.heap();
    let table = Table::new(heap.clone(), dart::dropped_references(&heap.graph))
        .column(Column::text("name").titled("Dropped"), |heap, dropped| {
            heap.label(heap.graph.target(dropped.reference)).into()
        })
        .column(Column::text("type"), |heap, dropped| {
            heap.graph
                .type_name(heap.graph.target(dropped.reference))
                .into()
        })
        .column(Column::id("id").minor(), |heap, dropped| {
            heap.graph.id(heap.graph.target(dropped.reference)).into()
        })
        .column(Column::text("edge"), |heap, dropped| {
            heap.graph.edge_label(dropped.reference).into()
        })
        .column(Column::text("referrer").minor(), |heap, dropped| {
            heap.label(heap.graph.source(dropped.reference)).into()
        })
        .column(Column::text("replacement"), |heap, dropped| {
            heap.label(dropped.replacement).into()
        })
        .about(|heap, dropped| Some(Subject::Node(heap.graph.target(dropped.reference))));
    Ok(Sheet::of(table).or_say("The compiler dropped nothing."))
}
