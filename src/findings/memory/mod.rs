//! What grows, under the name that its author would search for.
//!
//! The bytes of each path of names are compared across the snapshots of a process. That needs no dominator tree.

mod account;
mod additions;
mod collector;
mod history;
mod holders;
mod idiom;
mod keyed;
mod leaders;
mod leak;
mod lines;
mod naming;
mod objects;
mod renames;
mod sources;
#[cfg(test)]
mod tests;
mod tracer;
mod users_lines;

use std::cmp::Reverse;

pub use self::account::GrowthAccount;
pub use self::holders::Verdict;
pub use self::idiom::LeakKind;
pub use self::leak::{Leak, LeakEvidence, Retention, TypeTrend};
pub use self::objects::HeldObjects;

use self::history::PathHistory;
use self::holders::Holder;
use self::idiom::Idiom;
use self::leaders::Leaders;
use self::lines::Attribution;
use self::naming::{HolderName, NameKind};
use self::sources::Sources;
use super::{Cause, Finding, LineRole, RankedFinding};
use crate::heap::{Heap, Root};
use crate::load::{Loaded, Series};
use crate::source::{Location, Origin};

/// With one snapshot, what the runtime or native code holds is only worth a row from one part in this many of the heap.
const LEAST_SHARE_OF_RUNTIME: u64 = 4;

/// Holders come before the collector's rows, which only confirm them.
pub(super) fn find(loaded: &Loaded) -> Vec<RankedFinding> {
    let mut found = collector::find(&loaded.capture);
    for series in loaded.series() {
        found.extend(
            in_series(&series)
                .into_iter()
                .map(|finding| RankedFinding::unpriced(series.newest, finding)),
        );
    }
    found.sort_by_cached_key(|ranked| {
        let leak = ranked.finding.leak();
        leak.map(|leak| {
            (
                leak.verdict,
                leak.retention().is_none(),
                Reverse(leak.bytes),
            )
        })
    });
    found
}

fn in_series(series: &Series) -> Vec<Finding> {
    let history = PathHistory::new(series);
    let mut holders = holders::find(&history);
    holders.retain(|holder| {
        holder.verdict != Verdict::Large || is_worth_a_row_alone(&history, holder)
    });
    let sources = Sources::new(series.heap);
    let named = keyed::name_and_merge(&history, holders, &sources);
    let objects = objects::held_by(&history, &named);
    let leaders = Leaders::among(&history, &named);
    let findings = named.iter().zip(objects).map(|((name, holder), objects)| {
        let leader = leaders.of(holder);
        of_holder(&history, &sources, name, holder, leader, objects)
    });
    findings.collect()
}

fn is_worth_a_row_alone(history: &PathHistory, holder: &Holder) -> bool {
    let (root, first) = history.root_of(holder.path);
    let heap = history.heap;
    match root {
        Root::Engine => false,
        Root::Global | Root::Process | Root::WaitingCall => true,
        Root::Module if heap.origin_of_context(first) != Some(Origin::Runtime) => true,
        Root::Timers { .. } if heap.origin_of(first) != Some(Origin::Runtime) => true,
        _ => holder.bytes >= history.total_bytes / LEAST_SHARE_OF_RUNTIME,
    }
}

/// `leader` is a larger holder that it keeps step with.
fn of_holder(
    history: &PathHistory,
    sources: &Sources,
    name: &HolderName,
    holder: &Holder,
    leader: Option<&HolderName>,
    objects: HeldObjects,
) -> Finding {
    let idiom = Idiom::of(history, holder, name);
    let attribution = Attribution::of(sources, name, &idiom);
    let (root, _) = history.root_of(holder.path);
    let origin = origin_of(root, &attribution);
    let Attribution {
        blame,
        related,
        lines,
        ..
    } = attribution;
    let is_added_to_by_user = lines.added_at.as_ref().map(Location::origin) == Some(Origin::App);
    // A library's list with no objects of its own most likely refers to those of the larger holder.
    let is_mere_index = matches!(blame.role, LineRole::AddingCall) && holder.entry_paths.is_empty();
    let is_leak_of_its_own = is_added_to_by_user && !is_mere_index;
    let leak = Leak {
        kind: idiom.kind,
        verdict: holder.verdict,
        bytes: holder.bytes,
        evidence: LeakEvidence::Snapshots(Box::new(Retention {
            name: name.text(),
            root,
            holder: holder.clone(),
            idiom,
            lines,
            leader: if is_leak_of_its_own {
                None
            } else {
                leader.map(HolderName::text)
            },
            library_variable: library_variable(history.heap, name),
            objects,
        })),
    };
    Finding {
        blame,
        cause: Cause::Leak(leak),
        origin,
        function: None,
        related,
    }
}

fn origin_of(root: Root, attribution: &Attribution) -> Origin {
    let is_users_line = matches!(
        attribution.blame.role,
        LineRole::AddingCall | LineRole::UsersVariable
    );
    match (root, attribution.origin) {
        (Root::Engine, _) => Origin::Runtime,
        (_, Some(Origin::Dependency)) if !is_users_line => Origin::Dependency,
        // What piles up in the runtime's modules is there because the program put it there.
        _ => Origin::App,
    }
}

fn library_variable(heap: &Heap, name: &HolderName) -> Option<(String, String)> {
    let first = name
        .names
        .first()
        .filter(|first| first.kind == NameKind::Variable)?;
    let script = heap
        .location(heap.names().context_closures.of(first.owner)?)
        .script?;
    Some((first.text.clone(), script.package()?.to_owned()))
}
