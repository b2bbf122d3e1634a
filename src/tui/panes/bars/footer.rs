//! The bottom row: a message or the cursor's breadcrumbs, and at the right the useful keys.

use ratatui::layout::Rect;

use super::prompt;
use crate::base::text::{clip, clip_start, printable, width};
use crate::base::units::count;
use crate::load::Completeness;
use crate::table::{RowCertainty, Tone};
use crate::tui::app::{App, Pane, Popup};
use crate::tui::keymap::{Action, BINDINGS, Binding};
use crate::tui::panes::pen::{Canvas, spans_width};
use crate::tui::panes::{live, loading};
use crate::tui::table_state::TableState;
use crate::views::detail::Span;

/// More would not fit, and a tree can be thousands of rows deep.
const MOST_PARENT_CRUMBS: usize = 11;
/// Each crumb gets one such part of the footer at most, so that a long name cannot push out the others.
const CRUMBS_IN_A_ROW: usize = 3;
/// A space before the status, and one after it.
const STATUS_MARGINS: usize = 2;

pub fn draw(canvas: &mut Canvas, area: Rect, app: &mut App) {
    if let Some(Popup::Search(input)) = &app.popup {
        prompt::draw(canvas, area, "/", input, "Enter keeps · Esc clears ");
        return;
    }
    let cells = usize::from(area.width);
    let room_for_hints = |status: &str| cells.saturating_sub(width(status) + STATUS_MARGINS + 1);
    let room_for_status =
        |hints: &[Span]| cells.saturating_sub(spans_width(hints) + STATUS_MARGINS);
    if let Some((message, tone)) = message(app) {
        // The hints give way to a message.
        let message = printable(&message);
        let hints = hints(app, room_for_hints(&message));
        let message = clip(&message, room_for_status(&hints));
        draw_row(canvas, area, &message, tone, &hints);
    } else {
        // Crumbs leave half the row to the hints, and lose their start.
        let place = app.focused_mut().and_then(place_of_cursor);
        let crumbs = crumbs(app, place, cells);
        let crumbs = printable(&crumbs);
        let hints = hints(app, room_for_hints(&crumbs).max(cells / 2));
        let crumbs = clip_start(&crumbs, room_for_status(&hints));
        draw_row(canvas, area, &crumbs, Tone::Plain, &hints);
    }
}

fn draw_row(canvas: &mut Canvas, area: Rect, status: &str, tone: Tone, hints: &[Span]) {
    let mut pen = canvas.pen(area);
    pen.skip(1);
    pen.write(status, tone);
    pen.skip(pen.room().saturating_sub(spans_width(hints)));
    pen.spans(hints);
}

/// The most urgent thing to tell the user.
fn message(app: &App) -> Option<Span> {
    if let Some(message) = &app.message {
        return Some((message.clone(), Tone::Strong));
    }
    if app.running_exports > 0 {
        return Some(("exporting…".to_owned(), Tone::Strong));
    }
    // The first load shows its progress in place of the table.
    let is_reading = match &app.live {
        Some(live) => live.is_reading_sample(),
        None => app.loading.is_awaited && app.analysis.is_some(),
    };
    if is_reading && let Some(progress) = &app.progress {
        return Some((loading::summary(&progress.status()), Tone::Strong));
    }
    if let Some(live) = &app.live {
        return live::status(live);
    }
    if app.loading.completeness != Completeness::Whole {
        let cause = app.loading.why_nothing.as_ref()?;
        return app
            .analysis
            .as_ref()
            .map(|_| (format!("showing earlier data: {cause}"), Tone::Warning));
    }
    let change = app.described.change_on_disk.as_ref()?;
    Some((format!("{change}; r reloads"), Tone::Warning))
}

/// The detail's own crumbs, or else the table's. A flame graph shows the parents itself.
fn crumbs(app: &App, place: Option<String>, cells: usize) -> String {
    if app.is_live_in_front() {
        let has_ended = app.live.as_ref().is_some_and(|live| live.has_ended);
        let leaving = if has_ended {
            "q quits"
        } else {
            "q detaches, and leaves the process running"
        };
        return leaving.to_owned();
    }
    let Some(shown) = app.shown() else {
        return String::new();
    };
    let mut crumbs = app.described.detail.crumbs.clone();
    if crumbs.is_empty() && shown.table.flame.is_none() {
        crumbs = table_crumbs(&shown.table, cells / CRUMBS_IN_A_ROW);
    }
    let mut parts = Vec::from_iter(place);
    if !crumbs.is_empty() && app.pane == Pane::Table {
        parts.insert(0, crumbs.join(" › "));
    }
    parts.join(" · ")
}

/// Among all open rows or, where those have not been counted, among its siblings.
fn place_of_cursor(table: &mut TableState) -> Option<String> {
    if table.flame.is_some() || table.outline.selected().is_none() {
        return None;
    }
    let position = table.outline.position();
    let among_all = format!(
        "{} of {}",
        count(position.rows_above + 1),
        count(position.rows)
    );
    let (place, siblings) = table.outline.rank();
    Some(match position.certainty {
        RowCertainty::Exact => among_all,
        RowCertainty::MoreMayFollow => among_all + "+",
        RowCertainty::Rough => format!("{} of {} at this level", count(place), count(siblings)),
    })
}

/// The selected row's parents from the top down.
fn table_crumbs(table: &TableState, widest: usize) -> Vec<String> {
    let rows = &table.sheet.rows;
    let mut crumbs = Vec::new();
    for parent in table.outline.lineage().skip(1).take(MOST_PARENT_CRUMBS) {
        crumbs.push(clip(&rows.name(parent), widest).into_owned());
    }
    crumbs.reverse();

    crumbs
}

/// The useful keys that fit, in the keymap's order.
fn hints(app: &App, room: usize) -> Vec<Span> {
    let mut hints: Vec<_> = BINDINGS
        .iter()
        .filter(|binding| app.is_useful(binding.first_action()))
        .filter_map(|binding| hint(app, binding))
        .collect();
    while spans_width(hints.as_flattened()) > room && !hints.is_empty() {
        // The last hint is for the help, which stays longest.
        let before_help = hints.len().saturating_sub(2);
        hints.remove(before_help);
    }
    hints.into_flattened()
}

/// The key, and the word for what it does.
fn hint(app: &App, binding: &Binding) -> Option<[Span; 2]> {
    let word = match binding.first_action() {
        Action::Follow => app.link()?.view.title,
        Action::NextGrouping => &format!("by {}", app.page.view.grouping(app.page.grouping + 1)?),
        Action::Clear if app.is_narrowed_in_time() && app.page.query.filter.is_empty() => {
            "whole run"
        }
        Action::ToggleFlame if app.flame().is_some() => "table",
        Action::Table(_) if app.flame().is_some() => "next table",
        _ => binding.hint?,
    };
    let keys = match binding.first_action() {
        Action::Step(1) => "[ ]".to_owned(),
        Action::Zoom(1) => "+ -".to_owned(),
        _ => binding.key_names().swap_remove(0),
    };
    Some([(keys, Tone::Strong), (format!(" {word}  "), Tone::Dim)])
}
