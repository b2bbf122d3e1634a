//! One collection as a tree: live and dead, then group, then instance type.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{Census, CollectionId, GcStats, History, Liveness, Role, TypeId, TypeSet, TypeSums};
use crate::base::distinct;

const LIVE: &str =
    "Objects that survived this collection. Overlays and off-heap bytes are not counted.";
const DEAD: &str = "Objects that this collection freed.";
const OFF_HEAP: &str = "String contents outside the V8 heap. They are in no total.";
const OVERLAYS: &str = "Other views of bytes that are counted above. They are in no total.";
const REMAINDER: &str = "What no sub type accounts for.";
const FIXED_ARRAY: &str = "FIXED_ARRAY_TYPE";
const HASH_TABLE: &str = "HASH_TABLE_TYPE";

pub struct TypeNode {
    /// An index in the same list.
    pub parent: Option<usize>,
    pub set: Arc<TypeSet>,
    pub sums: TypeSums,
    pub parent_sums: Option<TypeSums>,
    pub is_complete: bool,
    /// Its bytes at each collection of the isolate. Empty for a remainder.
    pub history: History,
}

impl GcStats {
    pub fn type_tree(&self, collection: CollectionId) -> Vec<TypeNode> {
        let mut nodes = Vec::new();
        for (liveness, meaning) in [(Liveness::Live, LIVE), (Liveness::Dead, DEAD)] {
            if let Some(mut builder) = TypeTreeBuilder::new(self, collection, liveness, &mut nodes)
            {
                builder.add_heap(meaning);
            }
        }
        if let Some(mut builder) =
            TypeTreeBuilder::new(self, collection, Liveness::Live, &mut nodes)
        {
            builder.add_uncounted("off-heap", OFF_HEAP, self.types_with_role(Role::External));
            let mut overlays = self.types_with_role(Role::Overlay);
            overlays.retain(|&id| self.types[id].subdivides().is_none());
            builder.add_uncounted("overlays", OVERLAYS, overlays);
        }
        nodes
    }
}

/// Adds the nodes of one census.
struct TypeTreeBuilder<'a> {
    gc: &'a GcStats,
    isolate: usize,
    liveness: Liveness,
    census: &'a Census,
    /// The overlays that divide up a type, each with that type's name.
    subtypes: Vec<(&'static str, TypeId)>,
    nodes: &'a mut Vec<TypeNode>,
}

impl<'a> TypeTreeBuilder<'a> {
    fn new(
        gc: &'a GcStats,
        collection: CollectionId,
        liveness: Liveness,
        nodes: &'a mut Vec<TypeNode>,
    ) -> Option<Self> {
        let census = gc[collection].census(liveness)?;
        Some(Self {
            gc,
            isolate: collection.isolate,
            liveness,
            census,
            subtypes: gc
                .types
                .ids()
                .filter_map(|id| Some((gc.types[id].subdivides()?, id)))
                .collect(),
            nodes,
        })
    }

    fn subtypes_of(&self, name: &str) -> Vec<TypeId> {
        let of_name = self.subtypes.iter().filter(|&&(whole, _)| whole == name);
        of_name.map(|&(_, id)| id).collect()
    }

    fn set(&self, name: &str, meaning: &'static str, types: Vec<TypeId>) -> TypeSet {
        TypeSet {
            name: name.to_owned(),
            meaning,
            isolate: self.isolate,
            liveness: self.liveness,
            types,
        }
    }

    fn set_of_type(&self, id: TypeId) -> TypeSet {
        self.gc.set_of_type(self.isolate, self.liveness, id)
    }

    fn add_heap(&mut self, meaning: &'static str) {
        let gc = self.gc;
        let types = gc.types_with_role(Role::Heap);
        let groups = distinct(types.iter().filter_map(|&id| gc.types[id].group));
        let mut groups: Vec<_> = groups
            .into_iter()
            .map(|group| gc.set_of_group(self.isolate, self.liveness, group))
            .collect();
        groups.sort_by_cached_key(|group| Reverse(self.census.sums(&group.types).bytes));

        let root = self.add(None, self.set(self.liveness.name(), meaning, types));
        for group in groups {
            let present = self.census.present(&group.types);
            if !present.is_empty() {
                let parent = self.add(Some(root), group);
                self.add_types(parent, present);
            }
        }
    }

    /// A root for types that are in no total.
    fn add_uncounted(&mut self, name: &str, meaning: &'static str, types: Vec<TypeId>) {
        let present = self.census.present(&types);
        if present.is_empty() {
            return;
        }
        let root = self.add(None, self.set(name, meaning, types));
        for id in present {
            self.add(Some(root), self.set_of_type(id));
        }
    }

    fn add_types(&mut self, parent: usize, types: Vec<TypeId>) {
        let gc = self.gc;
        let named = |name: &str| types.iter().copied().find(|&id| gc.types[id].name == name);
        // In V8 6.2 the sub types of fixed arrays also cover hash tables, so those two are one row.
        let arrays_cover_tables =
            named(FIXED_ARRAY).is_some() && !self.subtypes_of(FIXED_ARRAY).is_empty();
        let merged_tables = if arrays_cover_tables {
            named(HASH_TABLE)
        } else {
            None
        };
        for &id in types.iter().filter(|&&id| Some(id) != merged_tables) {
            let mut set = self.set_of_type(id);
            let subtypes = self.census.present(&self.subtypes_of(&set.name));
            if let Some(tables) = merged_tables
                && set.name == FIXED_ARRAY
            {
                set.name = format!("{FIXED_ARRAY} + {HASH_TABLE}");
                set.types.push(tables);
            }
            let node = self.add(Some(parent), set);
            self.add_subtypes(node, &subtypes);
        }
    }

    fn add_subtypes(&mut self, parent: usize, subtypes: &[TypeId]) {
        if subtypes.is_empty() {
            return;
        }
        for &id in subtypes {
            self.add(Some(parent), self.set_of_type(id));
        }
        let whole = self.nodes[parent].sums;
        let known = self.census.sums(subtypes);
        self.nodes.push(TypeNode {
            parent: Some(parent),
            set: Arc::new(self.set("UNKNOWN", REMAINDER, Vec::new())),
            sums: TypeSums {
                bytes: whole.bytes.saturating_sub(known.bytes),
                count: whole.count.saturating_sub(known.count),
                over_allocated: None,
            },
            parent_sums: Some(whole),
            is_complete: self.census.is_complete,
            history: History::default(),
        });
    }

    /// Returns its index.
    fn add(&mut self, parent: Option<usize>, set: TypeSet) -> usize {
        self.nodes.push(TypeNode {
            parent,
            sums: self.census.sums(&set.types),
            parent_sums: parent.map(|parent| self.nodes[parent].sums),
            is_complete: self.census.is_complete,
            history: self.gc.history_in_brief(&set),
            set: Arc::new(set),
        });
        self.nodes.len() - 1
    }
}

impl TypeNode {
    /// A sum over several types is too low if records were lost, while one type's own record is whole.
    pub fn known_sums(&self) -> Option<TypeSums> {
        (self.is_complete || self.set.types.len() == 1).then_some(self.sums)
    }
}
