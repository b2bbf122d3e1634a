//! Why something is in a Dart build: the trail to it from the program's own functions.
//!
//! The root refers to everything through one object pool, so a shortest path says nothing. Each function's code also
//! lists what it calls and the constants that it uses.

use super::trails::Trails;
use crate::base::HashSet;
use crate::heap::dart_owners::{SDK, package_of};
use crate::heap::{EdgeId, EdgeKind, Graph, NodeId};

/// Being a member of a class or a library is no reason for being in the build.
const EDGES_TO_OWNERS: [&str; 4] = [
    "owner_",
    "library_",
    "wrapped_class_",
    "inlined_id_to_function_",
];

pub fn trails(graph: &Graph) -> Trails {
    let mut trails = Trails::new(graph);
    let mut queue = own_code(graph);
    for &code in &queue {
        trails.start_at(code);
    }
    let is_use = |edge| {
        graph
            .edge_name(edge)
            .is_none_or(|name| !EDGES_TO_OWNERS.contains(&name))
    };
    spread(graph, &mut trails, &mut queue, is_use);
    spread(graph, &mut trails, &mut queue, |_| true);
    if !trails.has_reached(graph.root) {
        trails.start_at(graph.root);
        spread(graph, &mut trails, &mut vec![graph.root], |_| true);
    }
    trails
}

/// That of the packages that have a `main`.
fn own_code(graph: &Graph) -> Vec<NodeId> {
    let of_type = |name| {
        graph
            .nodes()
            .filter(move |&node| graph.type_name(node) == name)
    };
    let own_packages: HashSet<_> = of_type("Function")
        .filter(|&function| graph.name(function) == "main")
        .filter_map(|function| package_of(graph, function))
        .filter(|&package| package != SDK)
        .collect();
    of_type("Code")
        .filter(|&code| {
            package_of(graph, code).is_some_and(|package| own_packages.contains(package))
        })
        .collect()
}

/// Breadth first, from all of the queue at once. The queue keeps every node that was reached.
fn spread(
    graph: &Graph,
    trails: &mut Trails,
    queue: &mut Vec<NodeId>,
    is_followed: impl Fn(EdgeId) -> bool,
) {
    let mut next = 0;
    while let Some(&node) = queue.get(next) {
        next += 1;
        for edge in graph.edges(node) {
            let target = graph.target(edge);
            if !trails.has_reached(target)
                && graph.edge_kind(edge) != EdgeKind::Weak
                && is_followed(edge)
            {
                trails.extend(node, edge, target);
                queue.push(target);
            }
        }
    }
}
