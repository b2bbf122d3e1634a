//! The data behind the chart above a table.

use super::TimeRange;
use crate::base::group_in_order;
use crate::table::Format;

pub enum Chart {
    Timeline(Timeline),
    Collections(Collections),
}

impl Chart {
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Timeline(timeline) => timeline.series.is_empty(),
            Self::Collections(collections) => collections.bars.is_empty(),
        }
    }
}

/// Events over time. Asking about any stretch takes logarithmic time, so it can be cut into chunks as it is drawn.
pub struct Timeline {
    pub title: String,
    pub span: TimeRange,
    /// Of the heights.
    pub format: Format,
    /// A stretch is as high as its highest event, not their sum.
    pub is_gauge: bool,
    series: Vec<Series>,
    /// By time.
    markers: Vec<(u64, Marker)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Marker {
    Timer,
    Deopt,
}

struct Series {
    name: String,
    /// Sorted.
    times: Vec<u64>,
    /// Empty if every event counts 1.
    weights: Vec<u64>,
}

impl Timeline {
    pub fn counting<'a>(title: &str, events: impl IntoIterator<Item = (&'a str, u64)>) -> Self {
        let series = group_in_order(events).into_iter().map(|(name, mut times)| {
            times.sort_unstable();
            Series {
                name: name.to_owned(),
                times,
                weights: Vec::new(),
            }
        });
        Self::of(title, Format::Count, series.collect())
    }

    /// Each event is a time and a weight.
    pub fn weighing<'a>(
        title: &str,
        format: Format,
        events: impl IntoIterator<Item = (&'a str, (u64, u64))>,
    ) -> Self {
        let series = group_in_order(events)
            .into_iter()
            .map(|(name, mut events)| {
                events.sort_unstable();
                let (times, weights) = events.into_iter().unzip();
                Series {
                    name: name.to_owned(),
                    times,
                    weights,
                }
            });
        Self::of(title, format, series.collect())
    }

    fn of(title: &str, format: Format, series: Vec<Series>) -> Self {
        let start = series
            .iter()
            .filter_map(|series| series.times.first())
            .min()
            .copied()
            .unwrap_or(0);
        let end = series
            .iter()
            .filter_map(|series| series.times.last())
            .max()
            .copied()
            .unwrap_or(0);
        Self {
            title: title.to_owned(),
            span: TimeRange { start, end },
            format,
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

    /// Each series that has anything in the range, highest first.
    pub fn breakdown(&self, range: TimeRange) -> Vec<(&str, u64)> {
        let mut parts: Vec<_> = self
            .series
            .iter()
            .map(|series| (series.name.as_str(), self.measure(series, range)))
            .collect();
        parts.retain(|&(_, height)| height > 0);
        parts.sort_by_key(|&(_, height)| std::cmp::Reverse(height));
        parts
    }

    pub fn height(&self, range: TimeRange) -> u64 {
        self.combine(self.series.iter().map(|series| self.measure(series, range)))
    }

    /// The time of the nearest event after `time`, or before it.
    pub fn neighbour(&self, time: u64, is_forward: bool) -> Option<u64> {
        let times = self.series.iter().map(|series| &series.times);
        if is_forward {
            times
                .filter_map(|times| times.get(times.partition_point(|&other| other <= time)))
                .min()
                .copied()
        } else {
            times
                .filter_map(|times| times[..times.partition_point(|&other| other < time)].last())
                .max()
                .copied()
        }
    }

    /// The most important marker in the range.
    pub fn marker(&self, range: TimeRange) -> Option<Marker> {
        const MOST_LOOKED_AT: usize = 1000;
        let from = self
            .markers
            .partition_point(|&(time, _)| time < range.start);
        self.markers[from..]
            .iter()
            .take(MOST_LOOKED_AT)
            .take_while(|&&(time, _)| time <= range.end)
            .map(|&(_, marker)| marker)
            .max()
    }

    fn measure(&self, series: &Series, range: TimeRange) -> u64 {
        let from = series.times.partition_point(|&time| time < range.start);
        let to = series
            .times
            .partition_point(|&time| time <= range.end)
            .max(from);
        if series.weights.is_empty() {
            (to - from) as u64
        } else {
            self.combine(series.weights[from..to].iter().copied())
        }
    }

    fn combine(&self, heights: impl Iterator<Item = u64>) -> u64 {
        heights.fold(
            0,
            if self.is_gauge {
                u64::max
            } else {
                u64::saturating_add
            },
        )
    }
}

/// Live bytes at each collection, stacked by group.
#[derive(Default)]
pub struct Collections {
    pub title: String,
    /// From the bottom up.
    pub groups: Vec<&'static str>,
    pub bars: Vec<Bar>,
    pub peak: usize,
}

pub struct Bar {
    pub label: String,
    /// `None` for an incomplete collection, which is no smaller heap.
    pub bytes: Option<Vec<u64>>,
}
