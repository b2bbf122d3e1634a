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
    One(NodeId),
    Many,
}

pub fn with_backing_stores(graph: &Graph) -> WideColumn {
    let mut sizes = graph.file_sizes.clone();
    // DevTools moves no sizes in a snapshot that has no user roots.
    if graph.user_roots().next().is_none() {
        return sizes;
    }
    for (store, &held_by) in find_holders(graph).entries() {
        let HeldBy::One(holder) = held_by else {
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

/// A store goes from `Nobody` to `One` to `Many` and never back, so this takes linear time.
fn find_holders(graph: &Graph) -> IdVec<NodeId, HeldBy> {
    let at_first = |node| {
        if is_backing_store(graph, node) {
            HeldBy::Nobody
        } else {
            HeldBy::Itself
        }
    };
    let mut held_by: IdVec<_, _> = graph.nodes().map(at_first).collect();
    let holders = graph.nodes().filter(|&node| !is_backing_store(graph, node));
    graph.spread(holders, |source, edge| {
        let target = graph.target(edge);
        let offered = match held_by[source] {
            HeldBy::Itself => HeldBy::One(source),
            passed_on => passed_on,
        };
        held_by[target] = match held_by[target] {
            HeldBy::Itself | HeldBy::Many => return false,
            known if known == offered => return false,
            _ if graph.edge_kind(edge) == EdgeKind::Weak => return false,
            HeldBy::Nobody => offered,
            HeldBy::One(_) => HeldBy::Many,
        };
        true
    });
    held_by
}

#[inline]
fn is_backing_store(graph: &Graph, node: NodeId) -> bool {
    match graph.kind(node) {
        NodeKind::Hidden | NodeKind::Array => true,
        NodeKind::Native => graph.name(node) == "system / ExternalStringData",
        _ => false,
    }
}
