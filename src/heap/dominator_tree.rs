//! Who keeps what alive: the dominator tree over the edges that retain.

use std::sync::OnceLock;

use super::dominators::{ImmediateDominators, immediate_dominators};
use super::retaining_edges::RetainingEdges;
use super::{Graph, NodeId};
use crate::base::{Buckets, Id};

/// Its columns are by depth-first number, which puts the root first and each node after its dominator.
pub struct DominatorTree {
    found: ImmediateDominators,
    dominated: OnceLock<Buckets<NodeId>>,
}

/// By depth-first number.
pub(super) struct RetainedSizes(Vec<u64>);

impl RetainedSizes {
    pub fn of(&self, node: NodeId, tree: &DominatorTree) -> u64 {
        self.0[tree.number(node)]
    }
}

/// A node and all that it dominates, as a run of [`DominatorTree::preorder`] that starts with the node.
#[derive(Clone, Copy)]
pub(super) struct DominatedRun {
    pub node: NodeId,
    /// The first place after the run.
    pub end: u32,
}

impl DominatorTree {
    pub(super) fn new(graph: &Graph) -> Self {
        Self {
            found: immediate_dominators(RetainingEdges::new(graph).search()),
            dominated: OnceLock::new(),
        }
    }

    fn number(&self, node: NodeId) -> usize {
        self.found.numbers[node.index()] as usize
    }

    fn node(&self, number: usize) -> NodeId {
        NodeId::at(self.found.order[number] as usize)
    }

    /// The number of each node but the root, with its dominator's.
    fn links(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        let dominators = self.found.dominators.iter().map(|&number| number as usize);
        dominators.enumerate().skip(1)
    }

    pub(super) fn retained_sizes(&self, graph: &Graph) -> RetainedSizes {
        let mut retained: Vec<_> = self.top_down().map(|node| graph.size(node)).collect();
        // Bottom up, so that a node's sum is complete before it is added to its dominator's.
        for (number, dominator) in self.links().rev() {
            retained[dominator] += retained[number];
        }
        RetainedSizes(retained)
    }

    /// `None` for the root.
    pub fn dominator(&self, node: NodeId) -> Option<NodeId> {
        let number = self.number(node);
        (number > 0).then(|| self.node(self.found.dominators[number] as usize))
    }

    /// Every node, each after its dominator.
    pub fn top_down(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone {
        (0..self.found.order.len()).map(|number| self.node(number))
    }

    /// Every node of the dominator tree, each followed at once by all that it dominates.
    ///
    /// Two passes over columns cause fewer cache misses than a walk of the tree. Both use one array of counters:
    /// a node's counter is the size of its subtree until the node has a place, and then the next free place in its run.
    pub(super) fn preorder(&self) -> Vec<DominatedRun> {
        let nodes = self.found.order.len();
        let mut counters = vec![1_u32; nodes];
        for (number, dominator) in self.links().rev() {
            counters[dominator] += counters[number];
        }

        // The root has place 0. Every other place is written over.
        let whole_tree = DominatedRun {
            node: self.node(0),
            end: nodes as u32,
        };
        let mut preorder = vec![whole_tree; nodes];
        counters[0] = 1;
        for (number, dominator) in self.links() {
            let place = counters[dominator];
            let end = place + counters[number];
            let node = self.node(number);
            preorder[place as usize] = DominatedRun { node, end };
            counters[dominator] = end;
            counters[number] = place + 1;
        }
        preorder
    }

    /// The node's children in the dominator tree, in file order.
    pub fn dominated(&self, node: NodeId) -> &[NodeId] {
        let by_dominator = self.dominated.get_or_init(|| {
            let nodes = (0..self.found.order.len()).map(NodeId::at);
            let pairs = nodes.filter_map(|node| Some((self.dominator(node)?.index(), node)));
            Buckets::new(self.found.order.len(), pairs)
        });
        by_dominator.get(node.index())
    }
}
