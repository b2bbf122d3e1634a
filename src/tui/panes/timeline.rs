//! The timeline: one chunk for each cell, with markers and an axis below.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::pen::{Canvas, eighths, stack};
use crate::base::text::list_some;
use crate::base::units::{micros, moment};
use crate::table::Tone;
use crate::tui::app::App;
use crate::tui::layout::take_bottom;
use crate::tui::time_cursor::Chunks;
use crate::views::{Marker, TimeRange, Timeline};

/// The title, the markers and the axis.
pub const FRAME_ROWS: u16 = 3;
const CELLS_PER_LABEL: usize = 32;
const SERIES_NAMED: usize = 4;

pub fn draw(canvas: &mut Canvas, area: Rect, timeline: &Timeline, app: &App) {
    let (time, chunks) = (
        app.page.time,
        app.page.time.chunks(timeline, area.width.into()),
    );
    let heights: Vec<_> = (0..chunks.count)
        .map(|chunk| timeline.height(chunks.get(chunk)))
        .collect();
    let highest = heights.iter().copied().max().unwrap_or(0);
    let scale = format!(
        "up to {} in {}",
        timeline.format.show(highest.into()),
        micros(chunks.duration_us())
    );
    let mut bars = canvas.rule(
        area,
        &title(timeline, app),
        if time.range.is_some() { "" } else { &scale },
    );
    let (axis, markers) = (take_bottom(&mut bars, 1), take_bottom(&mut bars, 1));
    let is_selected = |chunk: TimeRange| {
        time.range
            .is_some_and(|range| chunk.end >= range.start && chunk.start <= range.end)
    };
    let row_chunk = app
        .described
        .detail
        .time
        .and_then(|time| chunks.holding(time));
    for (x, (chunk, &height)) in (bars.left()..bars.right()).zip(heights.iter().enumerate()) {
        let range = chunks.get(chunk);
        let style = if time.range.is_none() || is_selected(range) {
            Style::new()
        } else {
            Style::new().dim()
        };
        stack(
            canvas,
            Rect {
                x,
                width: 1,
                ..bars
            },
            eighths(height, highest, bars.height),
            &[height],
            style,
        );
        let (glyph, tone) = match timeline.marker(range) {
            _ if row_chunk == Some(chunk) => ("▲", Tone::Strong),
            _ if is_selected(range) => ("━", Tone::Strong),
            Some(Marker::Deopt) => ("d", Tone::Warning),
            Some(Marker::Timer) => ("t", Tone::Dim),
            None => ("·", Tone::Dim),
        };
        canvas
            .pen(Rect {
                x,
                width: 1,
                ..markers
            })
            .write(glyph, tone);
    }
    draw_axis(
        canvas,
        axis,
        chunks,
        legend(timeline, chunks, row_chunk.is_some()),
    );
}

/// The breakdown of the selected range, or of all that is in view.
fn title(timeline: &Timeline, app: &App) -> [(String, Tone); 2] {
    let range = app.page.time.range;
    let covered = range.unwrap_or(app.page.time.chunks(timeline, 1).window);
    let show = |height: u64| timeline.format.show(height.into());
    let parts = list_some(
        timeline
            .breakdown(covered)
            .into_iter()
            .map(|(name, height)| format!("{} {name}", show(height))),
        SERIES_NAMED,
    );
    let stretch = range.map_or_else(String::new, |range| {
        format!(
            " {range}{}",
            if app.page.time.is_selecting() {
                " (v ends)"
            } else {
                ""
            }
        )
    });
    let figures = match range {
        Some(_) if parts.is_empty() => ": none".to_owned(),
        Some(_) if !timeline.is_gauge => format!(": {parts}"),
        _ => format!(": {}", show(timeline.height(covered))),
    };
    [
        (timeline.title.clone() + &stretch, Tone::Strong),
        (figures, Tone::Plain),
    ]
}

fn legend(timeline: &Timeline, chunks: Chunks, shows_row: bool) -> String {
    let has =
        |marker| (0..chunks.count).any(|chunk| timeline.marker(chunks.get(chunk)) == Some(marker));
    let entries = [
        (shows_row, "▲ this row"),
        (has(Marker::Deopt), "d deopt"),
        (has(Marker::Timer), "t timer"),
    ];
    entries
        .into_iter()
        .filter(|&(is_shown, _)| is_shown)
        .map(|(_, entry)| entry)
        .collect::<Vec<_>>()
        .join("  ")
}

/// Times from left to right, with the legend before the last.
fn draw_axis(canvas: &mut Canvas, area: Rect, chunks: Chunks, legend: String) {
    let end = format!("{legend}    {}", moment(chunks.window.end));
    let mut pen = canvas.pen(area);
    for chunk in (0..chunks.count).step_by(CELLS_PER_LABEL) {
        let label = moment(chunks.get(chunk).start);
        if chunk + label.len() + end.len() < chunks.count {
            pen.skip(chunk.saturating_sub((pen.x - area.x).into()));
            pen.write(&label, Tone::Dim);
        }
    }
    pen.write_at_end(&end, Tone::Dim);
}
