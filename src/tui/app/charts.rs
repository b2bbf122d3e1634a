//! What the keys do to the chart: moving and zooming in time, and choosing collections.

use super::App;
use crate::tui::time_cursor::{TimeCursor, next_peak};
use crate::views::{Chart, Collections, Timeline};

/// A big step crosses this part of the chart.
const LEAPS_ACROSS: usize = 10;

impl App {
    pub fn chart(&self) -> Option<&Chart> {
        self.shown()?.table.sheet.chart.as_ref()
    }

    pub(super) fn collections(&self) -> Option<&Collections> {
        match self.chart()? {
            Chart::Collections(chart) => Some(chart),
            Chart::Timeline(_) | Chart::Division(_) => None,
        }
    }

    fn clock(&self) -> Option<String> {
        self.shown().map(|shown| shown.view.clock(&shown.context))
    }

    /// The zoom and the range of the table that is shown.
    pub fn time(&self) -> TimeCursor {
        self.clock()
            .map(|clock| self.time_on(&clock))
            .unwrap_or_default()
    }

    pub(super) fn time_on(&self, clock: &str) -> TimeCursor {
        let chosen = self.times.get(clock).copied();
        let mut time = chosen.unwrap_or(TimeCursor::selecting(self.initial_range));
        if self.page.ignores_range {
            time.clear();
        }
        time
    }

    pub fn is_narrowed_in_time(&self) -> bool {
        self.page.view.has_clock() && self.time().range.is_some()
    }

    fn set_time(&mut self, time: TimeCursor) {
        let Some(clock) = self.clock() else { return };
        let has_other_range = time.range != self.time().range;
        self.times.insert(clock, time);
        self.page.ignores_range = false;
        if has_other_range {
            // The Types screen shows the collection at the end of the range.
            self.settings.collection = None;
            self.rebuild_in_place();
        }
    }

    pub(super) fn clear_range(&mut self) {
        let mut time = self.time();
        time.clear();
        self.set_time(time);
    }

    /// `change` is given the timeline and its width. False if it changed nothing.
    fn change_time(&mut self, change: impl FnOnce(&mut TimeCursor, &Timeline, usize)) -> bool {
        let Some(Chart::Timeline(timeline)) = self.chart() else {
            return false;
        };
        let before = self.time();
        let mut time = before;
        change(&mut time, timeline, self.geometry.panes.header.width.into());
        if time != before {
            self.set_time(time);
        }
        time != before
    }

    /// With no range yet, the first move goes to the chunk of the selected row.
    fn move_in_time(&mut self, change: impl FnOnce(&mut TimeCursor, &Timeline, usize)) {
        let row_time = self.described.detail.time;
        let has_moved = self.change_time(|time, timeline, width| match row_time {
            Some(row_time) if time.range.is_none() => time.move_to(timeline, width, row_time),
            _ => change(time, timeline, width),
        });
        if !has_moved {
            self.say("the timeline ends here");
        }
    }

    fn choose_collection(&mut self, index: usize) {
        self.settings.collection = Some(index);
        self.rebuild_in_place();
    }

    fn move_by_collections(&mut self, chosen: usize, count: usize, distance: isize) {
        let index = chosen.saturating_add_signed(distance).min(count - 1);
        if index == chosen {
            return self.say("there is no further GC");
        }
        self.choose_collection(index);
    }

    pub(super) fn step(&mut self, step: isize) {
        match self.collections() {
            Some(chart) => self.move_by_collections(chart.chosen, chart.totals.len(), step),
            None => self.move_in_time(|time, timeline, width| time.step(timeline, width, step > 0)),
        }
    }

    pub(super) fn leap(&mut self, step: isize) {
        // In a short series a tenth would be a single step.
        const SHORTEST_LEAP: usize = 3;
        let distance = |count: usize| (count / LEAPS_ACROSS).max(SHORTEST_LEAP) as isize * step;
        match self.collections() {
            Some(chart) => self.move_by_collections(
                chart.chosen,
                chart.totals.len(),
                distance(chart.totals.len()),
            ),
            None => self
                .move_in_time(|time, timeline, width| time.leap(timeline, width, distance(width))),
        }
    }

    pub(super) fn step_to_peak(&mut self, step: isize) {
        const NO_PEAK: &str = "there is no further peak";
        if let Some(chart) = self.collections() {
            let heights: Vec<_> = chart
                .totals
                .iter()
                .map(|total| total.unwrap_or(0))
                .collect();
            return match next_peak(&heights, Some(chart.chosen), step) {
                Some(index) => self.choose_collection(index),
                None => self.say(NO_PEAK),
            };
        }
        if !self.change_time(|time, timeline, width| time.step_to_peak(timeline, width, step)) {
            self.say(NO_PEAK);
        }
    }

    /// Whether `n` goes along the timeline. Where rows have marks, it goes to those.
    pub(super) fn marks_are_on_timeline(&self) -> bool {
        let has_markers =
            matches!(self.chart(), Some(Chart::Timeline(timeline)) if timeline.has_markers());
        has_markers && self.flame().is_none()
    }

    pub(super) fn step_to_marker(&mut self, step: isize) {
        if !self.change_time(|time, timeline, width| time.step_to_marker(timeline, width, step > 0))
        {
            self.say("the timeline has no further mark");
        }
    }

    pub(super) fn toggle_range_selection(&mut self) {
        let row_time = self.described.detail.time;
        self.change_time(|time, timeline, width| time.toggle_selection(timeline, width, row_time));
    }

    pub(super) fn zoom(&mut self, step: isize) {
        let row_time = self.described.detail.time;
        if !self.change_time(|time, timeline, width| time.zoom(timeline, width, step > 0, row_time))
        {
            self.say("there is no timeline here, or it zooms no further");
        }
    }

    pub(super) fn pick_in_chart(&mut self, column: usize) {
        if let Some(chart) = self.collections() {
            let width = usize::from(self.geometry.panes.chart.width).max(1);
            return self.choose_collection(column * chart.totals.len() / width);
        }
        self.change_time(|time, timeline, width| {
            let chunk = time.chunks(timeline, width).get(column);
            time.move_to(timeline, width, chunk.start);
        });
    }
}
