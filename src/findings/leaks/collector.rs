//! Growth that the collector's own figures show. They are often all that is left after a crash.

use std::time::Duration;

use super::{Leak, LeakKind, Verdict};
use crate::base::units::{bytes, percent, plural, span};
use crate::findings::{Finding, RankedFinding};
use crate::gc::{Crash, GcStats, Isolate, Run, TypeGrowth};
use crate::load::Capture;
use crate::source::{Location, Origin};

/// These grow while V8 compiles and learns, in any program.
const ENGINE_GROUPS: [&str; 7] = [
    "source", "feedback", "code", "wasm", "scripts", "shapes", "engine",
];
const MICROS_IN_A_MINUTE: f64 = 60e6;

pub fn find(capture: &Capture) -> Vec<RankedFinding> {
    let gc = &capture.gc;
    let mut findings = Vec::from_iter(out_of_memory(&gc.crashes));
    findings.extend(gc.runs.iter().filter_map(|run| heap_growth(gc, run)));
    for isolate in &gc.isolates {
        let collections = if capture.is_recording() {
            gc.before_release(isolate)
        } else {
            &isolate.collections
        };
        for growth in gc.growing(collections) {
            findings.push(type_growth(gc, isolate, collections.len(), &growth));
        }
    }
    // Statistics are pooled over all files.
    findings
        .into_iter()
        .map(|finding| RankedFinding::unpriced(&capture.files[0], finding))
        .collect()
}

fn growing(growth: u64, sizes: impl IntoIterator<Item = u64>) -> Leak {
    Leak {
        verdict: Verdict::Growing,
        declared_at: Location::default(),
        added_at: None,
        called_at: None,
        bytes: growth,
        counts: sizes.into_iter().map(bytes).collect(),
        is_side_effect: false,
        objects: None,
    }
}

/// A process that is restarted crashes again and again, and the last time stands for all.
fn out_of_memory(crashes: &[Crash]) -> Option<Finding> {
    let crash = crashes.last()?;
    let last_pause = crash.last_pauses.last();
    let last_sizes = last_pause.and_then(|pause| pause.sizes);
    let mut evidence = match last_pause.zip(last_sizes) {
        Some((pause, sizes)) => format!(
            "After {} the last collection took the heap from {} to {}",
            span(Duration::from_millis(pause.time_ms)),
            bytes(sizes.before),
            bytes(sizes.after)
        ),
        None => "The report has no sizes".to_owned(),
    };
    if let Some(reason) = &crash.reason {
        evidence += &format!("; V8 said: {reason}");
    }
    if crashes.len() > 1 {
        evidence += &format!("; it happened {}", plural(crashes.len(), "time"));
    }
    let sizes = crash
        .last_pauses
        .iter()
        .filter_map(|pause| Some(pause.sizes?.after));
    let leak = growing(last_sizes.map_or(0, |sizes| sizes.after), sizes);
    Some(Finding {
        title: "the process ran out of memory".to_owned(),
        evidence: evidence + ".",
        ..Finding::of_leak(LeakKind::OutOfMemory, "the heap".to_owned(), leak)
    })
}

fn heap_growth(gc: &GcStats, run: &Run) -> Option<Finding> {
    let floor = gc.rising_floor(run)?;
    let growth = floor.last_bytes - floor.first_bytes;
    let holder = if gc.runs.len() > 1 {
        format!("the heap of {}", run.name)
    } else {
        "the heap".to_owned()
    };
    let span_us = floor.span_us.max(1) as f64;
    let evidence = format!(
        "Over {} in {}, what survives rose by {} a minute, and {} of that time went into GC.",
        plural(floor.collections, "full collection"),
        span(Duration::from_micros(floor.span_us)),
        bytes((growth as f64 / span_us * MICROS_IN_A_MINUTE) as u64),
        percent((floor.paused_us as f64 / span_us).min(1.0))
    );
    let leak = growing(growth, [floor.first_bytes, floor.last_bytes]);
    Some(Finding {
        title: format!("{holder} keeps growing"),
        evidence,
        ..Finding::of_leak(LeakKind::HeapGrowth, holder, leak)
    })
}

fn type_growth(
    gc: &GcStats,
    isolate: &Isolate,
    collections: usize,
    growth: &TypeGrowth,
) -> Finding {
    let instance_type = &gc.types[growth.id];
    let evidence = format!(
        "The live bytes of {} rose from {} to {} over {} of isolate {}, and have not levelled off.",
        instance_type.name,
        bytes(growth.first_bytes),
        bytes(growth.last_bytes),
        plural(collections, "full collection"),
        isolate.name
    );
    let leak = growing(
        growth.last_bytes - growth.first_bytes,
        [growth.first_bytes, growth.last_bytes],
    );
    Finding {
        title: match instance_type.noun() {
            Some(noun) => format!("{noun} pile up"),
            None => format!("{} keeps growing", instance_type.name),
        },
        origin: if instance_type
            .group
            .is_some_and(|group| ENGINE_GROUPS.contains(&group.name))
        {
            Origin::Runtime
        } else {
            Origin::App
        },
        evidence,
        ..Finding::of_leak(LeakKind::TypeGrowth, instance_type.name.clone(), leak)
    }
}
