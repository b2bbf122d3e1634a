//! Growth that the collector's own figures show. They are often all that is left after a crash.

use super::course::CourseRule;
use super::idiom::LeakKind;
use super::leak::{FloorTrend, Leak, LeakEvidence, TypeTrend};
use super::verdict::Verdict;
use super::workload::{Steps, Workload};
use crate::findings::Finding;
use crate::gc::{GcStats, Isolate, Liveness, Role, Run, TypeId};
use crate::load::{Capture, SampledThread};
use crate::source::Origin;

/// Fewer cannot tell growth from a program's start.
pub const FEWEST_COLLECTIONS: usize = 4;
/// A rise counts only if it passes both the size and the percentage.
const LEAST_GROWTH_BYTES: u64 = 32 << 10;
const LEAST_GROWTH_PERCENT: u64 = 10;
/// Most figures rise a little before they level off.
const LEAST_LEVELLING_BYTES: u64 = 1 << 20;
/// These grow while V8 compiles and learns, in any program.
const ENGINE_GROUPS: [&str; 7] = [
    "source", "feedback", "code", "wasm", "scripts", "shapes", "engine",
];

pub fn find(capture: &Capture, threads: &[SampledThread]) -> Vec<Finding> {
    let gc = &capture.gc;
    let mut findings: Vec<_> = gc
        .runs
        .iter()
        .filter_map(|run| heap_growth(gc, run))
        .collect();
    for (index, isolate) in gc.isolates.iter().enumerate() {
        let pid = capture.pid_of_main_isolate(isolate);
        let thread = threads
            .iter()
            .find(|thread| Some(thread.pid) == pid && thread.thread == 0);
        findings.extend(type_growths(capture, index, thread));
    }
    findings
}

/// `steps` start at the second collection, since the step to that holds the program's start.
fn verdict(sizes: &[u64], steps: &Steps) -> Option<Verdict> {
    if sizes.len() < FEWEST_COLLECTIONS {
        return None;
    }
    let least = LEAST_GROWTH_BYTES.max(sizes[1] / 100 * LEAST_GROWTH_PERCENT);
    let verdict = Verdict::of_course(CourseRule::from_rise(least).course(&sizes[1..], steps))?;
    let peak_rise = sizes[1..].iter().max()? - sizes[1];
    (verdict == Verdict::Growing || peak_rise >= LEAST_LEVELLING_BYTES).then_some(verdict)
}

/// The table has always given the collector's rows their whole growth for `bytes`.
fn trend(kind: LeakKind, sizes: Vec<u64>, steps: &Steps, evidence: LeakEvidence) -> Option<Leak> {
    let leak = Leak::of_sizes(kind, verdict(&sizes, steps)?, sizes, steps, evidence);
    Some(Leak {
        bytes: leak.series_bytes,
        ..leak
    })
}

fn heap_growth(gc: &GcStats, run: &Run) -> Option<Finding> {
    let (times, sizes): (Vec<_>, Vec<_>) = gc.survivors(run).into_iter().unzip();
    let (&start, &end) = times.first().zip(times.last())?;
    let evidence = LeakEvidence::Floor(FloorTrend {
        run: (gc.runs.len() > 1).then(|| run.name.clone()),
        span_us: end - start,
        paused_us: gc.paused_between(run, start, end),
    });
    let steps = Steps::even(sizes.len() - 1);
    Some(trend(LeakKind::HeapGrowth, sizes, &steps, evidence)?.without_place(Origin::App))
}

fn type_growths(capture: &Capture, index: usize, thread: Option<&SampledThread>) -> Vec<Finding> {
    let gc = &capture.gc;
    let isolate = &gc.isolates[index];
    let complete = isolate
        .collections
        .iter()
        .filter_map(|collection| Some((collection.time_ms, collection.complete(Liveness::Live)?)));
    let (mut times, mut censuses): (Vec<_>, Vec<_>) = complete.unzip();
    if capture.is_recording() {
        let sizes: Vec<_> = censuses
            .iter()
            .map(|census| gc.heap_bytes(census))
            .collect();
        let count = count_before_release(&times, &sizes, thread);
        times.truncate(count);
        censuses.truncate(count);
    }
    let workload = Workload::of(thread.map_or(&[], |thread| &thread.samples));
    let steps = workload.steps(times.get(1..).unwrap_or_default());
    let growth = |id: TypeId| {
        let sizes = censuses
            .iter()
            .map(|census| census.get(id).map_or(0, |stats| stats.bytes));
        let leak = trend(
            LeakKind::TypeGrowth,
            sizes.collect(),
            &steps,
            type_evidence(gc, isolate, id),
        )?;
        let is_engine_s = gc.types[id]
            .group
            .is_some_and(|group| ENGINE_GROUPS.contains(&group.name));
        Some(leak.without_place(if is_engine_s {
            Origin::Runtime
        } else {
            Origin::App
        }))
    };
    gc.types_with_role(Role::Heap)
        .into_iter()
        .filter_map(growth)
        .collect()
}

/// What a program frees as it ends says nothing about whether it grew. A recording's last collections are at exit.
fn count_before_release(
    times: &[Option<f64>],
    sizes: &[u64],
    thread: Option<&SampledThread>,
) -> usize {
    let exit = thread
        .and_then(|thread| thread.samples.last())
        .filter(|sample| sample.is_last);
    let before_exit = match exit {
        Some(exit) => times
            .iter()
            .take_while(|&&time| time < Some(exit.before.uptime_ms))
            .count(),
        None => sizes.len(),
    };
    let count = before_exit.min(sizes.len().saturating_sub(1));
    if sizes.last() < sizes[..count].last() {
        count
    } else {
        sizes.len()
    }
}

fn type_evidence(gc: &GcStats, isolate: &Isolate, id: TypeId) -> LeakEvidence {
    LeakEvidence::InstanceType(TypeTrend {
        type_name: gc.types[id].name.clone(),
        noun: gc.types[id].noun().map(String::from),
        isolate: isolate.name.clone(),
    })
}
