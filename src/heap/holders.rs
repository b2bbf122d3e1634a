//! Where memory piles up in a single snapshot.

use super::{Heap, NodeId, NodeKind};

/// A holder retains at least one part in this many of the heap.
const LEAST_SHARE: u64 = 100;
/// A node passes on the blame to a child that retains this many quarters of its bytes.
const QUARTERS_TO_PASS_ON: u64 = 3;

impl Heap {
    /// The objects whose retained bytes are spread over many children, or that head a list. Largest first.
    pub fn top_holders(&self) -> Vec<NodeId> {
        let (graph, retention, classes) = (&self.graph, self.retention(), self.classes());
        let least = (retention.retained(graph.root) / LEAST_SHARE).max(1);
        let is_store = |node| {
            matches!(graph.kind(node), NodeKind::Array | NodeKind::Hidden)
                || graph.name(node).starts_with("system / ")
        };
        let mut holders = Vec::new();
        let mut pending = vec![graph.root];
        while let Some(node) = pending.pop() {
            let large = retention
                .dominated(node)
                .iter()
                .copied()
                .filter(|&child| retention.retained(child) >= least);
            let heir = large.clone().find(|&child| {
                retention.retained(child) > retention.retained(node) / 4 * QUARTERS_TO_PASS_ON
            });
            let heads_list = heir.is_some_and(|heir| {
                classes.of(heir) == classes.of(node) && graph.kind(node) == NodeKind::Object
            });
            if !heads_list {
                pending.extend(large);
            }
            if heir.is_none() || heads_list {
                // A backing store stands for the object that owns it.
                holders.extend(
                    std::iter::successors(Some(node), |&node| retention.dominator(node))
                        .take(4)
                        .find(|&node| !is_store(node)),
                );
            }
        }
        holders.retain(|&node| {
            graph.kind(node) != NodeKind::Synthetic
                && self.distance(node).is_some()
                && !self.is_global(node)
                && !is_store(node)
        });
        holders.sort_by_key(|&node| (std::cmp::Reverse(retention.retained(node)), node));
        holders.dedup();
        holders
    }
}
