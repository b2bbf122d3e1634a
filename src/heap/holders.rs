//! Where memory piles up in a single snapshot.

use std::cmp::Reverse;

use super::{Heap, NodeId, NodeKind};

/// A holder retains at least one part in this many of the heap.
const LEAST_SHARE: u64 = 100;
/// A child that retains more than this many quarters of a node's bytes explains them better than the node does.
const MAIN_CHILD_QUARTERS: u64 = 3;
/// How far above a backing store its object is looked for. It is more than 1, as stores can hold other stores.
const MOST_STEPS_TO_OWNER: usize = 3;

impl Heap {
    /// The objects whose retained bytes are spread over many children, or that head a list. Largest first.
    pub fn top_holders(&self) -> Vec<NodeId> {
        let retention = self.retention();
        let least_bytes = (retention.retained(self.graph.root) / LEAST_SHARE).max(1);
        let mut holders = Vec::new();
        let mut pending = vec![self.graph.root];
        while let Some(node) = pending.pop() {
            let children = retention.dominated(node).iter().copied();
            let large = children.filter(|&child| retention.retained(child) >= least_bytes);
            let most_bytes = retention.retained(node) / 4 * MAIN_CHILD_QUARTERS;
            let main_child = large
                .clone()
                .find(|&child| retention.retained(child) > most_bytes);
            let heads_list = main_child.is_some_and(|child| self.is_next_link(node, child));
            if !heads_list {
                pending.extend(large);
            }
            let is_holder = main_child.is_none() || heads_list;
            if is_holder && let Some(owner) = self.owning_object(node) {
                holders.push(owner);
            }
        }
        holders.retain(|&node| self.is_program_object(node));
        holders.sort_by_key(|&node| (Reverse(retention.retained(node)), node));
        holders.dedup();
        holders
    }

    /// The links of a list are objects of one class.
    fn is_next_link(&self, node: NodeId, child: NodeId) -> bool {
        let classes = self.classes();
        classes.of(child) == classes.of(node) && self.graph.kind(node) == NodeKind::Object
    }

    /// The node itself or, for one of V8's internal nodes, the object that it belongs to.
    fn owning_object(&self, node: NodeId) -> Option<NodeId> {
        let retention = self.retention();
        std::iter::successors(Some(node), |&node| retention.dominator(node))
            .take(1 + MOST_STEPS_TO_OWNER)
            .find(|&node| !self.is_internal(node))
    }

    fn is_internal(&self, node: NodeId) -> bool {
        matches!(self.graph.kind(node), NodeKind::Array | NodeKind::Hidden)
            || self.graph.name(node).starts_with("system / ")
    }

    /// Whether the program holds the node and could let go of it.
    fn is_program_object(&self, node: NodeId) -> bool {
        self.graph.kind(node) != NodeKind::Synthetic
            && self.distance(node).is_some()
            && !self.is_global(node)
    }
}
