//! One column of a chart: a bar made of parts, each in its own colour.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::pen::Canvas;
use crate::table::Tone;
use crate::tui::layout::take_bottom;

const EIGHTHS_PER_CELL: u64 = 8;
/// From one eighth of a cell to seven.
const PARTIAL_BLOCKS: [&str; 7] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇"];

/// Draws the parts from the bottom up. A total of `highest` fills the column.
pub fn draw(canvas: &mut Canvas, mut column: Rect, parts: &[u64], highest: u64, style: Style) {
    let theme = canvas.theme;
    let mut eighths_left = height_in_eighths(parts.iter().sum(), highest, column.height);
    let cells_by_part = share_cells(parts, eighths_left.div_ceil(EIGHTHS_PER_CELL));
    for (part, cells) in cells_by_part.into_iter().enumerate() {
        let part_style = theme.style(Tone::Series(part)).patch(style);
        for _ in 0..cells {
            let glyph = if eighths_left < EIGHTHS_PER_CELL {
                PARTIAL_BLOCKS[eighths_left as usize - 1]
            } else {
                theme.series_fill(part)
            };
            let cell = take_bottom(&mut column, 1);
            canvas.pen(cell).write_styled(glyph, part_style);
            eighths_left = eighths_left.saturating_sub(EIGHTHS_PER_CELL);
        }
    }
}

/// Rounds up, so that any value above zero shows.
fn height_in_eighths(value: u64, highest: u64, rows: u16) -> u64 {
    let full_height = u128::from(rows) * u128::from(EIGHTHS_PER_CELL);
    (u128::from(value) * full_height).div_ceil(u128::from(highest.max(1))) as u64
}

/// How many of the bar's cells each part gets. A cell has only one colour, so they are whole numbers.
///
/// Rounding each share alone would not add up to `cells`. This is the Sainte-Laguë method, which does: each cell in
/// turn goes to the part with the largest `size / (2 * its cells so far + 1)`.
fn share_cells(parts: &[u64], cells: u64) -> Vec<u64> {
    let mut shares = vec![0; parts.len()];
    for _ in 0..cells {
        // `max_by_key` takes the last of equals, so reversing gives a tie to the lowest part.
        let next = (0..parts.len())
            .rev()
            .max_by_key(|&part| parts[part] / (2 * shares[part] + 1));
        if let Some(part) = next {
            shares[part] += 1;
        }
    }
    shares
}
