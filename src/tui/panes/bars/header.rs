//! The top row: a tab for each screen, and at the right what the screen is about.

use ratatui::layout::Rect;

use crate::base::text::{clip, printable, width};
use crate::table::Tone;
use crate::tui::app::App;
use crate::tui::panes::pen::{Canvas, Pen, spans_width};
use crate::views::Screen;
use crate::views::detail::Span;

/// Enough to tell the screens apart.
const ABBREVIATED_LETTERS: usize = 4;
/// With less room, too little of a file's name would be left to recognise it.
const NARROWEST_CAPTION: usize = 13;
/// Two spaces before the caption, and one after it.
const CAPTION_MARGINS: usize = 3;

/// How the inactive tabs are written. The active one always has its whole name, in brackets.
#[derive(Clone, Copy, PartialEq)]
enum TabStyle {
    Spaced,
    Tight,
    Abbreviated,
    NumberOnly,
}

pub fn draw(canvas: &mut Canvas, area: Rect, app: &mut App) {
    let tabs = fitting_tabs(&app.screens(), app.page.screen(), area.width.into());
    let mut pen = canvas.pen(area);
    app.geometry.tab_ends.clear();
    for (text, tone) in &tabs {
        pen.write(text, *tone);
        app.geometry.tab_ends.push(pen.x);
    }
    draw_caption(&mut pen, app);
}

/// In the widest style that fits.
fn fitting_tabs(screens: &[&Screen], active: &Screen, room: usize) -> Vec<Span> {
    [TabStyle::Spaced, TabStyle::Tight, TabStyle::Abbreviated]
        .into_iter()
        .map(|style| tabs(screens, active, style))
        .find(|tabs| spans_width(tabs) <= room)
        .unwrap_or_else(|| tabs(screens, active, TabStyle::NumberOnly))
}

fn tabs(screens: &[&Screen], active: &Screen, style: TabStyle) -> Vec<Span> {
    let mut tabs = Vec::new();
    for (index, &screen) in screens.iter().enumerate() {
        let number = index + 1;
        let mut name = screen.name.to_owned();
        if screen == active {
            tabs.push((format!("[{number} {name}]"), Tone::Strong));
            continue;
        }
        match style {
            TabStyle::Spaced | TabStyle::Tight => {}
            TabStyle::Abbreviated => name.truncate(ABBREVIATED_LETTERS),
            TabStyle::NumberOnly => name.clear(),
        }
        // The active tab's bracket is separation enough when room is short.
        let follows_inactive_tab = index > 0 && screens[index - 1] != active;
        let text = if style == TabStyle::Spaced {
            format!(" {number} {name} ")
        } else if follows_inactive_tab {
            format!(" {number} {name}")
        } else {
            format!("{number} {name}")
        };
        tabs.push((text, Tone::Plain));
    }
    tabs
}

/// Drops parts from the end until the rest fits. The first part is clipped instead.
fn draw_caption(pen: &mut Pen, app: &App) {
    if pen.room() < NARROWEST_CAPTION {
        return;
    }
    let room = pen.room() - CAPTION_MARGINS;
    let caption = app.shown().map(|shown| shown.view.caption(&shown.context));
    let mut parts = caption.unwrap_or_default();
    parts.push("v8scope".to_owned());
    while parts.len() > 1 && width(&parts.join(" · ")) > room {
        parts.pop();
    }
    let text = parts.join(" · ");
    pen.write_at_end(&format!("{} ", clip(&printable(&text), room)), Tone::Dim);
}
