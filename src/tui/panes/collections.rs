//! Live bytes at each collection, with the selected row's own history beside them.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::pen::Canvas;
use super::{chart_bar, division};
use crate::base::text::{clip, width};
use crate::base::units::bytes;
use crate::table::Tone;
use crate::tui::app::App;
use crate::tui::layout::{column_at, take_bottom, take_left, take_right};
use crate::views::Collections;
use crate::views::detail::Detail;

/// The title, the axis, and the division of the chosen collection.
pub const FRAME_ROWS: u16 = 3;
/// Wider bars than this get a gap between them.
const WIDEST_TOUCHING_BARS: usize = 2;
/// A narrower chart cannot spare a third for the row's history.
const NARROWEST_WITH_HISTORY: u16 = 60;
/// Keeps the history's bars apart from the heap's.
const HISTORY_GAP: u16 = 2;
/// A dash and a space on each side of a title.
const TITLE_MARGINS: usize = 4;

/// The collections that the axis points at, by index.
#[derive(Clone, Copy)]
struct AxisPointers {
    chosen: usize,
    /// The one that the user compares with.
    marked: Option<usize>,
}

pub fn draw(canvas: &mut Canvas, mut area: Rect, chart: &Collections, app: &App) {
    let Some((chosen, _)) = app.collection() else {
        return;
    };
    let pointers = AxisPointers {
        chosen,
        marked: app.settings.marked_collection,
    };
    division::draw(canvas, take_bottom(&mut area, 1), &chart.division);
    let history_width = if area.width >= NARROWEST_WITH_HISTORY {
        area.width / 3
    } else {
        0
    };
    let history_area = take_right(&mut area, history_width);
    draw_heap(canvas, area, chart, pointers);

    let detail = &app.described.detail;
    let has_history = detail.history.len() == chart.bars.len() && !detail.title.is_empty();
    if has_history {
        draw_history(canvas, history_area, detail, pointers);
    } else {
        canvas.rule(history_area, &[], "");
    }
}

fn draw_heap(canvas: &mut Canvas, area: Rect, chart: &Collections, pointers: AxisPointers) {
    let body = canvas.rule(area, &[(chart.title.clone(), Tone::Strong)], "");
    let size = chart.bars[pointers.chosen].map_or("incomplete".to_owned(), bytes);
    let caption = format!("{}: {size}", chart.chosen_label);
    draw_plot(canvas, body, &chart.bars, pointers, &caption);
}

fn draw_history(canvas: &mut Canvas, area: Rect, detail: &Detail, pointers: AxisPointers) {
    let title_room = usize::from(area.width).saturating_sub(TITLE_MARGINS + 1);
    let title = clip(&detail.title, title_room).into_owned();
    let mut body = canvas.rule(area, &[(title, Tone::Strong)], "");
    take_left(&mut body, HISTORY_GAP);
    let caption = detail.history[pointers.chosen]
        .map(bytes)
        .unwrap_or_default();
    draw_plot(canvas, body, &detail.history, pointers, &caption);
}

/// The bars, and the axis below them. There must be at least one bar.
fn draw_plot(
    canvas: &mut Canvas,
    mut area: Rect,
    bars: &[Option<u64>],
    pointers: AxisPointers,
    caption: &str,
) {
    let axis = take_bottom(&mut area, 1);
    let spacing = BarSpacing {
        bars: bars.len(),
        cells: area.width.into(),
    };
    draw_bars(canvas, area, bars, spacing);
    draw_axis(canvas, axis, spacing, pointers, caption);
}

/// With more collections than cells, a cell shows the largest of its own.
fn draw_bars(canvas: &mut Canvas, area: Rect, bars: &[Option<u64>], spacing: BarSpacing) {
    let highest = largest(bars).unwrap_or(0);
    for (cell, x) in (area.left()..area.right()).enumerate() {
        if spacing.is_gap(cell) {
            continue;
        }
        let mut column = column_at(area, x);
        match largest(&bars[spacing.bars_in(cell)]) {
            Some(size) => chart_bar::draw(canvas, column, size, highest, Style::new()),
            None => canvas
                .pen(take_bottom(&mut column, 1))
                .write("?", Tone::Warning),
        }
    }
}

fn draw_axis(
    canvas: &mut Canvas,
    axis: Rect,
    spacing: BarSpacing,
    pointers: AxisPointers,
    caption: &str,
) {
    if let Some(marked) = pointers.marked
        && marked < spacing.bars
    {
        let x = axis.x + spacing.middle_of(marked) as u16;
        canvas.pen(column_at(axis, x)).write("◆", Tone::Strong);
    }
    let arrow = spacing.middle_of(pointers.chosen);
    let caption_and_space = width(caption) + 1;
    let fits_after_arrow = arrow + caption_and_space < spacing.cells;
    let fits_before_arrow = caption_and_space <= arrow;
    let mut pen = canvas.pen(axis);
    if fits_before_arrow && !fits_after_arrow {
        pen.skip(arrow - caption_and_space);
        pen.write(&format!("{caption} ▲"), Tone::Strong);
    } else {
        pen.skip(arrow);
        pen.write(&format!("▲ {caption}"), Tone::Strong);
    }
}

/// `None` if all are incomplete.
fn largest(bars: &[Option<u64>]) -> Option<u64> {
    bars.iter().flatten().copied().max()
}

/// Spreads the bars evenly over the cells of a row. There may be more of either.
#[derive(Clone, Copy)]
struct BarSpacing {
    bars: usize,
    cells: usize,
}

impl BarSpacing {
    /// At least one.
    fn bars_in(self, cell: usize) -> Range<usize> {
        let start = cell * self.bars / self.cells;
        let end = (cell + 1) * self.bars / self.cells;
        start..end.max(start + 1)
    }

    /// The last cell of a wide bar is left blank.
    fn is_gap(self, cell: usize) -> bool {
        let has_wide_bars = self.cells / self.bars > WIDEST_TOUCHING_BARS;
        has_wide_bars && self.bars_in(cell + 1) != self.bars_in(cell)
    }

    fn middle_of(self, bar: usize) -> usize {
        (2 * bar + 1) * self.cells / (2 * self.bars)
    }
}
