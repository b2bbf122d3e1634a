//! Classes: the rows of DevTools' summary.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::plain_objects::{PlainObjects, Shape};
use super::{Graph, Heap, NodeId, NodeKind, detached};
use crate::base::{Buckets, HashMap, Id, IdVec, Interner, Strings, Sym, define_id};

define_id! {
    /// A class name and, for objects, their constructor's position. So one name can have several.
    ClassId
}

/// Script id, line and column.
type Position = (u32, u32, u32);

pub struct Classes {
    names: Strings,
    keys: IdVec<ClassId, (Sym, Option<Position>)>,
    of_node: IdVec<NodeId, ClassId>,
    has_size: IdVec<NodeId, bool>,
    members: OnceLock<Buckets<NodeId>>,
    pub(super) shapes: Vec<Shape>,
}

#[derive(Clone, Copy, Default)]
pub struct ClassTotals {
    pub count: u64,
    pub self_bytes: u64,
    pub retained_bytes: u64,
    pub distance: Option<u32>,
    /// Any member: they all have the class's position.
    pub sample: Option<NodeId>,
}

impl Classes {
    /// A baseline is given the newer snapshot's `shapes`, so that the two name their plain objects alike.
    pub(super) fn new(graph: &Graph, shapes: Option<&[Shape]>) -> Self {
        let plain = PlainObjects::new(graph);
        let shapes = shapes.map_or_else(|| plain.shapes(graph), <[Shape]>::to_vec);
        let mut names = Strings::default();
        let layout_names: Vec<_> = plain
            .class_names(graph, &shapes)
            .into_iter()
            .map(|name| names.intern(name))
            .collect();
        let type_names: Vec<_> = (0..graph.type_names.len())
            .map(|index| name_of_type(graph, index).map(|name| names.intern(&name)))
            .collect();
        let (mut keys, mut own_names) = (Interner::default(), HashMap::new());
        let mut type_classes = vec![None; type_names.len()];
        let (mut plain, mut locations) = (
            plain.objects.iter().peekable(),
            graph.locations.iter().peekable(),
        );
        let classify = |node: NodeId| {
            let type_index = usize::from(graph.types[node]);
            let location =
                std::iter::from_fn(|| locations.next_if(|location| location.node == node)).last();
            if let Some(name) = type_names[type_index] {
                return *type_classes[type_index].get_or_insert_with(|| keys.intern((name, None)));
            }
            let name = match plain.next_if(|(object, _)| *object == node) {
                Some(&(_, layout)) => layout_names[layout as usize],
                None => *own_names
                    .entry(graph.names[node])
                    .or_insert_with(|| names.intern(&without_attributes(graph.name(node)))),
            };
            let location = location.filter(|_| graph.kind(node) == NodeKind::Object);
            keys.intern((name, location.map(|at| (at.script_id, at.line, at.column))))
        };
        let of_node = graph.nodes().map(classify).collect();
        let has_size = graph.nodes().map(|node| graph.size(node) > 0).collect();
        Self {
            names,
            keys: keys.values,
            of_node,
            has_size,
            members: OnceLock::new(),
            shapes,
        }
    }

    pub fn of(&self, node: NodeId) -> ClassId {
        self.of_node[node]
    }

    pub fn name(&self, class: ClassId) -> &str {
        &self.names[self.keys[class].0]
    }

    /// What makes a class the same in two snapshots of one process.
    pub(super) fn key(&self, class: ClassId) -> (&str, Option<Position>) {
        (self.name(class), self.keys[class].1)
    }

    /// Nodes of size 0 are members of no class.
    pub fn members(&self, class: ClassId) -> &[NodeId] {
        let pairs = self.all_members().map(|node| (self.of(node).index(), node));
        self.members
            .get_or_init(|| Buckets::new(self.keys.len(), pairs))
            .get(class.index())
    }

    pub(super) fn all_members(&self) -> impl Iterator<Item = NodeId> + Clone {
        self.of_node.ids().filter(|&node| self.has_size[node])
    }
}

/// `None` for the types whose nodes are classed by their own name.
fn name_of_type(graph: &Graph, index: usize) -> Option<String> {
    let name = &graph.type_names[index];
    Some(match graph.type_kinds[index] {
        _ if graph.is_dart => name.clone(),
        NodeKind::Object | NodeKind::Native => return None,
        NodeKind::Hidden => "(system)".to_owned(),
        NodeKind::Code => "(compiled code)".to_owned(),
        NodeKind::Closure => "Function".to_owned(),
        NodeKind::RegExp => "RegExp".to_owned(),
        _ => format!("({name})"),
    })
}

/// `Detached <div id="a">` becomes `Detached <div>`.
fn without_attributes(name: &str) -> Cow<'_, str> {
    let tag = name.strip_prefix(detached::PREFIX).unwrap_or(name);
    match tag.find(' ').filter(|_| tag.starts_with('<')) {
        Some(space) => Cow::Owned(format!("{}>", &name[..name.len() - tag.len() + space])),
        None => Cow::Borrowed(name),
    }
}

/// All but the retained sizes.
pub(super) fn own_totals(heap: &Heap) -> IdVec<ClassId, ClassTotals> {
    let classes = heap.classes();
    let mut totals = IdVec::filled(ClassTotals::default(), classes.keys.len());
    for node in classes.all_members() {
        let class: &mut ClassTotals = &mut totals[classes.of(node)];
        class.count += 1;
        class.self_bytes += heap.graph.size(node);
        class.distance = class.distance.into_iter().chain(heap.distance(node)).min();
        class.sample.get_or_insert(node);
    }
    totals
}

/// Counts only the members that have no other member above them in the dominator tree.
pub(super) fn add_retained_sizes(heap: &Heap, totals: &mut IdVec<ClassId, ClassTotals>) {
    let (classes, retention) = (heap.classes(), heap.retention());
    let mut covered_until = IdVec::filled(0, totals.len());
    for (place, (node, subtree_end)) in (0..).zip(retention.preorder()) {
        let class = classes.of(node);
        if place >= covered_until[class] && classes.has_size[node] {
            totals[class].retained_bytes += retention.retained(node);
            covered_until[class] = subtree_end;
        }
    }
}
