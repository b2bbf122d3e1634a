//! How a whole divides, in one row: a bar for each part, followed by its share.

use ratatui::layout::Rect;

use super::pen::Canvas;
use crate::base::text::width;
use crate::table::Tone;
use crate::views::Division;

const LEAST_SHARE_SHOWN: f64 = 0.02;
/// The labels give way, from the smallest on, until the bars have this much of the row.
const LEAST_PART_FOR_BARS: usize = 12;

pub fn draw(canvas: &mut Canvas, area: Rect, division: &Division) {
    let theme = canvas.theme;
    let mut pen = canvas.pen(area);
    pen.write(&format!(" {} ", division.title), Tone::Strong);

    let shown = division
        .parts
        .iter()
        .filter(|part| part.share >= LEAST_SHARE_SHOWN);
    let mut parts: Vec<_> = shown
        .map(|part| (part, format!(" {:.0}% {} ", part.share * 100.0, part.name)))
        .collect();
    let room = pen.room();
    let bar_cells = loop {
        // Each bar has a cell of its own, and its share of the rest.
        let taken: usize = parts.iter().map(|(_, label)| width(label) + 1).sum();
        let left = room.saturating_sub(taken);
        if left >= room / LEAST_PART_FOR_BARS || parts.pop().is_none() {
            break left;
        }
    };
    for (part, label) in parts {
        let cells = 1 + (part.share * bar_cells as f64) as usize;
        pen.write(
            &theme.series_fill(part.hue).repeat(cells),
            Tone::Series(part.hue),
        );
        pen.write(&label, Tone::Plain);
    }
}
