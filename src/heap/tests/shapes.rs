//! The maps of a snapshot, and the objects of an instance type.

use serde_json::json;

use super::snapshots::{orders_with_maps, page};
use crate::testing::{load, report};

const KEYS: [&str; 5] = ["class", "properties", "mode", "count", "self_bytes"];

#[test]
fn a_parent_has_one_key_fewer_than_the_child_that_shares_its_descriptors() {
    assert_eq!(
        report("shapes", orders_with_maps(), &KEYS),
        json!([
            ["Order", null, "dictionary", 1, 280],
            ["Order", "id", "fast", 3, 96],
            ["Order", "id, units", "fast", 2, 80],
            ["Order", "id, units", "fast", 1, 40],
        ])
    );
}

#[test]
fn a_step_to_another_kind_of_elements_adds_no_key() {
    let nodes = [
        "10 hidden 0 system_/_Map",
        "11 hidden 0 system_/_Map",
        "12 hidden 0 system_/_Map",
        "13 hidden 0 system_/_Map",
        "20 hidden 0 own",
        "21 hidden 0 shared",
        "30 string 0 length",
        "31 string 0 pos",
        "41 object 2 Array",
        "42 object 1 Array",
    ];
    let edges = [
        "11 internal back__pointer 10",
        "12 internal back__pointer 11",
        "13 internal back__pointer 12",
        "10 internal descriptors 20",
        "11 internal descriptors 21",
        "12 internal descriptors 21",
        "13 internal descriptors 21",
        "20 internal 0 30",
        "21 internal 0 30",
        "21 internal 3 31",
        "41 internal map 11",
        "42 internal map 13",
    ];
    assert_eq!(
        report("shapes", page(&nodes, &edges), &["properties"]),
        json!([["length"], ["length, pos"]])
    );
}

#[test]
fn a_circle_of_maps_ends() {
    let nodes = [
        "10 hidden 0 system_/_Map",
        "11 hidden 0 system_/_Map",
        "41 object 8 Order",
    ];
    let edges = [
        "11 internal back__pointer 10",
        "10 internal back__pointer 11",
        "41 internal map 11",
    ];
    assert_eq!(
        report("shapes", page(&nodes, &edges), &KEYS),
        json!([["Order", "", "fast", 1, 8]])
    );
}

#[test]
fn a_subclass_has_the_type_of_its_built_in_class_and_a_store_is_listed_by_its_owner() {
    let nodes = [
        "10 closure 0 Map",
        "11 object 0 Map",
        "12 object 0 Cache",
        "20 object 32 Cache",
        "21 array 500 ",
        "22 object 16 Order",
    ];
    let edges = [
        "11 property constructor 10",
        "12 property ____proto____ 11",
        "20 property ____proto____ 12",
        "20 internal table 21",
    ];
    let loaded = load(page(&nodes, &edges));
    let heap = loaded.capture.files[0].heap.as_ref().unwrap();
    let found = |type_name| {
        let instances = heap
            .instances_of(type_name)
            .into_iter()
            .filter(|instance| instance.bytes > 1);
        instances
            .map(|instance| (heap.graph.id(instance.object), instance.bytes))
            .collect::<Vec<_>>()
    };
    assert_eq!(found("JS_MAP_TYPE"), [(20, 32)]);
    assert_eq!(found("JS_COLLECTION_TABLE_TYPE"), [(20, 500)]);
    assert_eq!(found("JS_OBJECT_TYPE"), [(22, 16)]);
    assert_eq!(found("FEEDBACK_CELL_TYPE"), []);
}
