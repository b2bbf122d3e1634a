//! A collection, or a set of instance types in one.

use super::Detail;
use crate::base::units::{bytes, count, percent, share};
use crate::gc::{Census, GcStats, Liveness};
use crate::table::Tone;
use crate::views::Context;
use crate::views::shared::collections;
use crate::views::subject::TypeSet;

const BAR_CELLS: u64 = 14;

pub fn describe(detail: &mut Detail, context: &Context, set: &TypeSet) {
    detail.title.clone_from(&set.name);
    detail.say(set.meaning, Tone::Plain);
    let Some((isolate, collection)) = context.isolate().filter(|_| !set.types.is_empty()) else {
        return;
    };
    detail.history = collections::history(isolate, set);
    let known = || detail.history.iter().flatten();
    let course = known()
        .next()
        .zip(known().next_back())
        .zip(known().max())
        .map(|((&first, &last), &peak)| {
            format!(
                "{} at first, {} at most, {} at the end",
                bytes(first),
                bytes(peak),
                bytes(last)
            )
        });
    detail.facts([course]);
    let Some(census) = isolate.collections[collection].census(set.liveness) else {
        return;
    };
    histogram(detail, census, set);
    if set.liveness == Liveness::Live {
        fields(detail, context.gc(), census);
    }
}

pub fn describe_collection(detail: &mut Detail, context: &Context, index: usize) {
    let Some((isolate, _)) = context.isolate() else {
        return;
    };
    let collection = &isolate.collections[index];
    detail.title = format!("GC {} of isolate {}", collection.id, isolate.name);
    if !collection.is_complete() {
        detail.say(
            "Records of this collection were lost, so the totals that need them are blank.",
            Tone::Warning,
        );
    }
    collection
        .live
        .iter()
        .for_each(|census| fields(detail, context.gc(), census));
}

fn histogram(detail: &mut Detail, census: &Census, set: &TypeSet) {
    let mut objects = vec![0_u64; census.bucket_sizes.len()];
    for stats in set.types.iter().filter_map(|&id| census.get(id)) {
        objects
            .iter_mut()
            .zip(&stats.histogram)
            .for_each(|(sum, &more)| *sum += u64::from(more));
    }
    let Some(&most) = objects.iter().max().filter(|&&most| most > 0) else {
        return;
    };
    detail.blank();
    detail.say("Objects by size", Tone::Strong);
    detail.grid(
        objects
            .iter()
            .enumerate()
            .filter(|&(_, &objects)| objects > 0)
            .map(|(bucket, &objects)| {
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
            }),
    );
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
    let saved = kinds
        .iter()
        .filter_map(|kind| kind.compression_saves)
        .fold(0, u64::saturating_add);
    let saving = match share(saved, gc.heap_bytes(census)).filter(|_| census.is_complete) {
        _ if first.compression_saves.is_none() => {
            "This build compresses pointers already.".to_owned()
        }
        Some(share) => format!(
            "Pointer compression would save {} ({}).",
            bytes(saved),
            percent(share)
        ),
        None => format!("Pointer compression would save {}.", bytes(saved)),
    };
    detail.say(saving, Tone::Plain);
}
