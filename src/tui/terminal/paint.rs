//! From one frame to the next in few bytes, for slow links. ratatui's own backend sends about twice as many.
//!
//! Only the cells that differ from the shown frame are written, in reading order. The painter tracks the terminal's
//! cursor and style, so that it sends an escape only where one of them must change.
//!
//! Scrolling a table by one row changes nearly every cell. So if a frame is expensive, it is painted twice more: as
//! if the terminal had first scrolled the table's rows up, and as if down. The shortest of the three is sent. Each
//! gives the same screen, so nothing has to know whether the table did scroll.

use std::fmt::Write;
use std::ops::Range;

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Position;
use ratatui::style::{Color, Modifier};

use crate::base::text::width;

/// A frame that costs more than this is worth a try at letting the terminal scroll.
const CHEAP_BYTES: usize = 2000;
/// Up to this many unchanged cells are cheaper to write again than to jump over.
const LONGEST_REWRITE: usize = 4;
/// From the code of a colour for text to that of the same colour behind it.
const BACKGROUND_CODE_OFFSET: u8 = 10;

/// Which way the text moves.
#[derive(Clone, Copy)]
enum ScrollDirection {
    Up,
    Down,
}

/// What turns `shown` into `next`. `scrollable` is the rows that may have moved up or down by one.
///
/// Both buffers must cover the whole terminal.
pub fn frame(shown: &Buffer, next: &Buffer, scrollable: Range<u16>) -> String {
    let mut shortest = changes(shown, next);
    let can_scroll = scrollable.len() >= 2 && scrollable.end <= next.area.height;
    if shortest.len() <= CHEAP_BYTES || !can_scroll {
        return shortest;
    }
    for direction in [ScrollDirection::Up, ScrollDirection::Down] {
        let scrolled = after_scrolling(shown, &scrollable, direction);
        let candidate = scroll_escapes(&scrollable, direction) + &changes(&scrolled, next);
        if candidate.len() < shortest.len() {
            shortest = candidate;
        }
    }
    shortest
}

/// Confines scrolling to the rows, moves the cursor over one of their edges, and lifts the confinement.
fn scroll_escapes(rows: &Range<u16>, direction: ScrollDirection) -> String {
    // The terminal counts from 1, and includes both ends.
    let top = rows.start + 1;
    let bottom = rows.end;
    let cross_edge = match direction {
        // A line feed on the bottom row.
        ScrollDirection::Up => format!("\x1b[{bottom}H\n"),
        // A reverse line feed on the top row.
        ScrollDirection::Down => format!("\x1b[{top}H\x1bM"),
    };
    format!("\x1b[{top};{bottom}r{cross_edge}\x1b[r")
}

/// What the terminal shows after [`scroll_escapes`]: one row is lost, and a blank one comes in at the other edge.
fn after_scrolling(shown: &Buffer, rows: &Range<u16>, direction: ScrollDirection) -> Buffer {
    let mut buffer = shown.clone();
    let columns = usize::from(shown.area.width);
    let start = usize::from(rows.start) * columns;
    let end = usize::from(rows.end) * columns;
    let cells = &mut buffer.content[start..end];
    match direction {
        ScrollDirection::Up => {
            cells[..columns].fill(Cell::EMPTY);
            cells.rotate_left(columns);
        }
        ScrollDirection::Down => {
            cells.rotate_right(columns);
            cells[..columns].fill(Cell::EMPTY);
        }
    }
    buffer
}

/// Starts and ends in the plain style, and assumes nothing about where the cursor is.
fn changes(shown: &Buffer, next: &Buffer) -> String {
    let mut painter = Painter {
        out: String::new(),
        cursor: None,
        style: CellStyle::PLAIN,
    };
    for y in 0..next.area.height {
        let next_row = row_of(next, y);
        for x in stale_cells(row_of(shown, y), next_row) {
            let position = Position::new(x as u16, y);
            painter.move_to(position, next_row);
            painter.write_cell(position, &next_row[x]);
        }
    }
    painter.set_style(CellStyle::PLAIN);
    painter.out
}

fn row_of(buffer: &Buffer, y: u16) -> &[Cell] {
    let columns = usize::from(buffer.area.width);
    let start = usize::from(y) * columns;
    &buffer.content[start..start + columns]
}

/// The indices of a row's cells that must be written.
///
/// A wide character also covers cells after it, which the buffer holds as blanks. Such a cell must not be written
/// while it is covered. It must be written once it is uncovered, even if the buffers hold the same blank there.
fn stale_cells(shown: &[Cell], next: &[Cell]) -> impl Iterator<Item = usize> {
    let coverage = coverage(shown).zip(coverage(next)).enumerate();
    coverage.filter_map(|(x, (was_covered, is_covered))| {
        let has_changed = shown[x] != next[x] || was_covered;
        (has_changed && !is_covered).then_some(x)
    })
}

/// For each cell, whether it is covered. A Hindi conjunct takes three cells or more.
fn coverage(row: &[Cell]) -> impl Iterator<Item = bool> {
    let mut first_uncovered = 0;
    row.iter().enumerate().map(move |(x, cell)| {
        let is_covered = x < first_uncovered;
        // This runs for every cell of every frame. Most are ASCII, which needs no measuring.
        if !is_covered && !is_one_ascii_character(cell) {
            first_uncovered = x + width(cell.symbol());
        }
        is_covered
    })
}

fn is_one_ascii_character(cell: &Cell) -> bool {
    cell.symbol().len() == 1
}

/// Collects the output. `cursor` and `style` are always the terminal's state after it has read `out`.
struct Painter {
    out: String,
    /// `None` where it is unknown.
    cursor: Option<Position>,
    style: CellStyle,
}

impl Painter {
    /// Takes the cheapest way to the target. `row` is the target's row in the next frame.
    fn move_to(&mut self, target: Position, row: &[Cell]) {
        match self.cursor {
            Some(cursor) if cursor.y == target.y && cursor.x <= target.x => {
                self.move_over(&row[cursor.x.into()..target.x.into()]);
            }
            _ => {
                write!(self.out, "\x1b[{};{}H", target.y + 1, target.x + 1).ok();
            }
        }
        self.cursor = Some(target);
    }

    /// Moves right over unchanged cells, of which there may be none.
    fn move_over(&mut self, cells: &[Cell]) {
        let costs_one_byte =
            |cell: &Cell| is_one_ascii_character(cell) && CellStyle::of(cell) == self.style;
        let is_cheaper_to_rewrite =
            cells.len() <= LONGEST_REWRITE && cells.iter().all(costs_one_byte);
        if is_cheaper_to_rewrite {
            self.out.extend(cells.iter().map(Cell::symbol));
        } else {
            write!(self.out, "\x1b[{}C", cells.len()).ok();
        }
    }

    /// The cursor must be at `position`.
    fn write_cell(&mut self, position: Position, cell: &Cell) {
        self.set_style(CellStyle::of(cell));
        let symbol = cell.symbol();
        // tmux 3.3 draws `❤️` in one cell of its two, and would leave the other as it was.
        if symbol.chars().count() > 1 && width(symbol) > 1 {
            write!(
                self.out,
                "{:1$}\x1b[{2}G",
                "",
                width(symbol),
                position.x + 1
            )
            .ok();
        }
        self.out.push_str(symbol);
        // Terminals disagree about wide and combined characters, so the cell after one is addressed afresh.
        let advances_by_one = symbol.chars().count() == 1 && width(symbol) == 1;
        self.cursor = advances_by_one.then_some(Position::new(position.x + 1, position.y));
    }

    /// One escape resets the old style and sets the whole new one.
    fn set_style(&mut self, style: CellStyle) {
        const MODIFIER_CODES: [(Modifier, &str); 4] = [
            (Modifier::BOLD, ";1"),
            (Modifier::DIM, ";2"),
            (Modifier::UNDERLINED, ";4"),
            (Modifier::REVERSED, ";7"),
        ];
        if style == self.style {
            return;
        }
        self.style = style;
        self.out.push_str("\x1b[0");
        for (modifier, code) in MODIFIER_CODES {
            if style.modifier.contains(modifier) {
                self.out.push_str(code);
            }
        }
        if let Some(code) = colour_code(style.colour) {
            write!(self.out, ";{code}").ok();
        }
        if let Some(code) = colour_code(style.background) {
            write!(self.out, ";{}", code + BACKGROUND_CODE_OFFSET).ok();
        }
        self.out.push('m');
    }
}

/// All that the theme sets. Only a chart has a background, where two of its parts share a cell.
#[derive(Clone, Copy, PartialEq)]
struct CellStyle {
    colour: Color,
    background: Color,
    modifier: Modifier,
}

impl CellStyle {
    const PLAIN: Self = Self {
        colour: Color::Reset,
        background: Color::Reset,
        modifier: Modifier::empty(),
    };

    fn of(cell: &Cell) -> Self {
        Self {
            colour: cell.fg,
            background: cell.bg,
            modifier: cell.modifier,
        }
    }
}

/// Covers the theme's colours. Any other is drawn in the terminal's default.
fn colour_code(colour: Color) -> Option<u8> {
    Some(match colour {
        Color::Red => 31,
        Color::Green => 32,
        Color::Yellow => 33,
        Color::Blue => 34,
        Color::Magenta => 35,
        Color::Cyan => 36,
        Color::DarkGray => 90,
        Color::LightBlue => 94,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use ratatui::layout::Rect;
    use ratatui::style::Style;

    use super::*;

    const COLUMNS: u16 = 100;
    const ROWS: u16 = 30;
    const WORDS: [&str; 6] = ["map", "   ", "日本", "e\u{301}", "▸ +a", "x"];
    const STYLES: [Style; 3] = [Style::new(), Style::new().red(), Style::new().reversed()];
    /// Enough for one new row, and far too few for a whole frame.
    const MOST_BYTES_TO_SCROLL: usize = 600;

    /// Two more lines than the screen has, to scroll through. A line is a list of indices in `WORDS`.
    fn random_lines() -> impl Strategy<Value = Vec<Vec<usize>>> {
        let line = prop::collection::vec(0..WORDS.len(), 15..24);
        prop::collection::vec(line, usize::from(ROWS) + 2)
    }

    fn buffer_of(lines: &[Vec<usize>]) -> Buffer {
        let mut buffer = Buffer::empty(Rect::new(0, 0, COLUMNS, ROWS));
        for (y, words) in (0..ROWS).zip(lines) {
            let mut x = 0;
            for &word in words {
                let style = STYLES[word % STYLES.len()];
                (x, _) = buffer.set_stringn(x, y, WORDS[word], COLUMNS.into(), style);
            }
        }
        buffer
    }

    fn assert_shows(terminal: &vt100::Parser, buffer: &Buffer) {
        for position in buffer.area.positions() {
            let expected = &buffer[position];
            let seen = terminal.screen().cell(position.y, position.x).unwrap();
            assert_eq!(seen.contents().trim(), expected.symbol().trim());
            if !seen.is_wide_continuation() {
                let is_reversed = expected.modifier.contains(Modifier::REVERSED);
                assert_eq!(seen.inverse(), is_reversed);
            }
        }
    }

    #[test]
    fn no_cell_under_a_conjunct_of_three_is_written() {
        let [shown, next] = ["99999", "न्दी5"].map(|text| Buffer::with_lines([format!("{text:8}")]));
        let stale: Vec<_> = stale_cells(&shown.content[..5], &next.content[..5]).collect();
        assert_eq!(stale, [0, 3, 4]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(40))]

        #[test]
        fn a_terminal_ends_up_showing_each_frame_and_scrolling_is_cheap(lines in random_lines()) {
            let mut terminal = vt100::Parser::new(ROWS, COLUMNS, 0);
            let mut shown = buffer_of(&[]);
            for (top_line, scrolls_by_one) in [(0, false), (1, true), (0, true), (2, false)] {
                let next = buffer_of(&lines[top_line..]);
                let bytes = frame(&shown, &next, 0..ROWS);
                terminal.process(bytes.as_bytes());
                assert_shows(&terminal, &next);
                if scrolls_by_one {
                    prop_assert!(bytes.len() < MOST_BYTES_TO_SCROLL);
                }
                shown = next;
            }
        }
    }
}
