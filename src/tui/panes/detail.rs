//! The detail pane: its text, and below that the related table.

use ratatui::layout::Rect;

use super::pen::{Canvas, wrap};
use super::table::Role;
use crate::base::text::{clip, printable};
use crate::table::Tone;
use crate::tui::app::{App, Pane};
use crate::tui::layout::{take_bottom, take_top};
use crate::views::detail::{Line, Span};

/// A title and a row.
const SHORTEST_RELATED: u16 = 2;
const TALL: u16 = 16;

pub fn draw(canvas: &mut Canvas, mut area: Rect, app: &mut App) {
    if area.is_empty() {
        return;
    }
    if area.x > 0 {
        (area.top()..area.bottom()).for_each(|y| {
            canvas
                .pen(Rect::new(area.x, y, 1, 1))
                .write(if y == area.y { "┬" } else { "│" }, Tone::Dim)
        });
        (area.x, area.width) = (area.x + 1, area.width - 1);
    }
    let cells = usize::from(area.width.saturating_sub(2));
    let detail = &app.described.detail;
    let essential = lay_out(
        &detail.lines[..detail.essential_lines.min(detail.lines.len())],
        cells,
        false,
    )
    .len();
    let mut lines = lay_out(&detail.lines, cells, true);
    if lines.len() >= area.height.into() {
        lines = lay_out(&detail.lines, cells, false);
    }
    let related = app
        .described
        .related
        .as_ref()
        .map(|related| related.outline.roots().len());
    let height = related.map_or(0, |rows| {
        related_height(area.height, [essential, lines.len()], rows, app.pane)
    });
    let related_area = take_bottom(&mut area, height);
    draw_text(canvas, area, &lines, app);
    if let Some(related) = app
        .described
        .related
        .as_mut()
        .filter(|_| !related_area.is_empty())
    {
        let is_focused = app.pane == Pane::Related;
        let rows = canvas.rule(
            related_area,
            &[(related.sheet.notes.join(" · "), Tone::Strong)],
            if is_focused { "" } else { "Tab" },
        );
        super::table::draw_rows(canvas, rows, related, is_focused, Role::Related);
    }
}

/// The text's essential lines come first, then the related rows, then the rest of the text.
fn related_height(height: u16, [essential, all]: [usize; 2], rows: usize, pane: Pane) -> u16 {
    let clamped = |count: usize| count.min(height.into()) as u16;
    let is_tall = height > TALL;
    let after = |lines: usize| {
        if lines == 0 {
            height
        } else {
            height.saturating_sub(clamped(lines + 1 + usize::from(is_tall)))
        }
    };
    let most = match pane {
        Pane::Detail => 0,
        Pane::Related => after(essential).max(height - height / 3),
        Pane::Table if is_tall => height / 2,
        Pane::Table => after(essential),
    };
    Some(after(all).max(clamped(rows + 1).min(most)))
        .filter(|&rows| rows >= SHORTEST_RELATED)
        .unwrap_or(0)
}

fn lay_out(lines: &[Line], cells: usize, keeps_blanks: bool) -> Vec<Vec<Span>> {
    let is_blank = |spans: &[Span]| spans.iter().all(|(text, _)| text.is_empty());
    let mut lines: Vec<_> = lines
        .iter()
        .flat_map(|line| {
            if line.wraps {
                wrap(&line.spans, cells)
            } else {
                vec![line.spans.clone()]
            }
        })
        .collect();
    lines.dedup_by(|a, b| is_blank(a) && is_blank(b));
    lines.retain(|line| keeps_blanks || !is_blank(line));
    lines.drain(..lines.iter().take_while(|line| is_blank(line)).count());
    lines
}

fn draw_text(canvas: &mut Canvas, area: Rect, lines: &[Vec<Span>], app: &mut App) {
    let beyond = lines
        .len()
        .saturating_sub(area.height.saturating_sub(1).into());
    app.detail_scroll = app.detail_scroll.min(beyond);
    let remark = match app.pane {
        Pane::Detail => "j k scroll",
        _ if beyond > 0 => "Tab: more",
        _ => "",
    };
    let title = printable(&app.described.detail.title);
    let title = clip(
        &title,
        usize::from(area.width).saturating_sub(remark.len() + 8),
    );
    let mut body = canvas.rule(area, &[(title.into_owned(), Tone::Strong)], remark);
    for line in lines
        .iter()
        .skip(app.detail_scroll)
        .take(body.height.into())
    {
        let mut pen = canvas.pen(take_top(&mut body, 1));
        pen.skip(1);
        pen.spans(line);
    }
}
