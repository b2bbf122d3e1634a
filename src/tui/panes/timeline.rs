//! The timeline: a stacked bar for each chunk, with markers and an axis below.

use ratatui::layout::Rect;

use super::pen::{Canvas, spans_width};
use super::{chart_bar, legend};
use crate::base::TimeRange;
use crate::base::text::width;
use crate::base::units::{micros, moment};
use crate::table::{Hue, Tone};
use crate::tui::app::App;
use crate::tui::layout::{column_at, take_bottom};
use crate::tui::theme::Theme;
use crate::tui::time_cursor::{Chunks, TimeCursor};
use crate::views::detail::Span;
use crate::views::{Marker, Timeline};

/// The title, the markers and the axis.
pub const FRAME_ROWS: u16 = 3;
/// Gives a screen of 80 columns two times before the last one.
const CELLS_PER_AXIS_LABEL: usize = 32;
/// The dashes and spaces around the title.
const TITLE_MARGINS: usize = 4;

/// A timeline as one frame shows it.
struct TimelinePlot<'a> {
    timeline: &'a Timeline,
    time: TimeCursor,
    chunks: Chunks,
    /// The chunk in which the table's selected row happened.
    row_chunk: Option<usize>,
}

pub fn draw(canvas: &mut Canvas, area: Rect, timeline: &Timeline, app: &App) {
    let time = app.time();
    let chunks = time.chunks(timeline, area.width.into());
    let row_time = app.described.detail.time;
    let plot = TimelinePlot {
        timeline,
        time,
        chunks,
        row_chunk: row_time.and_then(|time| chunks.holding(time)),
    };
    let stacks: Vec<_> = plot.ranges().map(|range| plot.stack(range)).collect();
    let highest = stacks
        .iter()
        .map(|stack| height_of(stack))
        .max()
        .unwrap_or(0);

    let room = usize::from(area.width).saturating_sub(TITLE_MARGINS);
    let title = plot.title(canvas.theme, room);
    let mut scale = format!(
        "up to {} in {}",
        plot.show(highest),
        micros(chunks.duration_us())
    );
    if spans_width(&title) + width(&scale) + TITLE_MARGINS > room {
        scale.clear();
    }
    let mut bars = canvas.rule(area, &title, &scale);
    let axis = take_bottom(&mut bars, 1);
    let markers = take_bottom(&mut bars, 1);
    for (chunk, x) in (bars.left()..bars.right()).enumerate() {
        let mut above = chart_bar::draw(canvas, column_at(bars, x), &stacks[chunk], highest);
        while plot.is_edge_of_range(chunk) && !above.is_empty() {
            canvas.next_row(&mut above).write("┊", Tone::Strong);
        }
        let (glyph, tone) = plot.marker(chunk);
        canvas.pen(column_at(markers, x)).write(glyph, tone);
    }
    draw_axis(canvas, axis, chunks, &plot.meaning_of_markers());
}

fn height_of(stack: &[(Hue, u64)]) -> u64 {
    stack
        .iter()
        .map(|&(_, height)| height)
        .fold(0, u64::saturating_add)
}

/// Its letter, its tone and its meaning.
fn look_of(marker: Marker) -> (&'static str, Tone, &'static str) {
    match marker {
        Marker::Timer => ("t", Tone::Dim, "timer"),
        Marker::Deopt => ("d", Tone::Warning, "deopt"),
        Marker::Collection => ("g", Tone::Good, "long GC"),
        Marker::Stall => ("s", Tone::Bad, "stall"),
        Marker::Cut => ("x", Tone::Warning, "logging cut"),
    }
}

impl TimelinePlot<'_> {
    fn ranges(&self) -> impl Iterator<Item = TimeRange> {
        (0..self.chunks.count).map(|chunk| self.chunks.get(chunk))
    }

    fn stack(&self, range: TimeRange) -> Vec<(Hue, u64)> {
        let parts = self.timeline.parts(range).into_iter();
        parts.map(|part| (part.hue, part.height)).collect()
    }

    fn is_selected(&self, chunk: usize) -> bool {
        let Some(selected) = self.time.range else {
            return false;
        };
        let range = self.chunks.get(chunk);
        range.end >= selected.start && range.start <= selected.end
    }

    fn is_edge_of_range(&self, chunk: usize) -> bool {
        let is_inner = chunk > 0 && self.is_selected(chunk - 1) && self.is_selected(chunk + 1);
        self.is_selected(chunk) && !is_inner
    }

    fn marker(&self, chunk: usize) -> (&'static str, Tone) {
        if self.is_selected(chunk) {
            return ("━", Tone::Strong);
        }
        if self.row_chunk == Some(chunk) {
            return ("▲", Tone::Strong);
        }
        let look = self.timeline.marker(self.chunks.get(chunk)).map(look_of);
        look.map_or(("·", Tone::Dim), |(letter, tone, _)| (letter, tone))
    }

    /// The timeline's name, and a legend with the figures for the selected range or else for all that is in view.
    fn title(&self, theme: Theme, room: usize) -> Vec<Span> {
        let mut name = self.timeline.title.clone();
        if let Some(range) = self.time.range {
            name += &format!(" in {range}");
        }
        if self.time.is_selecting() {
            name += " (v ends)";
        }
        let mut parts = self
            .timeline
            .parts(self.time.range.unwrap_or(self.chunks.window));
        if parts.is_empty() {
            name += ": none";
        }
        parts.sort_by_key(|part| std::cmp::Reverse(part.height));
        let entries = parts.iter().map(|part| {
            (
                part.hue,
                format!("{} {}", self.show(part.height), part.name),
            )
        });
        let legend = legend::spans(theme, entries, room.saturating_sub(width(&name)));
        [vec![(name, Tone::Strong)], legend].concat()
    }

    /// Of those that are in view.
    fn meaning_of_markers(&self) -> String {
        let mut markers: Vec<_> = self
            .ranges()
            .filter_map(|range| self.timeline.marker(range))
            .collect();
        markers.sort_unstable();
        markers.dedup();
        let mut entries = Vec::new();
        if self.row_chunk.is_some_and(|chunk| !self.is_selected(chunk)) {
            entries.push("▲ this row".to_owned());
        }
        for (letter, _, meaning) in markers.into_iter().map(look_of) {
            entries.push(format!("{letter} {meaning}"));
        }
        entries.join("  ")
    }

    fn show(&self, height: u64) -> String {
        self.timeline.notation.show(height.into())
    }
}

/// Times from left to right, with the meaning of the markers before the last.
fn draw_axis(canvas: &mut Canvas, area: Rect, chunks: Chunks, markers: &str) {
    let ending = format!("   {markers}    {}", moment(chunks.window.end));
    let mut pen = canvas.pen(area);
    for chunk in (0..chunks.count).step_by(CELLS_PER_AXIS_LABEL) {
        let label = moment(chunks.get(chunk).start);
        let fits_before_ending = chunk + label.len() + width(&ending) < chunks.count;
        if fits_before_ending {
            pen.skip_to(area.x, chunk);
            pen.write(&label, Tone::Dim);
        }
    }
    pen.write_at_end(&ending, Tone::Dim);
}
