//! The keys that choose what a table shows: `i`, `u`, `b`, `s` and `x`.

use super::{Session, assert_has};
use crate::testing::{load_files, log_with_properties};

/// Two sites in `total`, one in a dependency's `parse`, one in the runtime, and one in cold code.
const SITES: &str = "\
v8-version,13,6,0,0,0
code-creation,JS,9,1,0x100,8,total /app.js:1:1,0x1,~
code-creation,JS,9,1,0x200,8,parse /node_modules/csv.js:1:1,0x2,~
code-creation,JS,9,1,0x300,8,read node:fs:1:1,0x3,~
LoadIC,0x100,2,2,1,0,1,0x0,price,,
LoadIC,0x100,3,3,1,0,1,0x0,units,,
LoadIC,0x100,4,3,1,1,P,0x0,units,,
LoadIC,0x200,5,2,1,P,N,0x0,field,,
LoadIC,0x300,6,2,1,0,1,0x0,path,,
LoadIC,0x100,7,4,1,X,X,0x0,once,,
";

/// Of four ticks, one is in a built-in at `.price` and two at `.units`.
const PROFILE: &str = "\
v8-version,13,6,0,0,0
profiler,begin,1000
script-source,1,/app.js,total(){\\nprice;\\nunits;\\n}
code-creation,Builtin,2,0,0x900,8,LoadIC
code-creation,JS,9,1,0x100,8,total /app.js:1:1,0x1,~
code-source-info,0x100,1,0,24,C0O0C2O9C4O16,,
tick,0x100,2,0,0x0,0
tick,0x900,3,0,0x0,0,0x102
tick,0x900,4,0,0x0,0,0x104
tick,0x900,5,0,0x0,0,0x104
";

fn sites() -> Session {
    Session::of_files(load_files(&[("sites", SITES)], &[]), "ics")
}

#[test]
fn u_goes_through_the_scopes() {
    assert_eq!(sites().rows(&["access"]), [".field", ".units", ".price"]);
    assert_eq!(
        sites().keys("u").rows(&["access"]),
        [".field", ".units", ".price", ".path"]
    );
    assert_eq!(sites().keys("uu").rows(&["access"]), [".units", ".price"]);
    assert_has(sites().keys("uu").screen(), "u shows 2 more");
}

#[test]
fn x_adds_the_sites_of_cold_code() {
    assert_eq!(
        sites().keys("x").rows(&["access"]),
        [".field", ".units", ".price", ".once"]
    );
    assert_eq!(
        sites().keys("xx").rows(&["access"]),
        [".field", ".units", ".price"]
    );
}

#[test]
fn b_groups_and_counts_each_tick_once() {
    let with_maps = format!("{SITES}map-create,8,0x1\n");
    let loaded = load_files(&[("sites", &with_maps), ("profile", PROFILE)], &[]);
    assert_eq!(
        Session::of_files(loaded, "ics")
            .keys("b")
            .rows(&["code", "state", "events", "cost_share"]),
        ["total (2) polymorphic 3 75.0%", "parse (1) megamorphic 1 "]
    );
    assert_eq!(
        sites().keys("bb").rows(&["code"]),
        ["/node_modules/csv.js (1)", "/app.js (2)"]
    );
}

#[test]
fn s_sorts_by_the_next_column_and_shift_s_reverses() {
    let log = log_with_properties("/a.js", "A", &["b", "c", "c", "a"]);
    let after = |keys| {
        Session::of_text(&log, "transitions")
            .keys(keys)
            .rows(&["name"])
    };
    assert_eq!(after(""), ["c", "b", "a"]);
    assert_eq!(after("s"), ["a", "b", "c"]);
    assert_eq!(after("sS"), ["c", "b", "a"]);
    assert_eq!(after("ssS"), ["b", "a", "c"]);
}

#[test]
fn i_goes_through_the_logs_and_other_screens_stay_with_the_chosen_one() {
    let first = log_with_properties("/a.js", "First", &["a"]);
    let second = log_with_properties("/b.js", "Second", &["b"]);
    let after = |keys| {
        Session::of_files(
            load_files(&[("1.log", &first), ("2.log", &second)], &[]),
            "maps",
        )
        .keys(keys)
    };
    assert_eq!(after("i").rows(&["map"]), ["Second instances"]);
    assert_eq!(after("itt").rows(&["name"]), ["b"]);
    assert_eq!(after("ii").rows(&["map"]), ["First instances"]);
    assert_eq!(after("i⌫").rows(&["map"]), ["First instances"]);
    assert_has(
        Session::of_text(&first, "maps").keys("i").screen(),
        "no other isolate",
    );
}

#[test]
fn with_nothing_in_scope_the_table_its_detail_and_its_export_show_everything() {
    let session = Session::of_files(
        load_files(
            &[("v8.log", &log_with_properties("node:fs", "File", &["size"]))],
            &[],
        ),
        "map-types",
    )
    .keys("je");
    assert_has(session.screen(), "nothing in scope deps: showing all");
    assert_has(session.screen(), "Adds size");
    assert_eq!(
        session.outside,
        ["edge_type,count\nInitialMap,1\nTransition,1\n"]
    );
}

#[test]
fn each_process_has_its_own_pauses() {
    let line = |pid, millis| {
        format!("[{pid}:0xa]  9 ms: Scavenge 2.0 (3.0) -> 1.0 (3.0) MB, {millis}.0 / 0.0 ms\n")
    };
    let session = Session::of_text(
        &[line(7, 1), line(8, 5), line(7, 2)].concat(),
        "gc-pause-kinds",
    );
    assert_eq!(session.rows(&["count", "max_us"]), ["1 5.00 ms"]);
    let session = session.keys("i");
    assert_eq!(session.rows(&["count", "max_us"]), ["2 2.00 ms"]);
    assert_has(session.screen(), "pid 7 (2 of 2)");
}
