use serde_json::json;

use super::*;
use crate::heap::tests::process_holding;

fn causes(loaded: Loaded) -> Vec<String> {
    let warnings = loaded.files().flat_map(|file| file.warnings());
    warnings
        .map(|warning| warning.cause.split([',', ';']).next().unwrap().to_owned())
        .collect()
}

#[test]
fn snapshots_are_ordered_by_their_ids_and_only_the_newest_keeps_its_graph() {
    let snapshots = [0..100, 0..150, 0..50].map(|entries| with_orders(ORDERS, entries));
    assert_eq!(leaks(&snapshots, &["counts"]), json!([["50 → 100 → 150"]]));
    let has_graph: Vec<_> = series(&snapshots)
        .files()
        .map(|file| file.heap.is_some())
        .collect();
    assert_eq!(has_graph, [false, true, false]);
}

#[test]
fn a_baseline_is_part_of_the_series_whichever_way_round_it_is_named() {
    let [old, new] = [0..50, 0..100].map(|entries| with_orders(ORDERS, entries));
    for (file, baseline) in [(&new, &old), (&old, &new)] {
        let loaded = load_files(&[("a", file)], &[("b", baseline)]);
        assert_eq!(
            columns_of("leaks", loaded, &["verdict", "counts"]),
            json!([["growing", "50 → 100"]])
        );
    }
}

#[test]
fn a_cut_snapshot_is_a_warning_and_the_rest_is_compared() {
    let mut snapshots = [0..50, 0..75, 0..100].map(|entries| with_orders(ORDERS, entries));
    snapshots[1].truncate(snapshots[1].len() / 2);
    assert_eq!(leaks(&snapshots, &["counts"]), json!([["50 → 100"]]));
    assert_eq!(
        causes(series(&snapshots)),
        ["the snapshot is cut short or damaged"]
    );
}

#[test]
fn another_program_s_snapshot_is_kept_apart_with_a_warning() {
    let snapshots = [
        with_orders(ORDERS, 0..50),
        process_holding("Other", 600),
        with_orders(ORDERS, 0..100),
    ];
    assert_eq!(leaks(&snapshots, &["counts"]), json!([["50 → 100"]]));
    assert_eq!(
        causes(series(&snapshots)),
        ["this is from another process or thread than the other snapshots"]
    );
}

#[test]
fn names_that_give_two_pids_are_never_compared() {
    let [first, second] = [0..60, 0..120].map(|entries| with_orders(ORDERS, entries));
    let loaded = load_files(
        &[
            ("heap-7-001.heapsnapshot", &first),
            ("heap-8-001.heapsnapshot", &second),
        ],
        &[],
    );
    assert!(!loaded.can_show_growth());
    assert_eq!(
        columns_of("leaks", loaded, &["verdict", "file"]),
        json!([
            ["large", "heap-8-001.heapsnapshot"],
            ["large", "heap-7-001.heapsnapshot"]
        ])
    );
}

#[test]
fn where_ids_do_not_match_paths_are_compared_and_a_warning_says_so() {
    let mut later = Program::new(ORDERS);
    later.variable("orders", 1001, "Array");
    for id in ids(1..101) {
        later
            .node(id + 2, "object", ENTRY_BYTES, "Order")
            .element(1001, id + 2)
            .node(id, "object", 0, "Unrelated")
            .element(Program::GLOBAL, id);
    }
    let snapshots = [with_orders(ORDERS, 0..50), later.json()];
    assert_eq!(leaks(&snapshots, &["counts"]), json!([["50 → 100"]]));
    assert_eq!(
        causes(series(&snapshots)),
        ["object ids do not match those of the earlier snapshots"]
    );
}

#[test]
fn a_snapshot_that_is_mostly_unreachable_has_a_warning() {
    let mut program = Program::new(ORDERS);
    for id in ids(0..20) {
        program.node(id, "object", 8, "Lost");
    }
    assert_eq!(
        causes(series(&[program.json()])),
        ["most objects have no path from the root"]
    );
}
