//! Timer events by name.

use anyhow::Result;

use crate::base::fold_in_order;
use crate::table::Column;
use crate::v8log::Origin;
use crate::views::shared::{Table, charts};
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "timers",
    Screen::Profile,
    Need::Timers,
    build,
    "V8's timer events by name; they nest, so totals overlap",
)
.charted(|context| {
    let log = context.log();
    charts::log_events(
        context,
        "Timer events",
        log.timers
            .iter()
            .map(|timer| (Origin::App, &log.strings[timer.name], timer.start)),
    )
});

fn build(context: &Context) -> Result<Sheet> {
    let log = context.log();
    let spans = log
        .timers
        .iter()
        .filter(|timer| context.in_range(timer.start))
        .map(|timer| (timer.name, timer.duration));
    let totals = fold_in_order(spans, |(count, total): &mut (u64, u64), duration| {
        (*count, *total) = (*count + 1, total.saturating_add(duration))
    });
    let table = Table::new(log.clone(), totals)
        .column(Column::text("name").identity(), |log, &(name, _)| {
            log.strings[name].into()
        })
        .column(Column::count("count").measure(), |_, &(_, (count, _))| {
            count.into()
        })
        .column(
            Column::micros("total_us").measure().sorted(),
            |_, &(_, (_, total))| total.into(),
        )
        .bar(|&(_, (_, total))| total);
    Ok(Sheet::of(table))
}
