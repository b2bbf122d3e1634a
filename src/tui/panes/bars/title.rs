//! The row above the table: its name among the screen's other tables, and remarks on what its rows cover.

use std::ops::Range;

use ratatui::layout::Rect;

use crate::base::text::{clip, width};
use crate::base::units::{count, percent, share};
use crate::table::{Flame, Outline, Tone};
use crate::tui::app::{App, Pane};
use crate::tui::panes::pen::{Canvas, title_tone};
use crate::views::Chart;
use crate::views::detail::Span;

/// The dashes and spaces around the names and the remarks, and an ellipsis at each end of the names.
const DECORATION_CELLS: usize = 10;
/// A longer search would crowd out the other remarks.
const WIDEST_SEARCH: usize = 16;

/// Returns the rest of the area.
pub fn draw(canvas: &mut Canvas, area: Rect, app: &App) -> Rect {
    let remarks = remarks(app).join(" · ");
    let room = usize::from(area.width).saturating_sub(width(&remarks) + DECORATION_CELLS);
    canvas.pane_rule(
        area,
        &table_names(app, room),
        &remarks,
        app.pane == Pane::Table,
    )
}

/// The current table's name and its neighbours' that fit, with an ellipsis where some are left out.
fn table_names(app: &App, room: usize) -> Vec<Span> {
    let tables = app.sibling_tables();
    let current = tables
        .iter()
        .position(|&view| view == app.page.view)
        .unwrap_or(0);
    let mut names: Vec<_> = tables
        .iter()
        .map(|view| (format!(" {} ", view.title), Tone::Dim))
        .collect();
    names[current] = (
        format!("[{}]", tables[current].title),
        title_tone(app.pane == Pane::Table),
    );

    let fitting = fitting_range(&names, current, room);
    let mut title = names[fitting.clone()].to_vec();
    let ellipsis = || ("…".to_owned(), Tone::Dim);
    if fitting.start > 0 {
        title.insert(0, ellipsis());
    }
    if fitting.end < names.len() {
        title.push(ellipsis());
    }
    title
}

/// Grows a range from the current name: first by the next name, then by the earlier ones, then by the later ones.
fn fitting_range(names: &[Span], current: usize, room: usize) -> Range<usize> {
    let fits = |range: Range<usize>| {
        let cells: usize = names[range].iter().map(|(name, _)| width(name)).sum();
        cells <= room
    };
    let mut start = current;
    let mut end = current + 1;
    loop {
        let is_at_last = end == names.len();
        let lacks_next_name = end == current + 1 && !is_at_last;
        let can_grow_left = start > 0 && fits(start - 1..end);
        let can_grow_right = !is_at_last && fits(start..end + 1);
        if can_grow_left && !lacks_next_name {
            start -= 1;
        } else if can_grow_right {
            end += 1;
        } else {
            return start..end;
        }
    }
}

fn remarks(app: &App) -> Vec<String> {
    let Some(table) = app.shown().map(|shown| &shown.table) else {
        return Vec::new();
    };
    let arrangement = &table.outline.arrangement;
    let mut remarks = Vec::new();
    if app.is_working_for_keys() {
        remarks.push("working…".to_owned());
    }
    if let Some(matches) = &arrangement.matches {
        let search = clip(&arrangement.query.filter, WIDEST_SEARCH);
        remarks.push(format!("/{search} matches {}", count(matches.count())));
    }
    if let Some(flame) = &table.flame {
        remarks.extend(flame_remarks(flame, &table.outline));
    }
    remarks.extend_from_slice(&table.sheet.notes);
    // A sorted column that is on the screen has an arrow instead.
    if let Some(sort) = &arrangement.query.sort
        && table.flame.is_none()
        && let Some(order) = arrangement.order
        && !app.geometry.columns.contains(&order.column)
    {
        remarks.push(format!("sorted by {}", sort.key));
    }
    if let Some(range) = app.time().range {
        if !app.page.view.has_clock() || table.sheet.ignores_range {
            remarks.push("whole run".to_owned());
        } else if !matches!(app.chart(), Some(Chart::Timeline(_))) {
            // A timeline shows the range itself.
            remarks.push(format!("only {range}"));
        }
    }
    if table.sheet.hidden > 0 {
        remarks.push(format!("u shows {} more", count(table.sheet.hidden)));
    }
    remarks
}

/// Shares are of the whole graph, whatever the zoom.
fn flame_remarks(flame: &Flame, outline: &Outline) -> Vec<String> {
    let of_all = |weight| percent(share(weight, flame.total_weight).unwrap_or(0.0));
    let mut remarks = Vec::new();
    if let Some(marks) = &flame.marks {
        let search = clip(&marks.search, WIDEST_SEARCH);
        remarks.push(match marks.count() {
            0 => format!("/{search} matches 0"),
            matches => format!(
                "/{search} matches {} ({})",
                count(matches),
                of_all(marks.weight)
            ),
        });
    }
    if flame.is_zoomed() {
        remarks.push(format!("zoomed to {}", of_all(flame.shown_weight(outline))));
    }
    remarks
}
