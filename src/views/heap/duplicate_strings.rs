//! Strings that are on the heap more than once.

use std::sync::Arc;

use anyhow::Result;

use super::object_tree::opening_to_objects;
use super::set_subject;
use crate::load::Data;
use crate::table::Column;
use crate::views::subject::NodeSet;
use crate::views::{Context, Sheet, Table, View};

pub static DUPLICATE_STRINGS: View = View::new(
    "duplicate-strings",
    Data::JavaScriptHeap,
    build,
    "Strings with several copies, and the bytes that one copy would save",
);

struct StringRow {
    /// Its title is the text.
    copies: Arc<NodeSet>,
    self_bytes: u64,
    wasted_bytes: u64,
}

fn build(context: &Context) -> Result<Sheet> {
    let heap = context.heap();
    let duplicates = heap.graph.duplicate_strings(&context.cancellation);
    let rows = duplicates.into_iter().map(|duplicate| StringRow {
        copies: Arc::new(NodeSet {
            title: duplicate.text,
            nodes: duplicate.copies,
            ..NodeSet::default()
        }),
        self_bytes: duplicate.self_bytes,
        wasted_bytes: duplicate.wasted_bytes,
    });
    let table = Table::new(heap.clone(), rows)
        .column(Column::text("string").screen_only().toned(), |_, row| {
            format!("\"{}\"", row.copies.title).into()
        })
        .column(Column::count("count").titled("Copies"), |_, row| {
            row.copies.nodes.len().into()
        })
        .column(Column::bytes("self_bytes"), |_, row| row.self_bytes.into())
        .column(Column::bytes("wasted_bytes").sorted(), |_, row| {
            row.wasted_bytes.into()
        })
        .column(Column::text("text").reports_only(), |_, row| {
            (&row.copies.title).into()
        })
        .with_object_columns()
        .about(|heap, row| set_subject(heap, &row.copies));
    Ok(opening_to_objects(context, table).or_say("No string has a second copy."))
}
