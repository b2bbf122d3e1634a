//! Counting a backing store with its only holder, so that an `Array` includes its elements and a `Map` its table.

use super::graph::WideColumn;
use super::{EdgeKind, Graph, NodeId, NodeKind};
use crate::base::{Id, IdVec};

#[derive(Clone, Copy, PartialEq)]
enum Holders {
    NotAbsorbable,
    None,
    One(NodeId),
    Many,
}

pub fn with_backing_stores(graph: &Graph) -> WideColumn {
    let mut sizes = graph.file_sizes.clone();
    if graph.user_roots().next().is_none() {
        return sizes;
    }
    for (node, holders) in find_holders(graph).entries() {
        if let Holders::One(holder) = *holders
            && holder != graph.root
            && graph.kind(holder) != NodeKind::Synthetic
        {
            sizes.set(
                holder.index(),
                sizes.get(holder.index()) + sizes.get(node.index()),
            );
            sizes.set(node.index(), 0);
        }
    }
    sizes
}

/// A node's label changes at most twice, so this takes linear time.
fn find_holders(graph: &Graph) -> IdVec<NodeId, Holders> {
    let at_first = |node| match graph.kind(node) {
        NodeKind::Hidden | NodeKind::Array => Holders::None,
        NodeKind::Native if graph.name(node) == "system / ExternalStringData" => Holders::None,
        _ => Holders::NotAbsorbable,
    };
    let mut holders: IdVec<_, _> = graph.nodes().map(at_first).collect();
    let starts = graph
        .nodes()
        .filter(|&node| at_first(node) == Holders::NotAbsorbable);
    graph.spread(starts, |source, edge| {
        let target = graph.target(edge);
        let offered = if holders[source] == Holders::NotAbsorbable {
            Holders::One(source)
        } else {
            holders[source]
        };
        holders[target] = match holders[target] {
            Holders::NotAbsorbable | Holders::Many => return false,
            same if same == offered || graph.edge_kind(edge) == EdgeKind::Weak => return false,
            Holders::None => offered,
            Holders::One(_) => Holders::Many,
        };
        true
    });
    holders
}
