//! What holds the objects that are new since the baseline.

use std::sync::Arc;

use anyhow::Result;

use crate::base::fold_in_order;
use crate::base::text::list_some;
use crate::base::units::{bytes, count, plural};
use crate::heap::{Heap, Holder};
use crate::table::{Column, Format};
use crate::views::shared::{Table, objects};
use crate::views::subject::NodeSet;
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "growth",
    Screen::Heap,
    Need::HeapPair,
    build,
    "The old objects that hold what is new since the baseline",
);

const CLASSES_NAMED: usize = 4;

fn build(context: &Context) -> Result<Sheet> {
    let heap = context.heap();
    let holders = context
        .baseline_heap()
        .map(|old| heap.growth(old))
        .unwrap_or_default();
    let rows = holders.into_iter().map(|holder| {
        (
            holder.node,
            holder.added_bytes,
            Arc::new(describe(heap, holder)),
        )
    });
    let table = Table::new(heap.clone(), rows)
        .column(
            Column::new("holder", Format::Trail).screen_only().toned(),
            |heap, &(node, ..)| heap.path_text(node).into(),
        )
        .column(Column::id("id").reports_only(), |heap, &(node, ..)| {
            heap.graph.id(node).into()
        })
        .column(Column::text("class").minor(), |heap, &(node, ..)| {
            heap.class_name(node).into()
        })
        .column(
            Column::count("added").titled("New objects"),
            |_, (.., set)| set.nodes.len().into(),
        )
        .column(
            Column::bytes("added_bytes").titled("New size").sorted(),
            |_, &(_, added, _)| added.into(),
        )
        .column(
            Column::bytes("retained_bytes").screen_only(),
            |heap, &(node, ..)| heap.retention().retained(node).into(),
        )
        .column(Column::text("path").reports_only(), |heap, &(node, ..)| {
            heap.path_text(node).into()
        })
        .about(|_, (.., set)| Some(Subject::Nodes(set.clone())));
    Ok(objects::opening(context, table).or_say("Nothing is new since the baseline."))
}

fn describe(heap: &Heap, holder: Holder) -> NodeSet {
    let sizes = holder
        .added
        .iter()
        .map(|&node| (heap.class_name(node), heap.graph.size(node)))
        .filter(|&(_, size)| size > 0);
    let mut classes = fold_in_order(sizes, |(objects, total): &mut (u64, u64), size| {
        (*objects, *total) = (*objects + 1, *total + size)
    });
    classes.sort_by_key(|&(_, (_, total))| std::cmp::Reverse(total));
    let classes = list_some(
        classes
            .iter()
            .map(|(name, (objects, _))| format!("{name} ×{}", count(*objects))),
        CLASSES_NAMED,
    );
    let remark = format!(
        "Holds {} ({}): {classes}",
        plural(holder.added.len(), "new object"),
        bytes(holder.added_bytes)
    );
    NodeSet {
        title: heap.label(holder.node).into_owned(),
        remarks: vec![remark],
        nodes: holder.added,
        holder: Some(holder.node),
        location: None,
    }
}
