//! The detail pane: its text, and below that the related table.

use ratatui::layout::Rect;

use super::pen::{Canvas, is_blank, spans_width, title_tone};
use super::scrollbar;
use super::table::{self, RowMarks};
use super::wrap::wrap;
use crate::base::text::{clip, printable};
use crate::base::units::count;
use crate::table::Tone;
use crate::tui::app::{App, Pane};
use crate::tui::jobs::BuiltDetail;
use crate::tui::layout::{DetailDemand, take_bottom, take_left};
use crate::views::detail::{DetailLine, Span};

/// A title and a row.
const SHORTEST_RELATED: usize = 2;
/// A pane of this height has room for both the text and the related table, and for a blank row between them.
const SHORTEST_ROOMY_PANE: usize = 17;
/// On each side of the text.
const TEXT_MARGIN: usize = 1;
const DIVIDER_CELLS: usize = 1;
/// The dashes and spaces around the title and the remark.
const RULE_DECORATION_CELLS: usize = 8;

/// Anything wider is as well served by the whole width of the screen.
const WIDEST_DEMAND: usize = 80;

/// The rows that the pane's contents would take if there were room, without their titles.
struct ContentRows {
    essential_text: usize,
    all_text: usize,
    related: usize,
}

/// What the pane needs to show all that it has.
pub fn demand(described: &mut BuiltDetail, screen_width: u16) -> DetailDemand {
    let lines = &described.detail.lines;
    let text_cells = usize::from(screen_width).saturating_sub(2 * TEXT_MARGIN);
    let unwrapped = lines.iter().filter(|line| !line.wraps);
    let widest = unwrapped
        .map(|line| spans_width(&line.spans))
        .max()
        .unwrap_or(0);
    let mut cells = widest + 2 * TEXT_MARGIN;
    let mut rows = lay_out(lines, text_cells)
        .iter()
        .filter(|line| !is_blank(line))
        .count();
    if let Some(related) = &mut described.related {
        let table = table::demand(related, screen_width);
        cells = cells.max(table.essential_cells);
        // Its own title takes the row that was counted for those of its columns.
        rows += table.rows;
    }
    DetailDemand {
        cells: cells.min(WIDEST_DEMAND) + DIVIDER_CELLS,
        rows,
    }
}

pub fn draw(canvas: &mut Canvas, mut area: Rect, app: &mut App) {
    if area.is_empty() {
        return;
    }
    let is_beside_table = area.x > 0;
    if is_beside_table {
        draw_divider(canvas, take_left(&mut area, 1));
    }
    let text_cells = usize::from(area.width).saturating_sub(2 * TEXT_MARGIN);
    let detail = &app.described.detail;
    let mut lines = lay_out(&detail.lines, text_cells);
    let fits_below_title = lines.len() < usize::from(area.height);
    if !fits_below_title {
        lines.retain(|line| !is_blank(line));
    }

    let mut related_area = Rect::ZERO;
    if let Some(related) = &mut app.described.related {
        let essential = &detail.lines[..detail.essential_lines.min(detail.lines.len())];
        let essential = lay_out(essential, text_cells);
        let content = ContentRows {
            essential_text: essential.iter().filter(|line| !is_blank(line)).count(),
            all_text: lines.len(),
            related: related.outline.position().rows,
        };
        let height = related_height(area.height.into(), &content, app.pane);
        related_area = take_bottom(&mut area, height as u16);
    }
    draw_text(canvas, area, &lines, app);
    if !related_area.is_empty() {
        draw_related(canvas, related_area, app);
    }
}

fn draw_divider(canvas: &mut Canvas, mut column: Rect) {
    canvas.next_row(&mut column).write("┬", Tone::Dim);
    while !column.is_empty() {
        canvas.next_row(&mut column).write("│", Tone::Dim);
    }
}

/// The text's essential lines come first, then the related rows, then the rest of the text.
fn related_height(pane_height: usize, content: &ContentRows, focus: Pane) -> usize {
    let is_roomy = pane_height >= SHORTEST_ROOMY_PANE;
    // The text's title and, if there is room, a blank row after the text.
    let text_frame_rows = if is_roomy { 2 } else { 1 };
    let left_by = |text_rows: usize| match text_rows {
        0 => pane_height,
        _ => pane_height.saturating_sub(text_rows + text_frame_rows),
    };
    // How far the table may grow at the cost of the text.
    let limit = match focus {
        Pane::Detail => 0,
        Pane::Related => left_by(content.essential_text).max(pane_height - pane_height / 3),
        Pane::Table if is_roomy => pane_height / 2,
        Pane::Table => left_by(content.essential_text),
    };
    let rows_and_title = content.related + 1 + usize::from(is_roomy);
    let height = rows_and_title.min(limit).max(left_by(content.all_text));
    if height >= SHORTEST_RELATED {
        height
    } else {
        0
    }
}

/// The lines as rows of the screen. A blank row is never first, and never follows another.
fn lay_out(lines: &[DetailLine], cells: usize) -> Vec<Vec<Span>> {
    let mut rows = Vec::new();
    for line in lines {
        if line.wraps {
            rows.extend(wrap(&line.spans, cells));
        } else {
            rows.push(line.spans.clone());
        }
    }
    rows.dedup_by(|a, b| is_blank(a) && is_blank(b));
    if rows.first().is_some_and(|row| is_blank(row)) {
        rows.remove(0);
    }
    rows
}

fn draw_text(canvas: &mut Canvas, area: Rect, lines: &[Vec<Span>], app: &mut App) {
    let rows_below_title = usize::from(area.height.saturating_sub(1));
    let hidden_lines = lines.len().saturating_sub(rows_below_title);
    app.detail_scroll = app.detail_scroll.min(hidden_lines);
    let is_focused = app.pane == Pane::Detail;
    let remark = if is_focused {
        "j k scroll"
    } else if hidden_lines > 0 && app.pane_after_tab() == Pane::Detail {
        "Tab for more"
    } else {
        ""
    };
    let title_room = usize::from(area.width).saturating_sub(remark.len() + RULE_DECORATION_CELLS);
    let title = clip(&printable(&title(app)), title_room).into_owned();
    let mut body = canvas.pane_rule(area, &[(title, title_tone(is_focused))], remark, is_focused);
    let text_area = body;
    for line in lines.iter().skip(app.detail_scroll).take(rows_below_title) {
        let mut pen = canvas.next_row(&mut body);
        pen.skip(TEXT_MARGIN);
        pen.spans(line);
    }
    scrollbar::draw(canvas, text_area, app.detail_scroll, lines.len());
}

/// A group is described by its first member.
fn title(app: &App) -> String {
    let title = &app.described.detail.title;
    let members = app
        .shown()
        .and_then(|shown| shown.table.selected_group_size());
    match members {
        Some(members @ 2..) => format!("1 of {}: {title}", count(members)),
        _ => title.clone(),
    }
}

fn draw_related(canvas: &mut Canvas, area: Rect, app: &mut App) {
    let Some(related) = &mut app.described.related else {
        return;
    };
    let is_focused = app.pane == Pane::Related;
    let title = [(related.sheet.notes.join(" · "), title_tone(is_focused))];
    let remark = if app.pane == Pane::Table {
        "Tab goes here"
    } else {
        ""
    };
    let body = canvas.pane_rule(area, &title, remark, is_focused);
    let marks = RowMarks {
        is_focused,
        shows_cursor: is_focused,
        marked: app.settings.marked_map.as_ref(),
    };
    table::draw_related(canvas, body, related, marks);
}
