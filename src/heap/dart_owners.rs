//! Which library, class or function each byte of a Dart build counts for.

use std::cmp::Reverse;

use super::dart::without_private_key;
use super::{EdgeKind, Graph, Heap, NodeId};
use crate::base::{HashMap, HashSet, IdVec, sum_in_order};

/// `Code`, `Function`, `PatchClass`, `Class`, `Library`: a longer chain of owners is a cycle.
const MOST_OWNERS: usize = 8;
/// Code leads to its own pool, that to a constant, and that to its parts.
const MOST_STEPS_FROM_CODE: usize = 6;
/// In a program that uses most of the SDK, none of its functions takes over 12 KiB, constants included.
const MOST_BYTES_OF_SDK_CONSTANT: u64 = 16 << 10;
pub const UNATTRIBUTED: &str = "(unattributed)";
/// The package of all `dart:` libraries.
pub const SDK: &str = "dart";

/// The bytes that one library, class or function holds directly.
pub(super) struct Share {
    /// Package, library, class and function, as far as there are any. They are the same from build to build.
    pub path: Vec<String>,
    pub owner: Option<NodeId>,
    pub bytes: u64,
}

/// The part of the program that a node counts for.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub node: NodeId,
    /// The constant that the node is, or is inside.
    pub constant: Option<NodeId>,
}

pub(super) type Owners = IdVec<NodeId, Option<Owner>>;

/// Every byte once, by owner.
pub(super) fn shares(graph: &Graph, owners: &Owners) -> Vec<Share> {
    let sizes = graph
        .nodes()
        .map(|node| (owners[node].map(|owner| owner.node), graph.size(node)));
    let bytes_by_owner = sum_in_order(sizes);
    let share = |(owner, bytes): (Option<NodeId>, u64)| {
        let path = owner
            .and_then(|owner| path_of(graph, owner))
            .unwrap_or_else(|| vec![UNATTRIBUTED.to_owned()]);
        Share { path, owner, bytes }
    };
    bytes_by_owner.into_iter().map(share).collect()
}

/// What counts for no part of the program, by type, largest first.
pub(super) fn unattributed_types(graph: &Graph, owners: &Owners) -> Vec<(String, u64)> {
    let unowned = graph.nodes().filter(|&node| owners[node].is_none());
    let mut sums = sum_in_order(unowned.map(|node| (graph.type_name(node), graph.size(node))));
    sums.sort_by_key(|&(_, bytes)| Reverse(bytes));
    let named = sums.into_iter();
    named
        .map(|(name, bytes)| (name.to_owned(), bytes))
        .collect()
}

/// A part of the program owns itself and its machine code. Any other node has the owner of its dominator or,
/// failing that, of its first user.
pub(super) fn find_owners(heap: &Heap) -> Owners {
    let graph = &heap.graph;
    let tree = heap.dominator_tree();
    let mut owners = IdVec::filled(None, graph.node_count());
    for node in graph.nodes() {
        let is_part_of_program = owners_up_to_library(graph, node).is_some();
        if !is_part_of_program {
            continue;
        }
        let owner = Owner {
            node,
            constant: None,
        };
        owners[node] = Some(owner);
        if let Some(instructions) = graph.follow(node, EdgeKind::Property, "<instructions>") {
            owners[instructions].get_or_insert(owner);
        }
    }
    let users = any_users(graph, &owners);
    for node in tree.top_down() {
        if owners[node].is_none()
            && let Some(dominator) = tree.dominator(node)
        {
            let user = || first_user(heap, &owners, node).or(users[node]);
            owners[node] = owners[dominator].or_else(user);
        }
    }
    return_arguments(heap, &mut owners);
    owners
}

/// If a function only ever gets one constant, the compiler builds that into it. So the SDK's code can hold a program's
/// data, which counts for the nearest caller outside the SDK.
fn return_arguments(heap: &Heap, owners: &mut Owners) {
    let graph = &heap.graph;
    let is_caller = |&node: &NodeId| {
        graph.type_name(node) == "Code"
            && package_of(graph, node).is_some_and(|package| package != SDK)
    };
    let mut callers = HashMap::new();
    for ((constant, user), bytes) in constant_sizes(graph, owners) {
        if bytes > MOST_BYTES_OF_SDK_CONSTANT && package_of(graph, user) == Some(SDK) {
            let mut trail = heap.edges_back_from(user).map(|edge| graph.source(edge));
            callers.extend(trail.find(is_caller).map(|caller| (constant, caller)));
        }
    }
    for node in graph.nodes() {
        if let Some(owner) = &mut owners[node]
            && let Some(&caller) = owner.constant.and_then(|constant| callers.get(&constant))
        {
            owner.node = caller;
        }
    }
}

/// Each constant and the code that it counts for, with the bytes of its elements.
pub(super) fn constant_sizes(graph: &Graph, owners: &Owners) -> Vec<((NodeId, NodeId), u64)> {
    sum_in_order(graph.nodes().filter_map(|node| {
        let owner = owners[node]?;
        Some(((owner.constant?, owner.node), graph.size(node)))
    }))
}

/// The code nearest to `main` that uses a constant. None dominates it, since the pool that all share holds it too.
fn first_user(heap: &Heap, owners: &Owners, node: NodeId) -> Option<Owner> {
    let graph = &heap.graph;
    let mut constant = None;
    for edge in heap.edges_back_from(node).take(MOST_STEPS_FROM_CODE) {
        let source = graph.source(edge);
        match graph.type_name(source) {
            "ObjectPool" => constant = Some(graph.target(edge)),
            "Code" => return owners[source].map(|owner| Owner { constant, ..owner }),
            _ => {}
        }
    }
    None
}

/// For each constant and its parts, some code whose own pool has it. No trail from `main` leads to a method that is only
/// called through the dispatch table. The SDK's code comes first, since what it uses would stay without any package.
fn any_users(graph: &Graph, owners: &Owners) -> Owners {
    let is_code = |&node: &NodeId| graph.type_name(node) == "Code" && owners[node].is_some();
    let mut codes: Vec<_> = graph.nodes().filter(is_code).collect();
    codes.sort_by_cached_key(|&code| package_of(graph, code) != Some(SDK));
    let mut users: Owners = IdVec::filled(None, graph.node_count());
    // The root's pool is everyone's, so it says nothing.
    let mut passed: HashSet<_> = graph.targets(graph.root).collect();
    for code in codes {
        let Some(pool) = graph.follow(code, EdgeKind::Property, "object_pool_") else {
            continue;
        };
        if !passed.insert(pool) {
            continue;
        }
        for constant in graph.targets(pool) {
            let user = Owner {
                node: code,
                constant: Some(constant),
            };
            let mut claim = |node| {
                let is_free = owners[node].is_none() && users[node].is_none();
                if is_free {
                    users[node] = Some(user);
                }
                is_free
            };
            if claim(constant) {
                graph.spread(vec![constant], |_, edge| claim(graph.target(edge)));
            }
        }
    }
    users
}

/// The node and its owners, if they end at a library.
fn owners_up_to_library(graph: &Graph, node: NodeId) -> Option<Vec<NodeId>> {
    let chain: Vec<_> = std::iter::successors(Some(node), |&node| direct_owner(graph, node))
        .take(MOST_OWNERS)
        .collect();
    let ends_at_library = graph.type_name(*chain.last()?) == "Library";
    ends_at_library.then_some(chain)
}

fn direct_owner(graph: &Graph, node: NodeId) -> Option<NodeId> {
    let edge_name = match graph.type_name(node) {
        "Code" | "Function" | "Field" => "owner_",
        "PatchClass" => "wrapped_class_",
        "Class" => "library_",
        _ => return None,
    };
    graph.follow(node, EdgeKind::Property, edge_name)
}

pub(super) fn package_of(graph: &Graph, node: NodeId) -> Option<&str> {
    let library = owners_up_to_library(graph, node)?.pop()?;
    Some(package_named_in(graph.name(library)))
}

fn package_named_in(library: &str) -> &str {
    match library.split_once(':') {
        Some(("package", _)) => library.split('/').next().unwrap_or(library),
        Some(("dart", _)) => SDK,
        _ => "(application)",
    }
}

/// See [`Share::path`].
pub(super) fn path_of(graph: &Graph, owner: NodeId) -> Option<Vec<String>> {
    let chain = owners_up_to_library(graph, owner)?;
    let nearest_name = |types: &[&str]| {
        let nearest = chain
            .iter()
            .find(|&&node| types.contains(&graph.type_name(node)));
        nearest.map(|&node| graph.name(node))
    };
    let library = nearest_name(&["Library"])?;
    let mut path = vec![package_named_in(library).to_owned(), library.to_owned()];
    match nearest_name(&["Class"]) {
        Some("::") => path.push("(top level)".to_owned()),
        Some(class) => path.push(without_private_key(class)),
        None => {}
    }
    if let Some(member) = nearest_name(&["Function", "Field"]) {
        path.push(without_private_key(member));
    }
    Some(path)
}
