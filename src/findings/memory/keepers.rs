//! The holders that belong to the language or to Node, and so cannot be edited.

use super::history::PathHistory;
use super::holders::Holder;
use super::naming::{HolderName, Name, is_kept_by_console};
use crate::heap::{Path, Root};
use crate::source::Origin;

const HANDLE_CLASSES: [&str; 12] = [
    "Socket",
    "TLSSocket",
    "TCP",
    "TLSWrap",
    "Pipe",
    "UDP",
    "FSWatcher",
    "FSEvent",
    "StatWatcher",
    "ChildProcess",
    "MessagePort",
    "Worker",
];
/// Variables of `node:internal/perf/observe`.
const PERFORMANCE_BUFFERS: [&str; 3] = ["markEntryBuffer", "measureEntryBuffer", "markTimings"];
/// A stream's state, and its queue: for Node's own streams, and for web streams.
const STREAM_QUEUES: [[&str; 2]; 5] = [
    ["_writableState", "buffered"],
    ["_writableState", "<symbol kBufferedValue>"],
    ["_readableState", "buffer"],
    ["<symbol kState>", "queue"],
    ["<symbol kState>", "writeRequests"],
];

/// What keeps the entries, where that takes advice of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keeper {
    WeakCollection,
    /// Sockets, watchers and the like, which stay for as long as they are open.
    OpenHandles,
    ImportedModules,
    PerformanceEntries,
    Console,
    /// Elements that are no longer in the document.
    DetachedElements,
}

/// `heavy` are the paths from the entries down that have most of the growth.
pub fn of(
    history: &PathHistory,
    holder: &Holder,
    name: &HolderName,
    heavy: &[&Path],
) -> Option<Keeper> {
    let heap = history.heap;
    let is_runtime_s = |path: &Path, classes: &[&str]| {
        classes.contains(&heap.graph.name(path.first))
            && heap
                .origin_of(path.first)
                .is_none_or(|origin| origin == Origin::Runtime)
    };
    let (root, _) = history.root_of(holder.path);
    let first = &name.names[0];
    let is_of_node = heap.origin_of_context(first.owner) == Some(Origin::Runtime);
    Some(if is_kept_by_console(history, holder) {
        Keeper::Console
    } else if heavy
        .iter()
        .any(|path| is_runtime_s(path, &["ModuleJob", "ModuleWrap"]))
    {
        Keeper::ImportedModules
    } else if is_of_node && PERFORMANCE_BUFFERS.contains(&&*first.text) {
        Keeper::PerformanceEntries
    } else if root == Root::Native && heavy.iter().any(|path| is_runtime_s(path, &HANDLE_CLASSES)) {
        Keeper::OpenHandles
    } else if heavy.iter().any(|path| heap.graph.is_detached(path.first)) {
        Keeper::DetachedElements
    } else if is_runtime_s(&history.tree.paths[holder.path], &["WeakMap", "WeakSet"]) {
        Keeper::WeakCollection
    } else {
        return None;
    })
}

/// If the holder is a stream's queue: how many of its names lead to the stream.
pub fn names_of_stream(name: &HolderName) -> Option<usize> {
    let is_queue = |pair: &[Name]| STREAM_QUEUES.contains(&[&pair[0].text, &pair[1].text]);
    name.names
        .windows(2)
        .position(is_queue)
        .filter(|&count| count > 0)
}
