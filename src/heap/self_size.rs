//! Counting a backing store with its only holder, so that an `Array` includes its elements and a `Map` its table.

use super::wide_column::WideColumn;
use super::{EdgeKind, Graph, NodeId, NodeKind};
use crate::base::{Id, IdVec};

/// Which nodes reach a backing store by strong edges, either directly or through other backing stores.
#[derive(Clone, Copy, PartialEq)]
enum HeldBy {
    /// The node is no backing store, and keeps its own size.
    Itself,
    Nobody,
    One,
    Many,
}

pub fn with_backing_stores(graph: &Graph) -> WideColumn {
    let mut sizes = graph.file_sizes.clone();
    // DevTools moves no sizes in a snapshot that has no user roots.
    if graph.user_roots().next().is_none() {
        return sizes;
    }
    for (store, &held_by) in find_holders(graph).entries() {
        let Some(holder) = held_by else {
            continue;
        };
        let is_real_object = holder != graph.root && graph.kind(holder) != NodeKind::Synthetic;
        if is_real_object {
            let together = sizes.get(holder.index()) + sizes.get(store.index());
            sizes.set(holder.index(), together);
            sizes.set(store.index(), 0);
        }
    }
    sizes
}

/// The only holder of each store that has one. A store's state only moves on, so this takes linear time.
fn find_holders(graph: &Graph) -> IdVec<NodeId, Option<NodeId>> {
    let at_first = |node| {
        if is_backing_store(graph, node) {
            HeldBy::Nobody
        } else {
            HeldBy::Itself
        }
    };
    // Every edge looks at its target's state, so that is kept apart and small.
    let mut states: IdVec<_, _> = graph.nodes().map(at_first).collect();
    let mut holders = IdVec::filled(None, graph.node_count());
    let starts = graph.nodes().filter(|&node| !is_backing_store(graph, node));
    graph.spread(starts, |source, edge| {
        let target = graph.target(edge);
        let is_settled = matches!(states[target], HeldBy::Itself | HeldBy::Many);
        if is_settled || graph.edge_kind(edge) == EdgeKind::Weak {
            return false;
        }
        let offered = match states[source] {
            HeldBy::Itself => Some(source),
            _ => holders[source],
        };
        (states[target], holders[target]) = match (states[target], offered) {
            (HeldBy::One, _) if holders[target] == offered => return false,
            (HeldBy::Nobody, Some(_)) => (HeldBy::One, offered),
            _ => (HeldBy::Many, None),
        };
        true
    });
    holders
}

#[inline(always)]
fn is_backing_store(graph: &Graph, node: NodeId) -> bool {
    match graph.kind(node) {
        NodeKind::Hidden | NodeKind::Array => true,
        NodeKind::Native => graph.name(node) == "system / ExternalStringData",
        _ => false,
    }
}
