//! Events over time. The events of any stretch are found by binary search, so it can be cut into chunks as it is drawn.

use std::cmp::Reverse;

use super::part::BarPart;
use crate::base::{TimeRange, group_in_order};
use crate::table::{Hue, Notation};

/// Bounds the work for one cell of a frame, since a log can have millions of timers.
const MOST_MARKERS_SEARCHED: usize = 1000;
/// For the largest series of a timeline that has no palette.
const HUES_BY_RANK: [Hue; 5] = [Hue::Blue, Hue::Magenta, Hue::Cyan, Hue::Green, Hue::Yellow];
const REST: &str = "other";

/// The series that always have the same hue, from the bottom of a bar up. It is empty where the file names the series.
pub type Palette<'a> = &'a [(&'a str, Hue)];

pub struct Timeline {
    pub title: String,
    pub span: TimeRange,
    /// Of the heights.
    pub notation: Notation,
    /// A stretch is as high as its highest event, not their sum.
    is_gauge: bool,
    /// From the bottom of a bar up.
    series: Vec<ChartSeries>,
    /// Each with its time, and sorted by that.
    markers: Vec<(u64, Marker)>,
}

/// In rising order of importance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Marker {
    Timer,
    Deopt,
    Collection,
    Stall,
    /// Some kind of record is no longer logged from here on.
    Cut,
}

struct ChartSeries {
    name: String,
    hue: Hue,
    /// Sorted.
    times: Vec<u64>,
    /// One for each time, or empty if every event counts 1.
    weights: Vec<u64>,
}

impl ChartSeries {
    fn count_before(&self, time: u64) -> usize {
        self.times.partition_point(|&other| other < time)
    }

    fn count_up_to(&self, time: u64) -> usize {
        self.times.partition_point(|&other| other <= time)
    }
}

/// Each series with its hue and its sorted events. Those that get no hue of their own become one.
fn coloured<'a, Event: Ord>(
    palette: Palette,
    events: impl IntoIterator<Item = (&'a str, Event)>,
) -> Vec<(&'a str, Hue, Vec<Event>)> {
    let mut groups = group_in_order(events);
    let place_in_palette = |name| palette.iter().position(|&(listed, _)| listed == name);
    groups.sort_by_key(|(name, events)| (place_in_palette(*name), Reverse(events.len())));
    let mut series = Vec::new();
    let mut rest = Vec::new();
    for (rank, (name, events)) in groups.into_iter().enumerate() {
        let hue = match palette {
            [] => HUES_BY_RANK.get(rank).copied(),
            _ => place_in_palette(name).map(|place| palette[place].1),
        };
        match hue {
            Some(hue) => series.push((name, hue, events)),
            None => rest.extend(events),
        }
    }
    if !rest.is_empty() {
        series.push((REST, Hue::Grey, rest));
    }
    for (_, _, events) in &mut series {
        events.sort_unstable();
    }
    series
}

impl Timeline {
    /// Each event is the name of its series and a time.
    pub fn counting<'a>(
        title: &str,
        palette: Palette,
        events: impl IntoIterator<Item = (&'a str, u64)>,
    ) -> Self {
        let series = coloured(palette, events)
            .into_iter()
            .map(|(name, hue, times)| ChartSeries {
                name: name.to_owned(),
                hue,
                times,
                weights: Vec::new(),
            });
        Self::new(title, Notation::Count, series.collect())
    }

    /// Each event is the name of its series, then a time and a weight.
    pub fn weighing<'a>(
        title: &str,
        notation: Notation,
        events: impl IntoIterator<Item = (&'a str, (u64, u64))>,
    ) -> Self {
        let series = coloured(&[], events)
            .into_iter()
            .map(|(name, hue, events)| {
                let (times, weights) = events.into_iter().unzip();
                ChartSeries {
                    name: name.to_owned(),
                    hue,
                    times,
                    weights,
                }
            });
        Self::new(title, notation, series.collect())
    }

    fn new(title: &str, notation: Notation, series: Vec<ChartSeries>) -> Self {
        let first_times = series.iter().filter_map(|series| series.times.first());
        let last_times = series.iter().filter_map(|series| series.times.last());
        let span = TimeRange {
            start: first_times.min().copied().unwrap_or(0),
            end: last_times.max().copied().unwrap_or(0),
        };
        Self {
            title: title.to_owned(),
            span,
            notation,
            is_gauge: false,
            series,
            markers: Vec::new(),
        }
    }

    pub fn into_gauge(self) -> Self {
        Self {
            is_gauge: true,
            ..self
        }
    }

    pub fn marking(self, markers: impl Iterator<Item = (u64, Marker)>) -> Self {
        let mut markers: Vec<_> = markers.collect();
        markers.sort_unstable();
        Self { markers, ..self }
    }

    /// Makes the timeline reach these times, though no event does.
    pub fn reaching(mut self, times: impl IntoIterator<Item = u64>) -> Self {
        for time in times {
            self.span.start = self.span.start.min(time);
            self.span.end = self.span.end.max(time);
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.series.is_empty()
    }

    /// Each series that has anything in the range, from the bottom up. Of a gauge, only the highest.
    pub fn parts(&self, range: TimeRange) -> Vec<BarPart<'_>> {
        let all = self.series.iter().map(|series| BarPart {
            name: &series.name,
            hue: series.hue,
            height: self.measure(series, range),
        });
        let parts = all.filter(|part| part.height > 0);
        if self.is_gauge {
            return Vec::from_iter(parts.max_by_key(|part| part.height));
        }
        parts.collect()
    }

    pub fn height(&self, range: TimeRange) -> u64 {
        self.combine(self.series.iter().map(|series| self.measure(series, range)))
    }

    /// The time of the first event after `time`.
    pub fn event_after(&self, time: u64) -> Option<u64> {
        self.series
            .iter()
            .filter_map(|series| series.times.get(series.count_up_to(time)))
            .min()
            .copied()
    }

    /// The time of the last event before `time`.
    pub fn event_before(&self, time: u64) -> Option<u64> {
        self.series
            .iter()
            .filter_map(|series| series.times[..series.count_before(time)].last())
            .max()
            .copied()
    }

    pub fn has_markers(&self) -> bool {
        !self.markers.is_empty()
    }

    /// The time of the first marker after `time`, or of the very first.
    pub fn marker_after(&self, time: Option<u64>) -> Option<u64> {
        let index = self
            .markers
            .partition_point(|&(other, _)| Some(other) <= time);
        self.markers.get(index).map(|&(time, _)| time)
    }

    /// The time of the last marker before `time`, or of the very last.
    pub fn marker_before(&self, time: Option<u64>) -> Option<u64> {
        let count = self
            .markers
            .partition_point(|&(other, _)| time.is_none_or(|time| other < time));
        self.markers[..count].last().map(|&(time, _)| time)
    }

    /// The most important marker in the range.
    pub fn marker(&self, range: TimeRange) -> Option<Marker> {
        let first = self
            .markers
            .partition_point(|&(time, _)| time < range.start);
        self.markers[first..]
            .iter()
            .take(MOST_MARKERS_SEARCHED)
            .take_while(|&&(time, _)| time <= range.end)
            .map(|&(_, marker)| marker)
            .max()
    }

    fn measure(&self, series: &ChartSeries, range: TimeRange) -> u64 {
        let start = series.count_before(range.start);
        // With more chunks than microseconds, a chunk can end before it starts.
        let end = series.count_up_to(range.end).max(start);
        if series.weights.is_empty() {
            (end - start) as u64
        } else {
            self.combine(series.weights[start..end].iter().copied())
        }
    }

    fn combine(&self, heights: impl Iterator<Item = u64>) -> u64 {
        if self.is_gauge {
            heights.max().unwrap_or(0)
        } else {
            heights.fold(0, u64::saturating_add)
        }
    }
}
