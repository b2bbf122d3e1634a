//! Timer events by name.

use anyhow::Result;

use crate::load::Data;
use crate::source::Origin;
use crate::table::Column;
use crate::views::event_chart::{ChartEvent, event_chart};
use crate::views::{Chart, Context, Sheet, Table, View};

pub static TIMERS: View = View::new(
    "timers",
    Data::Timers,
    build,
    "V8's timer events by name; they nest, so totals overlap",
)
.charted(chart);

fn chart(context: &Context) -> Chart {
    let log = context.log();
    let events = log.timers.iter().map(|timer| ChartEvent {
        origin: Origin::App,
        series: &log.strings[timer.name],
        time: timer.start,
    });
    event_chart(context, "Timer events", &[], events)
}

fn build(context: &Context) -> Result<Sheet> {
    let log = context.log();
    let table = Table::new(log.clone(), log.tally_timers(|time| context.in_range(time)))
        .column(Column::text("name").identity(), |log, &(name, _)| {
            log.strings[name].into()
        })
        .column(Column::count("count").measure(), |_, (_, tally)| {
            tally.count.into()
        })
        .column(
            Column::micros("total_us").measure().sorted(),
            |_, (_, tally)| tally.total_us.into(),
        )
        .bar(|(_, tally)| tally.total_us);
    Ok(Sheet::of(table))
}
