//! The timeline above the tables of a log or a profile. It covers the whole run, whatever range is selected.

use super::{Chart, Context, Marker, Timeline};
use crate::source::Origin;

pub struct ChartEvent<'a> {
    pub origin: Origin,
    pub series: &'a str,
    pub time: u64,
}

/// Counts the events that are in scope or, if none is, all of them. The log's deopts, timers and cuts are marked below.
pub fn event_chart<'a>(
    context: &Context,
    title: &str,
    events: impl Iterator<Item = ChartEvent<'a>> + Clone,
) -> Chart {
    let shows_all = !events.clone().any(|event| context.in_scope(event.origin));
    let shown = context
        .cancellation
        .watch(events)
        .filter(|event| shows_all || context.in_scope(event.origin));
    let timeline = Timeline::counting(title, shown.map(|event| (event.series, event.time)));

    let log = context.log();
    let faults = log.deopts.iter().filter(|deopt| !deopt.is_tier_up());
    let deopts = faults.map(|deopt| (deopt.time, Marker::Deopt));
    let timers = log.timers.iter().map(|timer| (timer.start, Marker::Timer));
    let gaps = context.file.gaps();
    let cut_times = gaps.iter().filter_map(|gap| gap.time);
    let cut_times: Vec<_> = cut_times.filter(|&time| time <= log.end_time).collect();
    let cuts = cut_times.iter().map(|&time| (time, Marker::Cut));
    let timeline = timeline.marking(deopts.chain(timers).chain(cuts));
    Chart::Timeline(timeline.reaching(cut_times.iter().copied().max().unwrap_or(0)))
}
