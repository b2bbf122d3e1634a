//! The totals of each full collection.

use anyhow::Result;

use crate::base::units::millis_to_micros;
use crate::gc::{GcStats, Liveness, Role, TypeStats};
use crate::table::{Cell, Column, Tone};
use crate::views::shared::collections::At;
use crate::views::shared::{charts, collections};
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "gcs",
    Screen::Types,
    Need::Collections,
    build,
    "Live and dead totals at each full GC; blank where records were lost",
)
.charted(charts::collections);

/// Over one role, or over every row.
fn sum(
    gc: &GcStats,
    at: At,
    liveness: Liveness,
    role: Option<Role>,
    value: fn(&TypeStats) -> u64,
) -> Cell<'static> {
    let counts = |stats: &&TypeStats| role.is_none_or(|role| gc.types[stats.id].role == role);
    at.get(gc)
        .complete(liveness)
        .map(|census| census.types.iter().filter(counts).map(value).sum::<u64>())
        .into()
}

fn build(context: &Context) -> Result<Sheet> {
    use Liveness::{Dead, Live};
    let (heap, bytes) = (Some(Role::Heap), |stats: &TypeStats| stats.bytes);
    let table = collections::table(
        context,
        collections::in_range(context)
            .into_iter()
            .map(|at| (at, ())),
    )
    .column(
        Column::plain("id").titled("GC").screen_only().toned(),
        |gc, (at, ())| at.get(gc).id.into(),
    )
    .column(Column::moment("time_us"), |gc, (at, ())| {
        at.get(gc).time_ms.map(millis_to_micros).into()
    })
    .column(
        Column::bytes("live_bytes").measure(),
        move |gc, &(at, ())| sum(gc, at, Live, heap, bytes),
    )
    .column(
        Column::count("live_count").titled("Objects").measure(),
        move |gc, &(at, ())| sum(gc, at, Live, heap, |stats| stats.count),
    )
    .column(
        Column::bytes("dead_bytes").measure(),
        move |gc, &(at, ())| sum(gc, at, Dead, heap, bytes),
    )
    .column(
        Column::bytes("live_external_bytes")
            .titled("Off-heap")
            .minor(),
        move |gc, &(at, ())| sum(gc, at, Live, Some(Role::External), bytes),
    )
    .column(
        Column::bytes("live_listed_bytes").reports_only(),
        move |gc, &(at, ())| sum(gc, at, Live, None, bytes),
    )
    .column(Column::text("complete").toned(), |gc, (at, ())| {
        at.get(gc).is_complete().into()
    })
    .toned(|gc, (at, ())| {
        if at.get(gc).is_complete() {
            Tone::Plain
        } else {
            Tone::Warning
        }
    })
    .about(|_, (at, ())| Some(Subject::Collection(at.collection)));
    Ok(Sheet::of(table))
}
