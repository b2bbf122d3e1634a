//! Dart's size profiles.

use serde_json::json;

use super::snapshots::dart;
use crate::testing::{report, report_against};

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
