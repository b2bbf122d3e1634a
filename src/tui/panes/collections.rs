//! Live bytes at each collection, stacked by group.

use std::ops::Range;

use ratatui::layout::Rect;

use super::pen::Canvas;
use super::{chart_bar, legend};
use crate::base::text::width;
use crate::base::units::{bytes, share};
use crate::table::{Hue, Tone};
use crate::tui::layout::{column_at, take_bottom};
use crate::views::Collections;

/// The title, the axis and the legend.
pub const FRAME_ROWS: u16 = 3;
/// Wider bars than this get a gap between them.
const WIDEST_TOUCHING_BARS: usize = 2;

/// There must be at least one bar.
pub fn draw(canvas: &mut Canvas, area: Rect, chart: &Collections) {
    let spacing = BarSpacing {
        bars: chart.totals.len(),
        cells: area.width.into(),
    };
    let marks = AxisMarks::of(chart, spacing);
    let displaced = marks
        .caption_cell()
        .is_none()
        .then(|| format!("▲ {}", marks.caption));
    let compared = chart
        .compared_label
        .as_ref()
        .map(|label| format!("Δ is since ◆ {label}"));
    let remarks: Vec<_> = displaced.into_iter().chain(compared).collect();
    let title = [(chart.title.clone(), Tone::Strong)];
    let mut bars = canvas.rule(area, &title, &remarks.join(", "));
    let legend = take_bottom(&mut bars, 1);
    let axis = take_bottom(&mut bars, 1);
    draw_bars(canvas, bars, chart, spacing);
    marks.draw(canvas, axis);
    draw_legend(canvas, legend, chart);
}

/// With more collections than cells, a cell shows the largest of its own.
fn draw_bars(canvas: &mut Canvas, area: Rect, chart: &Collections, spacing: BarSpacing) {
    let highest = chart.totals.iter().flatten().copied().max().unwrap_or(0);
    for (cell, x) in (area.left()..area.right()).enumerate() {
        if spacing.is_gap(cell) {
            continue;
        }
        let mut column = column_at(area, x);
        let complete = spacing
            .bars_in(cell)
            .filter(|&bar| chart.totals[bar].is_some());
        let Some(bar) = complete.max_by_key(|&bar| chart.totals[bar]) else {
            canvas
                .pen(take_bottom(&mut column, 1))
                .write("?", Tone::Warning);
            continue;
        };
        let stack: Vec<(Hue, u64)> = chart
            .parts(bar)
            .map(|part| (part.hue, part.height))
            .collect();
        chart_bar::draw(canvas, column, &stack, highest);
    }
}

/// The cells of the chosen and the compared collection, and what is written about the chosen one.
struct AxisMarks {
    arrow: usize,
    diamond: Option<usize>,
    caption: String,
    cells: usize,
}

impl AxisMarks {
    fn of(chart: &Collections, spacing: BarSpacing) -> Self {
        let size = chart.totals[chart.chosen].map_or("incomplete".to_owned(), bytes);
        Self {
            arrow: spacing.middle_of(chart.chosen),
            diamond: chart.compared.map(|bar| spacing.middle_of(bar)),
            caption: format!("{}: {size}", chart.chosen_label),
            cells: spacing.cells,
        }
    }

    /// After the arrow or before it. `None` if neither side has room, as when the diamond is in the way.
    fn caption_cell(&self) -> Option<usize> {
        let length = width(&self.caption);
        let is_free = |&start: &usize| {
            let with_spaces = start.saturating_sub(1)..=start + length;
            start + length <= self.cells
                && !self.diamond.is_some_and(|cell| with_spaces.contains(&cell))
        };
        let before = self.arrow.checked_sub(length + 1);
        std::iter::once(self.arrow + 2).chain(before).find(is_free)
    }

    fn draw(&self, canvas: &mut Canvas, axis: Rect) {
        let marks = [
            (self.diamond, "◆"),
            (Some(self.arrow), "▲"),
            (self.caption_cell(), &self.caption),
        ];
        for (cell, text) in marks {
            let Some(cell) = cell else { continue };
            let mut pen = canvas.pen(axis);
            pen.skip(cell);
            pen.write(text, Tone::Strong);
        }
    }
}

/// With each group's share of the chosen collection, if there is room for that.
fn draw_legend(canvas: &mut Canvas, area: Rect, chart: &Collections) {
    let theme = canvas.theme;
    let total = chart.totals[chart.chosen].unwrap_or(0);
    let parts = || chart.parts(chart.chosen);
    let with_shares = parts().map(|part| {
        let percent = share(part.height, total).unwrap_or(0.0) * 100.0;
        (part.hue, format!("{} {percent:.0}%", part.name))
    });
    let names = parts().map(|part| (part.hue, part.name.to_owned()));
    let with_shares = legend::spans(theme, with_shares, area.width.into());
    let names = legend::spans(theme, names, area.width.into());
    let are_shares_shown = total > 0 && with_shares.len() == names.len();
    canvas.pen(area).spans(if are_shares_shown {
        &with_shares
    } else {
        &names
    });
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
