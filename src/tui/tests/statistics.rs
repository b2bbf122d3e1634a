//! Instance types, and counters against a baseline.

use super::{Session, assert_has};
use crate::gc::tests::collection;
use crate::testing::load_files;

fn calls(rows: &[(&str, &str)]) -> String {
    let mut table = format!(
        "{:>50}        Time             Count\n",
        "Runtime Function/C++ Builtin"
    );
    for (name, millis) in rows.iter().chain(&[("Total", "0.00")]) {
        table += &format!("{name:>50}{millis:>10}ms  50.00%{:>10}  50.00%\n", 1);
    }
    table
}

fn counters(view: &str) -> Session {
    let new = calls(&[
        ("JS_Execution", "31.00"),
        ("ParseFunction", "5.00"),
        ("PreParseProgram", "4.00"),
        ("JsonParse", "12.00"),
    ]);
    let old = calls(&[
        ("JS_Execution", "30.00"),
        ("ParseFunction", "20.00"),
        ("PreParseProgram", "5.00"),
        ("JsonParse", "4.00"),
    ]);
    Session::of_files(load_files(&[("new.txt", &new)], &[("old.txt", &old)]), view)
}

#[test]
fn counters_have_old_new_and_the_change_with_the_largest_first() {
    let keys = [
        "name",
        "time_us_old",
        "time_us",
        "time_us_delta",
        "time_us_percent",
    ];
    assert_eq!(
        counters("counters").rows(&keys),
        [
            "parse (2) 25.0 ms 9.00 ms -16.0 ms -64.0%",
            "runtime (1) 4.00 ms 12.0 ms +8.00 ms +200.0%",
            "javascript (1) 30.0 ms 31.0 ms +1.00 ms +3.3%"
        ]
    );
    insta::assert_snapshot!(
        "compared-counters_100x30",
        counters("counters").keys("b").screen()
    );
}

#[test]
fn the_overview_lists_the_counters_that_changed_most() {
    let session = counters("overview");
    assert_has(
        session.screen(),
        "Counters since the baseline: 59.0 ms → 52.0 ms",
    );
    assert_eq!(session.selected(), "> ParseFunction -15.0 ms");
}

#[test]
fn a_search_reads_meanings_and_prefers_live_and_large_types() {
    let found = |search: &str| {
        Session::demo("types")
            .keys(&format!("/{search}⏎"))
            .selected()
    };
    assert_has(found("hidden class"), " MAP_TYPE");
    assert_has(found("one byte"), "ONE_BYTE");
}

#[test]
fn types_have_one_comparison_which_a_mark_moves_and_sorts_by() {
    let since_start = Session::demo("types");
    assert_has(since_start.screen(), "Bytes ▼");
    let marked = since_start.keys("{m}").screen();
    assert_has(marked.clone(), "Δ Bytes ▼");
    assert_has(marked.clone(), "Δ Count");
    assert!(!marked.contains("Change"), "{marked}");
}

#[test]
fn enter_on_a_type_lists_its_objects_by_class() {
    let session = Session::demo("types").keys("/JS_OBJECT_TYPE⏎⏎");
    assert_has(session.screen(), "JS_OBJECT_TYPE");
    assert!(session.rows(&["name"]).contains(&"Session".to_owned()));
}

#[test]
fn a_range_before_every_collection_leaves_the_types_of_the_whole_run() {
    let statistics = [(400, 100), (500, 900)]
        .map(|(id, bytes)| collection("0x1", id, &[("JS_OBJECT_TYPE", bytes)]));
    let log = "v8-version,13,6,0,0,0\nmap-create,1000,0x9\nmap-create,90000,0x19\n";
    let files = [
        ("isolate-0x1-5-v8.log", log),
        ("gc.txt", &statistics.concat()),
    ];
    let session = Session::of_files(load_files(&files, &[]), "maps").keys("z7");
    assert_has(session.screen(), "whole run ");
    assert_has(session.selected(), "+800 B");
}
