//! The rows for one series of snapshots.

use super::history::PathHistory;
use super::holders::{self, Holder};
use super::idiom::{Idiom, LeakKind};
use super::keyed;
use super::leaders::Leaders;
use super::leak::{Leak, LeakEvidence, Retention};
use super::lines::Attribution;
use super::naming::{HolderName, NameKind};
use super::objects::{self, HeldObjects};
use super::sources::Sources;
use super::stacks::{HolderMeasures, HolderStack, NewAllocations};
use super::verdict::Verdict;
use crate::findings::{Cause, Finding, LineRole};
use crate::heap::{Heap, Root};
use crate::source::{Location, Origin};

/// With one snapshot, what the runtime or native code holds is only worth a row from one part in this many of the heap.
const LEAST_SHARE_OF_RUNTIME: u64 = 4;

/// A holder with all that is known of it before its lines are.
struct JudgedHolder<'a> {
    name: &'a HolderName,
    holder: &'a Holder,
    verdict: Verdict,
    /// A larger holder that it keeps step with.
    leader: Option<&'a HolderName>,
    objects: HeldObjects,
    stacks: Vec<HolderStack>,
}

pub fn find(history: &PathHistory, allocations: Option<&NewAllocations>) -> Vec<Finding> {
    let mut holders = holders::find(history);
    holders::compare_ids(history, &mut holders);
    let mut holders = keyed::merge_over_many_keys(history, holders);
    holders.retain(|holder| {
        holder.is_worth_a_row() && (history.newest() > 0 || is_worth_a_row_alone(history, holder))
    });
    let sources = Sources::new(history.heap);
    let named = keyed::name_and_merge(history, holders, &sources);
    let is_growing = |holder| Verdict::of_holder(history, holder) == Verdict::Growing;
    let leaders = Leaders::among(
        history,
        named.iter().filter(|(_, holder)| is_growing(holder)),
    );
    let holders: Vec<_> = named.iter().map(|(_, holder)| holder).collect();
    let mut stacks = allocations
        .map(|allocations| allocations.stacks_of(history, &holders))
        .unwrap_or_default()
        .into_iter();
    let findings =
        named
            .iter()
            .zip(objects::held_by(history, &named))
            .map(|((name, holder), objects)| {
                let judged = JudgedHolder {
                    name,
                    holder,
                    verdict: Verdict::of_holder(history, holder),
                    leader: if is_growing(holder) {
                        leaders.of(holder)
                    } else {
                        None
                    },
                    objects,
                    stacks: stacks.next().unwrap_or_default(),
                };
                finding(history, &sources, judged)
            });
    findings.collect()
}

fn finding<'a>(
    history: &'a PathHistory<'a>,
    sources: &Sources,
    judged: JudgedHolder<'a>,
) -> Finding {
    let JudgedHolder { name, holder, .. } = judged;
    let mut idiom = Idiom::of(history, holder, name);
    let (root, _) = history.root_of(holder.path);
    let measures = HolderMeasures {
        history,
        stacks: judged.stacks,
        heap_bytes: holder
            .series_bytes
            .saturating_sub(history.native_growth(&holder.entry_paths)),
        is_in_runtime: idiom.is_added_to_by_runtime() || root == Root::Native,
    };
    let attribution = Attribution::of(sources, name, &idiom, &measures);
    let origin = origin_of(root, &attribution);
    let Attribution {
        blame,
        related,
        lines,
        stack,
        ..
    } = attribution;
    // A snapshot does not give the length of a view, so only the source tells that buffers are kept whole.
    if idiom.kind == LeakKind::BufferViews
        && lines.takes_slices == Some(false)
        && !idiom.has_pooled_buffers
    {
        idiom.kind = LeakKind::Collection;
    }
    let is_added_to_by_user = lines.added_at.as_ref().map(Location::origin) == Some(Origin::App);
    // A library's list with no objects of its own most likely refers to those of the larger holder.
    let is_mere_index = matches!(blame.role, LineRole::AddingCall) && holder.entry_paths.is_empty();
    let shares_emitter = idiom
        .emitter
        .as_ref()
        .zip(judged.leader)
        .is_some_and(|(emitter, leader)| leader.text().starts_with(&emitter.text));
    let is_leak_of_its_own =
        is_added_to_by_user && !is_mere_index && !(shares_emitter && lines.is_in_library);
    let leak = Leak {
        kind: idiom.kind,
        verdict: judged.verdict,
        bytes: holder.bytes,
        series_bytes: holder.series_bytes,
        sizes: holder.sizes.clone(),
        load: history.steps.load(),
        running: None,
        stack,
        evidence: LeakEvidence::Snapshots(Box::new(Retention {
            name: attribution.name.text(),
            root,
            holder: holder.clone(),
            idiom,
            lines,
            leader: if is_leak_of_its_own {
                None
            } else {
                judged.leader.map(HolderName::text)
            },
            library_variable: library_variable(history.heap, name),
            objects: judged.objects,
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

fn is_worth_a_row_alone(history: &PathHistory, holder: &Holder) -> bool {
    let (root, first) = history.root_of(holder.path);
    let heap = history.heap;
    match root {
        Root::Engine => false,
        Root::Global | Root::Process | Root::WaitingCall => true,
        Root::Module if heap.origin_of_context(first) != Some(Origin::Runtime) => true,
        Root::Timers { .. } if heap.origin_of(first) != Some(Origin::Runtime) => true,
        _ => holder.series_bytes >= history.total_bytes / LEAST_SHARE_OF_RUNTIME,
    }
}

fn origin_of(root: Root, attribution: &Attribution) -> Origin {
    let is_users_line = matches!(
        attribution.blame.role,
        LineRole::AddingCall | LineRole::SetUpCall | LineRole::UsersVariable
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
