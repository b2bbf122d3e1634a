//! The zoom, the chunk cursor and the selected range of a timeline.

use std::cmp::Reverse;

use crate::base::TimeRange;
use crate::views::Timeline;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TimeCursor {
    /// What filters the screen: the cursor's chunk, or the stretch from the anchor to it.
    pub range: Option<TimeRange>,
    /// The stretch in view. `None` for the whole timeline.
    zoom: Option<TimeRange>,
    /// A time and not a chunk, since the chunks change with the zoom and the width.
    cursor: Option<u64>,
    /// Where a range that is still being selected starts.
    anchor: Option<TimeRange>,
}

/// A stretch of time, cut into equal chunks.
#[derive(Clone, Copy)]
pub struct Chunks {
    pub window: TimeRange,
    pub count: usize,
}

impl Chunks {
    /// Both ends are included, so this can be one more than a `u64` holds.
    fn length(self) -> u128 {
        u128::from(self.window.end - self.window.start) + 1
    }

    pub fn get(self, chunk: usize) -> TimeRange {
        let offset = |chunk: usize| (chunk as u128 * self.length()).div_ceil(self.count as u128);
        let start = offset(chunk);
        let end = offset(chunk + 1) - 1;
        TimeRange {
            start: self.window.start.saturating_add(start as u64),
            end: self.window.start.saturating_add(end as u64),
        }
    }

    /// The index of the chunk that holds the time.
    pub fn holding(self, time: u64) -> Option<usize> {
        if !self.window.contains(time) {
            return None;
        }
        let offset = u128::from(time - self.window.start);
        Some((offset * self.count as u128 / self.length()) as usize)
    }

    fn range_holding(self, time: u64) -> Option<TimeRange> {
        self.holding(time).map(|chunk| self.get(chunk))
    }

    pub fn duration_us(self) -> f64 {
        self.length() as f64 / self.count as f64
    }
}

impl TimeCursor {
    pub fn selecting(range: Option<TimeRange>) -> Self {
        Self {
            range,
            ..Self::default()
        }
    }

    pub fn is_selecting(self) -> bool {
        self.anchor.is_some()
    }

    pub fn clear(&mut self) {
        *self = Self {
            zoom: self.zoom,
            ..Self::default()
        };
    }

    /// One chunk for each of `width` cells.
    pub fn chunks(self, timeline: &Timeline, width: usize) -> Chunks {
        Chunks {
            window: self.zoom.unwrap_or(timeline.span),
            count: width.max(1),
        }
    }

    /// The cursor's chunk or, for a range that was given as a flag, that range.
    fn current(self, chunks: Chunks) -> Option<TimeRange> {
        self.cursor
            .and_then(|time| chunks.range_holding(time))
            .or(self.range)
    }

    /// By a number of chunks, and then on to one that has events.
    pub fn leap(&mut self, timeline: &Timeline, width: usize, distance: isize) {
        let chunks = self.chunks(timeline, width);
        let entry = if distance > 0 {
            chunks.window.start
        } else {
            chunks.window.end
        };
        let from = self.current(chunks).map_or(entry, |current| current.start);
        let offset = (chunks.duration_us() * distance as f64) as i64;
        let target = from
            .saturating_add_signed(offset)
            .clamp(timeline.span.start, timeline.span.end);
        let later = timeline.event_after(target.saturating_sub(1));
        let earlier = timeline.event_before(target.saturating_add(1));
        let event = if distance > 0 {
            later.or(earlier)
        } else {
            earlier.or(later)
        };
        self.move_to(timeline, width, event.unwrap_or(target));
    }

    pub fn step_to_peak(&mut self, timeline: &Timeline, width: usize, step: isize) {
        let chunks = self.chunks(timeline, width);
        let heights: Vec<_> = (0..chunks.count)
            .map(|chunk| timeline.height(chunks.get(chunk)))
            .collect();
        let current = self.cursor.and_then(|time| chunks.holding(time));
        if let Some(peak) = next_peak(&heights, current, step) {
            self.move_to(timeline, width, chunks.get(peak).start);
        }
    }

    pub fn step_to_marker(&mut self, timeline: &Timeline, width: usize, is_forward: bool) {
        let current = self.current(self.chunks(timeline, width));
        let marker = if is_forward {
            timeline.marker_after(current.map(|current| current.end))
        } else {
            timeline.marker_before(current.map(|current| current.start))
        };
        if let Some(time) = marker {
            self.move_to(timeline, width, time);
        }
    }

    /// To the nearest chunk that has events.
    pub fn step(&mut self, timeline: &Timeline, width: usize, is_forward: bool) {
        let chunks = self.chunks(timeline, width);
        let current = self.current(chunks);
        let window = chunks.window;
        // With nothing selected, the first step enters the window from one of its ends.
        let next = match (current, is_forward) {
            (Some(current), true) => timeline.event_after(current.end),
            (Some(current), false) => timeline.event_before(current.start),
            (None, true) if window.start > 0 => timeline.event_after(window.start - 1),
            (None, true) => Some(timeline.span.start),
            (None, false) => timeline.event_before(window.end.saturating_add(1)),
        };
        if let Some(time) = next {
            self.move_to(timeline, width, time);
        }
    }

    /// A zoomed window follows the cursor.
    pub fn move_to(&mut self, timeline: &Timeline, width: usize, time: u64) {
        if let Some(zoom) = self.zoom
            && !zoom.contains(time)
        {
            self.zoom = window_around(time, zoom.end - zoom.start, timeline.span);
        }
        let Some(chunk) = self.chunks(timeline, width).range_holding(time) else {
            return;
        };
        let anchor = self.anchor.unwrap_or(chunk);
        self.cursor = Some(time);
        self.range = Some(TimeRange {
            start: anchor.start.min(chunk.start),
            end: anchor.end.max(chunk.end),
        });
    }

    /// A new range starts at the cursor, or else at `focus`.
    pub fn toggle_selection(&mut self, timeline: &Timeline, width: usize, focus: Option<u64>) {
        if self.is_selecting() {
            self.anchor = None;
            return;
        }
        let window = self.chunks(timeline, width).window;
        self.move_to(
            timeline,
            width,
            self.cursor.or(focus).unwrap_or(window.start),
        );
        self.anchor = self.range;
    }

    /// By a factor of two, around the cursor or else `focus`, down to a microsecond for each chunk.
    pub fn zoom(&mut self, timeline: &Timeline, width: usize, is_inward: bool, focus: Option<u64>) {
        let TimeRange { start, end } = self.chunks(timeline, width).window;
        let length = if is_inward {
            ((end - start) / 2).max(width as u64)
        } else {
            (end - start).saturating_mul(2).saturating_add(1)
        };
        let centre = self.cursor.or(focus).unwrap_or(start.midpoint(end));
        self.zoom = window_around(centre, length, timeline.span);
    }
}

/// The peaks are ranked from the tallest down. From one of them this steps along that ranking, and from any other bar
/// it goes to the tallest.
pub fn next_peak(heights: &[u64], current: Option<usize>, step: isize) -> Option<usize> {
    let is_peak = |&bar: &usize| {
        let before = bar.checked_sub(1).map_or(0, |before| heights[before]);
        let after = heights.get(bar + 1).copied().unwrap_or(0);
        heights[bar] > before && heights[bar] >= after
    };
    let mut peaks: Vec<_> = (0..heights.len()).filter(is_peak).collect();
    peaks.sort_by_key(|&bar| Reverse(heights[bar]));
    let rank = match peaks.iter().position(|&bar| Some(bar) == current) {
        Some(rank) => rank.checked_add_signed(step)?,
        None => 0,
    };
    peaks.get(rank).copied()
}

/// A window within the span, as nearly centred as it can be. `None` if it would be the whole span.
fn window_around(centre: u64, length: u64, span: TimeRange) -> Option<TimeRange> {
    if length >= span.end - span.start {
        return None;
    }
    let start = centre
        .saturating_sub(length / 2)
        .clamp(span.start, span.end - length);
    Some(TimeRange {
        start,
        end: start + length,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timeline() -> Timeline {
        Timeline::counting("", &[], [0, 5, 42, 99].map(|time| ("events", time)))
    }

    #[test]
    fn stepping_skips_empty_chunks_and_an_anchor_stretches_the_range() {
        let timeline = timeline();
        let mut cursor = TimeCursor::default();
        cursor.step(&timeline, 10, true);
        cursor.step(&timeline, 10, true);
        assert_eq!(cursor.range, Some(TimeRange { start: 40, end: 49 }));
        cursor.toggle_selection(&timeline, 10, None);
        cursor.step(&timeline, 10, true);
        assert_eq!(cursor.range, Some(TimeRange { start: 40, end: 99 }));
    }

    #[test]
    fn peaks_are_visited_from_the_tallest_down_and_a_slope_is_none() {
        let heights = [3, 0, 5, 9, 7, 0, 4];
        let visited: Vec<_> = std::iter::successors(next_peak(&heights, None, 1), |&bar| {
            next_peak(&heights, Some(bar), 1)
        })
        .collect();
        assert_eq!(visited, [3, 6, 0]);
        assert_eq!(next_peak(&heights, Some(0), -1), Some(6));
    }

    #[test]
    fn a_leap_lands_on_the_next_event_and_stops_at_the_last() {
        let timeline = timeline();
        let mut cursor = TimeCursor::default();
        let mut leap = |distance| {
            cursor.leap(&timeline, 10, distance);
            cursor.range.unwrap().start
        };
        assert_eq!([leap(3), leap(9), leap(9), leap(-3)], [40, 90, 90, 40]);
    }

    #[test]
    fn a_zoomed_window_follows_the_cursor_and_zooms_back_out() {
        let timeline = timeline();
        let mut cursor = TimeCursor::default();
        cursor.zoom(&timeline, 10, true, Some(0));
        assert_eq!(
            cursor.chunks(&timeline, 10).window,
            TimeRange { start: 0, end: 49 }
        );
        for _ in 0..4 {
            cursor.step(&timeline, 10, true);
        }
        assert_eq!(cursor.range, Some(TimeRange { start: 95, end: 99 }));
        cursor.zoom(&timeline, 10, false, None);
        assert_eq!(cursor.chunks(&timeline, 10).window, timeline.span);
    }
}
