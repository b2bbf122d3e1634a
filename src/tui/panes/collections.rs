//! Live bytes at each collection, stacked by group, with the selected row's own history beside them.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::pen::{Canvas, eighths, stack};
use crate::base::text::{clip, width};
use crate::base::units::bytes;
use crate::table::Tone;
use crate::tui::app::App;
use crate::tui::layout::take_bottom;
use crate::views::Collections;

/// The title and the axis.
pub const FRAME_ROWS: u16 = 2;
/// Wider bars than this get a gap between them.
const WIDEST_TOUCHING: usize = 2;

pub fn draw(canvas: &mut Canvas, area: Rect, chart: &Collections, app: &App) {
    let Some((chosen, _)) = app.collection() else {
        return;
    };
    let own_width = if area.width >= 60 { area.width / 3 } else { 0 };
    let (whole, own) = (
        Rect {
            width: area.width - own_width,
            ..area
        },
        Rect {
            x: area.right() - own_width,
            width: own_width,
            ..area
        },
    );
    let stacks: Vec<_> = chart.bars.iter().map(|bar| bar.bytes.as_deref()).collect();
    let mut title = vec![(chart.title.clone(), Tone::Strong)];
    let legend = chart.groups.iter().enumerate().flat_map(|(index, name)| {
        [
            (
                format!("  {}", canvas.theme.legend_mark(index)),
                Tone::Series(index),
            ),
            (format!(" {name}"), Tone::Dim),
        ]
    });
    let legend: Vec<_> = legend.collect();
    let fitting = (0..=legend.len())
        .step_by(2)
        .take_while(|&end| {
            width(&chart.title) + super::pen::spans_width(&legend[..end]) + 4 <= whole.width.into()
        })
        .last();
    title.extend_from_slice(&legend[..fitting.unwrap_or(0)]);
    let bars = canvas.rule(whole, &title, "");
    let state = stacks[chosen].map_or_else(
        || "incomplete".to_owned(),
        |stack| bytes(stack.iter().sum::<u64>()),
    );
    draw_stacks(
        canvas,
        bars,
        &stacks,
        app,
        &format!("{}: {state}", chart.bars[chosen].label),
    );
    let history = &app.described.detail.history;
    let name = if history.len() == stacks.len() {
        app.described.detail.title.as_str()
    } else {
        ""
    };
    let bars = canvas.rule(
        own,
        &[(
            clip(name, usize::from(own_width).saturating_sub(5)).into_owned(),
            Tone::Strong,
        )],
        "",
    );
    if !name.is_empty() {
        let stacks: Vec<_> = history
            .iter()
            .map(|bytes| bytes.as_ref().map(std::slice::from_ref))
            .collect();
        let bars = Rect {
            x: bars.x + 2,
            width: bars.width.saturating_sub(2),
            ..bars
        };
        draw_stacks(
            canvas,
            bars,
            &stacks,
            app,
            &history[chosen].map(bytes).unwrap_or_default(),
        );
    }
}

/// With more collections than cells, a cell shows the largest of its own.
fn draw_stacks(
    canvas: &mut Canvas,
    mut area: Rect,
    stacks: &[Option<&[u64]>],
    app: &App,
    caption: &str,
) {
    let (axis, cells, count) = (
        take_bottom(&mut area, 1),
        usize::from(area.width),
        stacks.len(),
    );
    let total = |stack: &[u64]| stack.iter().sum::<u64>();
    let highest = stacks
        .iter()
        .flatten()
        .map(|stack| total(stack))
        .max()
        .unwrap_or(0);
    let covered = |cell: usize| -> Range<usize> {
        cell * count / cells..((cell + 1) * count / cells).max(cell * count / cells + 1)
    };
    for (cell, x) in (area.left()..area.right()).enumerate() {
        let column = Rect {
            x,
            width: 1,
            ..area
        };
        if cells / count > WIDEST_TOUCHING && covered(cell + 1) != covered(cell) {
            continue;
        }
        let Some(largest) = stacks[covered(cell)]
            .iter()
            .flatten()
            .max_by_key(|stack| total(stack))
        else {
            canvas
                .pen(Rect {
                    y: area.bottom().saturating_sub(1),
                    height: area.height.min(1),
                    ..column
                })
                .write("?", Tone::Warning);
            continue;
        };
        stack(
            canvas,
            column,
            eighths(total(largest), highest, area.height),
            largest,
            Style::new(),
        );
    }
    let middle = |index: usize| ((2 * index + 1) * cells / (2 * count)) as u16;
    let at = middle(app.collection().map_or(0, |(chosen, _)| chosen));
    let (text, start) = match at
        .checked_sub(width(caption) as u16 + 1)
        .filter(|_| usize::from(at) + width(caption) + 2 > cells)
    {
        Some(start) => (format!("{caption} ▲"), start),
        None => (format!("▲ {caption}"), at),
    };
    if let Some(marked) = app
        .settings
        .marked_collection
        .filter(|&marked| marked < count)
    {
        canvas
            .pen(Rect {
                x: axis.x + middle(marked),
                width: 1,
                ..axis
            })
            .write("◆", Tone::Strong);
    }
    let mut pen = canvas.pen(axis);
    pen.skip(start.into());
    pen.write(&text, Tone::Strong);
}
