//! Classes: the rows of DevTools' summary.

use std::borrow::Cow;
use std::iter::Peekable;
use std::slice;
use std::sync::OnceLock;

use super::dominator_tree::DominatorTree;
use super::graph::NodeLocation;
use super::plain_objects::{PlainObject, PlainObjects, PlainShape};
use super::{Graph, Heap, NodeId, NodeKind, detached};
use crate::base::{Buckets, HashMap, Id, IdVec, Interner, Strings, Sym, define_id};

define_id! {
    /// A class name and, for objects, their constructor's position. So one name can have several.
    ClassId
}

/// What tells classes apart. The name is a `Sym` within one snapshot, and text when two are compared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ClassKey<Name> {
    pub name: Name,
    constructor: Option<ConstructorStart>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ConstructorStart {
    script_id: u32,
    line: u32,
    column: u32,
}

pub struct Classes {
    names: Strings,
    keys: IdVec<ClassId, ClassKey<Sym>>,
    of_node: IdVec<NodeId, ClassId>,
    /// Nodes of size 0 have a class, but are not counted as its members.
    is_member: IdVec<NodeId, bool>,
    members: OnceLock<Buckets<NodeId>>,
    pub(super) shapes: Vec<PlainShape>,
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
    pub(super) fn new(graph: &Graph, shapes: Option<&[PlainShape]>) -> Self {
        let plain = PlainObjects::new(graph);
        let shapes = match shapes {
            Some(shapes) => shapes.to_vec(),
            None => plain.shapes(graph),
        };
        let mut classifier = NodeClassifier::new(graph, &plain, &shapes);
        let of_node = graph
            .nodes()
            .map(|node| classifier.classify(node))
            .collect();
        Self {
            names: classifier.names,
            keys: classifier.keys.values,
            of_node,
            is_member: graph.nodes().map(|node| graph.size(node) > 0).collect(),
            members: OnceLock::new(),
            shapes,
        }
    }

    pub fn of(&self, node: NodeId) -> ClassId {
        self.of_node[node]
    }

    pub fn name(&self, class: ClassId) -> &str {
        &self.names[self.keys[class].name]
    }

    /// What makes the node's class the same in two snapshots of one process.
    pub(super) fn identity_of(&self, node: NodeId) -> ClassKey<&str> {
        let class = self.of(node);
        ClassKey {
            name: self.name(class),
            constructor: self.keys[class].constructor,
        }
    }

    /// Nodes of size 0 are members of no class.
    pub fn members(&self, class: ClassId) -> &[NodeId] {
        let by_class = self.members.get_or_init(|| {
            let pairs = self.all_members().map(|node| (self.of(node).index(), node));
            Buckets::new(self.keys.len(), pairs)
        });
        by_class.get(class.index())
    }

    pub(super) fn all_members(&self) -> impl Iterator<Item = NodeId> + Clone {
        self.of_node.ids().filter(|&node| self.is_member[node])
    }
}

/// Finds each node's class. It must be given every node in file order: plain objects and locations are sorted by node,
/// and it steps through them instead of searching.
struct NodeClassifier<'a> {
    graph: &'a Graph,
    names: Strings,
    keys: Interner<ClassId, ClassKey<Sym>>,
    /// By node type. `None` for the types whose nodes are classed by their own name.
    name_of_type: Vec<Option<Sym>>,
    /// By node type, once a node of it has been met. It spares most nodes a look-up in `keys`.
    class_of_type: Vec<Option<ClassId>>,
    /// The same for each list of a plain object's properties.
    class_of_property_list: Vec<Option<ClassId>>,
    name_of_property_list: Vec<Sym>,
    /// From a string of the graph to one of `names`.
    name_of_node_name: HashMap<Sym, Sym>,
    plain_objects: Peekable<slice::Iter<'a, PlainObject>>,
    locations: Peekable<slice::Iter<'a, NodeLocation>>,
}

impl<'a> NodeClassifier<'a> {
    fn new(graph: &'a Graph, plain: &'a PlainObjects, shapes: &[PlainShape]) -> Self {
        let mut names = Strings::default();
        let name_of_property_list: Vec<_> = plain
            .class_names(graph, shapes)
            .into_iter()
            .map(|name| names.intern(name))
            .collect();
        let types = graph.type_names.len();
        let name_of_type = (0..types)
            .map(|index| class_name_of_type(graph, index).map(|name| names.intern(&name)))
            .collect();
        Self {
            graph,
            names,
            keys: Interner::default(),
            name_of_type,
            class_of_type: vec![None; types],
            class_of_property_list: vec![None; name_of_property_list.len()],
            name_of_property_list,
            name_of_node_name: HashMap::new(),
            plain_objects: plain.objects.iter().peekable(),
            locations: graph.locations.iter().peekable(),
        }
    }

    #[inline]
    fn classify(&mut self, node: NodeId) -> ClassId {
        let location = self.take_location(node);
        let node_type = usize::from(self.graph.types[node]);
        if let Some(name) = self.name_of_type[node_type] {
            let key = ClassKey {
                name,
                constructor: None,
            };
            return *self.class_of_type[node_type].get_or_insert_with(|| self.keys.intern(key));
        }
        let constructor = match location {
            Some(location) if self.graph.kind(node) == NodeKind::Object => Some(ConstructorStart {
                script_id: location.script_id,
                line: location.line,
                column: location.column,
            }),
            _ => None,
        };
        let Some(plain) = self.plain_objects.next_if(|plain| plain.node == node) else {
            let name = self.own_class_name(node);
            return self.keys.intern(ClassKey { name, constructor });
        };
        let list = plain.property_list as usize;
        let name = self.name_of_property_list[list];
        let mut intern = || self.keys.intern(ClassKey { name, constructor });
        match constructor {
            Some(_) => intern(),
            None => *self.class_of_property_list[list].get_or_insert_with(intern),
        }
    }

    /// Steps past the node's locations. If the file gives it several, the last counts.
    #[inline]
    fn take_location(&mut self, node: NodeId) -> Option<&'a NodeLocation> {
        let mut last = None;
        while let Some(location) = self.locations.next_if(|location| location.node == node) {
            last = Some(location);
        }
        last
    }

    #[inline]
    fn own_class_name(&mut self, node: NodeId) -> Sym {
        let graph = self.graph;
        *self
            .name_of_node_name
            .entry(graph.names[node])
            .or_insert_with(|| self.names.intern(&without_attributes(graph.name(node))))
    }
}

/// `None` for the types whose nodes are classed by their own name.
fn class_name_of_type(graph: &Graph, index: usize) -> Option<String> {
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
    if tag.starts_with('<')
        && let Some(space) = tag.find(' ')
    {
        let prefix_len = name.len() - tag.len();
        return Cow::Owned(format!("{}>", &name[..prefix_len + space]));
    }
    Cow::Borrowed(name)
}

/// Each class's totals, but for the retained sizes, which need the dominators.
pub(super) fn own_totals(heap: &Heap) -> IdVec<ClassId, ClassTotals> {
    let classes = heap.classes();
    let mut totals = IdVec::filled(ClassTotals::default(), classes.keys.len());
    for node in classes.all_members() {
        let class: &mut ClassTotals = &mut totals[classes.of(node)];
        class.count += 1;
        class.self_bytes += heap.graph.size(node);
        if let Some(distance) = heap.distance(node) {
            let nearest = class.distance.unwrap_or(distance);
            class.distance = Some(nearest.min(distance));
        }
        class.sample.get_or_insert(node);
    }
    totals
}

/// The members that have no other of their class above them in the dominator tree. Only they count for its retained size.
pub(super) fn topmost_members(classes: &Classes, tree: &DominatorTree) -> Vec<NodeId> {
    // By class: where the run of its last topmost member ends. Members before that place are below that member.
    let mut covered_until = IdVec::filled(0, classes.keys.len());
    let mut topmost = Vec::new();
    for (place, run) in (0..).zip(tree.preorder()) {
        let class = classes.of(run.node);
        if place >= covered_until[class] && classes.is_member[run.node] {
            topmost.push(run.node);
            covered_until[class] = run.end;
        }
    }
    topmost
}
