//! How far each node is from a root.

use std::collections::VecDeque;

use super::{EdgeId, EdgeKind, Graph, NodeId, NodeKind};
use crate::base::{HashSet, IdVec};

const USER_ROOT_DISTANCE: u32 = 1;
/// Where distances start for nodes that only the system holds, as in DevTools.
const SYSTEM_BASE: u32 = 100_000_000;
const UNREACHABLE: u32 = u32::MAX;

pub struct Distances(IdVec<NodeId, u32>);

impl Distances {
    /// Two breadth-first searches: from the user roots, then from the root. A node keeps the first distance it gets.
    pub fn new(graph: &Graph) -> Self {
        let mut search = DistanceSearch {
            graph,
            distances: IdVec::filled(UNREACHABLE, graph.node_count()),
            half_seen_pairs: HashSet::new(),
        };
        let user_roots: Vec<_> = graph.user_roots().collect();
        let root_distance = if user_roots.is_empty() {
            0
        } else {
            SYSTEM_BASE
        };
        search.run(&user_roots, USER_ROOT_DISTANCE);
        search.run(&[graph.root], root_distance);
        Self(search.distances)
    }

    /// `None` if the node is unreachable or held by the system alone.
    pub fn shown(&self, node: NodeId) -> Option<u32> {
        let distance = self.0[node];
        (distance < SYSTEM_BASE).then_some(distance)
    }

    pub fn is_reachable(&self, node: NodeId) -> bool {
        self.0[node] != UNREACHABLE
    }

    pub fn unreachable_count(&self) -> usize {
        self.0
            .iter()
            .filter(|&&distance| distance == UNREACHABLE)
            .count()
    }
}

/// What lasts over both searches.
struct DistanceSearch<'a> {
    graph: &'a Graph,
    distances: IdVec<NodeId, u32>,
    /// The WeakMap pairs of which one edge has been met.
    half_seen_pairs: HashSet<usize>,
}

impl DistanceSearch<'_> {
    fn run(&mut self, starts: &[NodeId], start_distance: u32) {
        let graph = self.graph;
        let pair_edges = graph.pair_edges();
        let distances = &mut self.distances;
        let mut queue = VecDeque::new();
        for &start in starts {
            if distances[start] == UNREACHABLE {
                distances[start] = start_distance;
                queue.push_back(start);
            }
        }
        while let Some(source) = queue.pop_front() {
            for edge in graph.edges(source) {
                let target = graph.target(edge);
                if distances[target] != UNREACHABLE || !is_followed(graph, source, edge) {
                    continue;
                }
                // A WeakMap's value is reached once both its key and its table are.
                if let Some(pair) = pair_edges.of(graph, edge) {
                    let is_first_of_pair = self.half_seen_pairs.insert(pair.number);
                    if is_first_of_pair {
                        continue;
                    }
                }
                distances[target] = distances[source].saturating_add(1).min(UNREACHABLE - 1);
                queue.push_back(target);
            }
        }
    }
}

/// DevTools' rules for which edges count towards a distance.
#[inline]
fn is_followed(graph: &Graph, source: NodeId, edge: EdgeId) -> bool {
    if graph.edge_kind(edge) == EdgeKind::Weak {
        return false;
    }
    match graph.kind(source) {
        NodeKind::Hidden => {
            let is_sloppy_function_map = graph.edge_name(edge) == Some("sloppy_function_map")
                && graph.name(source) == "system / NativeContext";
            !is_sloppy_function_map
        }
        // Maps share descriptor arrays, so a descriptor's value may belong to another map.
        NodeKind::Array if graph.name(source) == "(map descriptors)" => {
            !graph.slot_number(edge).is_some_and(is_descriptor_value)
        }
        _ => true,
    }
}

/// After a header of two slots, each descriptor takes three, and its value is the last of them.
fn is_descriptor_value(slot: u64) -> bool {
    slot >= 2 && slot % 3 == 1
}
