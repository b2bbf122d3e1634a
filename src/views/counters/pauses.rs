//! GC pauses, one by one and by kind.

use anyhow::Result;

use crate::base::units::{self, count};
use crate::gc::{HeapSizes, Pause, PausesOfKind};
use crate::load::Data;
use crate::table::{Column, Notation};
use crate::views::{Chart, Context, Sheet, Subject, Table, Timeline, View};

pub static GC_PAUSES: View = View::new(
    "gc-pauses",
    Data::Pauses,
    each_pause,
    "Each collection's pause, from --trace-gc or --trace-gc-nvp",
)
.charted(chart);

pub static GC_PAUSE_KINDS: View = View::new(
    "gc-pause-kinds",
    Data::Pauses,
    by_kind,
    "Count, total, p50, p99 and maximum of each kind of pause",
)
.charted(chart);

fn chart(context: &Context) -> Chart {
    let pauses = context
        .gc()
        .pauses
        .iter()
        .map(|pause| (pause.kind.name(), (pause.time_us(), pause.pause_us)));
    Chart::Timeline(Timeline::weighing("GC pauses", Notation::Micros, pauses))
}

fn each_pause(context: &Context) -> Result<Sheet> {
    let gc = context.gc();
    let in_range =
        (0..gc.pauses.len()).filter(|&index| context.in_range(gc.pauses[index].time_us()));
    let kinds: Vec<_> = gc
        .pauses_by_kind(|time| context.in_range(time))
        .iter()
        .map(describe)
        .collect();
    let summary = Subject::note("Pauses by kind", kinds.join("\n"));
    let sizes = if context.is_screen {
        any_sizes
    } else {
        exact_sizes
    };
    let table = Table::new(gc.clone(), in_range)
        .column(Column::text("kind").identity(), |gc, &index| {
            gc.pauses[index].kind.name().into()
        })
        .column(Column::plain("time_ms").titled("At (ms)"), |gc, &index| {
            gc.pauses[index].time_ms.into()
        })
        .column(
            Column::micros("pause_us").measure().sorted(),
            |gc, &index| gc.pauses[index].pause_us.into(),
        )
        .column(Column::bytes("before_bytes"), move |gc, &index| {
            sizes(&gc.pauses[index]).map(|sizes| sizes.before).into()
        })
        .column(Column::bytes("after_bytes"), move |gc, &index| {
            sizes(&gc.pauses[index]).map(|sizes| sizes.after).into()
        })
        .column(Column::text("reason"), |gc, &index| {
            gc.pauses[index].reason.as_ref().into()
        })
        .column(Column::text("isolate").minor(), |gc, &index| {
            (&gc.pauses[index].isolate).into()
        })
        .about(move |_, _| Some(summary.clone()));
    Ok(Sheet::of(table))
}

/// The sizes of `--trace-gc` are rounded to a tenth of a MiB, so reports leave them out.
fn exact_sizes(pause: &Pause) -> Option<HeapSizes> {
    pause.exact_bytes
}

fn any_sizes(pause: &Pause) -> Option<HeapSizes> {
    pause.exact_bytes.or(pause.rounded_bytes)
}

fn describe(pauses: &PausesOfKind) -> String {
    let micros = |time: u64| units::micros(time as f64);
    format!(
        "{} ×{}: {}, p50 {}, p99 {}, max {}",
        pauses.kind.name(),
        count(pauses.count()),
        micros(pauses.total_us()),
        micros(pauses.percentile_us(50)),
        micros(pauses.percentile_us(99)),
        micros(pauses.longest_us())
    )
}

fn by_kind(context: &Context) -> Result<Sheet> {
    let time = |key| Column::micros(key).measure();
    let table = Table::new(
        (),
        context.gc().pauses_by_kind(|time| context.in_range(time)),
    )
    .column(Column::text("kind").identity(), |(), pauses| {
        pauses.kind.name().into()
    })
    .column(Column::count("count").measure(), |(), pauses| {
        pauses.count().into()
    })
    .column(time("total_us").sorted(), |(), pauses| {
        pauses.total_us().into()
    })
    .column(time("p50_us"), |(), pauses| pauses.percentile_us(50).into())
    .column(time("p99_us"), |(), pauses| pauses.percentile_us(99).into())
    .column(time("max_us"), |(), pauses| pauses.longest_us().into());
    Ok(Sheet::of(table))
}
