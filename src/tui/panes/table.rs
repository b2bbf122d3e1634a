//! A tree-table: the columns that fit, and the rows around the cursor.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::pen::{Canvas, Pen};
use crate::base::text::{clip, clip_middle, clip_start, width};
use crate::table::{Cell, Column, Fold, Format, Shape, Tone, VisibleRow};
use crate::tui::app::Geometry;
use crate::tui::layout::take_top;
use crate::tui::pane::TablePane;

const GAP: usize = 2;
const WIDEST_TEXT: usize = 20;
const BAR_CELLS: usize = 10;
/// Other columns give way before the main one gets narrower than this share of the table, in fifths.
const LEAST_MAIN_FIFTHS: usize = 2;
/// A deep tree slides left, so that indents take at most this share of the main column, in fifths.
const MOST_INDENT_FIFTHS: usize = 2;

/// The table in the detail pane has no titles, and no cursor until it has the focus.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Main,
    Related,
}

/// A column's index and its width.
type Slot = (usize, usize);

pub fn draw_main(
    canvas: &mut Canvas,
    mut area: Rect,
    table: &mut TablePane,
    is_focused: bool,
    geometry: &mut Geometry,
) {
    let has_titles = table
        .sheet
        .rows
        .columns()
        .iter()
        .any(|column| column.is_on_screen() && !column.title.is_empty());
    let title_rows = u16::from(has_titles && area.height > 1);
    let titles = take_top(&mut area, title_rows);
    let (slots, cursor_row) = draw_rows(canvas, area, table, is_focused, Role::Main);
    (geometry.rows, geometry.cursor_row, geometry.columns) = (
        area,
        cursor_row,
        slots.iter().map(|&(index, _)| index).collect(),
    );
    if table.outline.selected().is_some() {
        return draw_titles(&mut canvas.pen(titles), table, &slots);
    }
    let is_searching = table.outline.arrangement.matches.is_some();
    let message = if is_searching {
        Some("No row matches. Esc clears the search.")
    } else {
        table.sheet.when_empty.as_deref()
    };
    canvas.notice(area, message.unwrap_or("No rows here."), Tone::Dim);
}

/// Returns the columns that were drawn, and the cursor's row on the screen.
pub fn draw_rows(
    canvas: &mut Canvas,
    mut area: Rect,
    table: &mut TablePane,
    is_focused: bool,
    role: Role,
) -> (Vec<Slot>, u16) {
    let visible = table.outline.visible(area.height.into());
    visible
        .iter()
        .for_each(|visible| table.measure(visible.row));
    let slots = fit(
        table,
        usize::from(area.width).saturating_sub(GAP + 1),
        role == Role::Main,
    );
    let most_indent = slots
        .first()
        .map_or(0, |&(_, cells)| cells * MOST_INDENT_FIFTHS / 5 / 2);
    let cursor = visible.iter().position(|visible| visible.is_cursor);
    let shift = cursor.map_or(0, |cursor| {
        visible[cursor]
            .indent
            .saturating_sub(most_indent)
            .next_multiple_of((most_indent / 2).max(1))
    });
    let cursor_row = area.y + cursor.unwrap_or(0) as u16;
    for visible in &visible {
        let line = take_top(&mut area, 1);
        let is_lit = visible.is_cursor && is_focused;
        let mut pen = canvas.pen(line);
        pen.write(
            if visible.is_cursor && (is_focused || role == Role::Main) {
                "> "
            } else {
                "  "
            },
            Tone::Plain,
        );
        for (nth, &slot) in slots.iter().enumerate() {
            let prefix = if nth == 0 {
                tree_prefix(table, visible, shift, most_indent)
            } else {
                String::new()
            };
            draw_cell(&mut pen, table, visible, slot, &prefix, is_lit);
        }
        if is_lit {
            canvas.buffer.set_style(line, Style::new().reversed());
        }
    }
    (slots, cursor_row)
}

/// Drops minor columns, then any from the right, until the main one has its room.
fn fit(table: &TablePane, cells: usize, has_titles: bool) -> Vec<Slot> {
    let columns = table.sheet.rows.columns();
    let sorted = table.outline.arrangement.order.map(|(column, _)| column);
    let wanted = |index: usize| {
        let title = if has_titles {
            width(&columns[index].title) + 2 * usize::from(sorted == Some(index))
        } else {
            0
        };
        if columns[index].format == Format::Bar {
            BAR_CELLS
        } else {
            table.widths[index].max(title)
        }
    };
    let mut kept: Vec<_> = (0..columns.len())
        .filter(|&index| columns[index].is_on_screen())
        .collect();
    let Some(main) = kept
        .iter()
        .copied()
        .find(|&index| columns[index].is_flexible)
        .or(kept.first().copied())
    else {
        return Vec::new();
    };
    kept.retain(|&index| index == main || table.widths[index] > 0 || sorted == Some(index));
    let capped = |index: usize| {
        if columns[index].is_text() {
            wanted(index).min(WIDEST_TEXT.max(cells / 4))
        } else {
            wanted(index)
        }
    };
    let is_tree = table.sheet.rows.shape() != Shape::Flat;
    let main_wants = wanted(main) + if is_tree { 8 } else { 0 };
    let taken = |kept: &[usize]| {
        kept.iter()
            .filter(|&&index| index != main)
            .map(|&index| capped(index) + GAP)
            .sum::<usize>()
    };
    loop {
        let may_go = |index: usize| index != main && (sorted != Some(index) || kept.len() == 2);
        let minor = kept
            .iter()
            .rposition(|&index| may_go(index) && columns[index].is_minor);
        let least = main_wants.min(cells * (LEAST_MAIN_FIFTHS + usize::from(minor.is_some())) / 5);
        match minor
            .or(kept.iter().rposition(|&index| may_go(index)))
            .filter(|_| taken(&kept) + least > cells)
        {
            Some(place) => _ = kept.remove(place),
            None => break,
        }
    }
    // A short first column leaves its spare room to a bar, so that figures stay near their names.
    let room = cells.saturating_sub(taken(&kept));
    let has_bar = kept
        .iter()
        .any(|&index| columns[index].format == Format::Bar);
    let main_cells = if has_bar || !is_tree && !columns[main].is_flexible {
        room.min(main_wants + GAP * usize::from(columns[main].is_text()))
    } else {
        room
    };
    let cells_of = |index: usize| match columns[index].format {
        _ if index == main => main_cells,
        Format::Bar => BAR_CELLS + room - main_cells,
        _ => capped(index),
    };
    kept.into_iter()
        .map(|index| (index, cells_of(index)))
        .collect()
}

fn draw_titles(pen: &mut Pen, table: &TablePane, slots: &[Slot]) {
    pen.skip(2);
    for &(index, cells) in slots {
        let column = &table.sheet.rows.columns()[index];
        let arrow = table
            .outline
            .arrangement
            .order
            .filter(|&(sorted, _)| sorted == index)
            .map_or("", |(_, falls)| if falls { " ▼" } else { " ▲" });
        let title = format!("{}{arrow}", column.title);
        let (title, start) = (clip(&title, cells), pen.x);
        pen.skip(if column.is_number() {
            cells - width(&title)
        } else {
            0
        });
        pen.write(&title, Tone::Strong);
        pen.skip((cells + GAP).saturating_sub((pen.x - start).into()));
    }
}

fn tree_prefix(
    table: &TablePane,
    visible: &VisibleRow,
    shift: usize,
    most_indent: usize,
) -> String {
    if table.sheet.rows.shape() == Shape::Flat {
        return String::new();
    }
    let indent = visible.indent.saturating_sub(shift).min(2 * most_indent);
    let lead = if visible.indent < shift {
        "…".to_owned()
    } else {
        "  ".repeat(indent)
    };
    lead + match visible.fold {
        Fold::Leaf | Fold::Open if visible.continues_chain => "↳ ",
        Fold::Leaf => "  ",
        Fold::Closed => "▸ ",
        Fold::Open => "▾ ",
        Fold::Pending => "… ",
        Fold::Cycle => "↻ ",
    }
}

/// The lit row has no tones: coloured reverse video is hard to read.
fn draw_cell(
    pen: &mut Pen,
    table: &TablePane,
    visible: &VisibleRow,
    (index, cells): Slot,
    prefix: &str,
    is_lit: bool,
) {
    let (rows, start) = (&table.sheet.rows, pen.x);
    let (column, cell) = (&rows.columns()[index], rows.cell(visible.row, index));
    pen.write(&clip(prefix, cells), Tone::Plain);
    let room = cells.saturating_sub((pen.x - start).into());
    let mut text = text_of(column, &cell, room);
    if visible.fold == Fold::Cycle && !prefix.is_empty() {
        text.insert_str(0, "(cycle) ");
    }
    let shown = match column.format {
        Format::Path => clip_start(&text, room),
        Format::Trail => clip_middle(&text, room),
        _ => clip(&text, room),
    };
    pen.skip(if column.is_number() {
        room.saturating_sub(width(&shown))
    } else {
        0
    });
    let tone = match column.format {
        _ if is_lit => Tone::Plain,
        _ if column.is_toned => rows.tone(visible.row),
        Format::Path if !column.is_identity => Tone::Link,
        Format::Bar | Format::Drawing => Tone::Series(0),
        Format::Id | Format::Plain => Tone::Dim,
        _ => Tone::Plain,
    };
    let text_start = pen.x;
    pen.write(&shown, tone);
    if column.is_text() {
        let offset_of = |nth: usize| {
            shown
                .char_indices()
                .nth(nth)
                .map(|(at, _)| text_start + width(&shown[..at]) as u16)
        };
        table
            .highlighter
            .highlights(&shown)
            .into_iter()
            .filter_map(offset_of)
            .for_each(|x| pen.restyle(x, Style::new().bold().underlined()));
    }
    pen.skip((cells + GAP).saturating_sub((pen.x - start).into()));
}

fn text_of(column: &Column, cell: &Cell, cells: usize) -> String {
    match *cell {
        Cell::Float(share) if column.format == Format::Bar => {
            "■".repeat(((share * cells as f64).round() as usize).min(cells))
        }
        _ => column.show(cell).into_owned(),
    }
}
