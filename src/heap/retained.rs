//! Who keeps what alive: the edges that count, the dominator tree over them, and retained sizes.

use std::sync::OnceLock;

use super::dominators::{DominatorTree, dominator_tree};
use super::{EdgeId, EdgeKind, Graph, NodeId};
use crate::base::{Buckets, Id, IdVec};

pub struct Retention {
    root: NodeId,
    tree: DominatorTree,
    retained: IdVec<NodeId, u64>,
    dominated: OnceLock<Buckets<NodeId>>,
}

impl Retention {
    pub(super) fn new(graph: &Graph) -> Self {
        let (counts, orphans) = counting_edges(graph);
        let root = graph.root.index() as u32;
        let tree = dominator_tree(graph.node_count(), root, |node| {
            let counting = graph
                .edges(NodeId::at(node as usize))
                .filter(|&edge| counts[edge]);
            let adopted = if node == root { &orphans[..] } else { &[] };
            counting
                .map(|edge| graph.target(edge).index() as u32)
                .chain(adopted.iter().copied())
        });
        let mut retained: IdVec<_, _> = graph.nodes().map(|node| graph.size(node)).collect();
        for &node in tree.order[1..].iter().rev() {
            retained[NodeId::at(tree.dominators[node as usize] as usize)] +=
                retained[NodeId::at(node as usize)];
        }
        Self {
            root: graph.root,
            tree,
            retained,
            dominated: OnceLock::new(),
        }
    }

    /// `None` for the root.
    pub fn dominator(&self, node: NodeId) -> Option<NodeId> {
        (node != self.root).then(|| NodeId::at(self.tree.dominators[node.index()] as usize))
    }

    /// What would be freed with the node.
    pub fn retained(&self, node: NodeId) -> u64 {
        self.retained[node]
    }

    /// Every node, each after its dominator.
    pub fn top_down(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone {
        self.tree
            .order
            .iter()
            .map(|&node| NodeId::at(node as usize))
    }

    /// The tree with each subtree in one run: every node, and the place where its run ends. Plain passes over columns
    /// wait less for memory than a walk would.
    pub(super) fn preorder(&self) -> Vec<(NodeId, u32)> {
        let below_root = self.tree.order[1..]
            .iter()
            .map(|&node| (node as usize, self.tree.dominators[node as usize] as usize));
        // First each subtree's size and then, once its own place is known, the next free place in it.
        let mut counters = vec![1_u32; self.retained.len()];
        below_root
            .clone()
            .rev()
            .for_each(|(node, dominator)| counters[dominator] += counters[node]);
        let mut preorder = vec![(self.root, counters.len() as u32); counters.len()];
        counters[self.root.index()] = 1;
        for (node, dominator) in below_root {
            let (place, size) = (counters[dominator], counters[node]);
            preorder[place as usize] = (NodeId::at(node), place + size);
            (counters[dominator], counters[node]) = (place + size, place + 1);
        }
        preorder
    }

    pub fn dominated(&self, node: NodeId) -> &[NodeId] {
        let pairs = self
            .retained
            .ids()
            .filter_map(|node| Some((self.dominator(node)?.index(), node)));
        self.dominated
            .get_or_init(|| Buckets::new(self.retained.len(), pairs))
            .get(node.index())
    }
}

/// Which edges keep their target alive, and the nodes that none of them enters. The root adopts those.
fn counting_edges(graph: &Graph) -> (IdVec<EdgeId, bool>, Vec<u32>) {
    let (is_page_owned, pair_edges) = (page_owned(graph), graph.pair_edges());
    let mut counts = IdVec::filled(false, graph.edge_count());
    let mut is_entered = IdVec::filled(false, graph.node_count());
    is_entered[graph.root] = true;
    for source in graph.nodes() {
        let is_root = source == graph.root;
        let may_hold_page = is_root || is_page_owned[source];
        for edge in graph.edges(source) {
            let target = graph.target(edge);
            let is_strong = match graph.edge_kind(edge) {
                EdgeKind::Weak => false,
                EdgeKind::Shortcut => is_root,
                // The key retains a WeakMap's value, not the table.
                _ => pair_edges
                    .of(graph, edge)
                    .is_none_or(|pair| pair.table_id != Some(graph.id(source))),
            };
            if is_strong && target != source && (may_hold_page || !is_page_owned[target]) {
                (counts[edge], is_entered[target]) = (true, true);
            }
        }
    }
    (
        counts,
        graph
            .nodes()
            .filter(|&node| !is_entered[node])
            .map(|node| node.index() as u32)
            .collect(),
    )
}

/// What the program can reach. The debugger's and the engine's references to it are ignored.
fn page_owned(graph: &Graph) -> IdVec<NodeId, bool> {
    let mut is_owned = IdVec::filled(false, graph.node_count());
    let starts_page = |&edge: &EdgeId| match graph.edge_kind(edge) {
        EdgeKind::Element => graph.is_document_trees(graph.target(edge)),
        kind => kind == EdgeKind::Shortcut,
    };
    let starts: Vec<_> = graph
        .edges(graph.root)
        .filter(starts_page)
        .map(|edge| graph.target(edge))
        .collect();
    starts.iter().for_each(|&start| is_owned[start] = true);
    graph.spread(starts, |_, edge| {
        graph.edge_kind(edge) != EdgeKind::Weak
            && !std::mem::replace(&mut is_owned[graph.target(edge)], true)
    });
    is_owned
}
