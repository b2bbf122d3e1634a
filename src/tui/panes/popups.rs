//! The popup that is open, and the list of tables to jump to.

use ratatui::layout::Size;
use ratatui::style::Style;

use super::bars::prompt;
use super::help;
use super::pen::Canvas;
use crate::table::Tone;
use crate::tui::app::{App, Popup};
use crate::tui::layout::take_top;
use crate::views::View;

/// Fixed, so that the box keeps still while the list shrinks.
const JUMP_SIZE: Size = Size::new(100, 20);
/// Lines up the tables' descriptions.
const JUMP_NAME_CELLS: usize = 19;

pub fn draw(canvas: &mut Canvas, app: &mut App) {
    match app.popup {
        Some(Popup::Help { .. }) => help::draw(canvas, app),
        Some(Popup::Jump { .. }) => draw_jump_list(canvas, app),
        Some(Popup::Search(_)) | None => {}
    }
}

fn draw_jump_list(canvas: &mut Canvas, app: &App) {
    let Some(Popup::Jump { input, selected }) = &app.popup else {
        return;
    };
    let mut area = canvas.popup_box(" Jump to a table ", JUMP_SIZE);
    prompt::draw(canvas, take_top(&mut area, 1), " :", input, "");
    let scrolled_off = (selected + 1).saturating_sub(area.height.into());
    let tables = app.tables_matching(input.value());
    for (index, (view, has_data)) in tables.into_iter().enumerate().skip(scrolled_off) {
        let line = take_top(&mut area, 1);
        let name = format!("{:JUMP_NAME_CELLS$}", view.title);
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
