//! An attached process: its charts and, when it has the whole screen, the samples that can be taken.

mod gauges;

use ratatui::layout::Rect;

use super::pen::Canvas;
use super::wrap::wrap;
use crate::attach::{CONTINUOUS_DURATION, SampleKind};
use crate::base::units::span;
use crate::table::{Hue, Tone};
use crate::tui::keymap::{Action, LIVE_BINDINGS};
use crate::tui::layout::take_bottom;
use crate::tui::live::Live;
use crate::views::detail::Span;

const PROGRESS_CELLS: usize = 20;
/// Lines up what follows the names.
const NAME_CELLS: usize = 22;

pub fn draw(canvas: &mut Canvas, mut area: Rect, live: &Live) {
    if !live.is_in_front {
        return gauges::draw_side_by_side(canvas, area, live);
    }
    let lines = menu_lines(live, area.width.into());
    let most_rows = area.height.saturating_sub(gauges::FEWEST_ROWS);
    let menu = take_bottom(&mut area, most_rows.min(lines.len() as u16 + 1));
    gauges::draw_stacked(canvas, area, live);
    let title = [("Take a sample".to_owned(), Tone::Strong)];
    let mut body = canvas.rule(menu, &title, &format!("into {}", live.folder.display()));
    for line in lines {
        let mut pen = canvas.next_row(&mut body);
        pen.skip(1);
        pen.spans(&line);
    }
}

/// Most urgent first, since a small screen loses the last.
fn menu_lines(live: &Live, width: usize) -> Vec<Vec<Span>> {
    let wrapped = |text: &String, tone| wrap(&[(text.clone(), tone)], width.saturating_sub(2));
    let mut lines = Vec::new();
    for text in live
        .stuck()
        .iter()
        .chain(&live.trouble)
        .chain(&live.failure)
    {
        lines.extend(wrapped(text, Tone::Bad));
    }
    if live.has_ended {
        return lines;
    }
    for binding in LIVE_BINDINGS {
        if let Action::Sample(kind) = binding.first_action() {
            let mut line = vec![
                (format!("{}  ", binding.key_names().concat()), Tone::Strong),
                (format!("{:NAME_CELLS$}", kind.name()), Tone::Plain),
            ];
            match live.tasks.get(&kind) {
                Some(&share) => line.extend(progress(kind, share)),
                None => line.push((purpose(kind, live), Tone::Dim)),
            }
            lines.push(line);
        }
    }
    for remark in live.announced_cost.iter().chain(&live.remarks) {
        lines.extend(wrapped(remark, Tone::Warning));
    }
    lines.extend(wrapped(&live.advice_on_maps, Tone::Dim));
    lines
}

fn purpose(kind: SampleKind, live: &Live) -> String {
    let seconds = CONTINUOUS_DURATION.as_secs();
    match (kind, live.snapshot_cost()) {
        (SampleKind::Profile, _) => format!("why is it slow? runs beside it for {seconds} s"),
        (SampleKind::Allocations, _) => {
            format!("who allocates what stays? runs beside it for {seconds} s")
        }
        (SampleKind::AllocationStep, _) => "who holds ever more? stops it for a full GC".to_owned(),
        (SampleKind::ObjectStats, _) => "what fills the heap? stops it for a full GC".to_owned(),
        (SampleKind::Snapshot, Some(cost)) => format!(
            "why does it grow? take two; each stops it up to {}",
            span(cost.pause)
        ),
        (SampleKind::Snapshot, None) => "why does it grow? take two".to_owned(),
    }
}

fn progress(kind: SampleKind, share: f64) -> Vec<Span> {
    let filled = (share.clamp(0.0, 1.0) * PROGRESS_CELLS as f64) as usize;
    let way_out = if kind.is_continuous() {
        "; its key ends it now"
    } else {
        ""
    };
    vec![
        ("━".repeat(filled), Tone::Series(Hue::Blue)),
        ("─".repeat(PROGRESS_CELLS - filled), Tone::Dim),
        (format!(" {:.0}%{way_out}", share * 100.0), Tone::Plain),
    ]
}

/// For the footer of another screen: what is going on in the process, if anything.
pub fn status(live: &Live) -> Option<Span> {
    if live.is_in_front {
        return None;
    }
    if let Some(trouble) = live.trouble.clone().or_else(|| live.stuck()) {
        return Some((trouble, Tone::Bad));
    }
    let tasks = live.tasks.iter();
    let tasks: Vec<_> = tasks
        .map(|(kind, share)| format!("{} {:.0}%", kind.name(), share * 100.0))
        .collect();
    (!tasks.is_empty()).then(|| (tasks.join(", "), Tone::Strong))
}
