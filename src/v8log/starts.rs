//! The maps at which objects start: the roots of the tree, and the one map for each size of literal.

use super::{Log, MapEdgeKind, MapId};
use crate::base::HashMap;

/// Whose map a root is.
#[derive(Clone, Copy, PartialEq)]
pub enum RootRole {
    Instances,
    Prototype,
    Constructor,
}

/// What only the details of such a map tell.
pub struct StartDetails {
    /// Its constructor or, failing that, its instance type.
    pub name: Option<String>,
    pub instance_bytes: Option<u64>,
    pub in_object_slots: Option<u32>,
    /// V8 logs no steps for the maps that it loads from its start-up snapshot, so a root can have properties.
    pub keys: Vec<String>,
    is_prototype: bool,
}

impl Log {
    /// V8 copies the root of `Object` for each number of properties that a literal has.
    pub fn starts_literals(&self, map: MapId) -> bool {
        self.reason_for(map) == "MapCreate"
    }

    /// Empty where V8 gives none.
    pub fn reason_for(&self, map: MapId) -> &str {
        self.maps
            .edge(map)
            .map_or("", |edge| &self.strings[edge.reason])
    }

    pub fn role_of_root(&self, root: MapId) -> RootRole {
        let is_prototype = self
            .start_details()
            .get(&root)
            .is_some_and(|details| details.is_prototype);
        match self.reason_for(root) {
            "init class constructor" => RootRole::Constructor,
            "init class prototype" => RootRole::Prototype,
            _ if is_prototype => RootRole::Prototype,
            _ => RootRole::Instances,
        }
    }

    pub(super) fn initial_map_name(&self, map: MapId) -> Option<&str> {
        let edge = self.maps.edge(map)?;
        let name = &self.strings[edge.name];
        (edge.kind == MapEdgeKind::InitialMap && !name.is_empty()).then_some(name)
    }

    /// For the roots that no record names, and the starts of literals. The first call reads the file.
    pub fn start_details(&self) -> &HashMap<MapId, StartDetails> {
        self.start_details.get_or_init(|| {
            let roots = self.maps.roots().iter().copied();
            let unnamed = roots.filter(|&root| self.initial_map_name(root).is_none());
            let starts = unnamed.flat_map(|root| {
                let children = self.maps.children(root).iter().copied();
                children
                    .filter(|&child| self.starts_literals(child))
                    .chain([root])
            });
            starts.map(|map| (map, self.read_start(map))).collect()
        })
    }

    fn read_start(&self, map: MapId) -> StartDetails {
        let details = self.details(map).ok().flatten().unwrap_or_default();
        StartDetails {
            is_prototype: details.is_prototype(),
            name: match details.constructor {
                Some(constructor) if !constructor.name.is_empty() => Some(constructor.name),
                _ => self.instance_type(map).map(str::to_owned),
            },
            instance_bytes: details.instance_size.and_then(|size| size.parse().ok()),
            in_object_slots: details.in_object_slots,
            keys: details
                .properties
                .into_iter()
                .map(|property| property.name)
                .collect(),
        }
    }
}
