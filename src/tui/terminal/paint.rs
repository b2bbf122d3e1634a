//! From one frame to the next in few bytes, for slow links. ratatui's own backend sends about twice as many.

use std::fmt::Write;
use std::ops::Range;

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Position;
use ratatui::style::{Color, Modifier};

use crate::base::text::width;

/// A frame that costs more than this is worth a try at letting the terminal scroll.
const CHEAP_BYTES: usize = 2000;
/// Up to this many unchanged cells are cheaper to write again than to jump over.
const LONGEST_REWRITE: u16 = 4;

/// What turns `shown` into `next`. `scrollable` is the rows that may have moved up or down by one.
pub fn frame(shown: &Buffer, next: &Buffer, scrollable: Range<u16>) -> String {
    let plain = changes(shown, next);
    if plain.len() <= CHEAP_BYTES || scrollable.len() < 2 || scrollable.end > next.area.height {
        return plain;
    }
    let scrolled = [true, false].map(|is_up| {
        let (top, bottom) = (scrollable.start + 1, scrollable.end);
        let step = if is_up {
            format!("\x1b[{bottom}H\n")
        } else {
            format!("\x1b[{top}H\x1bM")
        };
        format!("\x1b[{top};{bottom}r{step}\x1b[r")
            + &changes(&after_scrolling(shown, &scrollable, is_up), next)
    });
    [plain]
        .into_iter()
        .chain(scrolled)
        .min_by_key(String::len)
        .unwrap_or_default()
}

fn after_scrolling(shown: &Buffer, rows: &Range<u16>, is_up: bool) -> Buffer {
    let (mut buffer, columns) = (shown.clone(), usize::from(shown.area.width));
    let cells =
        &mut buffer.content[usize::from(rows.start) * columns..usize::from(rows.end) * columns];
    let lost = if is_up { 0 } else { cells.len() - columns };
    cells[lost..lost + columns].fill(Cell::EMPTY);
    if is_up {
        cells.rotate_left(columns)
    } else {
        cells.rotate_right(columns)
    }
    buffer
}

/// The second half of a wide character is never written, and must be once that character has gone.
fn stale_cells<'a>(
    shown: &'a Buffer,
    next: &'a Buffer,
) -> impl Iterator<Item = (u16, u16, &'a Cell)> {
    let is_covered =
        |buffer: &Buffer, x: u16, y: u16| x > 0 && width(buffer[(x - 1, y)].symbol()) > 1;
    next.area.positions().filter_map(move |Position { x, y }| {
        let is_stale = shown[(x, y)] != next[(x, y)] || is_covered(shown, x, y);
        (is_stale && !is_covered(next, x, y)).then_some((x, y, &next[(x, y)]))
    })
}

/// Starts and ends in the plain style.
fn changes(shown: &Buffer, next: &Buffer) -> String {
    let style_of = |cell: &Cell| (cell.fg, cell.modifier);
    let (mut out, mut cursor, mut style) = (String::new(), None, style_of(&Cell::EMPTY));
    for (x, y, cell) in stale_cells(shown, next) {
        let is_plain_text =
            |x| next[(x, y)].symbol().len() == 1 && style_of(&next[(x, y)]) == style;
        match cursor.filter(|&(column, row)| row == y && column <= x) {
            Some((column, _))
                if x - column <= LONGEST_REWRITE && (column..x).all(is_plain_text) =>
            {
                out.extend((column..x).map(|x| next[(x, y)].symbol()));
            }
            Some((column, _)) => _ = write!(out, "\x1b[{}C", x - column),
            None => _ = write!(out, "\x1b[{};{}H", y + 1, x + 1),
        }
        if std::mem::replace(&mut style, style_of(cell)) != style {
            push_style(&mut out, cell);
        }
        out.push_str(cell.symbol());
        // Terminals disagree about wide and combined characters, so the cell after one is addressed afresh.
        let is_simple = cell.symbol().chars().count() == 1 && width(cell.symbol()) == 1;
        cursor = is_simple.then_some((x + 1, y));
    }
    if style != style_of(&Cell::EMPTY) {
        push_style(&mut out, &Cell::EMPTY);
    }
    out
}

fn push_style(out: &mut String, cell: &Cell) {
    const MODIFIERS: [(Modifier, &str); 4] = [
        (Modifier::BOLD, ";1"),
        (Modifier::DIM, ";2"),
        (Modifier::UNDERLINED, ";4"),
        (Modifier::REVERSED, ";7"),
    ];
    out.push_str("\x1b[0");
    out.extend(
        MODIFIERS
            .iter()
            .filter(|(modifier, _)| cell.modifier.contains(*modifier))
            .map(|(_, code)| *code),
    );
    out.push_str(match cell.fg {
        Color::Red => ";31m",
        Color::Green => ";32m",
        Color::Yellow => ";33m",
        Color::Blue => ";34m",
        Color::Magenta => ";35m",
        Color::Cyan => ";36m",
        Color::DarkGray => ";90m",
        _ => "m",
    });
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use ratatui::layout::Rect;
    use ratatui::style::Style;

    use super::*;

    const WORDS: [&str; 6] = ["map", "   ", "日本", "e\u{301}", "▸ +a", "x"];

    fn buffer_of(lines: &[Vec<usize>]) -> Buffer {
        let mut buffer = Buffer::empty(Rect::new(0, 0, 100, 30));
        for (y, words) in (0..).zip(lines) {
            words.iter().fold(0, |x, &word| {
                let style = [Style::new(), Style::new().red(), Style::new().reversed()][word % 3];
                buffer
                    .set_stringn(x, y, WORDS[word % WORDS.len()], 100, style)
                    .0
            });
        }
        buffer
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(40))]

        #[test]
        fn a_terminal_ends_up_showing_each_frame_and_scrolling_is_cheap(
            lines in prop::collection::vec(prop::collection::vec(0..18_usize, 15..24), 32),
        ) {
            let (mut terminal, mut shown) = (vt100::Parser::new(30, 100, 0), buffer_of(&[]));
            for (first, has_scrolled) in [(0, false), (1, true), (0, true), (2, false)] {
                let next = buffer_of(&lines[first..first + 30]);
                let bytes = frame(&shown, &next, 0..30);
                terminal.process(bytes.as_bytes());
                prop_assert!(!has_scrolled || bytes.len() < 600);
                for (index, cell) in (0..).zip(&next.content).filter(|(_, cell)| !cell.symbol().is_empty()) {
                    let seen = terminal.screen().cell(index / 100, index % 100).unwrap();
                    prop_assert_eq!(seen.contents().trim(), cell.symbol().trim());
                    prop_assert!(seen.is_wide_continuation() || seen.inverse() == cell.modifier.contains(Modifier::REVERSED));
                }
                shown = next;
            }
        }
    }
}
