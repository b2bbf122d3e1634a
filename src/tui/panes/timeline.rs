//! The timeline: one chunk for each cell, with markers and an axis below.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::chart_bar;
use super::pen::Canvas;
use crate::base::TimeRange;
use crate::base::text::list_some;
use crate::base::units::{micros, moment};
use crate::table::Tone;
use crate::tui::app::App;
use crate::tui::layout::{column_at, take_bottom};
use crate::tui::time_cursor::{Chunks, TimeCursor};
use crate::views::detail::Span;
use crate::views::{Marker, Timeline};

/// The title, the markers and the axis.
pub const FRAME_ROWS: u16 = 3;
/// Gives a screen of 80 columns two times before the last one.
const CELLS_PER_AXIS_LABEL: usize = 32;
/// More would not fit in the title.
const MOST_SERIES_NAMED: usize = 4;

/// A timeline as one frame shows it.
struct TimelinePlot<'a> {
    timeline: &'a Timeline,
    time: TimeCursor,
    chunks: Chunks,
    /// The chunk in which the table's selected row happened.
    row_chunk: Option<usize>,
}

pub fn draw(canvas: &mut Canvas, area: Rect, timeline: &Timeline, app: &App) {
    let time = app.page.time;
    let chunks = time.chunks(timeline, area.width.into());
    let row_time = app.described.detail.time;
    let plot = TimelinePlot {
        timeline,
        time,
        chunks,
        row_chunk: row_time.and_then(|time| chunks.holding(time)),
    };
    let heights: Vec<_> = plot.ranges().map(|range| timeline.height(range)).collect();
    let highest = heights.iter().copied().max().unwrap_or(0);

    let mut bars = canvas.rule(area, &plot.title(), &plot.scale(highest));
    let axis = take_bottom(&mut bars, 1);
    let markers = take_bottom(&mut bars, 1);
    for (chunk, x) in (bars.left()..bars.right()).enumerate() {
        let style = plot.bar_style(chunk);
        chart_bar::draw(canvas, column_at(bars, x), heights[chunk], highest, style);
        let (glyph, tone) = plot.marker(chunk);
        canvas.pen(column_at(markers, x)).write(glyph, tone);
    }
    draw_axis(canvas, axis, chunks, &plot.legend());
}

impl TimelinePlot<'_> {
    fn ranges(&self) -> impl Iterator<Item = TimeRange> {
        (0..self.chunks.count).map(|chunk| self.chunks.get(chunk))
    }

    fn is_selected(&self, chunk: usize) -> bool {
        let Some(selected) = self.time.range else {
            return false;
        };
        let range = self.chunks.get(chunk);
        range.end >= selected.start && range.start <= selected.end
    }

    fn bar_style(&self, chunk: usize) -> Style {
        let is_outside_selection = self.time.range.is_some() && !self.is_selected(chunk);
        if is_outside_selection {
            Style::new().dim()
        } else {
            Style::new()
        }
    }

    fn marker(&self, chunk: usize) -> (&'static str, Tone) {
        if self.row_chunk == Some(chunk) {
            return ("▲", Tone::Strong);
        }
        if self.is_selected(chunk) {
            return ("━", Tone::Strong);
        }
        match self.timeline.marker(self.chunks.get(chunk)) {
            Some(Marker::Cut) => ("x", Tone::Warning),
            Some(Marker::Deopt) => ("d", Tone::Warning),
            Some(Marker::Timer) => ("t", Tone::Dim),
            None => ("·", Tone::Dim),
        }
    }

    /// The timeline's name, and the figures for the selected range or else for all that is in view.
    fn title(&self) -> [Span; 2] {
        let mut name = self.timeline.title.clone();
        let figures = match self.time.range {
            Some(range) => {
                name += &format!(" {range}");
                if self.time.is_selecting() {
                    name += " (v ends)";
                }
                self.breakdown(range)
            }
            None => self.show(self.timeline.height(self.chunks.window)),
        };
        [(name, Tone::Strong), (format!(": {figures}"), Tone::Plain)]
    }

    fn breakdown(&self, range: TimeRange) -> String {
        let parts = self.timeline.breakdown(range);
        if parts.is_empty() {
            return "none".to_owned();
        }
        if self.timeline.is_gauge {
            return self.show(self.timeline.height(range));
        }
        let parts = parts
            .into_iter()
            .map(|(name, height)| format!("{} {name}", self.show(height)));
        list_some(parts, MOST_SERIES_NAMED)
    }

    /// Empty while a range is selected, whose breakdown needs the room.
    fn scale(&self, highest: u64) -> String {
        if self.time.range.is_some() {
            return String::new();
        }
        let chunk_duration = micros(self.chunks.duration_us());
        format!("up to {} in {chunk_duration}", self.show(highest))
    }

    /// Explains only the markers that are in view.
    fn legend(&self) -> String {
        let has = |marker| {
            self.ranges()
                .any(|range| self.timeline.marker(range) == Some(marker))
        };
        let mut entries = Vec::new();
        if self.row_chunk.is_some() {
            entries.push("▲ this row");
        }
        if has(Marker::Cut) {
            entries.push("x logging cut");
        }
        if has(Marker::Deopt) {
            entries.push("d deopt");
        }
        if has(Marker::Timer) {
            entries.push("t timer");
        }
        entries.join("  ")
    }

    fn show(&self, height: u64) -> String {
        self.timeline.notation.show(height.into())
    }
}

/// Times from left to right, with the legend before the last.
fn draw_axis(canvas: &mut Canvas, area: Rect, chunks: Chunks, legend: &str) {
    let ending = format!("{legend}    {}", moment(chunks.window.end));
    let mut pen = canvas.pen(area);
    for chunk in (0..chunks.count).step_by(CELLS_PER_AXIS_LABEL) {
        let label = moment(chunks.get(chunk).start);
        let fits_before_ending = chunk + label.len() + ending.len() < chunks.count;
        if fits_before_ending {
            pen.skip_to(area.x, chunk);
            pen.write(&label, Tone::Dim);
        }
    }
    pen.write_at_end(&ending, Tone::Dim);
}
