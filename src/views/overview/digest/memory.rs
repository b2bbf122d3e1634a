//! The sections on why it grows.

use std::sync::Arc;

use super::{DigestItem, ITEMS_SHOWN, Section};
use crate::base::text::{clip, clip_middle};
use crate::base::units::{bytes, plural};
use crate::heap::{Heap, NodeId, dart_parts};
use crate::load::Data;
use crate::views::Context;
use crate::views::heap::{DOMINATORS, GROWTH, LIBRARIES, node_subject};
use crate::views::types::{INSTANCE_TYPES, type_subject};

/// A holder with less than one part in this many of the top one's bytes is noise.
const SMALLEST_BESIDE_THE_TOP: u64 = 50;
const LIBRARIES_SHOWN: usize = 10;
/// Together they fit 80 columns beside a figure.
const WIDEST_PATH: usize = 52;
const WIDEST_CLASS: usize = 14;

pub fn holders(context: &Context) -> Section {
    let Some(file) = context.file_with(Data::Heap) else {
        return Section::default();
    };
    let old = context
        .loaded()
        .partner(file, Data::Heap)
        .and_then(|partner| partner.heap.as_ref());
    match (&file.heap, old) {
        (None, _) => Section::default(),
        (Some(heap), _) if heap.graph.is_dart => libraries(heap),
        (Some(heap), Some(old)) => holders_of_new(context, heap, old),
        (Some(heap), None) => top_holders(heap),
    }
}

fn top_holders(heap: &Arc<Heap>) -> Section {
    let holders = heap.top_holders().into_iter().take(ITEMS_SHOWN);
    let items = holders
        .map(|node| holder_item(heap, node).with_figure(bytes(heap.retention().retained(node))));
    let about = "The objects under which memory piles up. To find a leak, add an earlier snapshot with --baseline.";
    Section::new("Top holders", about, Some(&DOMINATORS), items)
}

fn holders_of_new(context: &Context, heap: &Arc<Heap>, old: &Heap) -> Section {
    let growth = heap.growth(old, &context.cancellation);
    let least = growth
        .first()
        .map_or(0, |top| top.added_bytes / SMALLEST_BESIDE_THE_TOP);
    let shown = growth
        .iter()
        .take(ITEMS_SHOWN)
        .filter(|holder| holder.added_bytes >= least);
    let items = shown.map(|holder| {
        holder_item(heap, holder.node).with_figure(format!("+{}", bytes(holder.added_bytes)))
    });
    Section::leading_to(&GROWTH, "Top holders of what is new", items)
}

/// `global.sessionCache (Map)`
fn holder_item(heap: &Arc<Heap>, node: NodeId) -> DigestItem {
    let path = heap.path_text(node);
    let class = heap.class_name(node).trim_matches(['(', ')']);
    DigestItem {
        text: format!(
            "{} ({})",
            clip_middle(&path, WIDEST_PATH),
            clip(class, WIDEST_CLASS)
        ),
        subject: node_subject(heap, node),
        ..DigestItem::default()
    }
}

fn libraries(heap: &Heap) -> Section {
    let largest = dart_parts::libraries(heap)
        .into_iter()
        .take(LIBRARIES_SHOWN);
    let items = largest.map(|(name, size)| {
        DigestItem::note(name, LIBRARIES.about, Some(&LIBRARIES)).with_figure(bytes(size))
    });
    Section::leading_to(&LIBRARIES, "Largest libraries", items)
}

pub fn growing_types(context: &Context) -> Section {
    let gc = context.gc();
    let Some(isolate) = gc.isolates.get(context.settings.isolate) else {
        return Section::default();
    };
    let mut items = Vec::new();
    for growth in gc.growing(isolate).into_iter().take(ITEMS_SHOWN) {
        items.push(DigestItem {
            text: format!(
                "{}, now {}",
                gc.types[growth.id].name,
                bytes(growth.last_bytes)
            ),
            figure: format!("+{}", bytes(growth.last_bytes - growth.first_bytes)),
            subject: Some(type_subject(gc, context.settings.isolate, growth.id)),
            ..DigestItem::default()
        });
    }
    if items.is_empty() {
        items.push(DigestItem::note(
            "None",
            "It takes three full collections to see growth.",
            Some(&INSTANCE_TYPES),
        ));
    }
    let title = format!(
        "Types that keep growing over {}",
        plural(isolate.collections.len(), "GC")
    );
    Section::new(
        title,
        "Instance types whose live bytes rose through most of the run.",
        Some(&INSTANCE_TYPES),
        items,
    )
}
