//! Which part of a long list is in view.

use ratatui::layout::Rect;

use super::pen::Canvas;
use crate::table::Tone;
use crate::tui::layout::{column_at, take_top};

/// In the area's last column. Nothing is drawn if all `rows` fit.
pub fn draw(canvas: &mut Canvas, area: Rect, rows_above: usize, rows: usize) {
    let height = usize::from(area.height);
    if rows <= height || area.is_empty() {
        return;
    }
    let length = (height * height / rows).max(1);
    let start = (rows_above * (height - length))
        .div_ceil(rows - height)
        .min(height - length);
    let mut track = column_at(area, area.right() - 1);
    take_top(&mut track, start as u16);
    for _ in 0..length {
        canvas.next_row(&mut track).write("┃", Tone::Dim);
    }
}
