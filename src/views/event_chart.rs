//! The timeline above the tables of a log or a profile. All tables of one file have the same axis and markers.

use super::chart::Palette;
use super::{Chart, Context, Marker, Timeline};
use crate::load::File;
use crate::source::Origin;

pub struct ChartEvent<'a> {
    pub origin: Origin,
    pub series: &'a str,
    pub time: u64,
}

/// Counts the events that are in scope or, if none is, all of them.
pub fn event_chart<'a>(
    context: &Context,
    title: &str,
    palette: Palette,
    events: impl Iterator<Item = ChartEvent<'a>> + Clone,
) -> Chart {
    let shows_all = !events.clone().any(|event| context.in_scope(event.origin));
    let shown = context
        .cancellation
        .watch(events)
        .filter(|event| shows_all || context.in_scope(event.origin));
    let timeline = Timeline::counting(
        title,
        palette,
        shown.map(|event| (event.series, event.time)),
    );

    let markers = markers(&context.file);
    let timeline = timeline
        .reaching(ends_of_run(&context.file))
        .reaching(markers.iter().map(|&(time, _)| time));
    Chart::Timeline(timeline.marking(markers.into_iter()))
}

fn ends_of_run(file: &File) -> Vec<u64> {
    let mut times = Vec::new();
    if let Some(log) = &file.log {
        times.extend(log.start_time());
        times.push(log.end_time);
    }
    if let Some(profile) = &file.profile
        && profile.has_clock
    {
        let ends = [profile.samples.first(), profile.samples.last()];
        times.extend(ends.into_iter().flatten().map(|sample| sample.time));
    }
    times
}

fn markers(file: &File) -> Vec<(u64, Marker)> {
    let mut markers = Vec::new();
    if let Some(log) = &file.log {
        let faults = log
            .deopts
            .iter()
            .filter(|deopt| !deopt.is_tier_up() && !log.has_untimed_deopts);
        markers.extend(faults.map(|deopt| (deopt.time, Marker::Deopt)));
        markers.extend(log.timers.iter().map(|timer| (timer.start, Marker::Timer)));
        let cuts = file.gaps().into_iter().filter_map(|gap| gap.time);
        markers.extend(
            cuts.filter(|&time| time <= log.end_time)
                .map(|time| (time, Marker::Cut)),
        );
    }
    if let Some(profile) = &file.profile
        && profile.has_clock
    {
        let episodes = profile.episodes();
        markers.extend(
            episodes
                .long_collections
                .iter()
                .map(|range| (range.start, Marker::Collection)),
        );
        markers.extend(
            file.stalls()
                .iter()
                .map(|stall| (stall.range.start, Marker::Stall)),
        );
    }
    markers
}
