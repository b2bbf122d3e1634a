//! One column of a chart: its parts, stacked from the bottom.
//!
//! Heights are counted in eighths of a cell, which is what the block characters offer. A cell can show two parts: the
//! lower one as a block, and the upper one as the background behind it.

use std::cmp::Reverse;

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::pen::Canvas;
use crate::table::{Hue, Tone};
use crate::tui::layout::take_bottom;
use crate::tui::theme::{Theme, colour_of};

const EIGHTHS_PER_CELL: usize = 8;
/// From one eighth of a cell to all eight.
const BLOCKS: [&str; EIGHTHS_PER_CELL] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

/// Parts that add up to `highest` fill the column. Returns the cells above the bar.
pub fn draw(canvas: &mut Canvas, mut column: Rect, parts: &[(Hue, u64)], highest: u64) -> Rect {
    for cell in eighths(parts, highest, column.height).chunks(EIGHTHS_PER_CELL) {
        let (glyph, style) = look_of(cell, canvas.theme);
        canvas
            .pen(take_bottom(&mut column, 1))
            .write_styled(glyph, style);
    }
    column
}

/// The hue of each eighth, from the bottom. The whole rounds up, so that any bar above zero shows.
fn eighths(parts: &[(Hue, u64)], highest: u64, rows: u16) -> Vec<Hue> {
    let total: u128 = parts.iter().map(|&(_, value)| u128::from(value)).sum();
    if total == 0 {
        return Vec::new();
    }
    let full_height = u128::from(rows) * EIGHTHS_PER_CELL as u128;
    let height = (total * full_height).div_ceil(total.max(highest.into()));
    let mut eighths = Vec::new();
    let mut sum = 0;
    for &(hue, value) in parts {
        sum += u128::from(value);
        let top = (sum * height + total / 2) / total;
        eighths.resize(top as usize, hue);
    }
    eighths
}

/// `cell` has the hues of one to eight eighths.
fn look_of(cell: &[Hue], theme: Theme) -> (&'static str, Style) {
    let mut runs: Vec<_> = cell.chunk_by(|a, b| a == b).enumerate().collect();
    runs.sort_by_key(|(_, run)| Reverse(run.len()));
    let (largest_place, largest) = runs[0];
    let style = theme.style(Tone::Series(largest[0]));
    if cell.len() < EIGHTHS_PER_CELL {
        return (BLOCKS[cell.len() - 1], style);
    }
    let can_show_two = theme.has_colour && !theme.is_ascii;
    match runs.get(1) {
        Some(&(second_place, second)) if can_show_two => {
            let (lower, upper) = if largest_place < second_place {
                (largest, second)
            } else {
                (second, largest)
            };
            let height = lower.len() * EIGHTHS_PER_CELL / (lower.len() + upper.len());
            let style = Style::new().fg(colour_of(lower[0])).bg(colour_of(upper[0]));
            (BLOCKS[height - 1], style)
        }
        _ => (theme.series_fill(largest[0]), style),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_keep_their_proportions_and_two_can_share_a_cell() {
        let eighths = eighths(&[(Hue::Blue, 50), (Hue::Red, 25)], 100, 2);
        assert_eq!(
            eighths,
            [[Hue::Blue; 8].as_slice(), &[Hue::Red; 4]].concat()
        );
        let theme = Theme {
            has_colour: true,
            is_ascii: false,
        };
        let shared = Style::new()
            .fg(colour_of(Hue::Blue))
            .bg(colour_of(Hue::Red));
        assert_eq!(look_of(&eighths[2..10], theme), ("▆", shared));
    }
}
