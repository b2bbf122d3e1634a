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
        let edges = RetainingEdges::new(graph);
        let root = graph.root.index() as u32;
        let search = DepthFirstSearch::run(graph.node_count(), root, |node| edges.successors(node));
        // Freed before the next step allocates, to keep the peak low.
        drop(edges);
        let dominators = immediate_dominators(search);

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
    retains: IdVec<EdgeId, bool>,
    /// The nodes that no retaining edge enters. The root gets an edge to each.
    orphans: Vec<u32>,
}

impl<'a> RetainingEdges<'a> {
    fn new(graph: &'a Graph) -> Self {
        let is_page_owned = page_owned(graph);
        let pair_edges = graph.pair_edges();
        let mut retains = IdVec::filled(false, graph.edge_count());
        let mut is_entered = IdVec::filled(false, graph.node_count());
        is_entered[graph.root] = true;
        for source in graph.nodes() {
            let may_hold_page = source == graph.root || is_page_owned[source];
            for edge in graph.edges(source) {
                let target = graph.target(edge);
                if !is_strong(graph, pair_edges, source, edge) || target == source {
                    continue;
                }
                let enters_page_from_outside = !may_hold_page && is_page_owned[target];
                if !enters_page_from_outside {
                    retains[edge] = true;
                    is_entered[target] = true;
                }
            }
        }
        let orphans = graph
            .nodes()
            .filter(|&node| !is_entered[node])
            .map(|node| node.index() as u32)
            .collect();
        Self {
            graph,
            retains,
            orphans,
        }
    }

    #[inline]
    fn successors(&self, node: u32) -> impl Iterator<Item = u32> {
        let graph = self.graph;
        let node = NodeId::at(node as usize);
        let adopted = if node == graph.root {
            &self.orphans[..]
        } else {
            &[]
        };
        graph
            .edges(node)
            .filter(|&edge| self.retains[edge])
            .map(|edge| graph.target(edge).index() as u32)
            .chain(adopted.iter().copied())
    }
}

#[inline]
fn is_strong(graph: &Graph, pair_edges: &PairEdges, source: NodeId, edge: EdgeId) -> bool {
    match graph.edge_kind(edge) {
        EdgeKind::Weak => false,
        EdgeKind::Shortcut => source == graph.root,
        // The key retains a WeakMap's value, not the table.
        _ => pair_edges
            .of(graph, edge)
            .is_none_or(|pair| pair.table_id != Some(graph.id(source))),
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
