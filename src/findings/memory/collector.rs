//! Growth that the collector's own figures show. They are often all that is left after a crash.

use super::holders::Verdict;
use super::idiom::LeakKind;
use super::leak::{Leak, LeakEvidence, TypeTrend};
use crate::findings::{Blame, Cause, Finding, LineRole, RankedFinding};
use crate::gc::{Crash, GcStats, Isolate, Run, TypeGrowth};
use crate::load::Capture;
use crate::source::{Location, Origin};

/// These grow while V8 compiles and learns, in any program.
const ENGINE_GROUPS: [&str; 7] = [
    "source", "feedback", "code", "wasm", "scripts", "shapes", "engine",
];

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

/// The collector's figures name no line.
fn growing(kind: LeakKind, bytes: u64, evidence: LeakEvidence, origin: Origin) -> Finding {
    Finding {
        blame: Blame::logged(LineRole::Cause, Location::default()),
        cause: Cause::Leak(Leak {
            kind,
            verdict: Verdict::Growing,
            bytes,
            evidence,
        }),
        origin,
        function: None,
        related: Vec::new(),
    }
}

fn out_of_memory(crashes: &[Crash]) -> Option<Finding> {
    let last = crashes.last()?;
    let sizes = last.last_pauses.last().and_then(|pause| pause.sizes);
    let evidence = LeakEvidence::Crashes {
        last: Box::new(last.clone()),
        count: crashes.len(),
    };
    Some(growing(
        LeakKind::OutOfMemory,
        sizes.map_or(0, |sizes| sizes.after),
        evidence,
        Origin::App,
    ))
}

fn heap_growth(gc: &GcStats, run: &Run) -> Option<Finding> {
    let floor = gc.rising_floor(run)?;
    let bytes = floor.last_bytes - floor.first_bytes;
    let run = (gc.runs.len() > 1).then(|| run.name.clone());
    Some(growing(
        LeakKind::HeapGrowth,
        bytes,
        LeakEvidence::Floor { floor, run },
        Origin::App,
    ))
}

fn type_growth(
    gc: &GcStats,
    isolate: &Isolate,
    collections: usize,
    growth: &TypeGrowth,
) -> Finding {
    let instance_type = &gc.types[growth.id];
    let trend = TypeTrend {
        type_name: instance_type.name.clone(),
        noun: instance_type.noun().map(String::from),
        first_bytes: growth.first_bytes,
        last_bytes: growth.last_bytes,
        collections,
        isolate: isolate.name.clone(),
    };
    let is_engine_s = instance_type
        .group
        .is_some_and(|group| ENGINE_GROUPS.contains(&group.name));
    let origin = if is_engine_s {
        Origin::Runtime
    } else {
        Origin::App
    };
    growing(
        LeakKind::TypeGrowth,
        growth.last_bytes - growth.first_bytes,
        LeakEvidence::InstanceType(trend),
        origin,
    )
}
