//! The top row: a tab for each screen, and at the right what the screen is about.

use ratatui::layout::Rect;

use crate::base::text::{clip, printable, width};
use crate::load::Completeness;
use crate::table::Tone;
use crate::tui::app::App;
use crate::tui::layout::take_right;
use crate::tui::panes::pen::{Canvas, Pen, spans_width};
use crate::views::SCREENS;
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

struct Tab {
    number: usize,
    name: &'static str,
    is_active: bool,
}

pub fn draw(canvas: &mut Canvas, area: Rect, app: &mut App) {
    let mark = mark(app).unwrap_or_default();
    let room = usize::from(area.width).saturating_sub(width(mark));
    let tabs = tabs(app);
    let texts = fitting_tabs(&tabs, room);
    let mut rest = area;
    let mark_area = take_right(&mut rest, width(mark) as u16);
    canvas.pen(mark_area).write(mark, Tone::Warning);
    let mut pen = canvas.pen(rest);
    app.geometry.tab_ends.clear();
    for (tab, (text, tone)) in tabs.iter().zip(&texts) {
        pen.write(text, *tone);
        app.geometry.tab_ends.push((pen.x, tab.number));
    }
    draw_caption(&mut pen, app);
}

/// Says that the figures are not final.
fn mark(app: &App) -> Option<&'static str> {
    match app.loading.completeness {
        Completeness::Partial => Some(" partial "),
        _ if app.loading.is_holding_back() && !app.is_waiting() => Some(" Esc updates "),
        Completeness::SoFar if app.live.is_none() => Some(" following "),
        Completeness::SoFar | Completeness::Whole => None,
    }
}

fn tabs(app: &App) -> Vec<Tab> {
    let live = app.live.iter().map(|live| Tab {
        number: 0,
        name: "Live",
        is_active: live.is_in_front,
    });
    let screens = (1..).zip(SCREENS).filter_map(|(number, &screen)| {
        Some(Tab {
            number,
            name: screen.title(app.first_table(screen)?),
            is_active: screen == app.page.screen() && !app.is_live_in_front(),
        })
    });
    live.chain(screens).collect()
}

/// In the widest style that fits.
fn fitting_tabs(tabs: &[Tab], room: usize) -> Vec<Span> {
    [TabStyle::Spaced, TabStyle::Tight, TabStyle::Abbreviated]
        .into_iter()
        .map(|style| written(tabs, style))
        .find(|spans| spans_width(spans) <= room)
        .unwrap_or_else(|| written(tabs, TabStyle::NumberOnly))
}

fn written(tabs: &[Tab], style: TabStyle) -> Vec<Span> {
    let mut spans = Vec::new();
    for (index, tab) in tabs.iter().enumerate() {
        let number = tab.number;
        let mut name = tab.name.to_owned();
        if tab.is_active {
            spans.push((format!("[{number} {name}]"), Tone::Strong));
            continue;
        }
        match style {
            TabStyle::Spaced | TabStyle::Tight => {}
            TabStyle::Abbreviated => name.truncate(ABBREVIATED_LETTERS),
            TabStyle::NumberOnly => name.clear(),
        }
        // The active tab's bracket is separation enough when room is short.
        let follows_inactive_tab = index > 0 && !tabs[index - 1].is_active;
        let text = if style == TabStyle::Spaced {
            format!(" {number} {name} ")
        } else if follows_inactive_tab {
            format!(" {number} {name}")
        } else {
            format!("{number} {name}")
        };
        spans.push((text, Tone::Plain));
    }
    spans
}

/// Drops parts from the end until the rest fits. The first part is clipped instead.
fn draw_caption(pen: &mut Pen, app: &App) {
    if pen.room() < NARROWEST_CAPTION {
        return;
    }
    let room = pen.room() - CAPTION_MARGINS;
    let caption = app.shown().map(|shown| shown.view.caption(&shown.context));
    let mut parts = match &app.live {
        Some(live) if live.is_in_front => vec![live.title.clone()],
        _ => caption.unwrap_or_default(),
    };
    parts.push("v8scope".to_owned());
    while parts.len() > 1 && width(&parts.join(" · ")) > room {
        parts.pop();
    }
    let text = parts.join(" · ");
    pen.write_at_end(&format!("{} ", clip(&printable(&text), room)), Tone::Dim);
}
