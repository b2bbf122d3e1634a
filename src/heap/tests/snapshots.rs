//! Small snapshots, written as lists of nodes and edges.
//!
//! A node is `id type size name`, with `!` after the type of a detached one. An edge is `from type name to`, where
//! `from` and `to` are ids. Within a word, `_` stands for a space and `__` for an underscore.

use serde_json::{Value, json};

use super::Program;
use crate::testing::report;

const NODE_TYPES: [&str; 10] = [
    "hidden",
    "array",
    "string",
    "object",
    "closure",
    "native",
    "synthetic",
    "concatenated string",
    "novel",
    "ArtificialRoot",
];
const EDGE_TYPES: [&str; 7] = [
    "context", "element", "property", "internal", "hidden", "shortcut", "weak",
];
pub(super) const NODE_FIELDS: [&str; 6] = [
    "type",
    "name",
    "id",
    "self_size",
    "edge_count",
    "detachedness",
];
const DETACHED: u64 = 2;

pub const TIMELINE: &str = r#"{"snapshot":{"meta":{"node_fields":["type","name","id","self_size","edge_count","trace_node_id"],"node_types":[["object"]],
        "edge_fields":[],"edge_types":[],"trace_function_info_fields":["name","script_name","line","column"]},
        "node_count":3,"edge_count":0,"trace_function_count":1},"nodes":[0,0,1,0,0,0, 0,0,2,10,0,2, 0,0,3,5,0,3],
        "trace_function_infos":[0,0,0,0, 1,2,4,9],"trace_tree":[1,0,0,0,[2,1,1,10,[3,1,1,5,[]]]],"strings":["","make","/a.js"]}"#;

pub(super) struct NodeLine {
    pub id: u64,
    pub node_type: String,
    pub detachedness: u64,
    pub size: u64,
    pub name: String,
}

impl NodeLine {
    fn parse(line: &str) -> Self {
        let [id, node_type, size, name] = words(line);
        Self {
            id: id.parse().unwrap(),
            node_type: node_type.trim_end_matches('!').to_owned(),
            detachedness: if node_type.ends_with('!') {
                DETACHED
            } else {
                0
            },
            size: size.parse().unwrap(),
            name,
        }
    }
}

pub(super) struct EdgeLine {
    pub from: u64,
    pub edge_type: String,
    pub name: String,
    pub to: u64,
}

impl EdgeLine {
    fn parse(line: &str) -> Self {
        let [from, edge_type, name, to] = words(line);
        Self {
            from: from.parse().unwrap(),
            edge_type,
            name,
            to: to.parse().unwrap(),
        }
    }

    fn record(&self, nodes: &[NodeLine], strings: &mut Vec<String>) -> [u64; 3] {
        let edge_type = EDGE_TYPES.iter().position(|name| *name == self.edge_type);
        let name_or_index = if self.edge_type == "element" {
            self.name.parse().unwrap()
        } else {
            intern(strings, &self.name)
        };
        let target = nodes.iter().position(|node| node.id == self.to);
        let to_node = target.unwrap() * NODE_FIELDS.len();
        [edge_type.unwrap() as u64, name_or_index, to_node as u64]
    }
}

fn words(line: &str) -> [String; 4] {
    let unescape = |word: &str| {
        let parts: Vec<_> = word
            .split("__")
            .map(|part| part.replace('_', " "))
            .collect();
        parts.join("_")
    };
    let words: Vec<_> = line.split(' ').map(unescape).collect();
    words.try_into().unwrap()
}

/// The index of the text in the list, to which it is added if it is new.
fn intern(list: &mut Vec<String>, text: &str) -> u64 {
    if let Some(index) = list.iter().position(|known| known == text) {
        return index as u64;
    }
    list.push(text.to_owned());
    list.len() as u64 - 1
}

pub(super) fn snapshot(nodes: &[&str], edges: &[&str], locations: &[u64]) -> String {
    let nodes: Vec<_> = nodes.iter().copied().map(NodeLine::parse).collect();
    let edges: Vec<_> = edges.iter().copied().map(EdgeLine::parse).collect();
    snapshot_of(&nodes, &edges, locations)
}

/// The first node is the root. The file also has a member that the reader does not know, and must skip.
pub(super) fn snapshot_of(nodes: &[NodeLine], edges: &[EdgeLine], locations: &[u64]) -> String {
    let mut types = NODE_TYPES.map(String::from).to_vec();
    let mut strings = Vec::new();
    let mut node_values = Vec::new();
    let mut edge_values = Vec::new();
    for node in nodes {
        let own_edges: Vec<_> = edges.iter().filter(|edge| edge.from == node.id).collect();
        node_values.extend([
            intern(&mut types, &node.node_type),
            intern(&mut strings, &node.name),
            node.id,
            node.size,
            own_edges.len() as u64,
            node.detachedness,
        ]);
        for edge in own_edges {
            edge_values.extend(edge.record(nodes, &mut strings));
        }
    }
    let meta = json!({
        "node_fields": NODE_FIELDS,
        "node_types": [types],
        "edge_fields": ["type", "name_or_index", "to_node"],
        "edge_types": [EDGE_TYPES],
        "location_fields": ["object_index", "script_id", "line", "column"],
    });
    let header = json!({"meta": meta, "node_count": nodes.len(), "edge_count": edges.len()});
    format!(
        r#"{{"snapshot":{header},"nodes":{},"edges":{},"locations":{},"novel":[{{"a":"]"}}],"strings":{}}}"#,
        json!(node_values),
        json!(edge_values),
        json!(locations),
        json!(strings)
    )
}

/// Adds a root, and `global` with the id 2.
pub fn page(nodes: &[&str], edges: &[&str]) -> String {
    snapshot(
        &[&["1 synthetic 0 ", "2 object 1 global"], nodes].concat(),
        &[&["1 shortcut global 2"], edges].concat(),
        &[],
    )
}

/// Objects of one class, with the ids 101, 103 and so on. Two such snapshots of one class are of one process.
pub fn process_holding(class: &str, count: u64) -> String {
    let mut nodes = Vec::new();
    let mut edges = Vec::new();
    for index in 0..count {
        let id = 101 + 2 * index;
        nodes.push(format!("{id} object 10 {class}"));
        edges.push(format!("2 property item{index} {id}"));
    }
    let nodes: Vec<_> = nodes.iter().map(String::as_str).collect();
    let edges: Vec<_> = edges.iter().map(String::as_str).collect();
    page(&nodes, &edges)
}

/// A Dart profile of one function, given the node for its machine code, which has the id 43.
pub fn dart(instructions: &str) -> String {
    let nodes = [
        "6 ArtificialRoot 7 root",
        "9 Library 10 package:shop/cart.dart",
        "17 Class 20 __Cart@123",
        "25 Function 30 total",
        "33 Code 40 total",
        instructions,
        "46 Field 0 gone",
        "49 Null 0 null",
    ];
    let edges = [
        "6 element 0 33",
        "33 property owner__ 25",
        "33 property <instructions> 43",
        "25 property owner__ 17",
        "17 property library__ 9",
        "25 property data__ 46",
        "25 property :replacement__data__ 49",
    ];
    snapshot(&nodes, &edges, &[])
}

/// Small files for the mutation tests.
pub fn samples() -> Vec<String> {
    let nodes = [
        "3 object 16 Object",
        "4 array 8 ",
        "5 concatenated_string 32 ",
        "6 string 16 a",
        "7 native! 8 <p>",
        "8 closure 8 f",
    ];
    let edges = [
        "2 property a 3",
        "3 internal elements 4",
        "4 element 0 5",
        "5 internal first 6",
        "5 internal second 6",
        "3 property p 7",
        "7 weak w 8",
        "8 context c 3",
    ];
    vec![
        page(&nodes, &edges),
        dart("43 (RO)_Instructions 500 total"),
        TIMELINE.to_owned(),
        Program::sample(),
        orders_with_maps(),
    ]
}

/// The named columns of the object with this id.
pub fn object(heap: &str, id: u64, keys: &[&str]) -> Value {
    let rows = report("objects", heap, &[&["id"], keys].concat());
    let row = rows.as_array().unwrap().iter().find(|row| row[0] == id);
    let cells = row.unwrap().as_array().unwrap();
    Value::from(&cells[1..])
}

/// `main` uses a map, and has a function of `library` inlined.
pub fn dart_with_constant(library: &str) -> String {
    let library = format!("57 Library 1 {library}");
    let nodes = [
        "6 ArtificialRoot 0 root",
        "9 Library 1 package:shop/main.dart",
        "17 Function 1 main",
        "25 Code 1 main",
        "33 ObjectPool 1 shared",
        "41 Map 897 cities",
        "49 CanonicalString 92 Oslo",
        &library,
        "65 Function 1 isCity",
        "73 Array 1 inlined",
        "81 ObjectPool 1 own",
        "89 Class 1 City",
        "97 CanonicalString 2 City",
    ];
    let edges = [
        "6 element 0 33",
        "6 element 1 49",
        "33 element 0 41",
        "33 element 1 25",
        "25 property owner__ 17",
        "25 property object__pool__ 81",
        "25 property inlined__id__to__function__ 73",
        "17 property owner__ 9",
        "41 element 0 49",
        "65 property owner__ 57",
        "73 element 0 65",
        "81 element 0 41",
        "41 element 1 89",
        "89 property library__ 57",
        "89 property name__ 97",
        "6 element 2 97",
    ];
    snapshot(&nodes, &edges, &[])
}

/// `Order` has three objects with `id`, two with `id, units` and one in dictionary mode. One more with `id, units` is
/// frozen. The first two of its maps share their descriptors.
pub fn orders_with_maps() -> String {
    let nodes = [
        "10 object_shape 72 system_/_Map",
        "11 object_shape 72 system_/_Map",
        "12 object_shape 72 system_/_Map",
        "13 object_shape 72 system_/_Map",
        "14 object_shape 72 system_/_Map",
        "20 object_shape 48 system_/_DescriptorArray",
        "21 object_shape 48 system_/_DescriptorArray",
        "30 string 16 id",
        "31 string 16 units",
        "32 array 256 (object_properties)",
        "41 object 32 Order",
        "42 object 32 Order",
        "43 object 32 Order",
        "44 object 40 Order",
        "45 object 40 Order",
        "46 object 40 Order",
        "47 object 24 Order",
    ];
    let edges = [
        "11 internal back__pointer 10",
        "12 internal back__pointer 11",
        "13 internal back__pointer 12",
        "11 internal descriptors 20",
        "12 internal descriptors 20",
        "13 internal descriptors 21",
        "20 internal 0 30",
        "20 internal 3 31",
        "21 internal 0 30",
        "21 internal 3 31",
        "41 internal map 11",
        "42 internal map 11",
        "43 internal map 11",
        "44 internal map 12",
        "45 internal map 12",
        "46 internal map 13",
        "47 internal properties 32",
        "47 internal map 14",
        "2 element 0 41",
        "2 element 1 42",
        "2 element 2 43",
        "2 element 3 44",
        "2 element 4 45",
        "2 element 5 46",
        "2 element 6 47",
    ];
    page(&nodes, &edges)
}
