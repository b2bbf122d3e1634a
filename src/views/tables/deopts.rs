//! Every deoptimization.

use anyhow::Result;

use crate::table::{Column, Tone};
use crate::v8log::{Deopt, Log, Origin};
use crate::views::shared::{Table, charts};
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "deopts",
    Screen::Deopts,
    Need::Deopts,
    build,
    "Optimized code that was thrown away, with the reason",
)
.grouped_by(&["function", "position", "reason", "time"])
.charted(|context| {
    let log = context.log();
    charts::log_events(
        context,
        "Deopts",
        log.deopts
            .iter()
            .map(|deopt| (origin(log, deopt), &log.strings[deopt.kind], deopt.time)),
    )
});

/// A runtime function that was inlined into the program's code is the program's concern.
fn origin(log: &Log, deopt: &Deopt) -> Origin {
    deopt
        .frames
        .iter()
        .map(|&(script, _)| log.origin_of_script(script))
        .min()
        .unwrap_or(Origin::Runtime)
}

fn build(context: &Context) -> Result<Sheet> {
    let log = context.log();
    let in_range = (0..log.deopts.len()).filter(|&index| context.in_range(log.deopts[index].time));
    let (mut rows, hidden) = context.scoped(in_range, |&index| origin(log, &log.deopts[index]));
    let is_tier_up = |log: &Log, index: usize| log.deopts[index].is_tier_up(&log.strings);
    if context.is_screen && VIEW.grouping(context) != Some("time") {
        rows.sort_by_key(|&index| is_tier_up(log, index));
    }
    let faults = Column {
        is_default_sort: context.is_screen && VIEW.grouping(context) != Some("time"),
        ..Column::count("faults").measure()
    };
    let table = Table::new(log.clone(), rows)
        .column(Column::text("reason").identity().toned(), |log, &index| {
            log.strings[log.deopts[index].reason].into()
        })
        .column(faults, move |log, &index| {
            u32::from(!is_tier_up(log, index)).into()
        })
        .column(Column::text("function").identity(), |log, &index| {
            log.deopts[index]
                .code
                .map(|code| log.function_name(log.code[code].function))
                .into()
        })
        .located("At", |log, &index| log.deopt_location(&log.deopts[index]))
        .column(Column::path("position").hidden(), |log, &index| {
            log.deopt_location(&log.deopts[index]).short().into()
        })
        .column(Column::moment("time_us"), |log, &index| {
            log.deopts[index].time.into()
        })
        .column(Column::text("kind").identity().minor(), |log, &index| {
            log.strings[log.deopts[index].kind].into()
        })
        .column(Column::text("tier").minor(), |log, &index| {
            log.deopts[index]
                .code
                .and_then(|code| Some(log.code[code].tier?.name()))
                .into()
        })
        .column(Column::text("inlined_at").data_only(), |log, &index| {
            let callers = log.deopts[index]
                .frames
                .iter()
                .skip(1)
                .map(|&(script, spot)| log.locate(script, spot).full());
            callers
                .reduce(|inner, outer| format!("{inner}, {outer}"))
                .into()
        })
        .toned(move |log, &index| {
            if is_tier_up(log, index) {
                Tone::Dim
            } else {
                Tone::Plain
            }
        })
        .about(|_, &index| Some(Subject::Deopt(index)));
    Ok(Sheet::of(table).hiding(hidden))
}
