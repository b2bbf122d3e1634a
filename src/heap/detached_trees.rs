//! Detached DOM nodes, by the node through which the program holds them and by where it holds that.

use super::detached::PREFIX;
use super::paths::without_attributes;
use super::{Heap, NodeId, NodeKind};
use crate::base::{HashMap, HashSet, group_in_order, tally};

/// Trees whose roots have the same path, and so the same tag.
pub struct DetachedTrees {
    /// The first detached node on the way to each tree. Never empty.
    pub roots: Vec<NodeId>,
    /// In all of the trees.
    pub nodes: u64,
}

impl Heap {
    pub fn detached_trees(&self) -> Vec<DetachedTrees> {
        let mut known_roots = HashMap::new();
        let detached = self
            .graph
            .nodes()
            .filter(|&node| self.graph.is_detached(node));
        let trees = tally(detached.map(|node| self.detached_root(node, &mut known_roots)));
        let by_path = trees
            .into_iter()
            .map(|(root, nodes)| (self.names().path_of[root], (root, nodes)));
        let groups = group_in_order(by_path)
            .into_iter()
            .map(|(_, trees)| DetachedTrees {
                roots: trees.iter().map(|&(root, _)| root).collect(),
                nodes: trees.iter().map(|&(_, nodes)| nodes).sum(),
            });
        groups.collect()
    }

    /// Siblings form a chain, so what is found for one node is kept for all on its way.
    fn detached_root(&self, node: NodeId, known_roots: &mut HashMap<NodeId, NodeId>) -> NodeId {
        let graph = &self.graph;
        let mut passed = vec![node];
        let mut root = node;
        for source in self.edges_back_from(node).map(|edge| graph.source(edge)) {
            if let Some(&known) = known_roots.get(&source) {
                root = known;
                break;
            }
            if graph.kind(source) != NodeKind::Native || !graph.is_detached(source) {
                break;
            }
            passed.push(source);
            root = source;
        }
        known_roots.extend(passed.into_iter().map(|node| (node, root)));
        root
    }

    /// `<div>`
    pub fn tag_of(&self, node: NodeId) -> String {
        let name = without_attributes(self.graph.name(node).trim_start_matches(PREFIX));
        if name.starts_with('<') {
            format!("{name}>")
        } else {
            name.to_owned()
        }
    }

    /// A node that another of them dominates directly counts once.
    pub fn retained_together(&self, nodes: &[NodeId]) -> u64 {
        let tree = self.dominator_tree();
        let members: HashSet<_> = nodes.iter().copied().collect();
        let outermost = nodes.iter().filter(|&&node| {
            tree.dominator(node)
                .is_none_or(|dominator| !members.contains(&dominator))
        });
        outermost.map(|&node| self.retained(node)).sum()
    }
}
