//! The objects behind each holder's figures.

use super::history::PathHistory;
use super::holders::Holder;
use super::naming::HolderName;
use crate::base::{HashMap, Owned};
use crate::heap::{EdgeKind, Heap, Label, NodeId, NodeKind};

pub struct HeldObjects {
    /// For timers it is their callback.
    pub holder: Owned<Heap, NodeId>,
    pub entries: Vec<NodeId>,
    /// The entries are both the keys and the values.
    pub has_keys: bool,
    /// It often shows why there are so many.
    pub newest_key: Option<String>,
}

pub(super) fn held_by(history: &PathHistory, holders: &[(HolderName, Holder)]) -> Vec<HeldObjects> {
    let paths = &history.tree.paths;
    let entries = entries_of(history.heap, holders);
    let held = holders.iter().zip(entries).map(|((_, holder), entries)| {
        let mut labels = holder.entry_paths.iter().map(|&path| paths[path].label);
        HeldObjects {
            holder: Owned::new(history.heap, paths[holder.path].first),
            has_keys: labels.any(|label| label == Label::EntryHalf),
            newest_key: newest_key(history.heap, &entries),
            entries,
        }
    });
    held.collect()
}

/// For each holder, the objects that multiply.
fn entries_of(heap: &Heap, holders: &[(HolderName, Holder)]) -> Vec<Vec<NodeId>> {
    let mut holder_of_path = HashMap::new();
    for (index, (_, holder)) in holders.iter().enumerate() {
        holder_of_path.extend(holder.entry_paths.iter().map(|&path| (path, index)));
    }
    // A store that has one owner is counted with that, and has no size of its own.
    let is_store = |node| heap.graph.kind(node) == NodeKind::Array || heap.graph.size(node) == 0;
    let mut entries = vec![Vec::new(); holders.len()];
    for (node, path) in heap.names().path_of.entries() {
        if let Some(&index) = path.and_then(|path| holder_of_path.get(&path))
            && !is_store(node)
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
