//! The names of a map's properties.
//!
//! A map lists them in its descriptors. A snapshot does not say how many of those are the map's own, and a chain of
//! maps shares one list: each has one key fewer than its child, and the last has them all.

use std::borrow::Cow;

use crate::base::{HashMap, HashSet};
use crate::heap::{EdgeKind, Graph, NodeId, NodeKind};

/// A descriptor is a key, its details and a value.
const SLOTS_PER_DESCRIPTOR: u64 = 3;

pub fn parent_of(graph: &Graph, map: NodeId) -> Option<NodeId> {
    graph.follow(map, EdgeKind::Internal, "back_pointer")
}

fn descriptors_of(graph: &Graph, map: NodeId) -> Option<NodeId> {
    graph.follow(map, EdgeKind::Internal, "descriptors")
}

fn is_symbol(graph: &Graph, node: NodeId) -> bool {
    graph.type_name(node) == "symbol"
}

/// Those of the map's descendants too, if it shares its descriptors with them.
pub fn listed_keys(graph: &Graph, map: NodeId) -> impl Iterator<Item = NodeId> {
    let edges = descriptors_of(graph, map)
        .into_iter()
        .flat_map(|descriptors| graph.edges(descriptors));
    let slots = edges.filter_map(|edge| Some((graph.slot_number(edge)?, graph.target(edge))));
    let names =
        slots.filter(|&(_, node)| graph.kind(node) == NodeKind::String || is_symbol(graph, node));
    // Up to V8 7.1 two other slots come before the first key.
    let mut place_of_keys = None;
    names.filter_map(move |(slot, node)| {
        let place = slot % SLOTS_PER_DESCRIPTOR;
        (*place_of_keys.get_or_insert(place) == place).then_some(node)
    })
}

/// A symbol is written as in a log: `symbol(description)`.
pub fn key_name(graph: &Graph, key: NodeId) -> Cow<'_, str> {
    if !is_symbol(graph, key) {
        return graph.name(key).into();
    }
    let description = graph.follow(key, EdgeKind::Internal, "name");
    format!(
        "symbol({})",
        description.map_or("", |text| graph.name(text))
    )
    .into()
}

/// For each map, how many keys it has if every step down its chain adds one. A step that changes the kind of
/// elements adds none, so this can be too low.
pub fn least_counts(graph: &Graph, maps: &[NodeId]) -> HashMap<NodeId, usize> {
    let sharing_parent = |map: NodeId| {
        let parent = parent_of(graph, map)?;
        (descriptors_of(graph, parent)? == descriptors_of(graph, map)?).then_some(parent)
    };
    let lenders: HashSet<_> = maps.iter().filter_map(|&map| sharing_parent(map)).collect();
    let mut counts = HashMap::new();
    for &last in maps.iter().filter(|map| !lenders.contains(*map)) {
        let keys = listed_keys(graph, last).count();
        let chain = std::iter::successors(Some(last), |&map| sharing_parent(map));
        for (steps_up, map) in chain.enumerate() {
            if counts
                .try_insert(map, keys.saturating_sub(steps_up))
                .is_err()
            {
                break;
            }
        }
    }
    counts
}
