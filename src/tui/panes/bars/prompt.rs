//! A row in which text is being typed.

use ratatui::layout::{Position, Rect};
use tui_input::Input;

use crate::base::text::{clip_start, printable, width};
use crate::table::Tone;
use crate::tui::panes::pen::Canvas;

/// The hint is left out once the text comes this close to it.
const HINT_GAP: usize = 2;

/// A long text loses its start, so that the cursor stays in view.
pub fn draw(canvas: &mut Canvas, area: Rect, sign: &str, input: &Input, hint: &str) {
    let (before_cursor, after_cursor) = split_at_cursor(input);
    let mut pen = canvas.pen(area);
    pen.write(sign, Tone::Strong);
    let room_before_cursor = pen.room().saturating_sub(1);
    pen.write(
        &clip_start(&printable(before_cursor), room_before_cursor),
        Tone::Plain,
    );
    let cursor = Position::new(pen.x, area.y);
    pen.write(after_cursor, Tone::Plain);
    if pen.room() > width(hint) + HINT_GAP {
        pen.write_at_end(hint, Tone::Dim);
    }
    canvas.cursor = area.contains(cursor).then_some(cursor);
}

/// The input counts its cursor in characters.
fn split_at_cursor(input: &Input) -> (&str, &str) {
    let text = input.value();
    let bytes_before = text.chars().take(input.cursor()).map(char::len_utf8).sum();
    text.split_at(bytes_before)
}
