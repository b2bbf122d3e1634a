//! Which file of a baseline each file is compared with.

use serde_json::json;

use crate::gc::tests::collection;
use crate::heap::tests::process_holding;
use crate::load::Loaded;
use crate::testing::{columns_of, load_files, log_with_properties, plan_of};

fn worker(script: &str, names: &[&str]) -> String {
    log_with_properties(script, "Job", names)
        + "code-creation,JS,9,1,0x900,8,g node:internal/main/worker_thread:1:1,0x2,~\n"
}

fn warnings(loaded: &Loaded) -> Vec<String> {
    let mut warnings = Vec::new();
    for file in loaded.files() {
        warnings.extend(
            file.warnings
                .iter()
                .map(|warning| warning.describe(&file.name)),
        );
    }
    warnings
}

#[test]
fn a_thread_is_compared_with_the_one_that_ran_the_same_script() {
    let main = log_with_properties("/new/main.js", "App", &["a"]);
    let old_main = log_with_properties("/old/main.js", "App", &["a", "a"]);
    let loaded = load_files(
        &[
            ("main", &main),
            ("resize", &worker("/new/resize.js", &["r"])),
            ("mail", &worker("/new/mail.js", &["m"])),
        ],
        &[
            ("1", &worker("/old/mail.js", &["m"])),
            ("2", &worker("/old/resize.js", &["r"; 3])),
            ("3", &old_main),
        ],
    );
    assert_eq!(
        columns_of("transitions", loaded, &["file", "name", "count_delta"]),
        json!([["main", "a", -1], ["resize", "r", -2], ["mail", "m", 0]])
    );
}

#[test]
fn a_thread_with_no_partner_is_compared_with_nothing() {
    let main = log_with_properties("/main.js", "App", &["a"]);
    let loaded = load_files(
        &[
            ("main", &main),
            ("worker", &worker("/main.js", &["a", "a"])),
        ],
        &[("old", &main)],
    );
    assert_eq!(
        warnings(&loaded),
        [
            "worker: no file of the baseline is from the same thread or process, so this one is compared with nothing"
        ]
    );
    assert_eq!(
        columns_of(
            "transitions",
            loaded,
            &["file", "count", "count_delta", "change"]
        ),
        json!([["main", 1, 0, "same"], ["worker", 2, null, null]])
    );
}

#[test]
fn a_snapshot_is_compared_with_that_of_its_own_process_in_any_order() {
    let loaded = load_files(
        &[
            ("shop-2", &process_holding("Order", 3)),
            ("mail-2", &process_holding("Letter", 6)),
        ],
        &[
            ("mail-1", &process_holding("Letter", 1)),
            ("shop-1", &process_holding("Order", 2)),
        ],
    );
    assert_eq!(warnings(&loaded), [""; 0]);
    assert_eq!(
        columns_of(
            "classes",
            loaded.clone(),
            &["file", "name", "added", "removed"]
        ),
        json!([["mail-2", "Letter", 5, 0], ["shop-2", "Order", 1, 0]])
    );
    assert_eq!(
        columns_of("node-types", loaded.clone(), &["file", "count_delta"]),
        json!([["shop-2", 1], ["mail-2", 5]])
    );
    let summary = columns_of("summary", loaded, &["metric", "file", "value_delta"]);
    let nodes: Vec<_> = summary
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row[0] == "nodes")
        .collect();
    assert_eq!(
        json!(nodes),
        json!([["nodes", "shop-2", 1], ["nodes", "mail-2", 5]])
    );
}

#[test]
fn later_snapshots_of_a_process_share_its_baseline_and_a_stranger_gets_none() {
    let mut plan = plan_of(
        &[
            ("second", &process_holding("Order", 2)),
            ("third", &process_holding("Order", 4)),
            ("stranger", &process_holding("Letter", 9)),
        ],
        &[("first", &process_holding("Order", 1))],
    );
    plan.keeps_snapshots_apart = true;
    let loaded = plan.read(&Default::default()).unwrap();
    assert_eq!(warnings(&loaded).len(), 1);
    assert_eq!(
        columns_of("classes", loaded, &["file", "added"]),
        json!([["third", 3], ["second", 1]])
    );
}

#[test]
fn a_log_takes_its_ticks_from_the_profile_of_its_own_thread() {
    let site = "LoadIC,0x100,5,2,3,0,1,0x1,a,,\n";
    let main = log_with_properties("/main.js", "App", &["a"]) + site;
    let job = worker("/job.js", &["a"]) + site;
    let profile = "v8-version,13,6,0,0,0\ncode-creation,JS,9,1,0x100,8,f /main.js:1:1,0x1,~\ntick,0x100,2,0,0x0,0\n";
    let loaded = load_files(&[("job", &job), ("main", &main), ("profile", profile)], &[]);
    assert_eq!(
        columns_of("ics", loaded, &["file", "tick_share"]),
        json!([["job", null], ["main", 1]])
    );
}

#[test]
fn a_collection_leads_to_the_snapshot_with_about_as_many_objects() {
    let names: Vec<_> = (0..40).map(|number| format!("T{number}_TYPE")).collect();
    let types: Vec<_> = names.iter().map(|name| (name.as_str(), 8)).collect();
    let statistics = collection("0x1", 1, &types) + &collection("0x1", 2, &types[..4]);
    let files = [
        ("statistics", &statistics),
        ("at peak", &process_holding("Order", 40)),
        ("at exit", &process_holding("Letter", 1)),
    ];
    let mut plan = plan_of(&files.map(|(name, text)| (name, text.as_str())), &[]);
    plan.keeps_snapshots_apart = true;
    let capture = plan.read(&Default::default()).unwrap().capture;
    let snapshot = |index| capture.snapshot_of_isolate(&capture.gc.isolates[0], index);
    assert_eq!(snapshot(0).unwrap().name, "at peak");
    assert_eq!(snapshot(1).unwrap().name, "at exit");
}
