//! What blocked the event loop.

use anyhow::Result;

use super::chart;
use crate::findings::{RankedFinding, StallFigures};
use crate::load::Data;
use crate::table::Column;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static STALLS: View = View::new(
    "stalls",
    Data::Ticks,
    build,
    "What blocked the event loop for 50 ms or more, by line",
)
.charted(chart);

fn build(context: &Context) -> Result<Sheet> {
    let stalls = context
        .analysis
        .findings
        .stalls(&context.file, context.settings.range)?;
    let with_figures = |ranked: RankedFinding| -> Option<(StallFigures, RankedFinding)> {
        Some((ranked.finding.stall()?.clone(), ranked))
    };
    let table = Table::new((), stalls.into_iter().filter_map(with_figures))
        .column(Column::text("function").identity(), |(), (_, ranked)| {
            ranked.finding.function_name().into()
        })
        .on_line("At", |(), (_, ranked)| ranked.finding.location().clone())
        .column(Column::count("count").measure(), |(), (stall, _)| {
            stall.count.into()
        })
        .column(
            Column::micros("longest_us").titled("Longest").measure(),
            |(), (stall, _)| stall.longest_us.into(),
        )
        .column(
            Column::micros("total_us")
                .titled("Total")
                .measure()
                .sorted(),
            |(), (stall, _)| stall.total_us.into(),
        )
        .bar(|(stall, _)| stall.total_us)
        .about(|(), (_, ranked)| Some(Subject::Finding(ranked.clone())));
    Ok(Sheet::of(table).or_say(if context.profile().has_clock {
        "After start-up, no turn of the event loop took 50 ms."
    } else {
        "This profile has no times."
    }))
}
