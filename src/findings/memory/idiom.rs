//! The well-known ways to leak, each told by the holder's path and by where the growth below it goes.

use super::history::PathHistory;
use super::holders::Holder;
use super::keepers::{self, Keeper};
use super::naming::{HolderName, NameKind, text_of};
use crate::base::Id;
use crate::heap::{EdgeId, EdgeKind, Heap, Label, NodeId, NodeKind, Path, PathId, Root};
use crate::source::Origin;

/// The share of a path's growth that makes a child of it the heavy one.
const HEAVY_PERCENT: u64 = 40;
/// Every idiom shows within fewer.
const MOST_STEPS_BELOW: usize = 12;
/// A library wraps a callback in a few objects. What lies deeper is merely reachable from it.
const MOST_STEPS_TO_CALLBACK: usize = 5;
const BUFFER_POOL_BYTES: u64 = 8 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LeakKind {
    Timers,
    Listeners,
    PendingPromise,
    SlicedStrings,
    BufferViews,
    ErrorStacks,
    Modules,
    AppendedString,
    Chain,
    UnreadStream,
    Collection,
    Allocations,
    Unexplained,
    OutsideHeap,
    Descriptors,
    OutOfMemory,
    HeapGrowth,
    TypeGrowth,
}

pub struct Idiom {
    pub kind: LeakKind,
    pub keeper: Option<Keeper>,
    /// Of the objects that multiply.
    pub entry_class: Option<String>,
    /// The property by which the links of a chain hold each other.
    pub link: Option<String>,
    /// The entries' property that has the sliced string.
    pub slice: Option<String>,
    /// For the queue of a stream: how many of the holder's names are the stream's.
    pub stream_names: Option<usize>,
    /// Its buffers are of the size from which Node cuts small ones.
    pub has_pooled_buffers: bool,
    pub emitter: Option<Emitter>,
    /// The first closure or instance below the holder that comes from the program's code.
    pub culprit: Option<NodeId>,
    /// A closure of the user's own code that most entries have.
    pub callback: Option<NodeId>,
}

pub struct Emitter {
    /// How many of the holder's names are the emitter's.
    pub names: usize,
    pub text: String,
    pub event: Option<String>,
}

impl Idiom {
    pub fn of(history: &PathHistory, holder: &Holder, name: &HolderName) -> Self {
        let heap = &**history.heap;
        let own = &history.tree.paths[holder.path];
        let (below, heavy_steps) = paths_below(history, holder);
        let heavy: Vec<_> = below[..heavy_steps]
            .iter()
            .map(|&path| &history.tree.paths[path])
            .collect();
        let entry = holder
            .entry_paths
            .first()
            .map(|&path| &history.tree.paths[path]);
        let emitter = emitter(history, holder, name, &heavy);
        let stream_names = keepers::names_of_stream(name);
        let kind = match own.label {
            Label::Root(Root::Timers { .. }) => LeakKind::Timers,
            Label::Root(Root::Engine) => LeakKind::Collection,
            _ if emitter.is_some() => LeakKind::Listeners,
            _ if stream_names.is_some() => LeakKind::UnreadStream,
            _ => kind_of_entries(heap, entry, &heavy),
        };
        let mut candidates = below
            .iter()
            .map(|&path| history.typical(path))
            .collect::<Vec<_>>();
        if kind == LeakKind::Timers {
            candidates.insert(0, own.first);
        }
        Self {
            kind,
            keeper: keepers::of(history, holder, name, &heavy),
            entry_class: holder.entry_paths.first().map(|&path| {
                heap.plain_class_name(history.object_behind(path))
                    .to_owned()
            }),
            stream_names,
            link: entry.and_then(|path| match path.label {
                Label::Property(name) if path.is_loop => Some(heap.graph.strings[name].to_owned()),
                _ => None,
            }),
            slice: heavy.iter().find_map(|path| match path.label {
                Label::Property(name) if heap.graph.kind(path.first) == NodeKind::SlicedString => {
                    Some(heap.graph.strings[name].to_owned())
                }
                _ => None,
            }),
            has_pooled_buffers: heavy
                .iter()
                .any(|path| heap.graph.file_size(path.first) == BUFFER_POOL_BYTES),
            emitter,
            culprit: candidates.into_iter().find(|&node| {
                heap.origin_of(node)
                    .is_some_and(|origin| origin != Origin::Runtime)
            }),
            callback: users_callback(history, holder),
        }
    }

    pub fn is_added_to_by_runtime(&self) -> bool {
        let is_node_s = matches!(
            self.keeper,
            Some(Keeper::PerformanceEntries | Keeper::Console | Keeper::OpenHandles)
        );
        is_node_s
            || matches!(
                self.kind,
                LeakKind::Timers | LeakKind::Listeners | LeakKind::UnreadStream | LeakKind::Modules
            )
    }

    /// Whether the holder is a promise, as opposed to a collection of them.
    pub fn has_waits_for_entries(&self) -> bool {
        self.entry_class.as_deref() == Some("PromiseReaction")
    }
}

/// From the entries down, each time to the child that grew most; and how many of these steps are heavy.
fn paths_below(history: &PathHistory, holder: &Holder) -> (Vec<PathId>, usize) {
    let growth = |path| history.growth(path);
    let most_grown = |&path: &_| {
        history
            .children(path)
            .iter()
            .copied()
            .max_by_key(|&child| growth(child))
    };
    let steps: Vec<_> = std::iter::successors(holder.entry_paths.first().copied(), most_grown)
        .take(MOST_STEPS_BELOW)
        .collect();
    let heavy_steps = steps
        .iter()
        .take_while(|&&path| growth(path) / HEAVY_PERCENT >= growth(steps[0]) / 100)
        .count();
    (steps, heavy_steps)
}

/// The nearest to the entries. It may hold few bytes, so this goes by counts.
fn users_callback(history: &PathHistory, holder: &Holder) -> Option<NodeId> {
    let heap = history.heap;
    let count = |path| history.tree.tallies[path].count;
    let entries = *holder.entry_paths.first()?;
    let mut level = vec![entries];
    for _ in 0..MOST_STEPS_TO_CALLBACK {
        let is_closure = |node| heap.graph.kind(node) == NodeKind::Closure;
        let own = level
            .iter()
            .filter(|&&path| is_closure(history.tree.paths[path].first))
            .map(|&path| history.typical(path))
            .find(|&node| is_closure(node) && heap.origin_of(node) == Some(Origin::App));
        if own.is_some() {
            return own;
        }
        level = level
            .iter()
            .flat_map(|&path| history.children(path))
            .copied()
            .filter(|&child| count(child) > count(entries) / 2)
            .collect();
    }
    None
}

fn kind_of_entries(heap: &Heap, entry: Option<&Path>, heavy: &[&Path]) -> LeakKind {
    let graph = &heap.graph;
    let Some(entry) = entry else {
        return LeakKind::Collection;
    };
    let is_labelled = |path: &Path, wanted: &str| match path.label {
        Label::Property(name) | Label::Internal(Some(name)) => &graph.strings[name] == wanted,
        _ => false,
    };
    let passes = |test: &dyn Fn(&Path) -> bool| heavy.iter().any(|path| test(path));
    let is_error_stack = |path: &Path| {
        is_labelled(path, "<symbol>")
            && graph
                .follow(path.owner, EdgeKind::Property, "stack")
                .is_some()
    };
    if heap.is_commonjs_module(entry.first) {
        LeakKind::Modules
    } else if passes(&|path| graph.name(path.first) == "system / PromiseReaction") {
        LeakKind::PendingPromise
    } else if passes(&|path| {
        is_labelled(path, "parent") && graph.kind(path.owner) == NodeKind::SlicedString
    }) {
        LeakKind::SlicedStrings
    } else if passes(&|path| is_labelled(path, "buffer"))
        && passes(&|path| is_labelled(path, "backing_store"))
    {
        LeakKind::BufferViews
    } else if passes(&is_error_stack) {
        LeakKind::ErrorStacks
    } else if entry.is_loop && graph.kind(entry.first) == NodeKind::ConcatenatedString {
        LeakKind::AppendedString
    } else if entry.is_loop && !matches!(entry.label, Label::Entry | Label::EntryHalf) {
        LeakKind::Chain
    } else {
        LeakKind::Collection
    }
}

/// Node's `EventEmitter` has an array in `_events.NAME`, and its `EventTarget` a list in the map `[kEvents]`.
fn emitter(
    history: &PathHistory,
    holder: &Holder,
    name: &HolderName,
    heavy: &[&Path],
) -> Option<Emitter> {
    let heap = &**history.heap;
    let names = &name.names;
    let with_names = |count: usize, event: Option<&str>| {
        Some(Emitter {
            names: count,
            text: text_of(&names[..count]),
            event: event.map(str::to_owned),
        })
    };
    match &names[..] {
        [_, .., events, event] if events.text == "_events" && event.kind == NameKind::Property => {
            with_names(names.len() - 2, Some(&event.text))
        }
        [_, .., events, list] if events.text == "<symbol kEvents>" => {
            // A map's key is the edge before its value.
            let key = heap
                .last_edge_to(list.value)
                .and_then(|edge| edge.index().checked_sub(1));
            let key = key
                .map(|edge| heap.graph.target(EdgeId::at(edge)))
                .filter(|&key| heap.graph.kind(key) == NodeKind::String);
            with_names(names.len() - 2, key.map(|key| heap.graph.name(key)))
        }
        [_, .., events] if events.text == "_events" => with_names(names.len() - 1, None),
        _ => {
            let above = history
                .tree
                .ancestry(holder.path)
                .take(MOST_STEPS_BELOW)
                .map(|path| &history.tree.paths[path]);
            let mut native_steps = above
                .take_while(|path| heap.graph.is_root_or_native(path.first))
                .chain(heavy.first().copied());
            let is_in_blink =
                native_steps.any(|path| heap.graph.name(path.first).contains("EventTargetData"));
            if is_in_blink {
                with_names(names.len(), None)
            } else {
                None
            }
        }
    }
}
