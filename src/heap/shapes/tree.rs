//! The maps that live objects have, and their ancestors.

use std::ops::Index;

use crate::base::{Buckets, HashMap, Id, IdVec, define_id};
use crate::heap::{NodeId, NodeTally};

define_id! {
    /// A map of a snapshot, or a class that has several root maps.
    ShapeId
}

/// A class with fewer objects costs too little to be worth a change.
const FEWEST_NOTABLE_OBJECTS: u64 = 1000;
/// An inline cache holds this many maps.
const MOST_CACHED_SHAPES: u64 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ShapeRole {
    Instances,
    /// Each prototype has a map of its own.
    Prototype,
}

#[derive(Clone, Copy)]
pub struct SnapshotShape {
    pub parent: Option<ShapeId>,
    /// `None` for a class.
    pub map: Option<NodeId>,
    pub role: ShapeRole,
    pub key_count: usize,
    pub is_dictionary: bool,
    /// The objects that have this very map.
    pub own: NodeTally,
    pub branch: BranchTotals,
    /// One of its own objects or, if it has none, one of its branch.
    pub sample: NodeId,
}

/// Of a shape and all below it.
#[derive(Clone, Copy, Default)]
pub struct BranchTotals {
    /// The maps that objects have.
    pub used_maps: u64,
    pub objects: NodeTally,
    pub in_dictionary_mode: NodeTally,
}

/// Every top shape is one class, and all prototypes count as one.
pub struct ShapeTree {
    shapes: IdVec<ShapeId, SnapshotShape>,
    children: Buckets<ShapeId>,
    by_map: HashMap<NodeId, ShapeId>,
}

impl BranchTotals {
    fn add(&mut self, other: Self) {
        self.used_maps += other.used_maps;
        self.objects += other.objects;
        self.in_dictionary_mode += other.in_dictionary_mode;
    }

    /// Whether many objects are spread over more maps than a site can cache.
    pub fn is_split(self) -> bool {
        self.objects.count >= FEWEST_NOTABLE_OBJECTS && self.used_maps > MOST_CACHED_SHAPES
    }

    pub fn has_many_in_dictionary_mode(self) -> bool {
        self.in_dictionary_mode.count >= FEWEST_NOTABLE_OBJECTS
    }

    /// The mean size of the objects in dictionary mode.
    pub fn dictionary_object_bytes(self) -> Option<u64> {
        self.in_dictionary_mode
            .bytes
            .checked_div(self.in_dictionary_mode.count)
    }

    /// The mean size of the others.
    pub fn fast_object_bytes(self) -> Option<u64> {
        let bytes = self.objects.bytes - self.in_dictionary_mode.bytes;
        bytes.checked_div(self.objects.count - self.in_dictionary_mode.count)
    }
}

impl ShapeTree {
    /// Among the maps a parent must come before its children. A class can come anywhere.
    pub(super) fn new(
        mut shapes: IdVec<ShapeId, SnapshotShape>,
        by_map: HashMap<NodeId, ShapeId>,
    ) -> Self {
        for id in shapes.ids().rev() {
            let shape = &mut shapes[id];
            shape.branch.add(BranchTotals {
                used_maps: u64::from(shape.own.count > 0),
                objects: shape.own,
                in_dictionary_mode: if shape.is_dictionary {
                    shape.own
                } else {
                    NodeTally::default()
                },
            });
            let totals = shape.branch;
            if let Some(parent) = shape.parent {
                shapes[parent].branch.add(totals);
            }
        }
        let by_parent = shapes
            .entries()
            .filter_map(|(id, shape)| Some((shape.parent?.index(), id)));
        let children = Buckets::new(shapes.len(), by_parent);
        Self {
            shapes,
            children,
            by_map,
        }
    }

    /// Each map comes after its parent.
    pub fn ids(&self) -> impl Iterator<Item = ShapeId> + use<> {
        self.shapes.ids()
    }

    pub fn classes(&self) -> impl Iterator<Item = ShapeId> {
        self.ids().filter(|&id| self[id].parent.is_none())
    }

    pub fn children(&self, shape: ShapeId) -> &[ShapeId] {
        self.children.get(shape.index())
    }

    /// The parent, unless that is a class.
    pub fn parent_map(&self, shape: ShapeId) -> Option<ShapeId> {
        self[shape]
            .parent
            .filter(|&parent| self[parent].map.is_some())
    }

    /// Going down from `top`, the first shape that has objects or several children.
    pub fn first_fork(&self, mut top: ShapeId) -> ShapeId {
        while let &[only] = self.children(top)
            && self[top].own.count == 0
        {
            top = only;
        }
        top
    }

    /// The shape and its parents, nearest first.
    pub fn lineage(&self, shape: ShapeId) -> impl Iterator<Item = ShapeId> {
        std::iter::successors(Some(shape), |&shape| self[shape].parent)
    }

    /// The shape and all below it.
    pub fn branch(&self, top: ShapeId) -> impl Iterator<Item = ShapeId> {
        let mut pending = vec![top];
        std::iter::from_fn(move || {
            let shape = pending.pop()?;
            pending.extend(self.children(shape));
            Some(shape)
        })
    }

    pub(super) fn of_map(&self, map: NodeId) -> Option<ShapeId> {
        self.by_map.get(&map).copied()
    }
}

impl Index<ShapeId> for ShapeTree {
    type Output = SnapshotShape;

    fn index(&self, shape: ShapeId) -> &SnapshotShape {
        &self.shapes[shape]
    }
}
