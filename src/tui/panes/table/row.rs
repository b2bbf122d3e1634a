//! One row of a table: its indent, its fold mark and its cells.

use std::borrow::Cow;

use ratatui::style::Style;

use super::fit::{COLUMN_GAP, FittedColumn};
use crate::base::text::{clip, clip_middle, clip_path, printable, width};
use crate::table::{Cell, Column, Fold, Notation, Structure, Tone, VisibleRow};
use crate::tui::panes::pen::Pen;
use crate::tui::table_state::TableState;

const INDENT: &str = "  ";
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
    fn text(self, level: usize) -> String {
        match level.checked_sub(self.hidden_levels) {
            Some(level) => INDENT.repeat(level.min(self.deepest_level)),
            None => "…".to_owned(),
        }
    }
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
            let prefix = indentation.text(self.visible.indent) + fold_mark(self.visible);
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

    fn write_cell(&mut self, fitted: FittedColumn, tree_prefix: Option<&str>) {
        let rows = &self.table.sheet.rows;
        let column = &rows.columns()[fitted.index];
        let start = self.pen.x;
        if let Some(prefix) = tree_prefix {
            self.pen.write(&clip(prefix, fitted.cells), Tone::Plain);
        }
        let room = fitted.cells.saturating_sub((self.pen.x - start).into());
        let mut text = cell_text(column, &rows.cell(self.visible.row, fitted.index), room);
        if tree_prefix.is_some() && self.visible.fold == Fold::Cycle {
            text.insert_str(0, "(cycle) ");
        }
        self.write_text(column, &text, room);
        self.pen.skip_to(start, fitted.cells + COLUMN_GAP);
    }

    fn write_text(&mut self, column: &Column, text: &str, room: usize) {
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
        self.pen.write(&text, self.tone(column));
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

    fn tone(&self, column: &Column) -> Tone {
        // Coloured reverse video is hard to read.
        if self.is_highlighted {
            return Tone::Plain;
        }
        if column.is_toned {
            return self.table.sheet.rows.tone(self.visible.row);
        }
        match column.notation {
            Notation::Path if !column.is_identity => Tone::Link,
            Notation::Bar | Notation::Drawing => Tone::Series(0),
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

fn fold_mark(visible: &VisibleRow) -> &'static str {
    match visible.fold {
        Fold::Leaf | Fold::Open if visible.continues_chain => "↳ ",
        Fold::Leaf => "  ",
        Fold::Closed => "▸ ",
        Fold::Open => "▾ ",
        Fold::Pending => "… ",
        Fold::Cycle => "↻ ",
    }
}

fn cell_text(column: &Column, cell: &Cell, room: usize) -> String {
    match *cell {
        Cell::Float(share) if column.notation == Notation::Bar => {
            let filled = (share * room as f64).round() as usize;
            "■".repeat(filled.min(room))
        }
        _ => column.show(cell).into_owned(),
    }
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
