//! The five charts of an attached process: one column for each second, and the newest on the right.

use ratatui::layout::Rect;

use crate::attach::Vitals;
use crate::base::units::{bytes, micros};
use crate::table::{Hue, Tone};
use crate::tui::layout::{column_at, take_bottom, take_left, take_top};
use crate::tui::live::Live;
use crate::tui::panes::chart_bar;
use crate::tui::panes::pen::Canvas;

struct Gauge {
    title: &'static str,
    short_title: &'static str,
    value: fn(&Vitals) -> Option<u64>,
    show: fn(u64) -> String,
    /// The chart reaches at least this high, so that a quiet process has low bars.
    least_scale: u64,
}

const GAUGES: [Gauge; 5] = [
    Gauge {
        title: "Heap used",
        short_title: "heap",
        value: |vitals| Some(vitals.heap_used),
        show: bytes,
        least_scale: 1,
    },
    Gauge {
        title: "RSS",
        short_title: "RSS",
        value: |vitals| vitals.rss,
        show: bytes,
        least_scale: 1,
    },
    Gauge {
        title: "CPU",
        short_title: "CPU",
        value: |vitals| vitals.cpu_share.map(|share| (share * 100.0).round() as u64),
        show: |percent| format!("{percent}%"),
        least_scale: 100,
    },
    Gauge {
        title: "Longest GC pause",
        short_title: "GC",
        value: |vitals| vitals.longest_pause_us,
        show: duration,
        least_scale: 10_000,
    },
    Gauge {
        title: "Longest event-loop delay",
        short_title: "delay",
        value: |vitals| vitals.longest_delay_us,
        show: duration,
        least_scale: 50_000,
    },
];

/// A title and a row of bars for each.
pub const FEWEST_ROWS: u16 = 2 * GAUGES.len() as u16;

fn duration(us: u64) -> String {
    match us {
        0..1_000_000 => format!("{:.1} ms", us as f64 / 1e3),
        _ => micros(us as f64),
    }
}

pub fn draw_stacked(canvas: &mut Canvas, mut area: Rect, live: &Live) {
    for (index, gauge) in GAUGES.iter().enumerate() {
        let height = area.height.div_ceil((GAUGES.len() - index) as u16);
        let values = gauge.last_values(live, area.width);
        let title = [
            (gauge.title.to_owned(), Tone::Strong),
            (format!(" {}", gauge.latest(live)), Tone::Plain),
        ];
        let peak = values.iter().flatten().max();
        let remark =
            peak.map(|&peak| format!("peak {} in the last {} s", (gauge.show)(peak), values.len()));
        let bars = canvas.rule(
            take_top(&mut area, height),
            &title,
            &remark.unwrap_or_default(),
        );
        gauge.draw_bars(canvas, bars, &values, live);
    }
}

/// The figures go below the bars, which keeps those apart from the page's own chart.
pub fn draw_side_by_side(canvas: &mut Canvas, mut area: Rect, live: &Live) {
    let width = area.width / GAUGES.len() as u16;
    for gauge in &GAUGES {
        let mut cell = take_left(&mut area, width);
        take_left(&mut cell, 1);
        let mut pen = canvas.pen(take_bottom(&mut cell, 1));
        pen.write(&format!("{} ", gauge.short_title), Tone::Dim);
        pen.write(&gauge.latest(live), Tone::Plain);
        gauge.draw_bars(canvas, cell, &gauge.last_values(live, cell.width), live);
    }
}

impl Gauge {
    fn latest(&self, live: &Live) -> String {
        match live.readings.back().and_then(self.value) {
            Some(value) => (self.show)(value),
            // The first share of CPU takes two readings.
            None if live.readings.len() < 2 => "…".to_owned(),
            None => "unknown".to_owned(),
        }
    }

    /// Newest first.
    fn last_values(&self, live: &Live, columns: u16) -> Vec<Option<u64>> {
        live.readings
            .iter()
            .rev()
            .take(columns.into())
            .map(self.value)
            .collect()
    }

    fn draw_bars(&self, canvas: &mut Canvas, area: Rect, values: &[Option<u64>], live: &Live) {
        let peak = values.iter().flatten().copied().max().unwrap_or(0);
        let hue = if live.trouble.is_some() {
            Hue::Grey
        } else {
            Hue::Blue
        };
        for (x, value) in (area.left()..area.right()).rev().zip(values) {
            chart_bar::draw(
                canvas,
                column_at(area, x),
                &[(hue, value.unwrap_or(0))],
                peak.max(self.least_scale),
            );
        }
    }
}
