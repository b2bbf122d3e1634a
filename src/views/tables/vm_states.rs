//! Ticks by what V8 was doing.

use anyhow::Result;

use crate::base::tally;
use crate::base::units::share;
use crate::table::Column;
use crate::views::shared::{Table, charts};
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "vm-states",
    Screen::Profile,
    Need::Ticks,
    build,
    "Ticks by what V8 was doing: JavaScript, GC, compiling",
)
.charted(charts::ticks);

fn build(context: &Context) -> Result<Sheet> {
    let profile = &context.log().profile;
    let states = tally(
        profile
            .ticks
            .iter()
            .filter(|tick| context.in_range(tick.time))
            .map(|tick| tick.vm_state),
    );
    let (all, interval) = (
        states.iter().map(|(_, ticks)| ticks).sum(),
        profile.interval_us,
    );
    let table = Table::new((), states)
        .column(Column::text("state").identity(), |(), &(state, _)| {
            state.into()
        })
        .column(
            Column::count("ticks").measure().sorted(),
            |(), &(_, ticks)| ticks.into(),
        )
        .column(Column::percent("share"), move |(), &(_, ticks)| {
            share(ticks, all).into()
        })
        .column(Column::micros("sampled_us"), move |(), &(_, ticks)| {
            interval
                .map(|interval| interval.saturating_mul(ticks))
                .into()
        })
        .bar(|&(_, ticks)| ticks);
    Ok(Sheet::of(table))
}
