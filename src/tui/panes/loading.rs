//! The progress of the loader.

use ratatui::layout::Rect;

use super::pen::Canvas;
use crate::base::text::file_name;
use crate::base::units::{bytes, share};
use crate::input::{Progress, Status};
use crate::table::{Hue, Tone};
use crate::tui::layout::take_top;
use crate::views::detail::Span;

/// Wide enough for the summary.
const WIDEST_PANEL: u16 = 64;
/// The file, the bar, the summary and the counts.
const PANEL_ROWS: u16 = 4;

/// `Reading nodes: 12.0 MiB of 105.1 MiB, 430.2 MiB/s`
pub fn summary(status: &Status) -> String {
    let stage = match status.stage {
        "" => "Opening",
        stage => stage,
    };
    let mut summary = format!("{stage}: {}", bytes(status.bytes));
    // The total is that of the files as they were listed, and sources that are read later come on top.
    if let Some(total) = status.total_bytes.filter(|&total| total >= status.bytes) {
        summary += &format!(" of {}", bytes(total));
    }
    let has_read_all = status.total_bytes == Some(status.bytes);
    if !has_read_all {
        summary += &format!(", {}/s", bytes(status.bytes_per_second()));
    } else if status.elapsed().as_secs() > 0 {
        summary += &format!(", {:.1} s", status.elapsed().as_secs_f64());
    }
    summary
}

/// In the middle of the area.
pub fn draw(canvas: &mut Canvas, area: Rect, progress: &Progress) {
    let status = progress.status();
    let width = area.width.min(WIDEST_PANEL);
    let mut panel = Rect {
        x: area.x + (area.width - width) / 2,
        width,
        ..area
    };
    take_top(&mut panel, area.height.saturating_sub(PANEL_ROWS) / 2);
    canvas
        .next_row(&mut panel)
        .write(file_name(&status.file), Tone::Strong);
    canvas
        .next_row(&mut panel)
        .spans(&progress_bar(&status, width));
    canvas
        .next_row(&mut panel)
        .write(&summary(&status), Tone::Plain);
    canvas.next_row(&mut panel).write(&status.counts, Tone::Dim);
}

/// It stays empty if the total is unknown.
fn progress_bar(status: &Status, width: u16) -> [Span; 2] {
    let share_read = status
        .total_bytes
        .and_then(|total| share(status.bytes, total))
        .unwrap_or(0.0);
    let filled = (share_read.min(1.0) * f64::from(width)) as usize;
    [
        ("━".repeat(filled), Tone::Series(Hue::Blue)),
        ("─".repeat(usize::from(width) - filled), Tone::Dim),
    ]
}
