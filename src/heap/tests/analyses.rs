//! Sizes, distances, dominators, classes and comparisons of JavaScript heaps.

use serde_json::json;

use super::Program;
use super::snapshots::{TIMELINE, object, page};
use crate::testing::{load, report, report_against};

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
fn what_the_page_reaches_by_a_shortcut_alone_is_not_the_system_s_either() {
    let heap = page(
        &["3 object 10 A", "4 synthetic 0 (GC_roots)", "5 object 1 B"],
        &[
            "2 shortcut a 3",
            "3 property b 5",
            "1 element 1 4",
            "4 element 1 3",
            "4 element 2 5",
        ],
    );
    assert_eq!(
        [3, 5].map(|id| object(&heap, id, &["dominator_id"])),
        [json!([1]), json!([3])]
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
    let nodes = ["3 object 16 Map", "4 object 8 Table"];
    let edges = ["2 property cache 3", "3 internal table 4"];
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
    let heap = load(&after).capture.files[0].heap.clone().unwrap();
    assert_eq!(
        heap.path_text(heap.graph.node_with_id(6).unwrap()),
        "global.cache › table › Session.token"
    );
}

#[test]
fn an_object_that_changed_class_is_removed_and_added() {
    let before = page(&["3 native 8 <p>"], &["2 property p 3"]);
    let after = page(&["3 native! 8 <p>"], &["2 property p 3"]);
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
fn a_timeline_s_live_bytes_go_to_the_allocating_function() {
    assert_eq!(
        report("allocations", TIMELINE, &["function", "line", "live_bytes"]),
        json!([["make", 4, 15]])
    );
}

#[test]
fn growth_ranks_by_what_a_holder_gained_less_what_it_let_go() {
    let holders = ["3 object 1 Cache", "5 object 1 Leak"];
    let held = ["2 property cache 3", "2 property leak 5"];
    let old = page(
        &[&holders[..], &["7 object 90 Old"]].concat(),
        &[&held[..], &["3 property entry 7"]].concat(),
    );
    let new = page(
        &[&holders[..], &["9 object 100 New", "11 object 50 New"]].concat(),
        &[&held[..], &["3 property entry 9", "5 property entry 11"]].concat(),
    );
    assert_eq!(
        report_against("growth", new, old, &["class", "added_bytes", "net_bytes"]),
        json!([["Leak", 50, 50], ["Cache", 100, 10]])
    );
}

#[test]
fn a_path_starts_at_the_program_s_variable_though_a_handle_is_nearer() {
    let mut program = Program::new("const shop = {};");
    program
        .variable("shop", 101, "Shop")
        .property(101, "orders", 103, "Array");
    program
        .node(105, "synthetic", 0, "(Handle scope)")
        .element(1, 105)
        .element(105, 103);
    let loaded = load(program.json());
    let heap = loaded.capture.files[0].heap.as_ref().unwrap();
    assert_eq!(
        heap.path_text(heap.graph.node_with_id(103).unwrap()),
        "shop.orders"
    );
}

#[test]
fn detached_nodes_are_grouped_by_their_root_and_its_holder() {
    let nodes = [
        "3 object 1 Array",
        "5 native! 8 <li_id=1>",
        "7 native! 8 <b>",
        "9 native! 8 <li_id=2>",
        "11 native! 8 <p>",
    ];
    let edges = [
        "2 property rows 3",
        "3 element 0 5",
        "5 element 1 7",
        "3 element 1 9",
        "2 property banner 11",
    ];
    let loaded = load(page(&nodes, &edges));
    let heap = loaded.capture.files[0].heap.as_ref().unwrap();
    let groups = heap
        .detached_trees()
        .into_iter()
        .map(|trees| (heap.tag_of(trees.roots[0]), trees.roots.len(), trees.nodes));
    assert_eq!(
        groups.collect::<Vec<_>>(),
        [("<li>".to_owned(), 2, 3), ("<p>".to_owned(), 1, 1)]
    );
}
