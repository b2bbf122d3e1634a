//! The help, and the list of tables to jump to.

use ratatui::layout::Rect;
use ratatui::widgets::{Block, Clear, Widget};

use super::pen::Canvas;
use crate::base::text::width;
use crate::table::Tone;
use crate::tui::app::{App, Popup};
use crate::tui::keymap::BINDINGS;
use crate::tui::layout::take_top;

const HELP_COLUMN_CELLS: u16 = 39;
const SYMBOLS: [&str; 2] = [
    "Maps: +name added  ⊡ to dictionary  ⊛ back to fast  ∥ copied  ⊙ prototype",
    "Trees: ▸ closed  ▾ open  ↳ only child  ↻ cycle",
];
const JUMP_SIZE: (u16, u16) = (100, 20);
const NAME_CELLS: usize = 19;

pub fn draw(canvas: &mut Canvas, app: &mut App) {
    match &mut app.popup {
        Some(Popup::Help { scroll }) => help(canvas, scroll),
        Some(Popup::Jump { .. }) => jump(canvas, app),
        _ => {}
    }
}

/// Clears a box in the middle of the screen, and returns its inside.
fn frame(canvas: &mut Canvas, title: &str, (width, height): (u16, u16)) -> Rect {
    let screen = canvas.buffer.area;
    let (width, height) = (screen.width.min(width + 2), screen.height.min(height + 2));
    let area = Rect::new(
        (screen.width - width) / 2,
        (screen.height - height) / 2,
        width,
        height,
    );
    let block = Block::bordered().title(title);
    let inside = block.inner(area);
    Clear.render(area, canvas.buffer);
    block.render(area, canvas.buffer);
    inside
}

fn help(canvas: &mut Canvas, scroll: &mut usize) {
    let columns: u16 = if canvas.buffer.area.width >= 2 * HELP_COLUMN_CELLS + 2 {
        2
    } else {
        1
    };
    let rows = BINDINGS.len().div_ceil(columns.into());
    let mut area = frame(
        canvas,
        " Keys ",
        (
            columns * HELP_COLUMN_CELLS,
            (rows + 1 + SYMBOLS.len()) as u16,
        ),
    );
    *scroll = (rows + 1 + SYMBOLS.len())
        .saturating_sub(area.height.into())
        .min(*scroll);
    for row in *scroll..rows + 1 + SYMBOLS.len() {
        let line = take_top(&mut area, 1);
        let Some(symbols) = row.checked_sub(rows) else {
            for (column, binding) in (0..).zip(BINDINGS.iter().skip(row).step_by(rows)) {
                let keys = binding.key_names().join(" ");
                let mut pen = canvas.pen(
                    Rect {
                        x: line.x + column * HELP_COLUMN_CELLS,
                        width: HELP_COLUMN_CELLS,
                        ..line
                    }
                    .intersection(line),
                );
                pen.spans(&[
                    (
                        format!(
                            " {keys}{} ",
                            " ".repeat(9_usize.saturating_sub(width(&keys)))
                        ),
                        Tone::Strong,
                    ),
                    (binding.help.to_owned(), Tone::Plain),
                ]);
            }
            continue;
        };
        canvas.pen(line).write(
            &symbols
                .checked_sub(1)
                .map_or_else(String::new, |index| format!(" {}", SYMBOLS[index])),
            Tone::Dim,
        );
    }
}

fn jump(canvas: &mut Canvas, app: &App) {
    let Some(Popup::Jump { input, selected }) = &app.popup else {
        return;
    };
    let mut area = frame(canvas, " Jump to a table ", JUMP_SIZE);
    super::bars::prompt(canvas, take_top(&mut area, 1), " :", input, "");
    let first = (selected + 1).saturating_sub(area.height.into());
    for (index, (view, has_data)) in app
        .tables_matching(input.value())
        .into_iter()
        .enumerate()
        .skip(first)
    {
        let line = take_top(&mut area, 1);
        let name = format!(
            "{} {:NAME_CELLS$}",
            if index == *selected { ">" } else { " " },
            view.name
        );
        let about = if has_data {
            view.about.to_owned()
        } else {
            format!("(no {} here)", view.needs.what())
        };
        let tones = if index == *selected {
            [Tone::Plain; 2]
        } else {
            [if has_data { Tone::Strong } else { Tone::Dim }, Tone::Dim]
        };
        canvas
            .pen(line)
            .spans(&[(name, tones[0]), (about, tones[1])]);
        if index == *selected {
            canvas
                .buffer
                .set_style(line, ratatui::style::Style::new().reversed());
        }
    }
}
