//! A tree-table: the columns that fit, and the rows around the cursor.

mod fit;
mod row;

use ratatui::layout::Rect;
use ratatui::style::Style;

use self::fit::{COLUMN_GAP, FittedColumn, fit_columns};
use self::row::{Indentation, RowWriter, tone_of_change};
use super::pen::{Canvas, Pen};
use super::scrollbar;
use crate::base::text::{clip, width};
use crate::table::{Cell, Order, Tone};
use crate::tui::app::Geometry;
use crate::tui::layout::{TableDemand, take_right, take_top};
use crate::tui::table_state::TableState;
use crate::views::Subject;

const CURSOR_MARK: &str = "> ";

const SCROLLBAR_CELLS: u16 = 1;
/// A shorter table in the detail pane cannot spare a row for titles.
const SHORTEST_RELATED_WITH_TITLES: u16 = 8;

/// How a table's rows are marked.
#[derive(Clone, Copy)]
pub struct RowMarks<'a> {
    pub is_focused: bool,
    /// The table in the detail pane has no cursor until it has the focus.
    pub shows_cursor: bool,
    /// What the user compares other rows with.
    pub marked: Option<&'a Subject>,
}

/// Where `draw_rows` put things.
struct RowsLayout {
    columns: Vec<FittedColumn>,
    cursor_y: u16,
}

/// What the table needs to show all that has been in view so far.
pub fn demand(table: &mut TableState, screen_width: u16) -> TableDemand {
    let has_titles = has_titles(table);
    let columns = fit::demand(table, screen_width, has_titles);
    let margins = CURSOR_MARK.len() + usize::from(SCROLLBAR_CELLS);
    let frame_rows = usize::from(has_titles) + usize::from(table.sheet.total.is_some());
    TableDemand {
        essential_cells: columns.essential_cells + margins,
        all_cells: columns.all_cells + margins,
        rows: table.outline.position().rows + frame_rows,
    }
}

pub fn draw_main(
    canvas: &mut Canvas,
    mut area: Rect,
    table: &mut TableState,
    marks: RowMarks,
    geometry: &mut Geometry,
) {
    let mut take_row_if = |is_wanted: bool| {
        let rows = u16::from(is_wanted && area.height > 1);
        take_top(&mut area, rows)
    };
    let titles = take_row_if(has_titles(table));
    let total = take_row_if(table.sheet.total.is_some());
    let layout = draw_rows(canvas, area, table, marks, true);
    geometry.rows = area;
    geometry.cursor_row = layout.cursor_y;
    geometry.columns = layout.columns.iter().map(|column| column.index).collect();
    if table.outline.selected().is_none() {
        return canvas.notice(area, why_empty(table), Tone::Dim);
    }
    draw_titles(&mut canvas.pen(titles), table, &layout.columns);
    if let Some(cells) = &table.sheet.total {
        draw_total(&mut canvas.pen(total), table, cells, &layout.columns);
    }
}

/// The table in the detail pane.
pub fn draw_related(canvas: &mut Canvas, mut area: Rect, table: &mut TableState, marks: RowMarks) {
    let shows_titles = has_titles(table) && area.height >= SHORTEST_RELATED_WITH_TITLES;
    let titles = take_top(&mut area, shows_titles.into());
    let layout = draw_rows(canvas, area, table, marks, shows_titles);
    draw_titles(&mut canvas.pen(titles), table, &layout.columns);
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
    marks: RowMarks,
    has_titles: bool,
) -> RowsLayout {
    let rows = table.outline.visible(area.height.into());
    for visible in &rows {
        table.measure(visible.row);
        table.deepest_indent = table.deepest_indent.max(visible.indent);
    }
    let position = table.outline.position();
    let cursor_place = rows
        .iter()
        .position(|visible| visible.is_cursor)
        .unwrap_or(0);
    scrollbar::draw(
        canvas,
        area,
        position.rows_above.saturating_sub(cursor_place),
        position.rows,
    );
    take_right(&mut area, SCROLLBAR_CELLS);
    let room = usize::from(area.width).saturating_sub(CURSOR_MARK.len());
    let columns = fit_columns(table, room, has_titles);
    let indentation = Indentation::new(&rows, &columns);
    let mut cursor_y = area.y;
    for visible in &rows {
        let line = take_top(&mut area, 1);
        if visible.is_cursor {
            cursor_y = line.y;
        }
        let is_highlighted = visible.is_cursor && marks.is_focused;
        let mut pen = canvas.pen(line);
        let is_marked = marks.marked.is_some()
            && marks.marked == table.sheet.rows.subject(visible.row).as_ref();
        pen.write(
            gutter(visible.is_cursor && marks.shows_cursor, is_marked),
            Tone::Plain,
        );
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

fn gutter(has_cursor: bool, is_marked: bool) -> &'static str {
    match (has_cursor, is_marked) {
        (true, true) => ">◆",
        (true, false) => CURSOR_MARK,
        (false, true) => " ◆",
        (false, false) => "  ",
    }
}

fn draw_total(pen: &mut Pen, table: &TableState, cells: &[Cell], columns: &[FittedColumn]) {
    pen.skip(CURSOR_MARK.len());
    for fitted in columns {
        let column = &table.sheet.rows.columns()[fitted.index];
        let cell = &cells[fitted.index];
        let text = if column.is_picture() {
            "".into()
        } else {
            column.show(cell)
        };
        let tone = if column.is_signed {
            tone_of_change(cell)
        } else {
            Tone::Strong
        };
        write_aligned(pen, &text, tone, column.is_number(), fitted.cells);
    }
}

/// Leaves the pen at the start of the next column.
fn write_aligned(pen: &mut Pen, text: &str, tone: Tone, is_number: bool, cells: usize) {
    let text = clip(text, cells);
    let start = pen.x;
    if is_number {
        pen.skip(cells - width(&text));
    }
    pen.write(&text, tone);
    pen.skip_to(start, cells + COLUMN_GAP);
}

fn draw_titles(pen: &mut Pen, table: &TableState, columns: &[FittedColumn]) {
    pen.skip(CURSOR_MARK.len());
    for fitted in columns {
        let column = &table.sheet.rows.columns()[fitted.index];
        let title = format!("{}{}", column.title, sort_arrow(table, fitted.index));
        write_aligned(pen, &title, Tone::Strong, column.is_number(), fitted.cells);
    }
}

/// What follows a column's title. It is empty unless the rows are sorted by that column.
fn sort_arrow(table: &TableState, column: usize) -> &'static str {
    match table.outline.arrangement.order {
        Some(order) if order.column != column => "",
        Some(Order {
            is_by_magnitude: true,
            ..
        }) => " ±▼",
        Some(Order { falls: true, .. }) => " ▼",
        Some(_) => " ▲",
        None => "",
    }
}
