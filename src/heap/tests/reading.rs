//! What the reader accepts, and what it refuses.

use serde_json::json;

use super::snapshots::{object, page};
use crate::testing::try_load;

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
