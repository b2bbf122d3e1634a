//! What grows, under the name that its author would search for.
//!
//! The bytes of each path of names are compared across the snapshots of a process. That needs no dominator tree.

mod additions;
mod collector;
mod history;
mod holders;
mod idiom;
mod keyed;
mod lines;
mod mention;
mod naming;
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

use self::history::History;
use self::holders::Holder;
use self::idiom::Idiom;
use self::lines::Lines;
use self::naming::HolderName;
use self::sources::Sources;
use super::{Finding, FindingKind, RankedFinding};
use crate::base::{HashMap, Owned};
use crate::heap::{EdgeKind, Heap, Label, NodeId, NodeKind, Root};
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
    /// The growth between the last two snapshots, or the size in the only one.
    pub bytes: u64,
    /// In each snapshot: the number of entries or, where there are none, the size.
    pub counts: Vec<String>,
    /// `None` for what the collector's own figures show.
    pub objects: Option<HeldObjects>,
}

pub struct HeldObjects {
    /// For timers it is their callback.
    pub holder: Owned<Heap, NodeId>,
    pub entries: Vec<NodeId>,
    /// The entries are both the keys and the values.
    pub has_keys: bool,
    /// It often shows why there are so many.
    pub newest_key: Option<String>,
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
    let entries = entries_of(series.heap, &named);
    let findings = named
        .iter()
        .zip(entries)
        .map(|((name, holder), entries)| describe(&history, name, holder, entries, &mut sources));
    findings.collect()
}

fn is_worth_a_row_alone(history: &History, holder: &Holder) -> bool {
    let (root, first) = history.root_of(holder.path);
    let heap = history.heap;
    match root {
        Root::Engine => false,
        Root::Global | Root::Process => true,
        Root::Module if heap.origin_of_context(first) != Some(Origin::Runtime) => true,
        Root::Timers { .. } if heap.origin_of(first) != Some(Origin::Runtime) => true,
        _ => holder.bytes >= history.total_bytes / LEAST_SHARE_OF_RUNTIME,
    }
}

/// For each holder, the objects that multiply.
fn entries_of(heap: &Heap, holders: &[(HolderName, Holder)]) -> Vec<Vec<NodeId>> {
    let mut holder_of_path = HashMap::new();
    for (index, (_, holder)) in holders.iter().enumerate() {
        holder_of_path.extend(holder.entry_paths.iter().map(|&path| (path, index)));
    }
    let mut entries = vec![Vec::new(); holders.len()];
    for (node, path) in heap.names().path_of.entries() {
        if let Some(&index) = path.and_then(|path| holder_of_path.get(&path))
            && heap.graph.kind(node) != NodeKind::Array
        {
            entries[index].push(node);
        }
    }
    entries
}

/// Of a `Map` or `Set` with strings for keys, or of an object that is used as one.
fn newest_key(heap: &Heap, entries: &[NodeId]) -> Option<String> {
    let graph = &heap.graph;
    let names = heap.names();
    let keyed = entries.iter().filter_map(|&entry| {
        let edge = heap.last_edge_to(entry)?;
        let has_key = match graph.edge_kind(edge) {
            EdgeKind::Property => true,
            EdgeKind::Element => false,
            _ => graph.is_string(entry),
        };
        let is_entry = names.tree.paths[names.path_of[entry]?].label == Label::Entry;
        (is_entry && has_key).then_some((entry, edge))
    });
    let (entry, edge) = keyed.max_by_key(|&(entry, _)| graph.id(entry))?;
    let key = match graph.edge_kind(edge) {
        EdgeKind::Property => graph.edge_label(edge),
        _ => heap.label(entry),
    };
    Some(key.into_owned())
}

fn describe(
    history: &History,
    name: &HolderName,
    holder: &Holder,
    entries: Vec<NodeId>,
    sources: &mut Sources,
) -> Finding {
    let idiom = Idiom::of(history, holder, name);
    let lines = Lines::of(history, name, &idiom, sources);
    let location = lines.first().clone();
    let (root, _) = history.root_of(holder.path);
    let origin = match root {
        Root::Engine => Origin::Runtime,
        _ if lines.users_line().is_some() => Origin::App,
        // What piles up in the runtime's modules is there because the program put it there.
        _ => lines
            .origin
            .filter(|&origin| origin != Origin::Runtime)
            .unwrap_or(Origin::App),
    };
    let leak = Leak {
        verdict: holder.verdict,
        declared_at: lines.declared_at.clone(),
        added_at: lines.added_at.clone(),
        bytes: holder.bytes,
        counts: wording::counts(holder),
        objects: Some(HeldObjects {
            holder: Owned::new(history.heap, history.tree.paths[holder.path].first),
            has_keys: holder
                .entry_paths
                .iter()
                .any(|&path| history.tree.paths[path].label == Label::EntryHalf),
            newest_key: newest_key(history.heap, &entries),
            entries,
        }),
    };
    let mut finding = Finding {
        title: wording::title(history.heap, name, &idiom),
        evidence: wording::evidence(history, holder, &lines),
        related: lines.related,
        location,
        origin,
        ..Finding::of_leak(idiom.kind, name.text(), leak)
    };
    if origin == Origin::Runtime {
        finding.explanation = wording::ABOUT_ENGINE.to_owned();
        finding.fix = wording::FIX_FOR_ENGINE;
    } else if idiom.kind == LeakKind::Collection && holder.verdict == Verdict::Growing {
        finding.fix = match idiom.callback {
            Some(_) if lines.called_at.is_some() => wording::FIX_FOR_CALLBACKS,
            _ if lines.kept_at.is_some() => wording::FIX_FOR_LIBRARY_OBJECT,
            _ if lines.is_in_library => wording::FIX_FOR_LIBRARY,
            _ if root == Root::Native && finding.location.script.is_none() => {
                wording::FIX_FOR_NATIVE
            }
            _ if idiom.entry_class == Some("function") => wording::FIX_FOR_FUNCTIONS,
            _ => finding.fix,
        };
    }
    finding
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
