//! Classes, as in DevTools' summary. With a baseline, what was added and removed.

use std::sync::Arc;

use anyhow::Result;

use crate::base::text::file_name;
use crate::base::units::{bytes, plural};
use crate::heap::{ClassChange, Heap, NodeKind, dart};
use crate::table::Column;
use crate::views::shared::{Table, objects};
use crate::views::subject::NodeSet;
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "classes",
    Screen::Heap,
    Need::Heap,
    build,
    "Objects by class; with a baseline, those added and removed",
);

fn build(context: &Context) -> Result<Sheet> {
    context
        .baseline_heap()
        .map_or_else(|| totals(context), |old| Ok(changes(context, old)))
}

pub fn totals(context: &Context) -> Result<Sheet> {
    let heap = context.heap();
    let classes = heap
        .class_totals()
        .entries()
        .filter(|(_, totals)| totals.count > 0)
        .map(|(class, &totals)| (class, totals));
    let table = Table::new(heap.clone(), classes)
        .column(
            Column::text("name").titled("Class").toned(),
            |heap, &(class, _)| heap.classes().name(class).into(),
        )
        .column(Column::count("count"), |_, (_, totals)| totals.count.into())
        .column(Column::bytes("self_bytes"), |_, (_, totals)| {
            totals.self_bytes.into()
        })
        .column(
            Column::bytes("retained_bytes").sorted(),
            |_, (_, totals)| totals.retained_bytes.into(),
        )
        .column(Column::plain("distance"), |_, (_, totals)| {
            totals.distance.into()
        })
        .located("Constructor", |heap, (_, totals)| {
            let is_object = |&node: &_| heap.graph.kind(node) == NodeKind::Object;
            totals
                .sample
                .filter(is_object)
                .map(|node| objects::location(heap, node))
                .unwrap_or_default()
        })
        .with_object_columns()
        .about(|_, &(class, _)| Some(Subject::Class(class)));
    Ok(objects::opening(context, table))
}

fn changes(context: &Context, old: &Heap) -> Sheet {
    let heap = context.heap();
    let changes = if heap.graph.is_dart {
        dart::class_changes(heap, old)
    } else {
        heap.class_changes(old)
    };
    let rows = changes.into_iter().map(|mut change: ClassChange| {
        let remark = format!(
            "{} new ({}), {} gone ({}).",
            plural(change.added.len(), "object"),
            bytes(change.added_bytes),
            change.removed,
            bytes(change.removed_bytes)
        );
        (
            Arc::new(NodeSet {
                title: change.name.clone(),
                remarks: vec![remark],
                nodes: std::mem::take(&mut change.added),
                ..NodeSet::default()
            }),
            change,
        )
    });
    let table = Table::new((), rows)
        .column(
            Column::text("name").titled("Class").toned(),
            |(), (_, change)| (&change.name).into(),
        )
        .column(Column::count("added"), |(), (set, _)| {
            set.nodes.len().into()
        })
        .column(Column::count("removed"), |(), (_, change)| {
            change.removed.into()
        })
        .column(
            Column::bytes("added_bytes").titled("Added size").minor(),
            |(), (_, change)| change.added_bytes.into(),
        )
        .column(
            Column::bytes("removed_bytes")
                .titled("Removed size")
                .minor(),
            |(), (_, change)| change.removed_bytes.into(),
        )
        .column(
            Column::bytes("bytes_delta")
                .titled("Δ Size")
                .signed()
                .sorted(),
            |(), (_, change)| (change.added_bytes as i64 - change.removed_bytes as i64).into(),
        )
        .with_object_columns()
        .about(|(), (set, _)| Some(Subject::Nodes(set.clone())));
    objects::opening(context, table)
        .noting(format!("since {}", file_name(&old.file)))
        .or_say("Nothing was added or removed.")
}
