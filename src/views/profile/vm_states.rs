//! Ticks by what V8 was doing.

use anyhow::Result;

use super::chart;
use crate::base::units::share;
use crate::load::Data;
use crate::table::Column;
use crate::views::{Context, Sheet, Table, View};

pub static VM_STATES: View = View::new(
    "vm-states",
    Data::Ticks,
    build,
    "Ticks by what V8 was doing: JavaScript, GC, compiling",
)
.charted(chart);

fn build(context: &Context) -> Result<Sheet> {
    let profile = context.profile();
    let states = profile.ticks_by_state(|time| context.in_range(time));
    let all_ticks = states.iter().map(|(_, ticks)| ticks).sum();
    let table = Table::new(profile.clone(), states)
        .column(Column::text("state").identity(), |_, (state, _)| {
            state.name().into()
        })
        .column(
            Column::count("ticks").measure().sorted(),
            |_, &(_, ticks)| ticks.into(),
        )
        .column(Column::percent("share"), move |_, &(_, ticks)| {
            share(ticks, all_ticks).into()
        })
        .column(Column::micros("sampled_us"), |profile, &(_, ticks)| {
            profile
                .interval_us
                .map(|interval| interval.saturating_mul(ticks))
                .into()
        })
        .bar(|&(_, ticks)| ticks);
    Ok(Sheet::of(table))
}
