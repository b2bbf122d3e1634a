//! From a snapshot's objects up to the roots of their maps.

use super::keys::{least_counts, listed_keys, parent_of};
use super::tree::{BranchTotals, ShapeId, ShapeRole, ShapeTree, SnapshotShape};
use crate::base::{HashMap, HashSet, IdVec, fold_in_order, group_in_order};
use crate::heap::{EdgeKind, Graph, NodeId, NodeKind, NodeTally};

const MAP_NAME: &str = "system / Map";

/// The objects that have one map.
#[derive(Default)]
struct MapUse {
    objects: NodeTally,
    first: Option<NodeId>,
}

/// What the roots of one class have in common.
#[derive(PartialEq, Eq, Hash)]
enum RootFamily<'a> {
    Prototypes,
    /// A name, and the script, line and column of the constructor.
    Class(&'a str, Option<[u32; 3]>),
}

struct ShapeTreeBuilder<'a> {
    graph: &'a Graph,
    least_key_counts: HashMap<NodeId, usize>,
    prototypes: HashSet<NodeId>,
    shapes: IdVec<ShapeId, SnapshotShape>,
    by_map: HashMap<NodeId, ShapeId>,
}

pub fn is_map(graph: &Graph, node: NodeId) -> bool {
    matches!(graph.kind(node), NodeKind::Hidden | NodeKind::Other) && graph.name(node) == MAP_NAME
}

/// `None` for anything that is no object of the program's, such as a string or a context.
pub fn map_of(graph: &Graph, node: NodeId) -> Option<NodeId> {
    let is_object = match graph.kind(node) {
        NodeKind::Object => !graph.name(node).starts_with("system / "),
        kind => matches!(kind, NodeKind::Closure | NodeKind::RegExp),
    };
    if !is_object || graph.is_dart {
        return None;
    }
    // V8 writes this edge after the properties and elements, of which there can be millions.
    let mut edges = graph.edges(node).rev();
    let edge = edges.find(|&edge| {
        graph.edge_kind(edge) == EdgeKind::Internal && graph.edge_name(edge) == Some("map")
    })?;
    Some(graph.target(edge))
}

pub fn class_of(graph: &Graph, object: NodeId) -> &str {
    match graph.kind(object) {
        NodeKind::Closure => "Function",
        NodeKind::RegExp => "RegExp",
        _ => graph.name(object),
    }
}

pub fn tree_of(graph: &Graph) -> ShapeTree {
    let maps: Vec<_> = graph.nodes().filter(|&node| is_map(graph, node)).collect();
    let mut builder = ShapeTreeBuilder {
        graph,
        least_key_counts: least_counts(graph, &maps),
        prototypes: prototypes(graph, &maps),
        shapes: IdVec::default(),
        by_map: HashMap::new(),
    };
    let objects = graph
        .nodes()
        .filter_map(|node| Some((map_of(graph, node)?, node)));
    let uses = fold_in_order(objects, |used: &mut MapUse, object| {
        used.objects += NodeTally {
            count: 1,
            bytes: graph.size(object),
        };
        used.first.get_or_insert(object);
    });
    for (map, used) in uses {
        if let Some(sample) = used.first {
            builder.add_used_map(map, used.objects, sample);
        }
    }
    builder.add_classes();
    ShapeTree::new(builder.shapes, builder.by_map)
}

/// Those of maps, and those of functions that have made no object yet.
fn prototypes(graph: &Graph, maps: &[NodeId]) -> HashSet<NodeId> {
    let functions = graph
        .nodes()
        .filter(|&node| graph.kind(node) == NodeKind::Closure);
    let of_functions =
        functions.filter_map(|function| graph.follow(function, EdgeKind::Property, "prototype"));
    let of_maps = maps
        .iter()
        .filter_map(|&map| graph.follow(map, EdgeKind::Internal, "prototype"));
    of_maps.chain(of_functions).collect()
}

impl ShapeTreeBuilder<'_> {
    fn add_used_map(&mut self, map: NodeId, objects: NodeTally, sample: NodeId) {
        // A damaged file can have a circle of parents.
        let mut met = HashSet::new();
        let lineage = std::iter::successors(Some(map), |&map| parent_of(self.graph, map));
        let unknown: Vec<_> = lineage
            .take_while(|&map| !self.by_map.contains_key(&map) && met.insert(map))
            .collect();
        for &ancestor in unknown.iter().rev() {
            self.add_map(ancestor, sample);
        }
        let shape = &mut self.shapes[self.by_map[&map]];
        shape.own = objects;
        shape.sample = sample;
        // A fast object with no keys has nothing to store.
        let has_store = self
            .graph
            .follow(sample, EdgeKind::Internal, "properties")
            .is_some();
        shape.is_dictionary = shape.parent.is_none() && shape.key_count == 0 && has_store;
        if objects.count == 1 && shape.parent.is_none() && self.prototypes.contains(&sample) {
            shape.role = ShapeRole::Prototype;
        }
    }

    fn add_map(&mut self, map: NodeId, sample: NodeId) {
        let parent =
            parent_of(self.graph, map).and_then(|parent| self.by_map.get(&parent).copied());
        let key_count = match parent {
            Some(parent) => self.shapes[parent]
                .key_count
                .max(self.least_key_counts.get(&map).copied().unwrap_or(0)),
            // A root never shares its descriptors with a child that adds to them.
            None => listed_keys(self.graph, map).count(),
        };
        let id = self.shapes.push(SnapshotShape {
            parent,
            map: Some(map),
            role: ShapeRole::Instances,
            key_count,
            is_dictionary: false,
            own: NodeTally::default(),
            branch: BranchTotals::default(),
            sample,
        });
        self.by_map.insert(map, id);
    }

    /// A class with one plain root needs no shape of its own.
    fn add_classes(&mut self) {
        let graph = self.graph;
        let roots = self
            .shapes
            .entries()
            .filter(|(_, shape)| shape.parent.is_none());
        let families = group_in_order(roots.map(|(id, root)| (family_of(graph, root), id)));
        for (_, roots) in families {
            let first = self.shapes[roots[0]];
            let is_plain =
                first.key_count == 0 && !first.is_dictionary && first.role == ShapeRole::Instances;
            if roots.len() == 1 && is_plain {
                continue;
            }
            let class = self.shapes.push(SnapshotShape {
                map: None,
                key_count: 0,
                is_dictionary: false,
                own: NodeTally::default(),
                ..first
            });
            for root in roots {
                self.shapes[root].parent = Some(class);
            }
        }
    }
}

fn family_of<'a>(graph: &'a Graph, root: &SnapshotShape) -> RootFamily<'a> {
    if root.role == ShapeRole::Prototype {
        return RootFamily::Prototypes;
    }
    let constructor = match graph.kind(root.sample) {
        NodeKind::Object => graph.location(root.sample),
        _ => None,
    };
    RootFamily::Class(
        class_of(graph, root.sample),
        constructor.map(|start| [start.script_id, start.line, start.column]),
    )
}
