//! What is particular to Dart's size profiles: id spaces, dropped objects, and who owns each byte.

use std::borrow::Cow;

use super::compare::MemberChange;
use super::{ClassChange, EdgeId, EdgeKind, Graph, Heap, NodeId};
use crate::base::{HashMap, IdVec, sum_in_order};

/// The low bits of an id, which say what space it is in.
const ID_SPACE_MASK: u64 = 7;
/// The space of the nodes that are not in the snapshot, such as the objects that the compiler dropped.
const ARTIFICIAL_SPACE: u64 = 6;
const REPLACEMENT_PREFIX: &str = ":replacement_";
/// `Code`, `Function`, `PatchClass`, `Class`, `Library`: a longer chain of owners is a cycle.
const MOST_OWNERS: usize = 8;
/// Code leads to its own pool, that to a constant, and that to its parts.
const MOST_STEPS_FROM_CODE: usize = 6;
pub const UNATTRIBUTED: &str = "(unattributed)";

pub fn id_space(id: u64) -> &'static str {
    match id & ID_SPACE_MASK {
        1 => "snapshot",
        2 => "VM text",
        3 => "isolate text",
        4 => "VM data",
        5 => "isolate data",
        ARTIFICIAL_SPACE => "artificial",
        _ => "invalid",
    }
}

/// A reference to an object that the compiler left out, and what was written in its place.
pub struct Dropped {
    pub reference: EdgeId,
    pub replacement: NodeId,
}

pub fn dropped_references(graph: &Graph) -> Vec<Dropped> {
    let mut dropped = Vec::new();
    for node in graph.nodes() {
        let replacements: HashMap<_, _> = graph
            .edges(node)
            .filter_map(|edge| Some((replaced_label(graph, edge)?, graph.target(edge))))
            .collect();
        if replacements.is_empty() {
            continue;
        }
        for reference in graph.edges(node) {
            let is_artificial =
                graph.id(graph.target(reference)) & ID_SPACE_MASK == ARTIFICIAL_SPACE;
            if is_artificial
                && let Some(&replacement) = replacements.get(graph.edge_label(reference).as_ref())
            {
                dropped.push(Dropped {
                    reference,
                    replacement,
                });
            }
        }
    }
    dropped
}

/// The label that the edge stands in for: `:replacement_NAME` for `NAME`, and in older files `[-1]` for `[1]`.
fn replaced_label(graph: &Graph, edge: EdgeId) -> Option<String> {
    let label = graph.edge_label(edge);
    match label.strip_prefix(REPLACEMENT_PREFIX) {
        Some(index) if index.parse::<u32>().is_ok() => Some(format!("[{index}]")),
        Some(name) => Some(name.to_owned()),
        None => Some(format!("[{}", label.strip_prefix("[-")?)),
    }
}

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
    for node in tree.top_down() {
        if owners[node].is_none()
            && let Some(dominator) = tree.dominator(node)
        {
            owners[node] = owners[dominator].or_else(|| first_user(heap, &owners, node));
        }
    }
    owners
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
        Some(("dart", _)) => "dart",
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

/// Ids shift between builds, so nodes are matched by type, name and size. One that changed size is removed and added.
pub fn class_changes(heap: &Heap, baseline: &Heap) -> Vec<ClassChange> {
    let new = &heap.graph;
    let old = &baseline.graph;
    let mut unmatched = UnmatchedNodes::default();
    for node in baseline.classes().all_members() {
        unmatched.add(old, node);
    }
    let mut added = Vec::new();
    for node in heap.classes().all_members() {
        let has_match = unmatched.take(new, node);
        if !has_match {
            added.push(node);
        }
    }
    let mut removed = Vec::new();
    for node in baseline.classes().all_members() {
        let is_left_over = unmatched.take(old, node);
        if is_left_over {
            removed.push(node);
        }
    }

    let added = added.into_iter().map(|node| {
        let bytes = new.size(node);
        (new.type_name(node), MemberChange::Added { node, bytes })
    });
    let removed = removed.into_iter().map(|node| {
        let bytes = old.size(node);
        (old.type_name(node), MemberChange::Removed { bytes })
    });
    ClassChange::sum_by_class(added.chain(removed), str::to_owned)
}

/// What makes a node the same in two builds.
#[derive(PartialEq, Eq, Hash)]
struct BuildIdentity<'a> {
    type_name: &'a str,
    name: String,
    bytes: u64,
}

impl<'a> BuildIdentity<'a> {
    fn of(graph: &'a Graph, node: NodeId) -> Self {
        Self {
            type_name: graph.type_name(node),
            name: without_private_key(graph.name(node)),
            bytes: graph.size(node),
        }
    }
}

/// How many of the baseline's nodes with each identity have no match yet.
#[derive(Default)]
struct UnmatchedNodes<'a>(HashMap<BuildIdentity<'a>, u64>);

impl<'a> UnmatchedNodes<'a> {
    fn add(&mut self, graph: &'a Graph, node: NodeId) {
        *self.0.entry(BuildIdentity::of(graph, node)).or_default() += 1;
    }

    /// Takes away one with this node's identity, and says whether there was one.
    fn take(&mut self, graph: &'a Graph, node: NodeId) -> bool {
        match self.0.get_mut(&BuildIdentity::of(graph, node)) {
            Some(left) if *left > 0 => {
                *left -= 1;
                true
            }
            _ => false,
        }
    }
}

/// The node's name, or its type if it has none.
pub(super) fn label(graph: &Graph, node: NodeId) -> Cow<'_, str> {
    let name = graph.name(node);
    if name.starts_with("Unnamed [") {
        Cow::Borrowed(graph.type_name(node))
    } else {
        Cow::Owned(without_private_key(name))
    }
}

/// `_List@0150898` is `_List`. The digits differ between builds.
fn without_private_key(name: &str) -> String {
    let mut parts = name.split('@');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let after_digits = part.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_private_key = after_digits.len() < part.len();
        if !is_private_key {
            plain.push('@');
        }
        plain.push_str(after_digits);
    }
    plain
}
