//! The totals of each full collection.

use anyhow::Result;

use super::chart::chart;
use super::collections;
use crate::base::Owned;
use crate::gc::{Collection, GcStats, Liveness, Role};
use crate::load::Data;
use crate::table::{Column, Tone};
use crate::views::{Context, Sheet, Subject, View};

pub static GCS: View = View::new(
    "gcs",
    Data::ObjectStats,
    build,
    "Live and dead totals at each full GC; blank where records were lost",
)
.titled("collections")
.charted(chart);

/// Each is `None` if records of its set were lost.
struct CollectionTotals {
    live_bytes: Option<u64>,
    live_count: Option<u64>,
    dead_bytes: Option<u64>,
    external_bytes: Option<u64>,
    listed_bytes: Option<u64>,
}

fn totals(gc: &GcStats, collection: &Collection) -> CollectionTotals {
    let sums = |liveness, role| Some(gc.sums_with_role(collection.complete(liveness)?, role));
    let live = sums(Liveness::Live, Role::Heap);
    CollectionTotals {
        live_bytes: live.map(|sums| sums.bytes),
        live_count: live.map(|sums| sums.count),
        dead_bytes: sums(Liveness::Dead, Role::Heap).map(|sums| sums.bytes),
        external_bytes: sums(Liveness::Live, Role::External).map(|sums| sums.bytes),
        listed_bytes: collection
            .complete(Liveness::Live)
            .map(|census| census.listed_sums().bytes),
    }
}

fn build(context: &Context) -> Result<Sheet> {
    let gc = context.gc();
    let rows = collections::in_range(context)
        .into_iter()
        .map(|at| (at, totals(gc, &gc[at])));
    let table = collections::table(context, rows)
        .column(
            Column::plain("id").titled("GC").screen_only().toned(),
            |gc, &(at, _)| gc[at].id.into(),
        )
        .column(Column::moment("time_us"), |gc, &(at, _)| {
            gc[at].time_us().into()
        })
        .column(Column::bytes("live_bytes").measure(), |_, (_, totals)| {
            totals.live_bytes.into()
        })
        .column(
            Column::count("live_count").titled("Objects").measure(),
            |_, (_, totals)| totals.live_count.into(),
        )
        .column(Column::bytes("dead_bytes").measure(), |_, (_, totals)| {
            totals.dead_bytes.into()
        })
        .column(
            Column::bytes("live_external_bytes")
                .titled("Off-heap")
                .minor(),
            |_, (_, totals)| totals.external_bytes.into(),
        )
        .column(
            Column::bytes("live_listed_bytes").reports_only(),
            |_, (_, totals)| totals.listed_bytes.into(),
        )
        .column(Column::text("complete").toned(), |gc, &(at, _)| {
            gc[at].is_complete().into()
        })
        .toned(|gc, &(at, _)| {
            if gc[at].is_complete() {
                Tone::Plain
            } else {
                Tone::Warning
            }
        })
        .about(|gc, &(at, _)| Some(Subject::Collection(Owned::new(gc, at))));
    Ok(Sheet::of(table))
}
