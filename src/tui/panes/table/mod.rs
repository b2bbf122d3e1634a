//! A tree-table: the columns that fit, and the rows around the cursor.

mod fit;
mod row;

use ratatui::layout::Rect;
use ratatui::style::Style;

use self::fit::{COLUMN_GAP, FittedColumn, fit_columns};
use self::row::{Indentation, RowWriter};
use super::pen::{Canvas, Pen};
use crate::base::text::{clip, width};
use crate::table::Tone;
use crate::tui::app::Geometry;
use crate::tui::layout::take_top;
use crate::tui::table_state::TableState;

const CURSOR_MARK: &str = "> ";
const NO_CURSOR_MARK: &str = "  ";
const RIGHT_MARGIN: usize = 1;

#[derive(Clone, Copy, PartialEq)]
enum TablePlacement {
    MainPane,
    /// It has no column titles, and no cursor until it has the focus.
    DetailPane,
}

/// Where `draw_rows` put things.
struct RowsLayout {
    columns: Vec<FittedColumn>,
    cursor_y: u16,
}

pub fn draw_main(
    canvas: &mut Canvas,
    mut area: Rect,
    table: &mut TableState,
    is_focused: bool,
    geometry: &mut Geometry,
) {
    let shows_titles = has_titles(table) && area.height > 1;
    let titles = if shows_titles {
        take_top(&mut area, 1)
    } else {
        Rect::ZERO
    };
    let layout = draw_rows(canvas, area, table, is_focused, TablePlacement::MainPane);
    geometry.rows = area;
    geometry.cursor_row = layout.cursor_y;
    geometry.columns = layout.columns.iter().map(|column| column.index).collect();
    if table.outline.selected().is_some() {
        draw_titles(&mut canvas.pen(titles), table, &layout.columns);
    } else {
        canvas.notice(area, why_empty(table), Tone::Dim);
    }
}

/// The table in the detail pane, which has no row for titles. Returns those of its columns after the first.
pub fn draw_related(
    canvas: &mut Canvas,
    area: Rect,
    table: &mut TableState,
    is_focused: bool,
) -> Vec<String> {
    let layout = draw_rows(canvas, area, table, is_focused, TablePlacement::DetailPane);
    let columns = table.sheet.rows.columns();
    let shown = layout.columns.iter().skip(1);
    let titles = shown.map(|column| columns[column.index].title.to_lowercase());
    titles.filter(|title| !title.is_empty()).collect()
}

fn has_titles(table: &TableState) -> bool {
    let mut columns = table.sheet.rows.columns().iter();
    columns.any(|column| column.is_on_screen() && !column.title.is_empty())
}

fn why_empty(table: &TableState) -> &str {
    if table.outline.arrangement.matches.is_some() {
        return "No row matches. Esc clears the search.";
    }
    table.sheet.when_empty.as_deref().unwrap_or("No rows here.")
}

fn draw_rows(
    canvas: &mut Canvas,
    mut area: Rect,
    table: &mut TableState,
    is_focused: bool,
    placement: TablePlacement,
) -> RowsLayout {
    let rows = table.outline.visible(area.height.into());
    for visible in &rows {
        table.measure(visible.row);
    }
    let room = usize::from(area.width).saturating_sub(CURSOR_MARK.len() + RIGHT_MARGIN);
    let columns = fit_columns(table, room, placement);
    let indentation = Indentation::new(&rows, &columns);
    let shows_cursor = is_focused || placement == TablePlacement::MainPane;
    let mut cursor_y = area.y;
    for visible in &rows {
        let line = take_top(&mut area, 1);
        if visible.is_cursor {
            cursor_y = line.y;
        }
        let is_highlighted = visible.is_cursor && is_focused;
        let mut pen = canvas.pen(line);
        if visible.is_cursor && shows_cursor {
            pen.write(CURSOR_MARK, Tone::Plain);
        } else {
            pen.write(NO_CURSOR_MARK, Tone::Plain);
        }
        let writer = RowWriter {
            pen,
            table,
            visible,
            is_highlighted,
        };
        writer.write_cells(&columns, indentation);
        if is_highlighted {
            canvas.buffer.set_style(line, Style::new().reversed());
        }
    }
    RowsLayout { columns, cursor_y }
}

fn draw_titles(pen: &mut Pen, table: &TableState, columns: &[FittedColumn]) {
    pen.skip(CURSOR_MARK.len());
    for fitted in columns {
        let column = &table.sheet.rows.columns()[fitted.index];
        let title = format!("{}{}", column.title, sort_arrow(table, fitted.index));
        let title = clip(&title, fitted.cells);
        let start = pen.x;
        if column.is_number() {
            pen.skip(fitted.cells - width(&title));
        }
        pen.write(&title, Tone::Strong);
        pen.skip_to(start, fitted.cells + COLUMN_GAP);
    }
}

/// What follows a column's title. It is empty unless the rows are sorted by that column.
fn sort_arrow(table: &TableState, column: usize) -> &'static str {
    match table.outline.arrangement.order {
        Some(order) if order.column == column => {
            if order.falls {
                " ▼"
            } else {
                " ▲"
            }
        }
        _ => "",
    }
}
