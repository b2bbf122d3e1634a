//! The data behind the chart above a table.

use crate::base::TimeRange;
use crate::base::group_in_order;
use crate::gc::History;
use crate::table::Notation;

/// Bounds the work for one cell of a frame, since a log can have millions of timers.
const MOST_MARKERS_SEARCHED: usize = 1000;

pub enum Chart {
    Timeline(Timeline),
    Collections(Collections),
    Division(Division),
}

/// How a run divides.
#[derive(Default)]
pub struct Division {
    /// What the whole is, such as how long a run took.
    pub title: String,
    /// Largest first.
    pub parts: Vec<DivisionPart>,
}

pub struct DivisionPart {
    pub name: &'static str,
    pub share: f64,
    /// Chooses its colour.
    pub series: usize,
}

impl Chart {
    /// Whether keys can move through it.
    pub fn has_steps(&self) -> bool {
        !matches!(self, Self::Division(_))
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Timeline(timeline) => timeline.series.is_empty(),
            Self::Collections(collections) => collections.bars.is_empty(),
            Self::Division(division) => division.parts.is_empty(),
        }
    }
}

/// Events over time. The events of any stretch are found by binary search, so it can be cut into chunks as it is drawn.
pub struct Timeline {
    pub title: String,
    pub span: TimeRange,
    /// Of the heights.
    pub notation: Notation,
    /// A stretch is as high as its highest event, not their sum.
    pub is_gauge: bool,
    series: Vec<ChartSeries>,
    /// Each with its time, and sorted by that.
    markers: Vec<(u64, Marker)>,
}

/// In rising order of importance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Marker {
    Timer,
    Deopt,
    /// Some kind of record is no longer logged from here on.
    Cut,
}

struct ChartSeries {
    name: String,
    /// Sorted.
    times: Vec<u64>,
    /// One for each time, or empty if every event counts 1.
    weights: Vec<u64>,
}

impl ChartSeries {
    fn counted(name: &str, mut times: Vec<u64>) -> Self {
        times.sort_unstable();
        Self {
            name: name.to_owned(),
            times,
            weights: Vec::new(),
        }
    }

    /// Each event is a time and a weight.
    fn weighted(name: &str, mut events: Vec<(u64, u64)>) -> Self {
        events.sort_unstable();
        let (times, weights) = events.into_iter().unzip();
        Self {
            name: name.to_owned(),
            times,
            weights,
        }
    }

    fn count_before(&self, time: u64) -> usize {
        self.times.partition_point(|&other| other < time)
    }

    fn count_up_to(&self, time: u64) -> usize {
        self.times.partition_point(|&other| other <= time)
    }
}

impl Timeline {
    /// Each event is the name of its series and a time.
    pub fn counting<'a>(title: &str, events: impl IntoIterator<Item = (&'a str, u64)>) -> Self {
        let series = group_in_order(events)
            .into_iter()
            .map(|(name, times)| ChartSeries::counted(name, times));
        Self::new(title, Notation::Count, series.collect())
    }

    /// Each event is the name of its series, then a time and a weight.
    pub fn weighing<'a>(
        title: &str,
        notation: Notation,
        events: impl IntoIterator<Item = (&'a str, (u64, u64))>,
    ) -> Self {
        let series = group_in_order(events)
            .into_iter()
            .map(|(name, events)| ChartSeries::weighted(name, events));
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

    /// Makes the timeline reach this time, though no event does.
    pub fn reaching(mut self, time: u64) -> Self {
        self.span.end = self.span.end.max(time);
        self
    }

    /// Each series that has anything in the range, highest first.
    pub fn breakdown(&self, range: TimeRange) -> Vec<(&str, u64)> {
        let mut parts: Vec<_> = self
            .series
            .iter()
            .map(|series| (series.name.as_str(), self.measure(series, range)))
            .collect();
        parts.retain(|&(_, height)| height > 0);
        parts.sort_by_cached_key(|&(_, height)| std::cmp::Reverse(height));
        parts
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

/// Live bytes at each collection, stacked by group.
#[derive(Default)]
pub struct Collections {
    pub title: String,
    /// The live bytes of each. `None` for an incomplete collection, whose partial sum would look like a smaller heap.
    pub bars: History,
    /// The index of the bar that is chosen at first.
    pub peak: usize,
    /// That of the collection which the table shows.
    pub chosen_label: String,
    /// Its heap by group. A cell has one colour, so only a whole row can show that in proportion.
    pub division: Division,
}
