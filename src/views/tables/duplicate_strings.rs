//! Strings that are on the heap more than once.

use std::sync::Arc;

use anyhow::Result;

use crate::table::Column;
use crate::views::shared::{Table, objects};
use crate::views::subject::NodeSet;
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "duplicate-strings",
    Screen::Heap,
    Need::JavaScriptHeap,
    build,
    "Strings with several copies, and the bytes that one copy would save",
);

fn build(context: &Context) -> Result<Sheet> {
    let rows = context
        .heap()
        .graph
        .duplicate_strings()
        .into_iter()
        .map(|duplicate| {
            let set = NodeSet {
                title: duplicate.text,
                nodes: duplicate.copies,
                ..NodeSet::default()
            };
            (Arc::new(set), duplicate.self_bytes, duplicate.wasted_bytes)
        });
    let table = Table::new((), rows)
        .column(
            Column::text("string").screen_only().toned(),
            |(), (set, ..)| format!("\"{}\"", set.title).into(),
        )
        .column(Column::count("count").titled("Copies"), |(), (set, ..)| {
            set.nodes.len().into()
        })
        .column(Column::bytes("self_bytes"), |(), &(_, size, _)| size.into())
        .column(
            Column::bytes("wasted_bytes").sorted(),
            |(), &(.., wasted)| wasted.into(),
        )
        .column(Column::text("text").reports_only(), |(), (set, ..)| {
            (&set.title).into()
        })
        .with_object_columns()
        .about(|(), (set, ..)| Some(Subject::Nodes(set.clone())));
    Ok(objects::opening(context, table).or_say("No string has a second copy."))
}
