//! Every GC pause.

use anyhow::Result;

use crate::gc::Pause;
use crate::table::Column;
use crate::views::shared::{Table, charts};
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "gc-pauses",
    Screen::Counters,
    Need::Pauses,
    build,
    "Each collection's pause, from --trace-gc or --trace-gc-nvp",
)
.charted(charts::pauses);

fn build(context: &Context) -> Result<Sheet> {
    let gc = context.gc();
    let in_range =
        (0..gc.pauses.len()).filter(|&index| context.in_range(gc.pauses[index].time_ms * 1000));
    let kinds = super::gc_pause_kinds::kinds(context)
        .iter()
        .map(super::gc_pause_kinds::Kind::describe)
        .collect::<Vec<_>>()
        .join("\n");
    let summary = Subject::note("Pauses by kind", kinds, None);
    // The sizes of --trace-gc are rounded to a tenth of a MiB: good to look at, but no data.
    let is_screen = context.is_screen;
    let sizes = move |pause: &Pause| {
        pause
            .exact_bytes
            .or(pause.rounded_bytes.filter(|_| is_screen))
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
