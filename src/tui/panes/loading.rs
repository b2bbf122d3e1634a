//! The progress of the loader.

use ratatui::layout::Rect;

use super::pen::Canvas;
use crate::base::text::file_name;
use crate::base::units::{bytes, share};
use crate::input::{Progress, Status};
use crate::table::Tone;
use crate::tui::layout::take_top;

const WIDEST: u16 = 64;

/// `Reading nodes: 12.0 MiB of 105.1 MiB, 430.2 MiB/s`
pub fn summary(status: &Status) -> String {
    let total = status
        .total_bytes
        .map_or_else(String::new, |total| format!(" of {}", bytes(total)));
    let rate = if status.total_bytes == Some(status.bytes) {
        String::new()
    } else {
        format!(", {}/s", bytes(status.bytes_per_second()))
    };
    format!(
        "{}: {}{total}{rate}",
        if status.stage.is_empty() {
            "Opening"
        } else {
            status.stage
        },
        bytes(status.bytes)
    )
}

pub fn draw(canvas: &mut Canvas, area: Rect, progress: &Progress) {
    let (status, width) = (progress.status(), area.width.min(WIDEST));
    let mut area = Rect {
        x: area.x + (area.width - width) / 2,
        width,
        ..area
    };
    let above = area.height.saturating_sub(4) / 2;
    take_top(&mut area, above);
    canvas
        .pen(take_top(&mut area, 1))
        .write(file_name(&status.file), Tone::Strong);
    let done = status
        .total_bytes
        .and_then(|total| share(status.bytes, total))
        .map_or(0, |share| (share.min(1.0) * f64::from(width)) as usize);
    canvas.pen(take_top(&mut area, 1)).spans(&[
        ("━".repeat(done), Tone::Series(0)),
        ("─".repeat(usize::from(width) - done), Tone::Dim),
    ]);
    canvas
        .pen(take_top(&mut area, 1))
        .write(&summary(&status), Tone::Plain);
    canvas
        .pen(take_top(&mut area, 1))
        .write(&status.counts, Tone::Dim);
}
