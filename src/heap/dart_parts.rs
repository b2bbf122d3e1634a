//! A Dart program's bytes as a tree of packages, libraries, classes and functions.

use std::cmp::Reverse;

use super::dart_owners::{self, UNATTRIBUTED};
use super::{Constant, Heap, NodeId, dart_constants};
use crate::base::{HashMap, IdVec, define_id};

define_id!(PartId);

/// Makes a part's children add up to it.
const OWN_DATA: &str = "(its own data)";

#[derive(Clone, Copy, PartialEq)]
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
    pub parent: Option<PartId>,
    /// Largest first.
    pub children: Vec<PartId>,
    pub name: String,
    pub kind: Option<PartKind>,
    pub bytes: u64,
    pub node: Option<NodeId>,
    /// What no child has.
    own_bytes: u64,
}

/// Each level adds up to the total. A parent comes before its children.
pub struct DartProgram {
    pub parts: IdVec<PartId, ProgramPart>,
    pub bytes: u64,
    /// Only the large ones, largest first.
    pub constants: Vec<Constant>,
    /// Largest first.
    pub unattributed_types: Vec<(String, u64)>,
}

impl DartProgram {
    pub(super) fn new(heap: &Heap) -> Self {
        let owners = dart_owners::find_owners(heap);
        let shares = dart_owners::shares(&heap.graph, &owners);
        let bytes = shares.iter().map(|share| share.bytes).sum();
        let mut program = Self {
            parts: IdVec::default(),
            bytes,
            constants: dart_constants::largest(heap, &owners, bytes),
            unattributed_types: dart_owners::unattributed_types(&heap.graph, &owners),
        };
        let parts = &mut program.parts;
        let mut ids = HashMap::new();
        for share in shares.iter().filter(|share| share.bytes > 0) {
            let mut parent = None;
            for (depth, name) in share.path.iter().enumerate() {
                let id = *ids.entry((parent, name)).or_insert_with(|| {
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
                    })
                });
                parts[id].bytes += share.bytes;
                parent = Some(id);
            }
            if let Some(innermost) = parent {
                parts[innermost].own_bytes += share.bytes;
                parts[innermost].node = parts[innermost].node.or(share.owner);
            }
        }
        program.add_own_data();
        program.list_children();
        program
    }

    fn add_own_data(&mut self) {
        for id in self.parts.ids() {
            let ProgramPart {
                bytes,
                own_bytes,
                node,
                ..
            } = self.parts[id];
            let has_children = own_bytes < bytes;
            if has_children && own_bytes > 0 {
                self.parts.push(ProgramPart {
                    parent: Some(id),
                    name: OWN_DATA.to_owned(),
                    bytes: own_bytes,
                    node,
                    own_bytes,
                    ..ProgramPart::default()
                });
            }
        }
    }

    fn list_children(&mut self) {
        for id in self.largest(|_| true) {
            if let Some(parent) = self.parts[id].parent {
                self.parts[parent].children.push(id);
            }
        }
    }

    /// Largest first, with what is in none.
    pub fn packages(&self) -> Vec<PartId> {
        self.largest(|part| part.parent.is_none())
    }

    /// Largest first.
    pub fn libraries(&self) -> Vec<PartId> {
        self.largest(|part| part.kind == Some(PartKind::Library))
    }

    /// Largest first.
    pub fn classes(&self) -> Vec<PartId> {
        self.largest(|part| part.kind == Some(PartKind::Class))
    }

    fn largest(&self, is_wanted: impl Fn(&ProgramPart) -> bool) -> Vec<PartId> {
        let wanted = self.parts.ids().filter(|&id| is_wanted(&self.parts[id]));
        let mut ids: Vec<_> = wanted.collect();
        ids.sort_by_cached_key(|&id| Reverse(self.parts[id].bytes));
        ids
    }

    /// The part itself, if it is a function.
    pub fn largest_function_in(&self, id: PartId) -> Option<PartId> {
        let mut functions = Vec::new();
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            match self.parts[id].kind {
                Some(PartKind::Function) => functions.push(id),
                _ => pending.extend(&self.parts[id].children),
            }
        }
        functions.into_iter().max_by_key(|&id| self.parts[id].bytes)
    }

    /// The largest of the large constants that count for it.
    pub fn constant_in(&self, id: PartId) -> Option<&Constant> {
        let path = self.path_of(id);
        let mut constants = self.constants.iter();
        constants.find(|constant| constant.user.starts_with(&path))
    }

    /// The function that a large constant counts for.
    pub fn user_of(&self, constant: NodeId) -> Option<PartId> {
        let constant = self.constant_at(constant)?;
        let mut namesakes = self
            .parts
            .ids()
            .filter(|&id| self.parts[id].name == constant.function());
        namesakes.find(|&id| self.path_of(id) == constant.user)
    }

    pub fn constant_at(&self, node: NodeId) -> Option<&Constant> {
        self.constants.iter().find(|constant| constant.node == node)
    }

    /// The names from its package down.
    fn path_of(&self, id: PartId) -> Vec<String> {
        let ancestry = std::iter::successors(Some(id), |&id| self.parts[id].parent);
        let mut path: Vec<_> = ancestry.map(|id| self.parts[id].name.clone()).collect();
        path.reverse();
        path
    }

    /// `dart:core`, or `Uri in dart:core`. It is the same from build to build.
    pub fn full_name(&self, id: PartId) -> String {
        let part = &self.parts[id];
        match part.parent {
            Some(parent) if part.kind != Some(PartKind::Library) => {
                format!("{} in {}", part.name, self.full_name(parent))
            }
            _ => part.name.clone(),
        }
    }
}
