//! What grows, under the name that its author would search for.
//!
//! The bytes of each path of names are compared across the snapshots of a process. That needs no dominator tree.

mod additions;
mod callbacks;
mod collector;
mod history;
mod holders;
mod idiom;
mod keyed;
mod leaders;
mod lines;
mod mention;
mod naming;
mod objects;
mod renames;
mod sources;
#[cfg(test)]
mod tests;
mod tracer;
mod users_lines;
mod wording;

use std::cmp::Reverse;
use std::sync::Arc;

pub use self::idiom::LeakKind;
pub use self::objects::HeldObjects;

use self::history::History;
use self::holders::Holder;
use self::idiom::Idiom;
use self::leaders::Leaders;
use self::lines::Lines;
use self::naming::HolderName;
use self::sources::Sources;
use super::{Finding, FindingKind, RankedFinding};
use crate::heap::Root;
use crate::load::{File, Loaded, Series};
use crate::source::{Location, Origin};

/// With one snapshot, what the runtime or native code holds is only worth a row from one part in this many of the heap.
const LEAST_SHARE_OF_RUNTIME: u64 = 4;

/// In the order of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    Growing,
    /// It grows, but old entries die, so it is probably bounded.
    Evicting,
    OneOff,
    /// There is one snapshot, and size is not growth.
    Large,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Growing => "growing",
            Self::Evicting => "evicting",
            Self::OneOff => "one-off",
            Self::Large => "large",
        }
    }
}

/// What a finding about memory has beyond any other.
pub struct Leak {
    pub verdict: Verdict,
    /// The holder's declaration or, failing that, the code that multiplies.
    pub declared_at: Location,
    pub added_at: Option<Location>,
    /// The user's call that makes a library add to the holder.
    pub called_at: Option<Location>,
    /// It grows in step with a larger one, and is most likely no leak of its own.
    pub is_side_effect: bool,
    /// The growth between the last two snapshots, or the size in the only one.
    pub bytes: u64,
    /// In each snapshot: the number of entries or, where there are none, the size.
    pub counts: Vec<String>,
    /// `None` for what the collector's own figures show.
    pub objects: Option<HeldObjects>,
}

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
        ranked
            .finding
            .leak
            .as_ref()
            .map(|leak| (leak.verdict, leak.objects.is_none(), Reverse(leak.bytes)))
    });
    found
}

fn in_series(series: &Series) -> Vec<Finding> {
    let history = History::new(series);
    let mut holders = holders::find(&history);
    holders.retain(|holder| {
        holder.verdict != Verdict::Large || is_worth_a_row_alone(&history, holder)
    });
    let mut sources = Sources::new(series.heap);
    let named = keyed::name_and_merge(&history, holders, &mut sources);
    let objects = objects::held_by(&history, &named);
    let leaders = Leaders::among(&history, &named);
    let findings = named.iter().zip(objects).map(|((name, holder), objects)| {
        let leader = leaders.of(holder);
        describe(&history, name, holder, leader, objects, &mut sources)
    });
    findings.collect()
}

fn is_worth_a_row_alone(history: &History, holder: &Holder) -> bool {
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
fn describe(
    history: &History,
    name: &HolderName,
    holder: &Holder,
    leader: Option<&HolderName>,
    objects: HeldObjects,
    sources: &mut Sources,
) -> Finding {
    let idiom = Idiom::of(history, holder, name);
    let lines = Lines::of(history, name, &idiom, sources);
    let (root, _) = history.root_of(holder.path);
    // A library's list with no objects of its own most likely refers to those of the larger holder.
    let is_mere_index = lines.called_at.is_some() && holder.entry_paths.is_empty();
    let cause = match leader {
        Some(_) if lines.is_added_to_by_user() && !is_mere_index => None,
        Some(leader) if leader.text() == name.text() => Some("a larger namesake".to_owned()),
        leader => leader.map(HolderName::text),
    };
    let leak = Leak {
        verdict: holder.verdict,
        declared_at: lines.declared_at.clone(),
        added_at: lines.added_at.clone(),
        called_at: lines.called_at.clone(),
        is_side_effect: cause.is_some(),
        bytes: holder.bytes,
        counts: wording::counts(holder),
        objects: Some(objects),
    };
    let mut finding = Finding {
        title: wording::title(history.heap, name, &idiom),
        explanation: wording::explanation(history.heap, name, idiom.kind),
        evidence: wording::evidence(history, holder, &lines, cause.as_deref()),
        location: lines.first().clone(),
        origin: origin_of(root, &lines),
        ..Finding::of_leak(idiom.kind, name.text(), leak)
    };
    if finding.origin == Origin::Runtime {
        finding.explanation = wording::ABOUT_ENGINE.to_owned();
        finding.fix = wording::FIX_FOR_ENGINE;
    } else if holder.verdict == Verdict::Growing {
        finding.fix = wording::fix_for_growth(root, &idiom, &lines);
    }
    finding.related = lines.related;
    finding
}

fn origin_of(root: Root, lines: &Lines) -> Origin {
    match (root, lines.origin) {
        (Root::Engine, _) => Origin::Runtime,
        (_, Some(Origin::Dependency)) if lines.users_line().is_none() => Origin::Dependency,
        // What piles up in the runtime's modules is there because the program put it there.
        _ => Origin::App,
    }
}

impl Finding {
    /// The words and the place are left to fill in.
    fn of_leak(kind: LeakKind, holder: String, leak: Leak) -> Self {
        Self {
            kind: FindingKind::Leak(kind),
            location: Location::default(),
            origin: Origin::App,
            function: None,
            function_start: None,
            subject: holder,
            title: String::new(),
            explanation: kind.wording().explanation.to_owned(),
            evidence: String::new(),
            fix: wording::fix(kind, leak.verdict),
            improves: String::new(),
            related: Vec::new(),
            sites: Vec::new(),
            maps: Vec::new(),
            score: leak.bytes as f64,
            is_start_up: false,
            leak: Some(Arc::new(leak)),
        }
    }
}

impl RankedFinding {
    fn unpriced(file: &Arc<File>, finding: Finding) -> Self {
        Self {
            file: file.clone(),
            finding: Arc::new(finding),
            change: None,
            cost_share: None,
        }
    }
}
