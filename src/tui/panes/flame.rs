//! A flame graph: a line about the selected row, then the frames with the roots on top.

use std::cmp::Ordering;

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::pen::{Canvas, spans_width};
use crate::base::stable_hash;
use crate::base::text::{clip, head, width};
use crate::base::units::{percent, share};
use crate::table::{Flame, Importance, Outline, RowId, Rows, Tone, VisibleFrame};
use crate::tui::app::Geometry;
use crate::tui::layout::take_top;
use crate::tui::theme::Theme;
use crate::views::detail::Span;

/// Parts a frame from the one before it, also without colour.
const FRAME_EDGE: &str = "▏";
const CURSOR_MARK: &str = ">";
/// In fewer cells than this, an ellipsis would take the place of most of the name.
const NARROWEST_ELLIPSIS: usize = 6;
/// The selected row's name gives way to its figures, but no further than this.
const NARROWEST_NAME: usize = 24;
/// The cursor's mark, and the arrows that say where the graph goes on.
const SUMMARY_MARGINS: usize = 6;

pub fn draw(
    canvas: &mut Canvas,
    mut area: Rect,
    flame: &mut Flame,
    outline: &mut Outline,
    geometry: &mut Geometry,
) {
    let summary_rows = u16::from(area.height > 1);
    let summary = take_top(&mut area, summary_rows);
    geometry.rows = area;
    if flame.total_weight == 0 {
        return canvas.notice(area, "Nothing here has any weight.", Tone::Dim);
    }
    flame.fit(outline, area.width.into(), area.height.into());
    for frame in &flame.visible(outline) {
        draw_frame(canvas, area, flame, &*outline.arrangement.rows, frame);
    }
    draw_summary(canvas, summary, flame, outline);
}

fn draw_frame(
    canvas: &mut Canvas,
    graph: Rect,
    flame: &Flame,
    rows: &dyn Rows,
    frame: &VisibleFrame,
) {
    let area = Rect {
        x: graph.x + frame.cells.start as u16,
        y: graph.y + frame.line as u16,
        width: frame.cells.len() as u16,
        height: 1,
    };
    let name = rows.name(frame.row);
    let trend = flame.weights.trend(frame.row);
    let style = frame_style(canvas.theme, flame, frame, &name, trend);
    let mut pen = canvas.pen(area);
    let edge = match trend {
        _ if frame.is_cursor => CURSOR_MARK,
        Some(Ordering::Greater) => "+",
        Some(Ordering::Less) => "-",
        _ => FRAME_EDGE,
    };
    pen.write(edge, Tone::Plain);
    if pen.room() < NARROWEST_ELLIPSIS {
        pen.write(head(&name, pen.room()), Tone::Plain);
    } else {
        pen.write(&name, Tone::Plain);
    }
    canvas.buffer.set_style(area, style);
}

/// The frames that the zoom or the search is not about lose their fill.
fn frame_style(
    theme: Theme,
    flame: &Flame,
    frame: &VisibleFrame,
    name: &str,
    trend: Option<Ordering>,
) -> Style {
    let is_filled = match &flame.marks {
        Some(marks) => marks.contains(frame.row),
        None => !frame.is_above_zoom,
    };
    if frame.is_cursor {
        theme.style(Tone::Strong).reversed()
    } else if is_filled {
        match trend {
            Some(Ordering::Greater) => theme.style(Tone::Bad).reversed(),
            Some(Ordering::Less) => theme.style(Tone::Good).reversed(),
            Some(Ordering::Equal) => theme.style(Tone::Dim).reversed(),
            None => theme.frame_fill(stable_hash(name)),
        }
    } else {
        theme.style(Tone::Dim).underlined()
    }
}

fn draw_summary(canvas: &mut Canvas, area: Rect, flame: &mut Flame, outline: &mut Outline) {
    let Some(row) = outline.selected() else {
        return;
    };
    let arrows = match (flame.continues_above(), flame.continues_below(outline)) {
        (true, true) => "↑↓ ",
        (true, false) => "↑ ",
        (false, true) => "↓ ",
        (false, false) => "",
    };
    let rows = &*outline.arrangement.rows;
    let figures = figures(flame, rows, row);
    let room = usize::from(area.width).saturating_sub(SUMMARY_MARGINS);
    let name_room = room.saturating_sub(spans_width(figures.as_flattened()));
    let name = rows.name(row);
    let name = clip(&name, name_room.max(NARROWEST_NAME));
    let mut pen = canvas.pen(area);
    pen.write(&format!("{CURSOR_MARK} {name}"), Tone::Strong);
    for figure in figures {
        if spans_width(&figure) + width(arrows) < pen.room() {
            pen.spans(&figure);
        }
    }
    pen.write_at_end(arrows, Tone::Dim);
}

/// The row's weight and its share of the whole graph, then the table's other main cells. Each is a title and a value.
fn figures(flame: &Flame, rows: &dyn Rows, row: RowId) -> Vec<[Span; 2]> {
    let titled = |title: &str, value| [(format!("  {title} "), Tone::Dim), (value, Tone::Plain)];
    let weight_column = flame.weights.column();
    let weight = flame.weights.of(row);
    let amount = weight_column.notation.show(weight.into());
    let of_all = percent(share(weight, flame.total_weight).unwrap_or(0.0));
    let mut figures = vec![titled(
        &weight_column.title,
        format!("{amount} ({of_all} of graph)"),
    )];
    for (index, column) in rows.columns().iter().enumerate() {
        let is_told_already =
            index == rows.name_column() || column.is_weight || column.key == "share";
        let is_minor = column.importance == Importance::Minor;
        let is_main = column.is_on_screen() && !is_minor && !column.is_picture();
        if is_main && !is_told_already {
            let value = column.show(&rows.cell(row, index)).into_owned();
            if !value.is_empty() {
                figures.push(titled(&column.title, value));
            }
        }
    }
    figures
}
