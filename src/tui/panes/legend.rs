//! What the colours of a chart stand for.

use super::pen::spans_width;
use crate::table::{Hue, Tone};
use crate::tui::theme::Theme;
use crate::views::detail::Span;

/// A swatch and a label for each entry, as far as they fit in `room` cells.
pub fn spans(
    theme: Theme,
    entries: impl IntoIterator<Item = (Hue, String)>,
    room: usize,
) -> Vec<Span> {
    let mut spans = Vec::new();
    for (hue, label) in entries {
        let swatch = if theme.has_colour {
            "■"
        } else {
            theme.series_fill(hue)
        };
        let entry = [
            (format!("  {swatch}"), Tone::Series(hue)),
            (format!(" {label}"), Tone::Plain),
        ];
        if spans_width(&spans) + spans_width(&entry) > room {
            break;
        }
        spans.extend(entry);
    }
    spans
}
