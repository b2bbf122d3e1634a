//! What the detail pane says about a collection, or a set of instance types in one.

use crate::base::units::{bytes, count, percent, share};
use crate::gc::{Census, CollectionId, GcStats, Liveness, TypeSet};
use crate::table::Tone;
use crate::views::Context;
use crate::views::detail::Detail;

const BAR_CELLS: u64 = 14;
const INCOMPLETE: &str =
    "Records of this collection were lost, so the totals that need them are blank.";

pub fn describe_types(detail: &mut Detail, context: &Context, gc: &GcStats, set: &TypeSet) {
    detail.title.clone_from(&set.name);
    detail.say(set.meaning, Tone::Plain);
    if set.types.is_empty() {
        return;
    }
    detail.history = gc.history(set);
    detail.facts(course(&detail.history));
    let chosen = context
        .collection()
        .filter(|collection| collection.isolate == set.isolate);
    let Some(census) = chosen.and_then(|collection| gc[collection].census(set.liveness)) else {
        return;
    };
    histogram(detail, census, set);
    if set.liveness == Liveness::Live {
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
            (bar, Tone::Series(0)),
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
