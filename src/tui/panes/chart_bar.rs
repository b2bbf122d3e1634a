//! One column of a chart.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::pen::Canvas;
use crate::table::Tone;
use crate::tui::layout::take_bottom;

const EIGHTHS_PER_CELL: u64 = 8;
/// From one eighth of a cell to all eight.
const BLOCKS: [&str; 8] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

/// A value of `highest` fills the column.
pub fn draw(canvas: &mut Canvas, mut column: Rect, value: u64, highest: u64, style: Style) {
    let style = canvas.theme.style(Tone::Series(0)).patch(style);
    let mut eighths_left = height_in_eighths(value, highest, column.height);
    while eighths_left > 0 {
        let eighths = eighths_left.min(EIGHTHS_PER_CELL);
        let cell = take_bottom(&mut column, 1);
        canvas
            .pen(cell)
            .write_styled(BLOCKS[eighths as usize - 1], style);
        eighths_left -= eighths;
    }
}

/// Rounds up, so that any value above zero shows.
fn height_in_eighths(value: u64, highest: u64, rows: u16) -> u64 {
    let full_height = u128::from(rows) * u128::from(EIGHTHS_PER_CELL);
    (u128::from(value) * full_height).div_ceil(u128::from(highest.max(1))) as u64
}
