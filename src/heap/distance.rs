//! How far each node is from a root.

use std::collections::VecDeque;

use super::{EdgeId, EdgeKind, Graph, NodeId, NodeKind};
use crate::base::{HashSet, IdVec};

/// Where distances start for nodes that only the system holds.
const SYSTEM_BASE: u32 = 100_000_000;
const UNREACHABLE: u32 = u32::MAX;

pub struct Distances(IdVec<NodeId, u32>);

impl Distances {
    pub fn new(graph: &Graph) -> Self {
        Self::visiting(graph, |_, _, _| {})
    }

    /// Two breadth-first searches: from the user roots, then from the root. `reach` is told each source, the edge by
    /// which it reaches a new node, and that node's steps from where the search began.
    pub fn visiting(graph: &Graph, mut reach: impl FnMut(NodeId, EdgeId, u32)) -> Self {
        let mut distances = IdVec::filled(UNREACHABLE, graph.node_count());
        let user_roots: Vec<_> = graph.user_roots().collect();
        let system_base = if user_roots.is_empty() {
            0
        } else {
            SYSTEM_BASE
        };
        let (pair_edges, mut half_seen_pairs) = (graph.pair_edges(), HashSet::new());
        for (starts, base) in [(user_roots, 1), (vec![graph.root], system_base)] {
            let mut queue = VecDeque::from(starts);
            queue.retain(|&start| {
                distances[start] == UNREACHABLE
                    && std::mem::replace(&mut distances[start], base) != base
            });
            while let Some(node) = queue.pop_front() {
                for edge in graph.edges(node) {
                    let target = graph.target(edge);
                    // A WeakMap's value is reached once both its key and its table are.
                    if distances[target] == UNREACHABLE
                        && is_followed(graph, node, edge)
                        && pair_edges
                            .of(graph, edge)
                            .is_none_or(|pair| !half_seen_pairs.insert(pair.number))
                    {
                        distances[target] = distances[node].saturating_add(1).min(UNREACHABLE - 1);
                        reach(node, edge, distances[target] - base);
                        queue.push_back(target);
                    }
                }
            }
        }
        Self(distances)
    }

    pub fn shown(&self, node: NodeId) -> Option<u32> {
        Some(self.0[node]).filter(|&distance| distance < SYSTEM_BASE)
    }

    pub fn is_reachable(&self, node: NodeId) -> bool {
        self.0[node] != UNREACHABLE
    }
}

#[inline]
fn is_followed(graph: &Graph, source: NodeId, edge: EdgeId) -> bool {
    match graph.kind(source) {
        _ if graph.edge_kind(edge) == EdgeKind::Weak => false,
        NodeKind::Hidden => {
            graph.edge_name(edge) != Some("sloppy_function_map")
                || graph.name(source) != "system / NativeContext"
        }
        // Maps share descriptor arrays, so a descriptor's value may belong to another map.
        NodeKind::Array if graph.name(source) == "(map descriptors)" => {
            leading_number(graph, edge).is_none_or(|index| index < 2 || index % 3 != 1)
        }
        _ => true,
    }
}

fn leading_number(graph: &Graph, edge: EdgeId) -> Option<u64> {
    match graph.edge_name(edge) {
        Some(name) => name
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok(),
        None => Some(graph.edge_labels[edge].into()),
    }
}
