//! Ticks by what V8 was doing.

use anyhow::Result;

use super::chart;
use crate::base::units::share;
use crate::load::Data;
use crate::profile::Unit;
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
    let is_selected = |time| !profile.has_clock || context.in_range(time);
    let states = profile.weigh_by(|sample| is_selected(sample.time).then_some(sample.state));
    let whole = profile.measure(states.iter().map(|&(_, weight)| weight).sum());
    let table = Table::new(profile.clone(), states)
        .column(Column::text("state").identity(), |_, (state, _)| {
            state.name().into()
        })
        .column(
            Column::count("ticks").measure().sorted(),
            |_, (_, weight)| weight.ticks.into(),
        )
        .column(Column::percent("share"), move |profile, &(_, weight)| {
            share(profile.measure(weight), whole).into()
        })
        .column(Column::micros("sampled_us"), |profile, &(_, weight)| {
            profile.amount_in(Unit::Micros, weight).into()
        })
        .bar(|(_, weight)| weight.ticks);
    Ok(Sheet::of(table))
}
