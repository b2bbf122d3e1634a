//! The growth of a heap that no holder explains.

use std::cmp::Reverse;

use super::course::{Course, CourseRule};
use super::history::PathHistory;
use super::holders::Holder;
use super::idiom::LeakKind;
use super::leak::{Leak, LeakEvidence};
use super::verdict::Verdict;
use super::workload::Steps;
use crate::base::{IdVec, sum_in_order};
use crate::findings::Finding;
use crate::heap::{Label, Path, PathId, Root};
use crate::source::Origin;

/// It is a row from this many bytes, and one part in this many of the heap.
const LEAST_BYTES: u64 = 1 << 20;
const LEAST_PART: u64 = 20;
/// V8 compiles less than this while a program warms up, or does so ever more slowly.
const LEAST_BYTES_WITH_ENGINE: u64 = 8 << 20;
const CLASSES_NAMED: usize = 3;

/// V8's own code and data, in each snapshot.
pub fn engine_sizes(history: &PathHistory) -> Vec<u64> {
    let is_engine = |&(_, path): &(PathId, &Path)| path.label == Label::Root(Root::Engine);
    let root = history.tree.paths.entries().find(is_engine);
    (0..=history.newest())
        .map(|snapshot| root.map_or(0, |(id, _)| history.tally(id, snapshot).bytes))
        .collect()
}

/// Adds its row to those of the holders. Returns whether V8's own data is a part of it.
///
/// Holders whose paths keep changing each seem to grow once. If together they rise steadily, the row stands for them.
pub fn add_row(history: &PathHistory, findings: &mut Vec<Finding>) -> bool {
    let is_one_off = |finding: &Finding| {
        finding
            .leak()
            .is_some_and(|leak| leak.verdict == Verdict::OneOff)
    };
    let beside = |is_explained: &dyn Fn(&Finding) -> bool| {
        let explained = findings
            .iter()
            .filter(|finding| finding.origin != Origin::Runtime && is_explained(finding));
        let holders: Vec<_> = explained
            .filter_map(|finding| Some(&finding.leak()?.retention()?.holder))
            .collect();
        outside_holders(history, &holders)
    };
    let is_growing = |rest: &Option<(Leak, bool)>| {
        rest.as_ref()
            .is_some_and(|(leak, _)| leak.verdict == Verdict::Growing)
    };
    let mut rest = beside(&|_| true);
    if !is_growing(&rest) && history.newest() > 1 {
        let with_one_offs = beside(&|finding| !is_one_off(finding));
        if is_growing(&with_one_offs) {
            rest = with_one_offs;
            findings.retain(|finding| !is_one_off(finding));
        }
    }
    let Some((leak, has_engine)) = rest else {
        return false;
    };
    findings.push(leak.without_place(Origin::App));
    has_engine
}

/// Also returns whether V8's own data is a part of it.
fn outside_holders(history: &PathHistory, holders: &[&Holder]) -> Option<(Leak, bool)> {
    let mut rest = history.totals();
    for holder in holders {
        subtract(&mut rest, &holder.sizes);
    }
    let engine = engine_sizes(history);
    let has_engine = CourseRule::from_rise(LEAST_BYTES_WITH_ENGINE).course(&engine, &history.steps)
        == Course::Steady;
    if !has_engine {
        subtract(&mut rest, &engine);
    }
    let least = LEAST_BYTES.max(history.total_bytes / LEAST_PART);
    let leak = judge(rest, least, &history.steps)?;
    let classes = classes_outside(history, holders, has_engine);
    Some((
        Leak {
            evidence: LeakEvidence::Unexplained { classes },
            ..leak
        },
        has_engine,
    ))
}

/// With no snapshot, V8's own data cannot be told from the rest.
pub fn of_used_bytes(mut used: Vec<u64>, explained: &[&Leak], steps: &Steps) -> Option<Leak> {
    for leak in explained {
        subtract(&mut used, &leak.sizes);
    }
    let least = LEAST_BYTES_WITH_ENGINE.max(used.last()? / LEAST_PART);
    judge(used, least, steps)
}

fn subtract(sizes: &mut [u64], parts: &[u64]) {
    for (size, part) in sizes.iter_mut().zip(parts) {
        *size = size.saturating_sub(*part);
    }
}

fn judge(sizes: Vec<u64>, least: u64, steps: &Steps) -> Option<Leak> {
    let verdict = Verdict::of_course(CourseRule::from_rise(least).course(&sizes, steps))?;
    let evidence = LeakEvidence::Unexplained {
        classes: Vec::new(),
    };
    let leak = Leak::of_sizes(LeakKind::Unexplained, verdict, sizes, steps, evidence);
    (leak.series_bytes >= least).then_some(leak)
}

fn classes_outside(
    history: &PathHistory,
    holders: &[&Holder],
    has_engine: bool,
) -> Vec<(String, u64)> {
    let tree = history.tree;
    let entries = holders
        .iter()
        .flat_map(|holder| holder.entry_paths.iter().copied());
    let engine = tree
        .paths
        .ids()
        .filter(|&id| !has_engine && tree.paths[id].label == Label::Root(Root::Engine));
    let mut is_explained: IdVec<PathId, bool> = history.at_or_below(entries.chain(engine));
    for holder in holders {
        is_explained[holder.path] = true;
    }
    let growths = tree
        .paths
        .entries()
        .filter(|&(id, _)| !is_explained[id])
        .map(|(id, path)| {
            let growth =
                i128::from(tree.tallies[id].own_bytes) - i128::from(history.tally(id, 0).own_bytes);
            (history.heap.plain_class_name(path.first), growth)
        });
    let mut classes = sum_in_order(growths);
    classes.sort_by_key(|&(_, growth)| Reverse(growth));
    let risen = classes.into_iter().take(CLASSES_NAMED);
    risen
        .filter_map(|(class, growth)| {
            Some((
                class.to_owned(),
                u64::try_from(growth).ok().filter(|&bytes| bytes > 0)?,
            ))
        })
        .collect()
}
