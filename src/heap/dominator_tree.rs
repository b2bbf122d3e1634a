//! Who keeps what alive: the dominator tree over the edges that retain.

use std::sync::OnceLock;

use super::dominators::{ImmediateDominators, immediate_dominators};
use super::retaining_edges::RetainingEdges;
use super::{Graph, NodeId};
use crate::base::{Buckets, Id, IdVec};

pub struct DominatorTree {
    root: NodeId,
    dominators: ImmediateDominators,
    dominated: OnceLock<Buckets<NodeId>>,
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
            root: graph.root,
            dominators: immediate_dominators(RetainingEdges::new(graph).search()),
            dominated: OnceLock::new(),
        }
    }

    pub(super) fn retained_sizes(&self, graph: &Graph) -> IdVec<NodeId, u64> {
        let mut retained: IdVec<_, _> = graph.nodes().map(|node| graph.size(node)).collect();
        // Bottom up, so that a node's sum is complete before it is added to its dominator's. The root comes first.
        for &node in self.dominators.top_down[1..].iter().rev() {
            let dominator = self.dominators.of_node[node as usize];
            retained[NodeId::at(dominator as usize)] += retained[NodeId::at(node as usize)];
        }
        retained
    }

    /// `None` for the root.
    pub fn dominator(&self, node: NodeId) -> Option<NodeId> {
        if node == self.root {
            return None;
        }
        Some(NodeId::at(self.dominators.of_node[node.index()] as usize))
    }

    /// Every node, each after its dominator.
    pub fn top_down(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone {
        self.dominators
            .top_down
            .iter()
            .map(|&node| NodeId::at(node as usize))
    }

    /// Every node of the dominator tree, each followed at once by all that it dominates.
    ///
    /// Two passes over columns cause fewer cache misses than a walk of the tree. Both use one array of counters:
    /// a node's counter is the size of its subtree until the node has a place, and then the next free place in its run.
    pub(super) fn preorder(&self) -> Vec<DominatedRun> {
        let nodes = self.dominators.of_node.len();
        let below_root = self.dominators.top_down[1..]
            .iter()
            .map(|&node| node as usize);
        let dominator_of = |node: usize| self.dominators.of_node[node] as usize;

        let mut counters = vec![1_u32; nodes];
        for node in below_root.clone().rev() {
            counters[dominator_of(node)] += counters[node];
        }

        // The root has place 0. Every other place is written over.
        let whole_tree = DominatedRun {
            node: self.root,
            end: nodes as u32,
        };
        let mut preorder = vec![whole_tree; nodes];
        counters[self.root.index()] = 1;
        for node in below_root {
            let dominator = dominator_of(node);
            let place = counters[dominator];
            let end = place + counters[node];
            preorder[place as usize] = DominatedRun {
                node: NodeId::at(node),
                end,
            };
            counters[dominator] = end;
            counters[node] = place + 1;
        }
        preorder
    }

    /// The node's children in the dominator tree.
    pub fn dominated(&self, node: NodeId) -> &[NodeId] {
        let by_dominator = self.dominated.get_or_init(|| {
            let nodes = (0..self.dominators.of_node.len()).map(NodeId::at);
            let pairs = nodes.filter_map(|node| Some((self.dominator(node)?.index(), node)));
            Buckets::new(self.dominators.of_node.len(), pairs)
        });
        by_dominator.get(node.index())
    }
}
