//! What the detail pane says about a collection, or a set of instance types in one.

use std::sync::Arc;

use super::type_subject;
use crate::base::units::{bytes, count, percent, share};
use crate::gc::{Census, CollectionId, GcStats, Liveness, Role, TypeSet};
use crate::table::{Column, Hue, Notation, Tone};
use crate::views::detail::Detail;
use crate::views::{Context, Sheet, Table};

const BAR_CELLS: u64 = 14;
const HOW_TO_SEE_OBJECTS: &str = "To list its objects, take a snapshot of the same process: v8scope record --gc-stats --heap -- node app.js, or H when attached.";
const INCOMPLETE: &str =
    "Records of this collection were lost, so the totals that need them are blank.";

pub fn describe_types(detail: &mut Detail, context: &Context, gc: &Arc<GcStats>, set: &TypeSet) {
    detail.title.clone_from(&set.name);
    detail.say(set.meaning, Tone::Plain);
    if set.types.is_empty() {
        return;
    }
    detail.facts(course(&gc.history(set)));
    let chosen = context
        .collection()
        .filter(|collection| collection.isolate == set.isolate);
    let Some(census) = chosen.and_then(|collection| gc[collection].census(set.liveness)) else {
        return;
    };
    let is_type = gc.only_type_of(set).is_some();
    if is_type
        && set.liveness == Liveness::Live
        && context
            .capture
            .snapshot_of_isolate(&gc.isolates[set.isolate], gc.isolates[set.isolate].peak)
            .is_none()
    {
        detail.say(HOW_TO_SEE_OBJECTS, Tone::Dim);
    }
    if !is_type && set.liveness == Liveness::Live {
        detail.relate(growth(context, gc, set, census));
    }
    histogram(detail, census, set);
    if set.types == gc.types_with_role(Role::Heap) && set.liveness == Liveness::Live {
        fields(detail, gc, census);
    }
}

pub fn describe_collection(detail: &mut Detail, gc: &GcStats, id: CollectionId) {
    let collection = &gc[id];
    detail.title = format!(
        "GC {} of isolate {}",
        collection.id, gc.isolates[id.isolate].name
    );
    if !collection.is_complete() {
        detail.say(INCOMPLETE, Tone::Warning);
    }
    if let Some(live) = &collection.live {
        fields(detail, gc, live);
    }
}

fn growth(context: &Context, gc: &Arc<GcStats>, set: &TypeSet, census: &Census) -> Option<Sheet> {
    let earlier = &gc[context.compared_collection()?];
    let rises = gc.growth_within(set, earlier.complete(Liveness::Live)?, census);
    if rises.is_empty() {
        return None;
    }
    let isolate = set.isolate;
    let table = Table::new(gc.clone(), rises)
        .column(Column::new("type", Notation::Trail), |gc, &(id, _)| {
            (&gc.types[id].name).into()
        })
        .column(
            Column::bytes("growth").titled("Δ Bytes").signed().sorted(),
            |_, &(_, bytes)| bytes.into(),
        )
        .about(move |gc, &(id, _)| Some(type_subject(gc, isolate, id)));
    Some(Sheet::of(table).noting(format!("Grew most since GC {}", earlier.id)))
}

fn course(history: &[Option<u64>]) -> Option<String> {
    let known = || history.iter().flatten().copied();
    Some(format!(
        "{} at first, {} at most, {} at the end",
        bytes(known().next()?),
        bytes(known().max()?),
        bytes(known().next_back()?)
    ))
}

fn histogram(detail: &mut Detail, census: &Census, set: &TypeSet) {
    let buckets = census.histogram(&set.types);
    let most = buckets.iter().copied().max().unwrap_or(0);
    if most == 0 {
        return;
    }
    detail.blank();
    detail.say("Objects by size", Tone::Strong);
    let filled = buckets
        .into_iter()
        .enumerate()
        .filter(|&(_, objects)| objects > 0);
    detail.grid(filled.map(|(bucket, objects)| {
        let sizes = match census.bucket_bounds(bucket) {
            (_, Some(upper)) => format!("under {}", bytes(upper)),
            (lower, None) => format!("from {}", bytes(lower.unwrap_or(0))),
        };
        let bar = "■".repeat((objects * BAR_CELLS).div_ceil(most) as usize);
        [
            (sizes.replace(".0 ", " "), Tone::Plain),
            (format!("{:>9}", count(objects)), Tone::Plain),
            (bar, Tone::Series(Hue::Blue)),
        ]
    }));
}

fn fields(detail: &mut Detail, gc: &GcStats, census: &Census) {
    let kinds = gc.field_kinds(census);
    let Some(first) = kinds.first() else { return };
    detail.blank();
    detail.say("Fields of the whole live heap", Tone::Strong);
    detail.grid(kinds.iter().map(|kind| {
        [
            (kind.name.to_owned(), Tone::Plain),
            (format!("{:>10}", bytes(kind.bytes)), Tone::Plain),
        ]
    }));
    if first.compression_saves.is_none() {
        return detail.say("This build compresses pointers already.", Tone::Plain);
    }
    let saved = kinds
        .iter()
        .filter_map(|kind| kind.compression_saves)
        .fold(0, u64::saturating_add);
    let saving = match share(saved, gc.heap_bytes(census)) {
        Some(share) if census.is_complete => format!("{} ({})", bytes(saved), percent(share)),
        _ => bytes(saved),
    };
    detail.say(
        format!("Pointer compression would save {saving}."),
        Tone::Plain,
    );
}
