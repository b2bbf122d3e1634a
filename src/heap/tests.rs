use serde_json::{Value, json};

use crate::testing::{load, report, report_against, try_load};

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

/// Nodes are `id type size name`, with `!` after a detached one's type. Edges are `from type name to`. `_` is a space.
fn snapshot(nodes: &[&str], edges: &[&str]) -> String {
    let words = |line: &&str| {
        line.split(' ')
            .map(|word| {
                word.replace("__", "\0")
                    .replace('_', " ")
                    .replace('\0', "_")
            })
            .collect::<Vec<_>>()
    };
    let (nodes, edges): (Vec<_>, Vec<_>) = (
        nodes.iter().map(words).collect(),
        edges.iter().map(words).collect(),
    );
    let mut types: Vec<_> = NODE_TYPES.map(String::from).into();
    let (mut strings, mut node_values, mut edge_values) = (Vec::new(), Vec::new(), Vec::new());
    let place = |list: &mut Vec<String>, text: &str| {
        list.iter()
            .position(|known| known == text)
            .unwrap_or_else(|| {
                list.push(text.to_owned());
                list.len() - 1
            }) as u64
    };
    for node in &nodes {
        let own: Vec<_> = edges.iter().filter(|edge| edge[0] == node[0]).collect();
        let (kind, name) = (
            place(&mut types, node[1].trim_end_matches('!')),
            place(&mut strings, &node[3]),
        );
        node_values.extend([
            kind,
            name,
            node[0].parse().unwrap(),
            node[2].parse().unwrap(),
            own.len() as u64,
            2 * u64::from(node[1].ends_with('!')),
        ]);
        for edge in own {
            let label = if edge[1] == "element" {
                edge[2].parse().unwrap()
            } else {
                place(&mut strings, &edge[2])
            };
            let (kind, target) = (
                EDGE_TYPES.iter().position(|kind| *kind == edge[1]),
                nodes.iter().position(|node| node[0] == edge[3]),
            );
            edge_values.extend([kind.unwrap() as u64, label, 6 * target.unwrap() as u64]);
        }
    }
    let meta = json!({
        "node_fields": ["type", "name", "id", "self_size", "edge_count", "detachedness"], "node_types": [types],
        "edge_fields": ["type", "name_or_index", "to_node"], "edge_types": [EDGE_TYPES],
    });
    let header = json!({"meta": meta, "node_count": nodes.len(), "edge_count": edges.len()});
    format!(
        r#"{{"snapshot":{header},"nodes":{},"edges":{},"novel":[{{"a":"]"}}],"strings":{}}}"#,
        json!(node_values),
        json!(edge_values),
        json!(strings)
    )
}

/// Adds a root, and `global` with the id 2.
fn page(nodes: &[&str], edges: &[&str]) -> String {
    snapshot(
        &[&["1 synthetic 0 ", "2 object 1 global"], nodes].concat(),
        &[&["1 shortcut global 2"], edges].concat(),
    )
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
    ]
}

/// The named columns of the object with this id.
fn object(heap: &str, id: u64, keys: &[&str]) -> Value {
    let rows = report("objects", heap, &[&["id"], keys].concat());
    Value::from(
        &rows
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row[0] == id)
            .unwrap()
            .as_array()
            .unwrap()[1..],
    )
}

#[test]
fn a_backing_store_counts_with_its_only_holder() {
    let nodes = [
        "3 object 16 Array",
        "4 array 100 ",
        "5 array 50 ",
        "6 object 16 Other",
    ];
    let heap = page(
        &nodes,
        &[
            "2 property a 3",
            "2 property b 6",
            "3 internal elements 4",
            "3 internal shared 5",
            "6 internal shared 5",
        ],
    );
    assert_eq!(
        [3, 4, 5].map(|id| object(&heap, id, &["self_bytes"])),
        [json!([116]), json!([0]), json!([50])]
    );
}

#[test]
fn a_weak_edge_neither_reaches_nor_retains() {
    let heap = page(
        &["3 object 10 A", "4 object 20 B", "5 object 40 C"],
        &[
            "2 property a 3",
            "2 weak w 4",
            "3 property b 4",
            "2 weak w 5",
        ],
    );
    assert_eq!(
        [4, 5].map(|id| object(&heap, id, &["distance", "dominator_id"])),
        [json!([3, 3]), json!([null, 1])]
    );
}

#[test]
fn a_weak_map_s_value_is_retained_by_its_key_and_reached_after_both() {
    let pair = |from, nth| {
        format!(
            "{from} internal {nth}_/_part_of_key_(K_@3)_->_value_(V_@6)_pair_in_WeakMap_(table_@5) 6"
        )
    };
    let edges = [
        "2 property key 3",
        "2 property map 4",
        "4 internal table 5",
        &pair(3, 1),
        &pair(5, 7),
    ];
    let heap = page(
        &[
            "3 object 1 K",
            "4 object 1 WeakMap",
            "5 object 1 Table",
            "6 object 9 V",
        ],
        &edges,
    );
    assert_eq!(
        object(&heap, 6, &["distance", "dominator_id"]),
        json!([4, 3])
    );
}

#[test]
fn the_system_s_references_do_not_take_a_page_s_objects() {
    let heap = page(
        &["3 object 10 A", "4 synthetic 0 (GC_roots)", "5 object 1 B"],
        &[
            "2 property a 3",
            "1 element 1 4",
            "4 element 1 3",
            "4 element 2 5",
        ],
    );
    assert_eq!(
        [3, 5].map(|id| object(&heap, id, &["distance", "dominator_id"])),
        [json!([2, 2]), json!([null, 4])]
    );
}

#[test]
fn detachedness_spreads_over_native_nodes_and_tags_lose_their_attributes() {
    let heap = page(
        &["3 native! 8 <div_id=a>", "4 native 8 <p>", "5 object 8 A"],
        &["2 property a 3", "3 element 1 4", "3 property a 5"],
    );
    assert_eq!(
        [3, 4, 5].map(|id| object(&heap, id, &["class"])),
        [
            json!(["Detached <div>"]),
            json!(["Detached <p>"]),
            json!(["A"])
        ]
    );
}

#[test]
fn plain_objects_take_the_name_of_a_common_shape() {
    let edges = [
        "3 property id 2",
        "3 property a,b 2",
        "4 property id 2",
        "4 property a,b 2",
        "5 property a,b 2",
        "5 property x 2",
        "5 property id 2",
        "6 property x 2",
    ];
    let heap = page(
        &[
            "3 object 1 Object",
            "4 object 1 Object",
            "5 object 1 Object",
            "6 object 1 Object",
        ],
        &edges,
    );
    assert_eq!(
        [5, 6].map(|id| object(&heap, id, &["class"])),
        [json!(["{id, \"a,b\"}"]), json!(["Object"])]
    );
}

#[test]
fn a_class_s_retained_size_counts_nested_members_once() {
    let heap = page(
        &["3 object 10 Link", "4 object 10 Link", "5 string 5 a"],
        &[
            "2 property list 3",
            "3 property next 4",
            "4 property value 5",
        ],
    );
    assert_eq!(
        report("classes", heap, &["name", "count", "retained_bytes"]),
        json!([["global", 1, 26], ["Link", 2, 25], ["(string)", 1, 5]])
    );
}

#[test]
fn growth_goes_to_the_nearest_old_dominator_and_has_a_readable_path() {
    let (nodes, edges) = (
        ["3 object 16 Map", "4 object 8 Table"],
        ["2 property cache 3", "3 internal table 4"],
    );
    let after = page(
        &[&nodes[..], &["5 object 30 Session", "6 string 5 a"]].concat(),
        &[&edges[..], &["4 internal 7 5", "5 property token 6"]].concat(),
    );
    let rows = report_against(
        "growth",
        &after,
        page(&nodes, &edges),
        &["id", "added", "added_bytes", "path"],
    );
    assert_eq!(rows, json!([[4, 2, 35, "global.cache › table"]]));
    let heap = load(&after).capture.heaps[0].clone();
    assert_eq!(
        heap.path_text(heap.graph.node_with_id(6).unwrap()),
        "global.cache › table › Session.token"
    );
}

#[test]
fn an_object_that_changed_class_is_removed_and_added() {
    let [before, after] =
        ["3 native 8 <p>", "3 native! 8 <p>"].map(|node| page(&[node], &["2 property p 3"]));
    assert_eq!(
        report_against("classes", after, before, &["name", "added", "removed"]),
        json!([["Detached <p>", 1, 0], ["<p>", 0, 1]])
    );
}

#[test]
fn a_concatenation_duplicates_the_string_that_it_spells() {
    let nodes = [
        "3 string 24 ab",
        "4 concatenated_string 32 ",
        "5 string 16 a",
        "6 string 16 b",
        "7 concatenated_string 32 ",
        "8 string 0 ",
    ];
    let heap = page(
        &nodes,
        &[
            "4 internal first 5",
            "4 internal second 6",
            "7 internal first 3",
            "7 internal second 8",
        ],
    );
    assert_eq!(
        report(
            "duplicate-strings",
            heap,
            &["text", "count", "wasted_bytes"]
        ),
        json!([["ab", 2, 24]])
    );
}

#[test]
fn wide_numbers_unknown_types_and_lone_surrogates_are_read() {
    let heap =
        page(&["18446744073709551615 novel 5000000000 LONE"], &[]).replace("LONE", r"a\ud802\n");
    assert_eq!(
        object(&heap, u64::MAX, &["class", "self_bytes", "name"]),
        json!(["(novel)", 5_000_000_000_u64, "a\u{fffd}\n"])
    );
}

#[test]
fn an_inconsistent_snapshot_is_refused_with_the_place_and_the_cause() {
    let heap = page(&[], &[]);
    let cases = [
        (
            heap[..heap.find("\"edges\"").unwrap() - 4].to_owned(),
            "in `nodes`, near byte",
        ),
        (heap[..heap.len() - 1].to_owned(), "cut short"),
        (
            heap.replace("\"node_count\":2", "\"node_count\":3999999999"),
            "`nodes` holds 2, but the header declares 3,999,999,999",
        ),
        (
            heap.replace("\"edge_count\":1", "\"edge_count\":0"),
            "more edges than the header declares",
        ),
        (
            heap.replace("[5,1,6]", "[5,1,12]"),
            "edge 0 has type 5 and target 12",
        ),
        (
            heap.replace("[5,1,6]", "[5,9,6]"),
            "the name of edge 0 is out of range",
        ),
        (
            heap.replace("[5,1,6]", "[5,1]"),
            "ends in the middle of a record",
        ),
    ];
    for (damaged, cause) in cases {
        let message = format!("{:#}", try_load(damaged).err().unwrap());
        assert!(
            message.starts_with("test: ") && message.contains(cause),
            "{message}"
        );
    }
}

fn dart(instructions: &str) -> String {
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
    snapshot(&nodes, &edges)
}

#[test]
fn a_dart_program_s_bytes_add_up_at_every_level() {
    let expected = json!([
        ["package:shop", 0, 600],
        ["package:shop/cart.dart", 1, 600],
        ["_Cart", 2, 590],
        ["total", 3, 570],
        ["(its own data)", 3, 20],
        ["(its own data)", 2, 10],
        ["(unattributed)", 0, 7],
    ]);
    assert_eq!(
        report(
            "libraries",
            dart("43 (RO)_Instructions 500 total"),
            &["name", "depth", "bytes"]
        ),
        expected
    );
}

#[test]
fn dart_builds_are_compared_by_name_and_show_what_was_dropped() {
    let (new, old) = (
        dart("43 (RO)_Instructions 500 total"),
        dart("43 (RO)_Instructions 400 total"),
    );
    assert_eq!(
        report_against(
            "node-types",
            &new,
            old,
            &["type", "count_delta", "self_bytes_delta"]
        ),
        json!([["(RO) Instructions", 0, 100]])
    );
    assert_eq!(
        report("dropped", &new, &["name", "edge", "replacement"]),
        json!([["gone", "data_", "null"]])
    );
    assert_eq!(
        report("id-spaces", &new, &["space", "self_bytes"]),
        json!([["isolate text", 500], ["snapshot", 100], ["artificial", 7]])
    );
}

const TIMELINE: &str = r#"{"snapshot":{"meta":{"node_fields":["type","name","id","self_size","edge_count","trace_node_id"],"node_types":[["object"]],
        "edge_fields":[],"edge_types":[],"trace_function_info_fields":["name","script_name","line","column"]},
        "node_count":3,"edge_count":0,"trace_function_count":1},"nodes":[0,0,1,0,0,0, 0,0,2,10,0,2, 0,0,3,5,0,3],
        "trace_function_infos":[0,0,0,0, 1,2,4,9],"trace_tree":[1,0,0,0,[2,1,1,10,[3,1,1,5,[]]]],"strings":["","make","/a.js"]}"#;

#[test]
fn a_timeline_s_live_bytes_go_to_the_allocating_function() {
    assert_eq!(
        report("allocations", TIMELINE, &["function", "line", "live_bytes"]),
        json!([["make", 4, 15]])
    );
}
