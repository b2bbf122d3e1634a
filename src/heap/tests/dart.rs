//! Dart's size profiles.

use serde_json::json;

use super::snapshots::{dart, dart_with_constant, snapshot};
use crate::testing::{load, report, report_against, report_with_id};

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
    let new = dart("43 (RO)_Instructions 500 total");
    let old = dart("43 (RO)_Instructions 400 total");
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

#[test]
fn the_overview_says_which_packages_libraries_and_classes_grew() {
    let [new, old] = [800, 500].map(|size| dart(&format!("43 (RO)_Instructions {size} total")));
    let rows = report_against("overview", new, old, &["item", "figure"]);
    let expected = json!([
        ["Packages that grew: the build changed by +300 B", ""],
        ["package:shop", "+300 B"],
        ["Libraries that grew", ""],
        ["package:shop/cart.dart", "+300 B"],
        ["Classes that grew", ""],
        ["_Cart in package:shop/cart.dart", "+300 B"]
    ]);
    assert_eq!(json!(rows.as_array().unwrap()[..6]), expected);
}

#[test]
fn the_overview_of_a_smaller_build_starts_with_what_shrank() {
    let [new, old] = [500, 800].map(|size| dart(&format!("43 (RO)_Instructions {size} total")));
    let rows = report_against("overview", new.clone(), &old, &["item", "figure"]);
    assert_eq!(
        rows[0][0],
        "Packages that shrank: the build changed by -300 B"
    );
    assert_eq!(rows[1], json!(["package:shop", "-300 B"]));

    let old = old.replace("package:shop", "package:icons");
    let rows = report_against("overview", new, old, &["item", "figure"]);
    assert_eq!(rows[1], json!(["package:icons (gone)", "-900 B"]));
    assert_eq!(rows[2], json!(["others, listed below", "+600 B"]));
}

#[test]
fn the_overview_lists_no_library_of_the_sdk() {
    let rows = report("overview", dart_with_constant("dart:core"), &["item"]).to_string();
    assert!(rows.contains("package:shop/main.dart"), "{rows}");
    assert!(!rows.contains("dart:core"), "{rows}");
}

#[test]
fn a_file_in_another_folder_is_the_same_library() {
    let [new, old] = [(800, "/ci/2"), (500, "/ci/1")].map(|(size, folder)| {
        let build = dart(&format!("43 (RO)_Instructions {size} total"));
        build.replace("package:shop", &format!("file://{folder}"))
    });
    let rows = report_against("overview", new, old, &["item", "figure"]);
    assert_eq!(rows[3], json!(["cart.dart", "+300 B"]));
    assert_eq!(rows[5], json!(["_Cart in cart.dart", "+300 B"]));
}

#[test]
fn a_constant_belongs_to_the_function_that_uses_it_though_the_pool_holds_it_too() {
    let nodes = [
        "6 ArtificialRoot 0 root",
        "9 Library 1 package:shop/main.dart",
        "17 Function 1 main",
        "25 Code 1 main",
        "33 ObjectPool 3 pool",
        "41 Array 100 cities",
        "49 String 20 Oslo",
    ];
    let edges = [
        "6 element 0 33",
        "33 element 0 41",
        "33 element 1 25",
        "25 property owner__ 17",
        "17 property owner__ 9",
        "25 element 0 41",
        "41 element 0 49",
    ];
    let rows = report(
        "libraries",
        snapshot(&nodes, &edges, &[]),
        &["name", "bytes"],
    );
    assert_eq!(rows[0], json!(["package:shop", 123]));
    assert_eq!(
        rows.as_array().unwrap().last(),
        Some(&json!(["(unattributed)", 3]))
    );
}

#[test]
fn a_string_belongs_to_a_method_that_only_the_dispatch_table_leads_to() {
    let nodes = [
        "6 ArtificialRoot 0 root",
        "9 Library 1 package:drivers/a.dart",
        "17 Function 1 explain",
        "25 Code 1 explain",
        "33 ObjectPool 1 own",
        "41 ObjectPool 2 shared",
        "49 Array 5 dispatch",
        "57 String 90 neutral",
    ];
    let edges = [
        "6 element 0 41",
        "6 element 1 49",
        "41 element 0 57",
        "49 element 0 25",
        "25 property owner__ 17",
        "17 property owner__ 9",
        "25 property object__pool__ 33",
        "33 element 0 57",
    ];
    let build = snapshot(&nodes, &edges, &[]);
    let rows = report("libraries", &build, &["name", "bytes"]);
    assert_eq!(rows[0], json!(["package:drivers", 94]));

    let loaded = load(build);
    let program = loaded.capture.files[0].heap.as_ref().unwrap().program();
    assert_eq!(program.unattributed_types[0], ("Array".to_owned(), 5));
}

#[test]
fn a_large_constant_in_the_sdk_s_code_is_its_caller_s() {
    let top_package = |size| {
        let array = format!("65 Array {size} data");
        let nodes = [
            "6 ArtificialRoot 0 root",
            "9 Library 1 package:shop/main.dart",
            "17 Function 1 main",
            "25 Code 1 main",
            "33 Library 1 dart:core",
            "41 Function 1 ofArray",
            "49 Code 1 ofArray",
            "57 ObjectPool 1 own",
            &array,
        ];
        let edges = [
            "6 element 0 25",
            "6 element 1 65",
            "25 property owner__ 17",
            "17 property owner__ 9",
            "25 element 0 49",
            "49 property owner__ 41",
            "41 property owner__ 33",
            "49 property object__pool__ 57",
            "57 element 0 65",
        ];
        report("libraries", snapshot(&nodes, &edges, &[]), &["name"])[0][0].clone()
    };
    assert_eq!(top_package(5_000), "dart");
    assert_eq!(top_package(50_000), "package:shop");
}

#[test]
fn a_constant_that_may_be_an_inlined_function_s_comes_before_the_packages() {
    let rows = report(
        "overview",
        dart_with_constant("package:geo/geo.dart"),
        &["item", "figure"],
    );
    assert_eq!(rows[0][0], "Largest constants");
    assert_eq!(
        rows[1],
        json!([
            "Map used by package:geo or package:shop",
            "     991 B  99.1%"
        ])
    );

    for library in ["dart:core", "package:shop/cities.dart"] {
        let rows = report("overview", dart_with_constant(library), &["item"]);
        assert_eq!(rows[1][0], "package:shop");
        assert!(
            rows.as_array()
                .unwrap()
                .contains(&json!(["Map used by main in package:shop"]))
        );
    }
}

#[test]
fn why_something_is_in_the_build_starts_at_the_program_s_function_and_not_at_the_pool() {
    let nodes = [
        "6 ArtificialRoot 0 root",
        "9 Library 1 package:shop/main.dart",
        "17 Function 1 main",
        "25 Code 1 main",
        "33 ObjectPool 1 pool",
        "41 String 9 greeting",
    ];
    let edges = [
        "6 element 0 33",
        "33 element 0 41",
        "33 element 1 25",
        "25 property owner__ 17",
        "17 property owner__ 9",
        "25 element 0 41",
    ];
    let rows = report_with_id("path", snapshot(&nodes, &edges, &[]), 41, &["name"]);
    assert_eq!(rows, json!([["main"], ["greeting"]]));
}

#[test]
fn a_path_names_each_function_once_and_nothing_that_the_compiler_made_up() {
    let nodes = [
        "6 ArtificialRoot 0 root",
        "9 Library 1 package:shop/main.dart",
        "17 Function 1 main",
        "25 Code 1 [Optimized]_main",
        "33 ObjectPool 1 pool",
        "41 Code 1 [Optimized]_icon",
        "49 Function 1 icon",
        "57 Class 1 ::",
        "65 Library 1 package:icons/icons.dart",
    ];
    let edges = [
        "6 element 0 25",
        "25 property owner__ 17",
        "17 property owner__ 9",
        "25 property object__pool__ 33",
        "33 element 0 41",
        "41 property owner__ 49",
        "49 property owner__ 57",
        "57 property library__ 65",
    ];
    let loaded = load(snapshot(&nodes, &edges, &[]));
    let heap = loaded.capture.files[0].heap.as_ref().unwrap();
    assert_eq!(
        heap.path_text(heap.graph.node_with_id(65).unwrap()),
        "main › icon in package:icons/icons.dart"
    );
}
