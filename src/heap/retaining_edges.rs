//! The graph that dominators are computed in: the edges that keep their target alive, by DevTools' rules.
//!
//! The *page* is all that the program can reach. The debugger's and the engine's edges into it retain nothing.

use super::dominators::DepthFirstSearch;
use super::pair_edges::PairEdges;
use super::{EdgeId, EdgeKind, Graph, NodeId};
use crate::base::{Id, IdVec};

pub struct RetainingEdges<'a> {
    graph: &'a Graph,
    /// Worked out in file order, so that the search, which jumps about, reads one column for it and not three.
    retains: IdVec<EdgeId, bool>,
    /// The edges that are not weak but retain nothing.
    passed_over: Vec<EdgeId>,
}

type PageMembership = IdVec<NodeId, bool>;

impl<'a> RetainingEdges<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let pair_edges = graph.pair_edges();
        let is_strong = |edge| graph.edge_kind(edge) != EdgeKind::Weak;
        let mut retains: IdVec<_, _> = graph.all_edges().map(is_strong).collect();
        let passed_over: Vec<_> = graph
            .all_edges()
            .filter(|&edge| is_exempt(graph, pair_edges, edge) && is_strong(edge))
            .collect();
        for &edge in &passed_over {
            retains[edge] = false;
        }
        Self {
            graph,
            retains,
            passed_over,
        }
    }

    /// The page is searched first. That tells nearly all that is in it, which spares it a walk of its own.
    /// Lastly, the root gets an edge to each orphan.
    pub fn search(self) -> DepthFirstSearch {
        let root = self.graph.root.index() as u32;
        let mut search =
            DepthFirstSearch::new(self.graph.node_count(), self.graph.edge_count(), root);
        for start in self.page_starts() {
            search.visit_from_root(start.index() as u32, |node| self.held_by(node));
        }

        let is_in_page = self.page(&search);
        let successors = |node| self.successors(node, &is_in_page);
        for target in self.held_by(root) {
            search.visit_from_root(target, successors);
        }
        for orphan in self.orphans(search.unreached().collect(), &is_in_page) {
            search.visit_from_root(orphan, successors);
        }
        search
    }

    fn page_starts(&self) -> impl Iterator<Item = NodeId> {
        let graph = self.graph;
        let starts_page = |&edge: &EdgeId| match graph.edge_kind(edge) {
            EdgeKind::Shortcut => true,
            EdgeKind::Element => graph.is_document_trees(graph.target(edge)),
            _ => false,
        };
        let edges = graph.edges(graph.root).filter(starts_page);
        edges.map(|edge| graph.target(edge))
    }

    /// What the search has reached, and what is behind the edges that it has passed over.
    fn page(&self, search: &DepthFirstSearch) -> PageMembership {
        let graph = self.graph;
        let is_searched =
            |node: NodeId| node != graph.root && search.has_reached(node.index() as u32);
        let mut is_in_page: PageMembership = graph.nodes().map(is_searched).collect();
        let mut enter = |node| !std::mem::replace(&mut is_in_page[node], true);
        let met = self
            .passed_over
            .iter()
            .filter(|&&edge| is_searched(graph.source(edge)));
        let mut starts: Vec<_> = met.map(|&edge| graph.target(edge)).collect();
        starts.retain(|&node| enter(node));
        graph.spread(starts, |_, edge| {
            graph.edge_kind(edge) != EdgeKind::Weak && enter(graph.target(edge))
        });
        is_in_page
    }

    /// The nodes that no retaining edge enters. Only an unreached node can have an edge to another.
    fn orphans(&self, mut unreached: Vec<u32>, is_in_page: &PageMembership) -> Vec<u32> {
        let mut is_entered = vec![false; self.graph.node_count()];
        for &node in &unreached {
            for target in self.successors(node, is_in_page) {
                is_entered[target as usize] = true;
            }
        }
        unreached.retain(|&node| !is_entered[node as usize]);
        unreached
    }

    fn successors(
        &self,
        node: u32,
        is_in_page: &PageMembership,
    ) -> impl DoubleEndedIterator<Item = u32> {
        let is_in_page = |node: u32| is_in_page[NodeId::at(node as usize)];
        let may_hold_page = is_in_page(node);
        self.held_by(node)
            .filter(move |&target| may_hold_page || !is_in_page(target))
    }

    /// The node's successors, if it may hold the page.
    #[inline(always)]
    fn held_by(&self, node: u32) -> impl DoubleEndedIterator<Item = u32> {
        let edges = self.graph.edges(NodeId::at(node as usize));
        edges
            .filter(|&edge| self.retains[edge])
            .map(|edge| self.graph.target(edge).index() as u32)
            .filter(move |&target| target != node)
    }
}

/// Whether the edge retains nothing, even if it is strong.
#[inline(always)]
fn is_exempt(graph: &Graph, pair_edges: &PairEdges, edge: EdgeId) -> bool {
    // The root is never searched as a part of the page.
    if graph.target(edge) == graph.root {
        return true;
    }
    if graph.edge_kind(edge) == EdgeKind::Shortcut {
        return graph.source(edge) != graph.root;
    }
    // The key retains a WeakMap's value, not the table.
    let pair = pair_edges.of(graph, edge);
    pair.is_some_and(|pair| pair.table_id == Some(graph.id(graph.source(edge))))
}
