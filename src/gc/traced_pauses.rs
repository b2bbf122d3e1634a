//! Pauses from a trace's `MinorGC` and `MajorGC` events.

use super::Pause;
use super::pauses::{HeapSizes, PauseKind, PausedThread, checked_micros};
use crate::base::HashMap;
use crate::input::trace::{Collector, GcEvent, Phase};

/// Threads flush their events in any order, so all are sorted first. An event without its other half is dropped.
pub fn pauses(mut events: Vec<GcEvent>) -> Vec<Pause> {
    events.sort_by(|a, b| a.timestamp_us.total_cmp(&b.timestamp_us));
    let origin_us = events.first().map_or(0.0, |first| first.timestamp_us);
    let mut begun = HashMap::new();
    let mut pauses = Vec::new();
    for event in &events {
        let collector = (event.process, event.thread, event.collector);
        match event.phase {
            Phase::Begin => {
                begun.insert(collector, event);
            }
            Phase::End => {
                let begin = begun.remove(&collector);
                pauses.extend(
                    begin.and_then(|begin| pause(begin, event, event.timestamp_us, origin_us)),
                );
            }
            Phase::Whole { duration_us } => pauses.extend(pause(
                event,
                event,
                event.timestamp_us + duration_us,
                origin_us,
            )),
        }
    }
    pauses
}

fn pause(begin: &GcEvent, end: &GcEvent, end_us: f64, origin_us: f64) -> Option<Pause> {
    Some(Pause {
        thread: PausedThread {
            pid: begin.process,
            isolate: None,
            tid: Some(begin.thread),
        },
        time_ms: ((end_us - origin_us) / 1000.0).round() as u64,
        kind: match begin.collector {
            Collector::Major => PauseKind::MarkCompact,
            Collector::Minor => PauseKind::Scavenge,
        },
        pause_us: checked_micros((end_us - begin.timestamp_us) / 1000.0)?,
        external_us: None,
        sizes: HeapSizes::if_both(begin.bytes_before, end.bytes_after),
        reason: begin.reason.clone(),
    })
}
