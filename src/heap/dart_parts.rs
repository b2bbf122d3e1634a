//! A Dart program's bytes as a tree of packages, libraries, classes and functions.

use std::cmp::Reverse;

use super::dart::{self, UNATTRIBUTED};
use super::{Heap, NodeId};
use crate::base::{HashMap, sum_in_order};

/// Makes a part's children add up to it.
const OWN_DATA: &str = "(its own data)";

#[derive(Clone, Copy)]
pub enum PartKind {
    Package,
    Library,
    Class,
    Function,
}

impl PartKind {
    const BY_DEPTH: [Self; 4] = [Self::Package, Self::Library, Self::Class, Self::Function];

    pub fn name(self) -> &'static str {
        match self {
            Self::Package => "package",
            Self::Library => "library",
            Self::Class => "class",
            Self::Function => "function",
        }
    }
}

#[derive(Default)]
pub struct ProgramPart {
    /// An index in the same list.
    pub parent: Option<usize>,
    pub name: String,
    pub kind: Option<PartKind>,
    pub bytes: u64,
    pub node: Option<NodeId>,
    /// What no child has.
    own_bytes: u64,
}

/// Each level adds up to the total.
pub fn tree(heap: &Heap) -> Vec<ProgramPart> {
    let shares = dart::shares(heap);
    let mut parts: Vec<ProgramPart> = Vec::new();
    let mut indices = HashMap::new();
    for share in shares.iter().filter(|share| share.bytes > 0) {
        let mut parent = None;
        for (depth, name) in share.path.iter().enumerate() {
            let index = *indices.entry((parent, name)).or_insert(parts.len());
            if index == parts.len() {
                let kind = if name == UNATTRIBUTED {
                    None
                } else {
                    PartKind::BY_DEPTH.get(depth).copied()
                };
                parts.push(ProgramPart {
                    parent,
                    name: name.clone(),
                    kind,
                    ..ProgramPart::default()
                });
            }
            parts[index].bytes += share.bytes;
            parent = Some(index);
        }
        if let Some(innermost) = parent {
            parts[innermost].own_bytes += share.bytes;
            parts[innermost].node = parts[innermost].node.or(share.owner);
        }
    }
    add_own_data(&mut parts);
    parts
}

fn add_own_data(parts: &mut Vec<ProgramPart>) {
    for index in 0..parts.len() {
        let ProgramPart {
            bytes,
            own_bytes,
            node,
            ..
        } = parts[index];
        let has_children = own_bytes < bytes;
        if has_children && own_bytes > 0 {
            parts.push(ProgramPart {
                parent: Some(index),
                name: OWN_DATA.to_owned(),
                kind: None,
                bytes: own_bytes,
                node,
                own_bytes,
            });
        }
    }
}

/// The name and the bytes of each library, largest first. What is in no library goes by its package.
pub fn libraries(heap: &Heap) -> Vec<(String, u64)> {
    largest_by(heap, |path| path.iter().take(2).next_back().cloned())
}

/// Likewise, as `Uri in dart:core`.
pub fn classes(heap: &Heap) -> Vec<(String, u64)> {
    largest_by(heap, |path| {
        Some(format!("{} in {}", path.get(2)?, path.get(1)?))
    })
}

fn largest_by(heap: &Heap, name_of: fn(&[String]) -> Option<String>) -> Vec<(String, u64)> {
    let shares = dart::shares(heap).into_iter();
    let mut parts =
        sum_in_order(shares.filter_map(|share| Some((name_of(&share.path)?, share.bytes))));
    parts.sort_by_cached_key(|&(_, bytes)| Reverse(bytes));
    parts
}
