//! The transition tree of a snapshot, with the live objects of each map.

mod building;
mod keys;
mod tree;

use std::borrow::Cow;

pub use self::tree::{BranchTotals, ShapeId, ShapeRole, ShapeTree, SnapshotShape};
use super::{Heap, NodeId};
use crate::base::HashSet;
use crate::source::Location;

impl Heap {
    pub fn shapes(&self) -> &ShapeTree {
        self.shapes.get_or_init(|| building::tree_of(&self.graph))
    }

    /// In their order.
    pub fn properties_of(&self, shape: ShapeId) -> impl Iterator<Item = Cow<'_, str>> {
        let SnapshotShape { map, key_count, .. } = self.shapes()[shape];
        let listed = map
            .into_iter()
            .flat_map(|map| keys::listed_keys(&self.graph, map));
        listed
            .take(key_count)
            .map(|key| keys::key_name(&self.graph, key))
    }

    /// The one that its parent lacks. `None` for a root, and for a step such as freezing.
    pub fn property_added_by(&self, shape: ShapeId) -> Option<Cow<'_, str>> {
        let tree = self.shapes();
        let parent = &tree[tree.parent_map(shape)?];
        if parent.key_count == tree[shape].key_count {
            return None;
        }
        let key =
            keys::listed_keys(&self.graph, tree[shape].map?).nth(tree[shape].key_count - 1)?;
        Some(keys::key_name(&self.graph, key))
    }

    /// The name that V8 gives the constructor of its objects.
    pub fn class_of_shape(&self, shape: ShapeId) -> &str {
        building::class_of(&self.graph, self.shapes()[shape].sample)
    }

    pub fn constructor_of_shape(&self, shape: ShapeId) -> Location {
        let sample = self.shapes()[shape].sample;
        if self.graph.kind(sample) == super::NodeKind::Object {
            self.location(sample)
        } else {
            Location::default()
        }
    }

    /// Whether the node is an object of the program's, or a map. It takes no analysis.
    pub fn has_shape(&self, node: NodeId) -> bool {
        building::map_of(&self.graph, node).is_some() || building::is_map(&self.graph, node)
    }

    /// That of an object, or the one that a map's node stands for.
    pub fn shape_of(&self, node: NodeId) -> Option<ShapeId> {
        self.shapes()
            .of_map(building::map_of(&self.graph, node).unwrap_or(node))
    }

    /// The objects that have this map or one below it.
    pub fn objects_in_branch(&self, top: ShapeId) -> Vec<NodeId> {
        let tree = self.shapes();
        let maps: HashSet<_> = tree
            .branch(top)
            .filter_map(|shape| tree[shape].map)
            .collect();
        let is_member = |&node: &NodeId| {
            building::map_of(&self.graph, node).is_some_and(|map| maps.contains(&map))
        };
        self.graph.nodes().filter(is_member).collect()
    }
}
