//! What holds the objects that are new since the baseline.

use std::sync::Arc;

use anyhow::Result;

use super::object_tree::opening_to_objects;
use super::{partner_heap, set_subject};
use crate::base::text::list_some;
use crate::base::units::{bytes, count, plural};
use crate::heap::{Heap, NodeId, OldHolder};
use crate::load::Data;
use crate::table::{Column, Notation};
use crate::views::subject::NodeSet;
use crate::views::{Context, Sheet, Table, View};

pub static GROWTH: View = View::new(
    "growth",
    Data::JavaScriptHeap,
    build,
    "The old objects that hold what is new since the baseline",
)
.needing_baseline();

const CLASSES_NAMED: usize = 4;

struct GrowthRow {
    node: NodeId,
    added: Arc<NodeSet>,
    added_bytes: u64,
    net_bytes: i128,
}

fn build(context: &Context) -> Result<Sheet> {
    let heap = context.heap();
    let (holders, when_empty) = match partner_heap(context) {
        Some(old) => (
            heap.growth(old, &context.cancellation),
            "Nothing is new since the baseline.",
        ),
        None => (Vec::new(), "The baseline has no snapshot of this process."),
    };
    let rows = context
        .cancellation
        .watch(holders)
        .map(|holder| row(heap, holder));
    let table = Table::new(heap.clone(), rows)
        .column(
            Column::new("holder", Notation::Trail).screen_only().toned(),
            |heap, row| heap.path_text(row.node).into(),
        )
        .column(Column::id("id").reports_only().identity(), |heap, row| {
            heap.graph.id(row.node).into()
        })
        .column(Column::text("class").minor(), |heap, row| {
            heap.class_name(row.node).into()
        })
        .column(Column::count("added").titled("New objects"), |_, row| {
            row.added.nodes.len().into()
        })
        .column(Column::bytes("added_bytes").titled("New size"), |_, row| {
            row.added_bytes.into()
        })
        .column(
            Column::bytes("net_bytes").titled("Net").signed().sorted(),
            |_, row| row.net_bytes.into(),
        )
        .column(
            Column::bytes("retained_bytes").screen_only().minor(),
            |heap, row| heap.retained(row.node).into(),
        )
        .column(Column::text("path").reports_only(), |heap, row| {
            heap.path_text(row.node).into()
        })
        .about(|heap, row| set_subject(heap, &row.added));
    Ok(opening_to_objects(context, table).or_say(when_empty))
}

fn row(heap: &Heap, holder: OldHolder) -> GrowthRow {
    let classes = heap
        .classes_among(&holder.added)
        .into_iter()
        .map(|(name, tally)| format!("{name} ×{}", count(tally.count)));
    let remark = format!(
        "Holds {} ({}): {}",
        plural(holder.added.len(), "new object"),
        bytes(holder.added_bytes),
        list_some(classes, CLASSES_NAMED)
    );
    let net_bytes = holder.net_bytes();
    let added = NodeSet {
        title: heap.label(holder.node).into_owned(),
        remarks: vec![remark],
        nodes: holder.added,
        holder: Some(holder.node),
        ..NodeSet::default()
    };
    GrowthRow {
        node: holder.node,
        added: Arc::new(added),
        added_bytes: holder.added_bytes,
        net_bytes,
    }
}
