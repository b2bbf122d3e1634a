//! GC pauses, one by one and by kind.

use anyhow::Result;

use crate::base::units::{self, count};
use crate::gc::PausesOfKind;
use crate::load::Data;
use crate::table::{Column, Notation, Total};
use crate::views::{Chart, Context, Sheet, Subject, Table, Timeline, View};

pub static GC_PAUSES: View = View::new(
    "gc-pauses",
    Data::Pauses,
    each_pause,
    "Each collection's pause, from --trace-gc, --trace-gc-nvp or a trace",
)
.charted(chart);

pub static GC_PAUSE_KINDS: View = View::new(
    "gc-pause-kinds",
    Data::Pauses,
    by_kind,
    "Count, total, p50, p99 and maximum of each kind of pause",
)
.charted(chart);

/// The indices of the pauses that are shown, whatever range is selected.
fn of_run(context: &Context) -> Vec<usize> {
    match context.run() {
        Some(run) => run.pauses.clone(),
        None => (0..context.gc().pauses.len()).collect(),
    }
}

fn in_range(context: &Context) -> Vec<usize> {
    let mut indices = of_run(context);
    indices.retain(|&index| context.in_range(context.gc().pauses[index].time_us()));
    indices
}

pub fn pause_kinds(context: &Context) -> Vec<PausesOfKind> {
    PausesOfKind::among(
        in_range(context)
            .into_iter()
            .map(|index| &context.gc().pauses[index]),
    )
}

/// `pid 401 (2 of 3)`
pub fn run_caption(context: &Context) -> Option<String> {
    Some(format!(
        "{} ({} of {})",
        context.run()?.name,
        context.settings.run + 1,
        context.gc().runs.len()
    ))
}

fn captioned(context: &Context, sheet: Sheet) -> Sheet {
    match run_caption(context) {
        Some(caption) => sheet.noting(caption),
        None => sheet,
    }
}

fn chart(context: &Context) -> Chart {
    let indices = of_run(context);
    let pauses = indices.iter().map(|&index| &context.gc().pauses[index]);
    let events = pauses.map(|pause| (pause.kind.name(), (pause.time_us(), pause.pause_us)));
    Chart::Timeline(Timeline::weighing("GC pauses", Notation::Micros, events))
}

fn each_pause(context: &Context) -> Result<Sheet> {
    let gc = context.gc();
    let kinds: Vec<_> = pause_kinds(context).iter().map(describe).collect();
    let summary = Subject::note("Pauses by kind", kinds.join("\n"));
    let table = Table::new(gc.clone(), in_range(context))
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
        .column(Column::bytes("before_bytes"), |gc, &index| {
            gc.pauses[index].sizes.map(|sizes| sizes.before).into()
        })
        .column(Column::bytes("after_bytes"), |gc, &index| {
            gc.pauses[index].sizes.map(|sizes| sizes.after).into()
        })
        .column(Column::text("reason"), |gc, &index| {
            gc.pauses[index].reason.as_ref().into()
        })
        .column(Column::text("isolate").minor(), |gc, &index| {
            gc.pauses[index].thread.isolate.as_ref().into()
        })
        .column(
            Column::micros("external_us").titled("In callbacks").minor(),
            |gc, &index| gc.pauses[index].external_us.into(),
        )
        .column(Column::plain("pid").reports_only(), |gc, &index| {
            gc.pauses[index].thread.pid.into()
        })
        .about(move |_, _| Some(summary.clone()));
    Ok(captioned(context, Sheet::of(table)))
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
    let rank = |key| time(key).totalled(Total::Blank);
    let table = Table::new((), pause_kinds(context))
        .column(Column::text("kind").identity(), |(), pauses| {
            pauses.kind.name().into()
        })
        .column(Column::count("count").measure(), |(), pauses| {
            pauses.count().into()
        })
        .column(time("total_us").sorted(), |(), pauses| {
            pauses.total_us().into()
        })
        .column(rank("p50_us"), |(), pauses| pauses.percentile_us(50).into())
        .column(rank("p99_us"), |(), pauses| pauses.percentile_us(99).into())
        .column(rank("max_us"), |(), pauses| pauses.longest_us().into());
    Ok(captioned(context, Sheet::of(table).with_total()))
}
