//! What the keys do to the chart: stepping and zooming in time, and choosing collections.

use super::App;
use crate::load::Data;
use crate::tui::time_cursor::TimeCursor;
use crate::views::{Chart, Timeline};

impl App {
    pub fn chart(&self) -> Option<&Chart> {
        self.shown()?.table.sheet.chart.as_ref()
    }

    /// The chosen collection, and how many there are.
    pub fn collection(&self) -> Option<(usize, usize)> {
        let Chart::Collections(chart) = self.chart()? else {
            return None;
        };
        let count = chart.bars.len();
        let chosen = self.settings.collection.filter(|&index| index < count);
        Some((chosen.unwrap_or(chart.peak), count))
    }

    pub(super) fn is_comparing_collections(&self) -> bool {
        self.page.view.needs == Data::ObjectStats && self.settings.marked_collection.is_some()
    }

    /// `change` is given the timeline and its width.
    pub(super) fn change_time(&mut self, change: impl FnOnce(&mut TimeCursor, &Timeline, usize)) {
        let Some(Chart::Timeline(timeline)) = self.chart() else {
            return self.say("this table has no timeline");
        };
        let mut time = self.page.time;
        change(&mut time, timeline, self.geometry.panes.header.width.into());
        let has_other_range = time.range != self.page.time.range;
        self.page.time = time;
        if has_other_range {
            self.rebuild_in_place();
        }
    }

    fn choose_collection(&mut self, index: usize) {
        self.settings.collection = Some(index);
        self.rebuild_in_place();
    }

    pub(super) fn step(&mut self, step: isize) {
        match self.collection() {
            Some((index, count)) => {
                self.choose_collection(index.saturating_add_signed(step).min(count - 1))
            }
            None => self.change_time(|time, timeline, width| time.step(timeline, width, step > 0)),
        }
    }

    pub(super) fn zoom(&mut self, step: isize) {
        let row_time = self.described.detail.time;
        self.change_time(|time, timeline, width| time.zoom(timeline, width, step > 0, row_time));
    }

    pub(super) fn pick_in_chart(&mut self, column: usize) {
        if let Some((_, count)) = self.collection() {
            let width = usize::from(self.geometry.panes.chart.width).max(1);
            return self.choose_collection(column * count / width);
        }
        self.change_time(|time, timeline, width| {
            let chunk = time.chunks(timeline, width).get(column);
            time.move_to(timeline, width, chunk.start);
        });
    }

    pub(super) fn toggle_collection_mark(&mut self) {
        let Some((index, _)) = self.collection() else {
            return self.say("marking compares two GCs, on the Types screen");
        };
        if self.settings.marked_collection == Some(index) {
            self.settings.marked_collection = None;
        } else {
            self.settings.marked_collection = Some(index);
            self.say("marked: [ and ] now compare other GCs with this one");
        }
        self.rebuild_in_place();
    }
}
