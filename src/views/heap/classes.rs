//! Classes, as in DevTools' summary. With a baseline, what was added and removed.

use std::sync::Arc;

use anyhow::Result;

use super::object_tree::opening_to_objects;
use super::{instances, set_subject};
use crate::base::Owned;
use crate::base::units::{bytes, plural};
use crate::heap::{ClassChange, ClassTotals, Heap, NodeKind, dart};
use crate::load::Data;
use crate::source::Location;
use crate::table::Column;
use crate::views::subject::NodeSet;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static CLASSES: View = View::new(
    "classes",
    Data::Heap,
    build,
    "Objects by class; with a baseline, those added and removed",
);

pub static CLASS_TOTALS: View = View::new(
    "class-totals",
    Data::JavaScriptHeap,
    totals,
    "Objects by class, whatever the baseline holds",
)
.needing_baseline();

fn build(context: &Context) -> Result<Sheet> {
    if let Some(Subject::Instances(instances)) = &context.focus {
        return Ok(instances::by_class(context, &instances.id));
    }
    let heap = context.heap();
    let kind = if heap.graph.is_dart {
        Data::Dart
    } else {
        Data::JavaScriptHeap
    };
    if context.loaded().baseline_with(kind).is_none() {
        return totals(context);
    }
    if let Some(partner) = context.loaded().partner(&context.file, kind)
        && let Some(old) = &partner.heap
    {
        let changes = if heap.graph.is_dart {
            dart::class_changes(heap, old)
        } else {
            heap.class_changes(old, &context.cancellation)
        };
        return Ok(
            changes_sheet(context, changes).noting(format!("since {}", partner.short_name()))
        );
    }
    if context.is_screen {
        return Ok(totals(context)?.noting("no partner in the baseline"));
    }
    // A report keeps the columns of a comparison, which its other files may have.
    Ok(changes_sheet(context, Vec::new()))
}

fn totals(context: &Context) -> Result<Sheet> {
    let heap = context.heap();
    let classes = heap
        .class_totals()
        .entries()
        .filter(|(_, totals)| totals.count > 0);
    let table = Table::new(
        heap.clone(),
        classes.map(|(class, &totals)| (class, totals)),
    )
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
    .located("Constructor", |heap, (_, totals)| constructor(heap, totals))
    .with_object_columns()
    .about(|heap, &(class, _)| Some(Subject::Class(Owned::new(heap, class))));
    Ok(opening_to_objects(context, table))
}

/// The location of a closure is its own, and not its class's.
fn constructor(heap: &Heap, totals: &ClassTotals) -> Location {
    match totals.sample {
        Some(node) if heap.graph.kind(node) == NodeKind::Object => heap.location(node),
        _ => Location::default(),
    }
}

fn changes_sheet(context: &Context, changes: Vec<ClassChange>) -> Sheet {
    let rows = changes
        .into_iter()
        .map(|mut change| (Arc::new(take_added(&mut change)), change));
    let table = Table::new(context.heap().clone(), rows)
        .column(
            Column::text("name").titled("Class").toned(),
            |_, (_, change)| (&change.name).into(),
        )
        .column(Column::count("added"), |_, (added, _)| {
            added.nodes.len().into()
        })
        .column(Column::count("removed"), |_, (_, change)| {
            change.removed.into()
        })
        .column(
            Column::bytes("added_bytes").titled("Added size").minor(),
            |_, (_, change)| change.added_bytes.into(),
        )
        .column(
            Column::bytes("removed_bytes")
                .titled("Removed size")
                .minor(),
            |_, (_, change)| change.removed_bytes.into(),
        )
        .column(
            Column::bytes("bytes_delta")
                .titled("Δ Size")
                .signed()
                .sorted(),
            |_, (_, change)| (change.added_bytes as i64 - change.removed_bytes as i64).into(),
        )
        .with_object_columns()
        .about(|heap, (added, _)| set_subject(heap, added));
    opening_to_objects(context, table).or_say("Nothing was added or removed.")
}

fn take_added(change: &mut ClassChange) -> NodeSet {
    let remark = format!(
        "{} new ({}), {} gone ({}).",
        plural(change.added.len(), "object"),
        bytes(change.added_bytes),
        change.removed,
        bytes(change.removed_bytes)
    );
    NodeSet {
        title: change.name.clone(),
        remarks: vec![remark],
        nodes: std::mem::take(&mut change.added),
        ..NodeSet::default()
    }
}
