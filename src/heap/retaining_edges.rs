//! The graph that dominators are computed in: the edges that keep their target alive, by DevTools' rules.
//!
//! The *page* is all that the program can reach. The debugger's and the engine's edges into it retain nothing.

use std::cell::RefCell;

use super::dominators::DepthFirstSearch;
use super::pair_edges::PairEdges;
use super::{EdgeId, EdgeKind, Graph, NodeId};
use crate::base::{Id, IdVec};

pub struct RetainingEdges<'a> {
    graph: &'a Graph,
    pair_edges: &'a PairEdges,
    /// The targets of the edges met so far that are not weak but retain nothing.
    passed_over: RefCell<Vec<NodeId>>,
}

type PageMembership = IdVec<NodeId, bool>;

impl<'a> RetainingEdges<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            pair_edges: graph.pair_edges(),
            passed_over: RefCell::default(),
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
        let mut starts = self.passed_over.take();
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

    fn successors(&self, node: u32, is_in_page: &PageMembership) -> impl Iterator<Item = u32> {
        let is_in_page = |node: u32| is_in_page[NodeId::at(node as usize)];
        let may_hold_page = is_in_page(node);
        self.held_by(node)
            .filter(move |&target| may_hold_page || !is_in_page(target))
    }

    /// The node's successors, if it may hold the page.
    #[inline]
    fn held_by(&self, node: u32) -> impl Iterator<Item = u32> {
        let source = NodeId::at(node as usize);
        self.graph.edges(source).filter_map(move |edge| {
            let target = self.graph.target(edge);
            let retains = target != source && self.is_strong(source, edge);
            retains.then_some(target.index() as u32)
        })
    }

    #[inline(always)]
    fn is_strong(&self, source: NodeId, edge: EdgeId) -> bool {
        let graph = self.graph;
        let is_strong = match graph.edge_kind(edge) {
            EdgeKind::Weak => return false,
            EdgeKind::Shortcut => source == graph.root,
            // The key retains a WeakMap's value, not the table.
            _ => self
                .pair_edges
                .of(graph, edge)
                .is_none_or(|pair| pair.table_id != Some(graph.id(source))),
        };
        let target = graph.target(edge);
        // The root is never searched as a part of the page.
        let retains = is_strong && target != graph.root;
        if !retains {
            self.passed_over.borrow_mut().push(target);
        }
        retains
    }
}
