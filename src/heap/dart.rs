//! What is particular to Dart's size profiles: id spaces, dropped objects, and who owns each byte.

use super::{ClassChange, EdgeId, EdgeKind, Graph, Heap, NodeId};
use crate::base::{HashMap, IdVec, fold_in_order, tally};

const ARTIFICIAL: u64 = 6;
const REPLACEMENT_PREFIX: &str = ":replacement_";
/// `Code`, `Function`, `PatchClass`, `Class`, `Library`: a longer chain of owners is a cycle.
const MOST_OWNERS: usize = 8;
pub const UNATTRIBUTED: &str = "(unattributed)";

pub fn id_space(id: u64) -> &'static str {
    [
        "invalid",
        "snapshot",
        "VM text",
        "isolate text",
        "VM data",
        "isolate data",
        "artificial",
        "invalid",
    ][(id & 7) as usize]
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
        let artificial = graph.edges(node).filter(|&edge| {
            !replacements.is_empty() && graph.id(graph.target(edge)) & 7 == ARTIFICIAL
        });
        dropped.extend(artificial.filter_map(|reference| {
            Some(Dropped {
                reference,
                replacement: *replacements.get(graph.edge_label(reference).as_ref())?,
            })
        }));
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
pub struct Share {
    /// Package, library, class and function, as far as there are any. They are the same from build to build.
    pub path: Vec<String>,
    pub owner: Option<NodeId>,
    pub bytes: u64,
}

/// Every byte once. A node that no part of the program owns goes to its nearest dominator that is one.
pub fn shares(heap: &Heap) -> Vec<Share> {
    let (graph, retention) = (&heap.graph, heap.retention());
    let mut owners: IdVec<NodeId, Option<NodeId>> = IdVec::filled(None, graph.node_count());
    for node in graph
        .nodes()
        .filter(|&node| owners_up_to_library(graph, node).is_some())
    {
        owners[node] = Some(node);
        if let Some(instructions) = graph.follow(node, EdgeKind::Property, "<instructions>") {
            owners[instructions].get_or_insert(node);
        }
    }
    for node in retention.top_down() {
        owners[node] = owners[node].or_else(|| owners[retention.dominator(node)?]);
    }
    let by_owner = fold_in_order(
        graph.nodes().map(|node| (owners[node], graph.size(node))),
        |sum: &mut u64, size| *sum += size,
    );
    let share = |(owner, bytes): (Option<NodeId>, u64)| {
        let path = owner
            .and_then(|owner| path_of(graph, owner))
            .unwrap_or_else(|| vec![UNATTRIBUTED.to_owned()]);
        Share { path, owner, bytes }
    };
    by_owner.into_iter().map(share).collect()
}

/// The node and its owners, if they end at a library.
fn owners_up_to_library(graph: &Graph, node: NodeId) -> Option<Vec<NodeId>> {
    let owner = |&node: &NodeId| {
        let edge = match graph.type_name(node) {
            "Code" | "Function" | "Field" => "owner_",
            "PatchClass" => "wrapped_class_",
            "Class" => "library_",
            _ => return None,
        };
        graph.follow(node, EdgeKind::Property, edge)
    };
    let chain: Vec<_> = std::iter::successors(Some(node), owner)
        .take(MOST_OWNERS)
        .collect();
    (graph.type_name(*chain.last()?) == "Library").then_some(chain)
}

fn path_of(graph: &Graph, owner: NodeId) -> Option<Vec<String>> {
    let chain = owners_up_to_library(graph, owner)?;
    let named = |types: &[&str]| {
        chain
            .iter()
            .find(|&&node| types.contains(&graph.type_name(node)))
            .map(|&node| graph.name(node))
    };
    let library = named(&["Library"])?;
    let package = match library.split_once(':') {
        Some(("package", _)) => library.split('/').next()?,
        Some(("dart", _)) => "dart",
        _ => "(application)",
    };
    let class = named(&["Class"]).map(|class| if class == "::" { "(top level)" } else { class });
    let members = class
        .into_iter()
        .chain(named(&["Function", "Field"]))
        .map(without_private_key);
    Some(
        [package.to_owned(), library.to_owned()]
            .into_iter()
            .chain(members)
            .collect(),
    )
}

/// Ids shift between builds, so nodes are matched by type and name. One that changed size is removed and added.
pub fn class_changes(heap: &Heap, baseline: &Heap) -> Vec<ClassChange> {
    fn identity(graph: &Graph, node: NodeId) -> (&str, String, u64) {
        (
            graph.type_name(node),
            without_private_key(graph.name(node)),
            graph.size(node),
        )
    }
    let (new, old) = (&heap.graph, &baseline.graph);
    let mut unmatched: HashMap<_, _> = tally(
        baseline
            .classes()
            .all_members()
            .map(|node| identity(old, node)),
    )
    .into_iter()
    .collect();
    let mut take = |identity| {
        unmatched
            .get_mut(&identity)
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_some()
    };
    let added: Vec<_> = heap
        .classes()
        .all_members()
        .filter(|&node| !take(identity(new, node)))
        .collect();
    let removed = baseline
        .classes()
        .all_members()
        .filter(|&node| take(identity(old, node)));
    let added = added
        .into_iter()
        .map(|node| (new.type_name(node), (Some(node), new.size(node))));
    let changes = fold_in_order(
        added.chain(removed.map(|node| (old.type_name(node), (None, old.size(node))))),
        ClassChange::count,
    );
    changes
        .into_iter()
        .map(|(name, change)| ClassChange {
            name: name.to_owned(),
            ..change
        })
        .collect()
}

/// `_List@0150898` is `_List`. The digits differ between builds.
pub(super) fn without_private_key(name: &str) -> String {
    let mut parts = name.split('@');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |plain, part| {
        match part.trim_start_matches(|c: char| c.is_ascii_digit()) {
            rest if rest.len() < part.len() => plain + rest,
            rest => plain + "@" + rest,
        }
    })
}
