//! Nodes counted by a name, and the edges that lead to one.

use std::cmp::Reverse;

use super::{EdgeId, Heap, NodeId};
use crate::base::fold_in_order;

#[derive(Clone, Copy, Default)]
pub struct NodeTally {
    pub count: u64,
    pub bytes: u64,
}

impl Heap {
    /// In order of first appearance.
    pub fn tally_by<'a>(
        &self,
        nodes: impl Iterator<Item = NodeId>,
        name: impl Fn(NodeId) -> &'a str,
    ) -> Vec<(&'a str, NodeTally)> {
        let sizes = nodes.map(|node| (name(node), self.graph.size(node)));
        fold_in_order(sizes, |tally: &mut NodeTally, bytes| {
            tally.count += 1;
            tally.bytes += bytes;
        })
    }

    /// Most bytes first. Nodes of size 0 are in no class.
    pub fn classes_among(&self, nodes: &[NodeId]) -> Vec<(&str, NodeTally)> {
        let sized = nodes
            .iter()
            .copied()
            .filter(|&node| self.graph.size(node) > 0);
        let mut classes = self.tally_by(sized, |node| self.class_name(node));
        classes.sort_by_cached_key(|(_, tally)| Reverse(tally.bytes));
        classes
    }

    /// The first of those that retain the most.
    pub fn largest_of(&self, nodes: &[NodeId]) -> Option<NodeId> {
        nodes
            .iter()
            .copied()
            .min_by_key(|&node| Reverse(self.retained(node)))
    }

    /// The node's trail: each node, with the edge that leads to it. Empty if no root leads there.
    pub fn steps_to(&self, node: NodeId) -> Vec<(Option<EdgeId>, NodeId)> {
        let mut steps = Vec::new();
        let mut start = node;
        for edge in self.edges_back_from(node) {
            steps.push((Some(edge), self.graph.target(edge)));
            start = self.graph.source(edge);
        }
        if self.is_reachable(node) || !steps.is_empty() {
            steps.push((None, start));
        }
        steps.reverse();
        steps
    }

    /// The property or variable by which the node's dominator holds it, if it does so directly.
    pub fn name_in_dominator(&self, node: NodeId) -> Option<&str> {
        let edge = self.last_edge_to(node)?;
        let name = self.graph.edge_name(edge)?;
        let is_direct = Some(self.graph.source(edge)) == self.dominator_tree().dominator(node);
        let is_index = name.starts_with(|first: char| first.is_ascii_digit());
        (is_direct && !is_index).then_some(name)
    }
}

impl std::ops::AddAssign for NodeTally {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.bytes += other.bytes;
    }
}
