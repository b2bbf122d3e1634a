//! One row of a table: its indent, its fold mark and its cells.

use std::borrow::Cow;
use std::cmp::Ordering;

use ratatui::style::Style;

use super::fit::{COLUMN_GAP, FittedColumn};
use crate::base::text::{clip, clip_middle, clip_path, printable, width};
use crate::table::{Cell, Column, Fold, Hue, Notation, Structure, Tone, VisibleRow};
use crate::tui::panes::pen::Pen;
use crate::tui::table_state::TableState;

const INDENT: &str = "  ";
/// Takes the place of a fold mark, and leads the guide line on to the name.
const LEAF_GUIDE: &str = "─ ";
/// A deep tree slides left, so that the cursor's indent takes at most this share of the first column.
const MOST_INDENT_PERCENT: usize = 40;

/// How the rows of one frame are indented.
#[derive(Clone, Copy)]
pub struct Indentation {
    /// The levels by which the tree has slid left.
    hidden_levels: usize,
    /// Deeper rows are drawn at this level.
    deepest_level: usize,
}

impl Indentation {
    pub fn new(rows: &[VisibleRow], columns: &[FittedColumn]) -> Self {
        let first_column_cells = columns.first().map_or(0, |column| column.cells);
        let deepest_cursor_level = first_column_cells * MOST_INDENT_PERCENT / 100 / INDENT.len();
        let cursor = rows.iter().find(|row| row.is_cursor);
        let excess = cursor.map_or(0, |cursor| {
            cursor.indent.saturating_sub(deepest_cursor_level)
        });
        // Sliding several levels at once keeps the tree still for most moves of the cursor.
        let levels_per_slide = (deepest_cursor_level / 2).max(1);
        Self {
            hidden_levels: excess.next_multiple_of(levels_per_slide),
            deepest_level: 2 * deepest_cursor_level,
        }
    }

    /// An ellipsis stands for an indent that has slid off the screen.
    fn text(self, visible: &VisibleRow, has_guides: bool) -> String {
        let Some(levels) = visible.indent.checked_sub(self.hidden_levels) else {
            return "…".to_owned();
        };
        let levels = levels.min(self.deepest_level);
        if !has_guides {
            return INDENT.repeat(levels);
        }
        (0..levels)
            .rev()
            .map(|outward| guide(visible, outward))
            .collect()
    }
}

/// What stands before the name of a row in a tree.
struct TreePrefix {
    guides: String,
    fold_mark: &'static str,
}

pub struct RowWriter<'a> {
    pub pen: Pen<'a>,
    pub table: &'a TableState,
    pub visible: &'a VisibleRow,
    /// Whether the row will be in reverse video.
    pub is_highlighted: bool,
}

impl RowWriter<'_> {
    pub fn write_cells(mut self, columns: &[FittedColumn], indentation: Indentation) {
        let Some((&(mut first), others)) = columns.split_first() else {
            return;
        };
        let unused = others.iter().take_while(|&&other| self.is_unused(other));
        let (unused, others) = others.split_at(unused.count());
        first.cells += unused
            .iter()
            .map(|other| other.cells + COLUMN_GAP)
            .sum::<usize>();
        if self.table.sheet.rows.structure() == Structure::Flat {
            self.write_cell(first, None);
        } else {
            let has_guides = !self.table.sheet.has_headings;
            let prefix = TreePrefix {
                guides: indentation.text(self.visible, has_guides),
                fold_mark: fold_mark(self.visible, has_guides),
            };
            self.write_cell(first, Some(&prefix));
        }
        for &column in others {
            self.write_cell(column, None);
        }
    }

    /// The first cell may run on into an empty one that no title claims.
    fn is_unused(&self, fitted: FittedColumn) -> bool {
        let rows = &self.table.sheet.rows;
        let column = &rows.columns()[fitted.index];
        let cell = rows.cell(self.visible.row, fitted.index);
        column.title.is_empty() && column.is_text() && column.show(&cell).is_empty()
    }

    fn write_cell(&mut self, fitted: FittedColumn, tree_prefix: Option<&TreePrefix>) {
        let rows = &self.table.sheet.rows;
        let column = &rows.columns()[fitted.index];
        let start = self.pen.x;
        if let Some(prefix) = tree_prefix {
            let guides = clip(&prefix.guides, fitted.cells);
            let guide_tone = if self.is_highlighted {
                Tone::Plain
            } else {
                Tone::Dim
            };
            let mark_tone = if prefix.fold_mark == LEAF_GUIDE {
                guide_tone
            } else {
                Tone::Plain
            };
            self.pen.write(&guides, guide_tone);
            self.pen.write(
                &clip(prefix.fold_mark, fitted.cells - width(&guides)),
                mark_tone,
            );
        }
        let room = fitted.cells.saturating_sub((self.pen.x - start).into());
        let cell = rows.cell(self.visible.row, fitted.index);
        let mut text = cell_text(column, &cell, room);
        if tree_prefix.is_some() && self.visible.fold == Fold::Cycle {
            text.insert_str(0, "(cycle) ");
        }
        self.write_text(column, &text, self.tone(column, &cell), room);
        self.pen.skip_to(start, fitted.cells + COLUMN_GAP);
    }

    fn write_text(&mut self, column: &Column, text: &str, tone: Tone, room: usize) {
        let text = match column.notation {
            Notation::Path => clip_path(text, room),
            Notation::Trail => clip_middle(text, room),
            // The start of a trend alone would pass for the whole figure.
            _ => match text.rsplit_once(": ") {
                Some((name, trend)) if trend.contains('→') && width(text) > room => {
                    shorter_trend(name, trend, room)
                }
                _ => clip(text, room),
            },
        };
        if column.is_number() {
            self.pen.skip(room.saturating_sub(width(&text)));
        }
        let start = self.pen.x;
        self.pen.write(&text, tone);
        if column.is_code && !self.is_highlighted {
            self.colour_code(start);
        }
        if column.is_text() {
            self.underline_matches(&text, start);
        }
    }

    /// For text that was written at `start`.
    fn colour_code(&mut self, start: u16) {
        let mut x = usize::from(start);
        for (text, tone) in self.table.sheet.rows.coloured_code(self.visible.row) {
            let end = (x + width(&printable(&text))).min(self.pen.x.into());
            for cell in x..end {
                self.pen.retone(cell as u16, tone);
            }
            x = end;
        }
    }

    fn tone(&self, column: &Column, cell: &Cell) -> Tone {
        // Coloured reverse video is hard to read.
        if self.is_highlighted {
            return Tone::Plain;
        }
        if column.is_toned {
            return self.table.sheet.rows.tone(self.visible.row);
        }
        match column.notation {
            _ if column.is_signed => tone_of_change(cell),
            Notation::Path if !column.is_identity => Tone::Link,
            Notation::Bar | Notation::Drawing => Tone::Series(Hue::Blue),
            Notation::Id | Notation::Plain => Tone::Dim,
            _ => Tone::Plain,
        }
    }

    /// Marks the characters that the search matched, in text that was written at `start`.
    fn underline_matches(&mut self, text: &str, start: u16) {
        for character in self.table.highlighter.highlights(text) {
            if let Some((byte, _)) = text.char_indices().nth(character) {
                let x = start + width(&text[..byte]) as u16;
                self.pen.restyle(x, Style::new().bold().underlined());
            }
        }
    }
}

/// The piece of guide line that is `outward` levels to the left of the row's own.
fn guide(visible: &VisibleRow, outward: usize) -> &'static str {
    let goes_on = visible
        .guides
        .checked_shr(outward as u32)
        .is_some_and(|bits| bits & 1 == 1);
    let leads_to_row = outward == 0 && !visible.continues_chain;
    match (leads_to_row, goes_on) {
        (true, true) => "├─",
        (true, false) => "└─",
        (false, true) => "│ ",
        (false, false) => INDENT,
    }
}

fn fold_mark(visible: &VisibleRow, has_guides: bool) -> &'static str {
    match visible.fold {
        Fold::Leaf | Fold::Open if visible.continues_chain => "↳ ",
        Fold::Leaf if has_guides && visible.indent > 0 => LEAF_GUIDE,
        Fold::Leaf => "  ",
        Fold::Closed => "▸ ",
        Fold::Open => "▾ ",
        Fold::Pending => "… ",
        Fold::Cycle => "↻ ",
    }
}

/// Every signed figure is time or memory, of which more is worse.
pub fn tone_of_change(cell: &Cell) -> Tone {
    match cell.sign() {
        Some(Ordering::Greater) => Tone::Bad,
        Some(Ordering::Less) => Tone::Good,
        Some(Ordering::Equal) | None => Tone::Dim,
    }
}

fn cell_text(column: &Column, cell: &Cell, room: usize) -> String {
    match *cell {
        Cell::Float(share) if column.notation == Notation::Bar && column.is_signed => {
            signed_bar(share, room)
        }
        Cell::Float(share) if column.notation == Notation::Bar => bar(share, room),
        _ => column.show(cell).into_owned(),
    }
}

fn bar(share: f64, room: usize) -> String {
    let filled = (share * room as f64).round() as usize;
    "■".repeat(filled.min(room))
}

/// A loss reaches to the left of the middle, and a gain to the right.
fn signed_bar(share: f64, room: usize) -> String {
    let half = room.saturating_sub(1) / 2;
    format!("{:>half$}│{}", bar(-share, half), bar(share, half))
}

/// With only the trend's two ends or, if those do not fit either, without it.
fn shorter_trend<'a>(name: &'a str, trend: &str, room: usize) -> Cow<'a, str> {
    let first = trend.split(" → ").next().unwrap_or_default();
    let last = trend.rsplit(" → ").next().unwrap_or_default();
    let with_ends = format!("{name}: {first} → {last}");
    if width(&with_ends) <= room {
        Cow::Owned(with_ends)
    } else {
        clip(name, room)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trend_loses_its_middle_before_it_goes() {
        let shown = [11, 10].map(|room| shorter_trend("jobs", "1 → 2 → 3", room));
        assert_eq!(shown, ["jobs: 1 → 3", "jobs"]);
    }
}
