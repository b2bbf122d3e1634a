//! The help, and the list of tables to jump to.

use ratatui::layout::{Rect, Size};
use ratatui::style::Style;
use ratatui::widgets::{Block, Clear, Widget};

use super::bars::prompt;
use super::pen::Canvas;
use crate::base::text::width;
use crate::table::Tone;
use crate::tui::app::{App, Popup};
use crate::tui::keymap::{BINDINGS, Binding, LIVE_BINDINGS};
use crate::tui::layout::{take_left, take_top};
use crate::views::View;

/// One on each side.
const BORDER_CELLS: u16 = 2;
/// Two columns and the border fill a screen of 80.
const HELP_COLUMN_CELLS: u16 = 39;
/// Fits `Backspace`.
const HELP_KEYS_CELLS: usize = 9;
/// Below the keys. With them it fills a screen of 24 rows.
const HELP_LEGEND: [&str; 4] = [
    " Maps: +name added  ⊡ to dictionary  ⊛ back to fast  ∥ copied  ⊙ prototype",
    " Source: ! finding  $ cost  D deopt  M megamorphic  P polymorphic  + maps",
    " Trees: ▸ closed  ▾ open  ↳ only child  ↻ cycle",
    " Flame: j k child, parent  h l sideways  J K scroll  n N matches  Esc out",
];
/// Fixed, so that the box keeps still while the list shrinks.
const JUMP_SIZE: Size = Size::new(100, 20);
/// Lines up the tables' descriptions.
const JUMP_NAME_CELLS: usize = 19;

pub fn draw(canvas: &mut Canvas, app: &mut App) {
    let live_bindings = if app.live.is_some() {
        LIVE_BINDINGS
    } else {
        &[]
    };
    match &mut app.popup {
        Some(Popup::Help { scroll }) => {
            let bindings: Vec<_> = live_bindings.iter().chain(BINDINGS).collect();
            draw_help(canvas, &bindings, scroll);
        }
        Some(Popup::Jump { .. }) => draw_jump_list(canvas, app),
        Some(Popup::Search(_)) | None => {}
    }
}

/// Clears a box in the middle of the screen, and returns its inside.
fn draw_box(canvas: &mut Canvas, title: &str, wanted_inside: Size) -> Rect {
    let screen = canvas.buffer.area;
    let width = screen.width.min(wanted_inside.width + BORDER_CELLS);
    let height = screen.height.min(wanted_inside.height + BORDER_CELLS);
    let area = Rect {
        x: (screen.width - width) / 2,
        y: (screen.height - height) / 2,
        width,
        height,
    };
    let block = Block::bordered().title(title);
    let inside = block.inner(area);
    Clear.render(area, canvas.buffer);
    block.render(area, canvas.buffer);
    inside
}

/// Also brings `scroll` back within the text, since only drawing knows how much of that fits.
fn draw_help(canvas: &mut Canvas, bindings: &[&Binding], scroll: &mut usize) {
    let fits_two_columns = canvas.buffer.area.width >= 2 * HELP_COLUMN_CELLS + BORDER_CELLS;
    let columns: u16 = if fits_two_columns { 2 } else { 1 };
    let key_rows = bindings.len().div_ceil(columns.into());
    let all_rows = key_rows + HELP_LEGEND.len();
    let size = Size::new(columns * HELP_COLUMN_CELLS, all_rows as u16);
    let mut area = draw_box(canvas, " Keys ", size);
    let hidden_rows = all_rows.saturating_sub(area.height.into());
    *scroll = hidden_rows.min(*scroll);
    for row in *scroll..all_rows {
        let mut line = take_top(&mut area, 1);
        if row < key_rows {
            // The bindings run down the first column, then down the second.
            for binding in bindings.iter().skip(row).step_by(key_rows) {
                draw_binding(canvas, take_left(&mut line, HELP_COLUMN_CELLS), binding);
            }
        } else {
            canvas
                .pen(line)
                .write(HELP_LEGEND[row - key_rows], Tone::Dim);
        }
    }
}

fn draw_binding(canvas: &mut Canvas, area: Rect, binding: &Binding) {
    let keys = binding.key_names().join(" ");
    let padding = " ".repeat(HELP_KEYS_CELLS.saturating_sub(width(&keys)));
    let mut pen = canvas.pen(area);
    pen.write(&format!(" {keys}{padding} "), Tone::Strong);
    pen.write(binding.help, Tone::Plain);
}

fn draw_jump_list(canvas: &mut Canvas, app: &App) {
    let Some(Popup::Jump { input, selected }) = &app.popup else {
        return;
    };
    let mut area = draw_box(canvas, " Jump to a table ", JUMP_SIZE);
    prompt::draw(canvas, take_top(&mut area, 1), " :", input, "");
    let scrolled_off = (selected + 1).saturating_sub(area.height.into());
    let tables = app.tables_matching(input.value());
    for (index, (view, has_data)) in tables.into_iter().enumerate().skip(scrolled_off) {
        let line = take_top(&mut area, 1);
        let name = format!("{:JUMP_NAME_CELLS$}", view.name);
        let description = table_description(view, has_data);
        let mut pen = canvas.pen(line);
        if index == *selected {
            pen.write(&format!("> {name}"), Tone::Plain);
            pen.write(&description, Tone::Plain);
            canvas.buffer.set_style(line, Style::new().reversed());
        } else {
            let name_tone = if has_data { Tone::Strong } else { Tone::Dim };
            pen.write(&format!("  {name}"), name_tone);
            pen.write(&description, Tone::Dim);
        }
    }
}

fn table_description(view: &View, has_data: bool) -> String {
    if has_data {
        view.about.to_owned()
    } else {
        format!("(no {} here)", view.requirement())
    }
}
