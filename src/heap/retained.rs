//! Who keeps what alive: the edges that count, the dominator tree over them, and retained sizes.

use std::sync::OnceLock;

use super::dominators::{DepthFirstSearch, ImmediateDominators, immediate_dominators};
use super::pair_edges::PairEdges;
use super::{EdgeId, EdgeKind, Graph, NodeId};
use crate::base::{Buckets, Id, IdVec};

pub struct Retention {
    root: NodeId,
    dominators: ImmediateDominators,
    retained: IdVec<NodeId, u64>,
    dominated: OnceLock<Buckets<NodeId>>,
}

/// A node and all that it dominates, as a run of [`Retention::preorder`] that starts with the node.
#[derive(Clone, Copy)]
pub(super) struct DominatedRun {
    pub node: NodeId,
    /// The first place after the run.
    pub end: u32,
}

impl Retention {
    pub(super) fn new(graph: &Graph) -> Self {
        let dominators = immediate_dominators(RetainingEdges::new(graph).search());

        let mut retained: IdVec<_, _> = graph.nodes().map(|node| graph.size(node)).collect();
        // Bottom up, so that a node's sum is complete before it is added to its dominator's. The root comes first.
        for &node in dominators.top_down[1..].iter().rev() {
            let dominator = dominators.of_node[node as usize];
            retained[NodeId::at(dominator as usize)] += retained[NodeId::at(node as usize)];
        }
        Self {
            root: graph.root,
            dominators,
            retained,
            dominated: OnceLock::new(),
        }
    }

    /// `None` for the root.
    pub fn dominator(&self, node: NodeId) -> Option<NodeId> {
        if node == self.root {
            return None;
        }
        Some(NodeId::at(self.dominators.of_node[node.index()] as usize))
    }

    /// What would be freed with the node.
    pub fn retained(&self, node: NodeId) -> u64 {
        self.retained[node]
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
        let nodes = self.retained.len();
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
            let nodes = self.retained.ids();
            let pairs = nodes.filter_map(|node| Some((self.dominator(node)?.index(), node)));
            Buckets::new(self.retained.len(), pairs)
        });
        by_dominator.get(node.index())
    }
}

/// The graph that dominators are computed in: the edges that keep their target alive, by DevTools' rules.
struct RetainingEdges<'a> {
    graph: &'a Graph,
    pair_edges: &'a PairEdges,
    is_page_owned: IdVec<NodeId, bool>,
}

impl<'a> RetainingEdges<'a> {
    fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            is_page_owned: page_owned(graph),
            pair_edges: graph.pair_edges(),
        }
    }

    /// The root gets an edge to each orphan.
    fn search(self) -> DepthFirstSearch {
        let root = self.graph.root.index() as u32;
        let successors = |node| self.successors(node);
        let mut search = DepthFirstSearch::run(self.graph.node_count(), root, successors);
        for orphan in self.orphans(search.unreached().collect()) {
            search.visit_from_root(orphan, successors);
        }
        search
    }

    /// The nodes that no retaining edge enters. Only an unreached node can have an edge to another.
    fn orphans(&self, mut unreached: Vec<u32>) -> Vec<u32> {
        let mut is_entered = vec![false; self.graph.node_count()];
        for target in unreached.iter().flat_map(|&node| self.successors(node)) {
            is_entered[target as usize] = true;
        }
        unreached.retain(|&node| !is_entered[node as usize]);
        unreached
    }

    #[inline]
    fn successors(&self, node: u32) -> impl Iterator<Item = u32> {
        let source = NodeId::at(node as usize);
        let may_hold_page = source == self.graph.root || self.is_page_owned[source];
        self.graph.edges(source).filter_map(move |edge| {
            let target = self.graph.target(edge);
            let enters_page_from_outside = !may_hold_page && self.is_page_owned[target];
            let retains =
                target != source && !enters_page_from_outside && self.is_strong(source, edge);
            retains.then_some(target.index() as u32)
        })
    }

    #[inline]
    fn is_strong(&self, source: NodeId, edge: EdgeId) -> bool {
        let graph = self.graph;
        match graph.edge_kind(edge) {
            EdgeKind::Weak => false,
            EdgeKind::Shortcut => source == graph.root,
            // The key retains a WeakMap's value, not the table.
            _ => self
                .pair_edges
                .of(graph, edge)
                .is_none_or(|pair| pair.table_id != Some(graph.id(source))),
        }
    }
}

/// What the program can reach. The debugger's and the engine's references to it are ignored.
fn page_owned(graph: &Graph) -> IdVec<NodeId, bool> {
    let mut is_owned = IdVec::filled(false, graph.node_count());
    let mut starts = Vec::new();
    for edge in graph.edges(graph.root) {
        let target = graph.target(edge);
        let starts_page = match graph.edge_kind(edge) {
            EdgeKind::Shortcut => true,
            EdgeKind::Element => graph.is_document_trees(target),
            _ => false,
        };
        if starts_page {
            is_owned[target] = true;
            starts.push(target);
        }
    }
    graph.spread(starts, |_, edge| {
        let target = graph.target(edge);
        let is_new = graph.edge_kind(edge) != EdgeKind::Weak && !is_owned[target];
        if is_new {
            is_owned[target] = true;
        }
        is_new
    });
    is_owned
}
