//! The objects of a snapshot that are of one of V8's instance types.
//!
//! A snapshot names no instance types, and merges some: all flat strings are one, as are all closures. A backing store
//! is represented by the object that it belongs to, which is what a programmer can change.

use std::sync::LazyLock;

use super::{EdgeKind, Graph, Heap, NodeId, NodeKind};
use crate::base::{HashMap, HashSet, Patterns};

/// The classes whose objects have an instance type of their own, as do those of their subclasses.
const BUILT_IN_CLASSES: [&str; 13] = [
    "Array",
    "ArrayBuffer",
    "DataView",
    "Date",
    "Error",
    "Map",
    "Promise",
    "RegExp",
    "Set",
    "TypedArray",
    "WeakMap",
    "WeakRef",
    "WeakSet",
];
/// Ends a circle of prototypes in a damaged file.
const LONGEST_PROTOTYPE_CHAIN: usize = 64;

#[derive(Clone, Copy)]
enum TypeSign {
    Kind(NodeKind),
    /// A type of node that no other rule needs, by its name in the file.
    NodeType(&'static str),
    /// The object's prototype chain has the built-in class that the type is named after.
    BuiltInClass,
    /// V8's own data, by the name of its node after `system / `.
    System(&'static str),
    /// The same, where the type is named after the node.
    NamedAfterNode,
    ArrayElements,
    ObjectElements,
    PropertyArray,
    PropertyDictionary,
    Table {
        is_weak: bool,
    },
    ScriptSource,
}

/// The first pattern that a type's name matches wins.
static SIGNS: LazyLock<Patterns<TypeSign>> = LazyLock::new(|| {
    Patterns::new([
        (
            TypeSign::ArrayElements,
            "^ARRAY_(DICTIONARY_)?ELEMENTS|^FIXED_DOUBLE_ARRAY|^COW_ARRAY",
        ),
        (TypeSign::ObjectElements, "^OBJECT_(DICTIONARY_)?ELEMENTS"),
        (TypeSign::PropertyArray, "^(OBJECT_)?PROPERTY_ARRAY"),
        (
            TypeSign::PropertyDictionary,
            "^OBJECT_PROPERTY_DICTIONARY|^NAME_DICTIONARY",
        ),
        (
            TypeSign::Table { is_weak: false },
            "^JS_COLLECTION_TABLE|^ORDERED_HASH_",
        ),
        (TypeSign::Table { is_weak: true }, "^EPHEMERON_HASH_TABLE"),
        (TypeSign::ScriptSource, "^SCRIPT_SOURCE_"),
        (TypeSign::Kind(NodeKind::ConcatenatedString), "^CONS_"),
        (TypeSign::Kind(NodeKind::SlicedString), "^SLICED_"),
        (
            TypeSign::Kind(NodeKind::String),
            "STRING_TYPE$|^STRING_EXTERNAL_",
        ),
        (
            TypeSign::Kind(NodeKind::Closure),
            "^JS_.*FUNCTION_TYPE|_CONSTRUCTOR_TYPE$",
        ),
        (TypeSign::NodeType("number"), "^HEAP_NUMBER"),
        (TypeSign::NodeType("symbol"), "^SYMBOL_TYPE"),
        (TypeSign::NodeType("bigint"), "^BIG_?INT"),
        (TypeSign::System("Context"), "CONTEXT_TYPE$"),
        (TypeSign::System("Map"), "^MAP_"),
        (
            TypeSign::System("DescriptorArray"),
            "DESCRIPTOR_ARRAY_TYPE$",
        ),
        (TypeSign::System("JSProxy"), "^JS_PROXY_"),
        (TypeSign::BuiltInClass, "^JS_"),
        (TypeSign::NamedAfterNode, ""),
    ])
});

pub struct Instance {
    /// For a backing store, its owner.
    pub object: NodeId,
    /// Of the instance itself.
    pub bytes: u64,
}

impl Heap {
    /// Empty if the snapshot does not tell this type from others.
    pub fn instances_of(&self, type_name: &str) -> Vec<Instance> {
        let Some(sign) = SIGNS.kind_of(type_name) else {
            return Vec::new();
        };
        let mut finder = InstanceFinder {
            graph: &self.graph,
            bare_name: type_name
                .trim_start_matches("JS_")
                .trim_end_matches("_TYPE")
                .replace('_', ""),
            class_by_prototype: HashMap::new(),
        };
        // Several arrays can share their elements until one is written to.
        let mut counted = HashSet::new();
        let mut instances = Vec::new();
        for object in self.graph.nodes() {
            if let Some(instance) = finder.instance_at(object, sign)
                && (instance == object || counted.insert(instance))
            {
                instances.push(Instance {
                    object,
                    bytes: self.graph.file_size(instance),
                });
            }
        }
        instances
    }
}

struct InstanceFinder<'a> {
    graph: &'a Graph,
    /// `WEAKMAP` for `JS_WEAK_MAP_TYPE`.
    bare_name: String,
    class_by_prototype: HashMap<NodeId, &'static str>,
}

impl InstanceFinder<'_> {
    /// The node itself, or the store that it owns.
    fn instance_at(&mut self, node: NodeId, sign: TypeSign) -> Option<NodeId> {
        let graph = self.graph;
        let itself_if = |is_instance: bool| is_instance.then_some(node);
        let store = |name| graph.follow(node, EdgeKind::Internal, name);
        let is_dictionary = |store: &NodeId| graph.kind(*store) == NodeKind::Array;
        match sign {
            TypeSign::Kind(kind) => itself_if(graph.kind(node) == kind),
            TypeSign::NodeType(name) => itself_if(graph.type_name(node) == name),
            TypeSign::System(name) => itself_if(system_name(graph, node)? == name),
            TypeSign::NamedAfterNode => {
                itself_if(system_name(graph, node)?.eq_ignore_ascii_case(&self.bare_name))
            }
            TypeSign::BuiltInClass => itself_if(
                self.built_in_class(node)?
                    .eq_ignore_ascii_case(&self.bare_name),
            ),
            TypeSign::ArrayElements if self.built_in_class(node)? == "Array" => store("elements"),
            TypeSign::ObjectElements if self.built_in_class(node)? == "Object" => store("elements"),
            TypeSign::PropertyArray => store("properties").filter(|store| !is_dictionary(store)),
            TypeSign::PropertyDictionary => store("properties").filter(is_dictionary),
            TypeSign::Table { is_weak }
                if self.built_in_class(node)?.starts_with("Weak") == is_weak =>
            {
                store("table")
            }
            TypeSign::ScriptSource if graph.kind(node) == NodeKind::Code => store("source"),
            _ => None,
        }
    }

    /// `Object` for an ordinary object, and `None` for what is no object.
    fn built_in_class(&mut self, node: NodeId) -> Option<&'static str> {
        let graph = self.graph;
        let is_object = matches!(graph.kind(node), NodeKind::Object | NodeKind::RegExp);
        if !is_object || system_name(graph, node).is_some() {
            return None;
        }
        let prototype_of = |&object: &NodeId| graph.follow(object, EdgeKind::Property, "__proto__");
        let Some(prototype) = prototype_of(&node) else {
            return Some("Object");
        };
        Some(self.class_by_prototype.entry(prototype).or_insert_with(|| {
            let chain =
                std::iter::successors(Some(prototype), prototype_of).take(LONGEST_PROTOTYPE_CHAIN);
            let constructors = chain
                .filter_map(|prototype| graph.follow(prototype, EdgeKind::Property, "constructor"));
            let mut built_in =
                constructors.filter(|&constructor| graph.location(constructor).is_none());
            let listed = |constructor| {
                BUILT_IN_CLASSES
                    .into_iter()
                    .find(|&name| name == graph.name(constructor))
            };
            built_in.find_map(listed).unwrap_or("Object")
        }))
    }
}

fn system_name(graph: &Graph, node: NodeId) -> Option<&str> {
    if graph.is_string(node) {
        return None;
    }
    graph
        .name(node)
        .strip_prefix("system / ")?
        .split(" / ")
        .next()
}
