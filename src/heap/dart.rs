//! What is particular to Dart's size profiles: id spaces, dropped objects, and names that differ between builds.

use std::borrow::Cow;

use super::compare::MemberChange;
use super::{ClassChange, EdgeId, Graph, Heap, NodeId};
use crate::base::HashMap;

/// The low bits of an id, which say what space it is in.
const ID_SPACE_MASK: u64 = 7;
/// The space of the nodes that are not in the snapshot, such as the objects that the compiler dropped.
const ARTIFICIAL_SPACE: u64 = 6;
const REPLACEMENT_PREFIX: &str = ":replacement_";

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
pub(super) fn without_private_key(name: &str) -> String {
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
