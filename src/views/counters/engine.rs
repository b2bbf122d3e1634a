//! V8's own time, from ticks. It stands in for the runtime call statistics that Node 16 and later lack.

use anyhow::Result;

use crate::base::Owned;
use crate::base::units::share;
use crate::load::Data;
use crate::table::{Column, Total};
use crate::views::profile::chart;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static ENGINE: View = View::new(
    "engine",
    Data::LoggedTicks,
    build,
    "The ticks of each built-in and native function, by part of V8",
)
.grouped_by(&["group", "function"])
.charted(chart);

fn build(context: &Context) -> Result<Sheet> {
    let profile = context.profile();
    let in_range = profile
        .samples
        .iter()
        .filter(|sample| context.in_range(sample.time));
    let whole = profile.measure(in_range.map(|sample| sample.weight).sum());
    let is_screen = context.is_screen;
    let table = Table::new(
        profile.clone(),
        profile.engine_ticks(|time| context.in_range(time)),
    )
    .column(
        Column::text("name").identity(),
        |profile, &((function, _), _)| profile.functions[function].label().into(),
    )
    .column(
        Column::text("group").identity(),
        move |_, ((_, group), _)| {
            if is_screen {
                format!("{}: {}", group.name(), group.meaning()).into()
            } else {
                group.name().into()
            }
        },
    )
    .column(
        Column::count("ticks").measure().sorted(),
        |_, &(_, weight)| weight.ticks.into(),
    )
    .column(
        Column::percent("share").totalled(Total::Sum),
        move |profile, &(_, weight)| share(profile.measure(weight), whole).into(),
    )
    .bar(|&(_, weight)| weight.ticks)
    .about(|profile, &((function, _), _)| Some(Subject::Function(Owned::new(profile, function))));
    Ok(Sheet::of(table).with_total())
}
