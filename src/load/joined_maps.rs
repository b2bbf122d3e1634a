//! The maps that are both in a log and in a snapshot. The log knows their lines, and the snapshot their objects.
//!
//! A snapshot has no addresses, so maps are matched by their constructor and the order of their keys. Where several
//! logged maps have those, the objects go to one of the right size that is not deprecated, and then to the youngest.

use std::sync::Arc;

use crate::base::{HashMap, IdVec, stable_hash};
use crate::heap::{Heap, NodeTally, ShapeId, ShapeRole};
use crate::v8log::{Log, MapEdgeKind, MapId, RootRole};

/// Stands for any symbol, and for a step such as freezing, which a log names by a symbol of V8's own.
const UNNAMED_STEP: &str = "symbol(";

pub struct JoinedMaps {
    pub log: Arc<Log>,
    pub heap: Arc<Heap>,
    map_of_shape: HashMap<ShapeId, MapId>,
    shape_of_map: HashMap<MapId, ShapeId>,
    /// The objects that have the map or one below it.
    objects: IdVec<MapId, NodeTally>,
}

/// What both files tell of a map.
#[derive(Clone, Copy, Default)]
struct MapSignature {
    /// Of the constructor's name and the keys. `None` where the log has lost track of the keys.
    hash: Option<u64>,
    /// Literals of different sizes have maps of their own, though their first keys may be the same.
    literal_bytes: Option<u64>,
}

fn with_key(hash: u64, key: &str) -> u64 {
    stable_hash((
        hash,
        if key.starts_with(UNNAMED_STEP) {
            UNNAMED_STEP
        } else {
            key
        },
    ))
}

fn of_class(name: &str, is_dictionary: bool) -> u64 {
    stable_hash((name, is_dictionary))
}

impl JoinedMaps {
    pub(super) fn new(log: &Arc<Log>, heap: &Arc<Heap>) -> Self {
        let signatures = logged_signatures(log);
        let mut candidates = HashMap::<u64, Vec<MapId>>::new();
        for map in log.maps.ids() {
            if let Some(hash) = signatures[map].hash {
                candidates.entry(hash).or_default().push(map);
            }
        }
        let mut joined = Self {
            log: log.clone(),
            heap: heap.clone(),
            map_of_shape: HashMap::new(),
            shape_of_map: HashMap::new(),
            objects: IdVec::filled(NodeTally::default(), log.maps.len()),
        };
        let mut choices = HashMap::new();
        for (shape, hash) in snapshot_hashes(heap) {
            let bytes = heap.graph.file_size(heap.shapes()[shape].sample);
            let likeness = |&&map: &&MapId| {
                (
                    signatures[map].literal_bytes == Some(bytes),
                    !log.maps.is_deprecated(map),
                    map,
                )
            };
            let choose = || candidates.get(&hash)?.iter().max_by_key(likeness).copied();
            if let Some(map) = *choices.entry((hash, bytes)).or_insert_with(choose) {
                joined.map_of_shape.insert(shape, map);
                joined.shape_of_map.entry(map).or_insert(shape);
                joined.objects[map] += heap.shapes()[shape].own;
            }
        }
        for &map in log.maps.preorder().iter().rev() {
            if let Some(parent) = log.maps.parent(map) {
                let objects = joined.objects[map];
                joined.objects[parent] += objects;
            }
        }
        joined
    }

    pub fn map_of(&self, shape: ShapeId) -> Option<MapId> {
        self.map_of_shape.get(&shape).copied()
    }

    pub fn shape_of(&self, map: MapId) -> Option<ShapeId> {
        self.shape_of_map.get(&map).copied()
    }

    pub fn objects_in_branch(&self, map: MapId) -> NodeTally {
        self.objects[map]
    }
}

fn logged_signatures(log: &Log) -> IdVec<MapId, MapSignature> {
    let mut signatures = IdVec::filled(MapSignature::default(), log.maps.len());
    for &map in log.maps.preorder() {
        let of_parent = log.maps.parent(map).map(|parent| signatures[parent]);
        let is_instance = || log.role_of_root(log.maps.root(map)) == RootRole::Instances;
        let hash = match (of_parent, log.maps.kind(map), log.maps.added_property(map)) {
            _ if log.reason_for(map).ends_with("AsPrototype") => None,
            (None, ..) => is_instance().then(|| hash_of_logged_root(log, map)),
            (Some(parent), Some(MapEdgeKind::Normalize), _) => {
                parent.hash.map(|_| of_class(log.class_name(map), true))
            }
            (_, Some(MapEdgeKind::SlowToFast), _) => None,
            (Some(parent), _, Some(key)) => {
                parent.hash.map(|hash| with_key(hash, &log.strings[key]))
            }
            (Some(parent), _, None) => parent.hash,
        };
        let own_bytes = log
            .start_details()
            .get(&map)
            .and_then(|start| start.instance_bytes);
        let literal_bytes = own_bytes.or(of_parent.and_then(|parent| parent.literal_bytes));
        signatures[map] = MapSignature {
            hash,
            literal_bytes,
        };
    }
    signatures
}

fn hash_of_logged_root(log: &Log, root: MapId) -> u64 {
    let class = log.class_name(root);
    let hash = of_class(class, false);
    match log.start_details().get(&root) {
        Some(start) if class == "Object" => start
            .keys
            .iter()
            .fold(hash, |hash, key| with_key(hash, key)),
        _ => hash,
    }
}

/// Prototypes and classes have none.
fn snapshot_hashes(heap: &Heap) -> Vec<(ShapeId, u64)> {
    let tree = heap.shapes();
    let mut hashes = HashMap::<ShapeId, u64>::new();
    let mut in_order = Vec::new();
    for id in tree.ids() {
        let shape = &tree[id];
        if shape.map.is_none() || shape.role == ShapeRole::Prototype {
            continue;
        }
        let hash = match tree.parent_map(id).and_then(|parent| hashes.get(&parent)) {
            Some(&of_parent) => with_key(
                of_parent,
                heap.property_added_by(id)
                    .as_deref()
                    .unwrap_or(UNNAMED_STEP),
            ),
            None => hash_of_root(heap, id),
        };
        hashes.insert(id, hash);
        in_order.push((id, hash));
    }
    in_order
}

fn hash_of_root(heap: &Heap, root: ShapeId) -> u64 {
    let class = heap.class_of_shape(root);
    let hash = of_class(class, heap.shapes()[root].is_dictionary);
    // A built-in class starts with keys such as `length`, for which a log has no steps.
    let is_built_in = class != "Object" && heap.constructor_of_shape(root).script.is_none();
    if is_built_in {
        return hash;
    }
    heap.properties_of(root)
        .fold(hash, |hash, key| with_key(hash, &key))
}
