//! Made-up files of extreme shape, in any size.

use std::fmt::Write;

const LOG_HEAD: &str = "v8-version,13,6,0,0,0\ncode-creation,JS,9,1,0x100,8,f /app.js:1:1,0x1,~\n\
                        map-create,1,0x8\nmap,InitialMap,1,0x0,0x8,0x100,1,5,,Wide\n";

/// The distance between two maps' addresses.
const MAP_BYTES: usize = 72;

/// About as many as have objects in a real heap.
const INSTANCE_TYPES: usize = 150;

const SNAPSHOT_META: &str = r#"{"node_fields":["type","name","id","self_size","edge_count"],"node_types":[["synthetic","object"]],
        "edge_fields":["type","name_or_index","to_node"],"edge_types":[["shortcut","property"]]}"#;
const SNAPSHOT_STRINGS: &str = r#"["","global","Item","link"]"#;
/// An edge gives its target as an offset into the nodes' fields.
const NODE_FIELDS: usize = 5;
/// Node 0 is the root.
const GLOBAL: usize = 1;
const FIRST_ITEM: usize = 2;

/// One map with `count` children, all of which one site has seen.
pub fn wide_log(count: usize) -> String {
    let mut log = LOG_HEAD.to_owned();
    for nth in 1..=count {
        let map = 8 + MAP_BYTES * nth;
        writeln!(log, "map-create,{nth},{map:#x}").unwrap();
        writeln!(log, "map,Transition,{nth},0x8,{map:#x},0x100,2,3,,p{nth}").unwrap();
        writeln!(log, "LoadIC,0x100,{nth},3,5,N,N,{map:#x},id,,").unwrap();
    }
    log
}

/// `count` collections, in each of which every type has grown.
pub fn object_statistics(count: usize) -> String {
    let mut text = String::new();
    for id in 1..=count {
        let start = format!(r#"{{ "isolate": "0x1", "id": {id}, "key": "live", "type""#);
        writeln!(text, r#"{start}: "gc_descriptor", "time": {id} }}"#).unwrap();
        for nth in 1..=INSTANCE_TYPES {
            let objects = id + nth;
            let bytes = objects * 32;
            writeln!(
                text,
                r#"{start}: "instance_type_data", "instance_type": {nth}, "instance_type_name": "JS_{nth}_TYPE", "overall": {bytes}, "count": {objects}, "over_allocated": 0, "histogram": [ {objects} ],"over_allocated_histogram": [ 0 ] }}"#
            )
            .unwrap();
        }
    }
    text
}

/// An object with `count` children.
pub fn wide_heap(count: usize) -> String {
    let items = FIRST_ITEM..FIRST_ITEM + count;
    snapshot(count, |node| match node {
        GLOBAL => items.clone().collect(),
        _ => Vec::new(),
    })
}

/// A doubly linked list of `count` objects.
pub fn deep_heap(count: usize) -> String {
    let items = FIRST_ITEM..FIRST_ITEM + count;
    snapshot(count, |node| {
        let mut neighbours = vec![node + 1, node - 1];
        neighbours.retain(|neighbour| items.contains(neighbour));
        neighbours
    })
}

/// The root, the global object and `count` items. `targets_of` gives the nodes that a node refers to.
fn snapshot(count: usize, targets_of: impl Fn(usize) -> Vec<usize>) -> String {
    let node_count = FIRST_ITEM + count;
    // The root, and its shortcut to the global object.
    let mut nodes = "0,0,1,0,1".to_owned();
    let mut edges = "0,1,5".to_owned();
    let mut edge_count = 1;
    for node in GLOBAL..node_count {
        let name = if node == GLOBAL { 1 } else { 2 };
        let id = 2 * node + 1;
        let size = 16 + node % 64;
        let targets = targets_of(node);
        write!(nodes, "\n,1,{name},{id},{size},{}", targets.len()).unwrap();
        for target in targets {
            write!(edges, "\n,1,3,{}", NODE_FIELDS * target).unwrap();
            edge_count += 1;
        }
    }
    let header = format!(
        r#"{{"meta":{SNAPSHOT_META},"node_count":{node_count},"edge_count":{edge_count}}}"#
    );
    format!(
        r#"{{"snapshot":{header},"nodes":[{nodes}],"edges":[{edges}],"strings":{SNAPSHOT_STRINGS}}}"#
    )
}
