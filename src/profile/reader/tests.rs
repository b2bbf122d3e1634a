use serde_json::{Value, json};

use crate::testing::{columns_of, load_files, report, try_load};

const TIMES: &[&str] = &[
    "function",
    "self_ticks",
    "total_ticks",
    "self_us",
    "total_us",
];

fn frame(name: &str, line: i64) -> Value {
    json!({"functionName": name, "scriptId": "7", "url": "file:///my%20app/a.js", "lineNumber": line, "columnNumber": 4})
}

fn native(name: &str) -> Value {
    json!({"functionName": name, "scriptId": "0", "url": "", "lineNumber": -1, "columnNumber": -1})
}

/// `main` calls `work`, which calls the native `sort`.
fn nodes() -> Value {
    json!([
        {"id": 1, "callFrame": native("(root)"), "children": [2, 5]},
        {"id": 2, "callFrame": frame("main", 0), "hitCount": 1, "children": [3]},
        {"id": 3, "callFrame": frame("work", 9), "hitCount": 2, "children": [4], "positionTicks": [{"line": 11, "ticks": 1}, {"line": 11, "ticks": 1}]},
        {"id": 4, "callFrame": native("sort"), "hitCount": 4, "positionTicks": [{"line": 12, "ticks": 4}]},
        {"id": 5, "callFrame": native("(garbage collector)")},
    ])
}

fn flat(samples: Value, deltas: Value) -> String {
    format!(
        r#"{{"nodes":{},"startTime":5,"samples":{samples},"timeDeltas":{deltas}}}"#,
        nodes()
    )
}

pub fn samples() -> Vec<String> {
    vec![
        flat(json!([3, 4, 5, 2]), json!([900, 10, 20, 40])),
        tree("selfSize", 3),
    ]
}

fn tree(weight: &str, depth: usize) -> String {
    let node = format!(
        r#"{{"callFrame":{},"{weight}":8,"children":["#,
        frame("recurse", 2)
    );
    format!(
        r#"{{"head":{}{},"samples":[]}}"#,
        node.repeat(depth),
        "]}".repeat(depth)
    )
}

fn warnings(file: &str) -> String {
    report("warnings", file, &["cause"]).to_string()
}

#[test]
fn a_tick_lasts_until_the_next_in_order_of_time() {
    let profile = flat(json!([3, 4, 5, 2]), json!([900, 30, -10, 40]));
    let expected = json!([
        ["main", 1, 3, 0, 50],
        ["work", 1, 2, 20, 50],
        ["sort", 1, 1, 30, 30],
        ["(garbage collector)", 1, 1, 10, 10]
    ]);
    assert_eq!(report("ticks", &profile, TIMES), expected);
    assert_eq!(warnings(&profile), "[]");
}

#[test]
fn a_native_function_has_its_lines_in_its_caller_s_script() {
    let lines = report(
        "hot-lines",
        &samples()[0],
        &["function", "script", "line", "self_ticks"],
    );
    assert_eq!(
        lines,
        json!([
            ["sort", "/my app/a.js", 12, 4],
            ["work", "/my app/a.js", 11, 2]
        ])
    );
}

#[test]
fn wrapping_spacing_and_the_order_of_keys_make_no_difference() {
    let plain = &samples()[0];
    let reply =
        json!({"id": 3, "result": {"profile": serde_json::from_str::<Value>(plain).unwrap()}});
    assert_eq!(
        report("ticks", format!("{reply:#}"), TIMES),
        report("ticks", plain, TIMES)
    );
}

#[test]
fn the_tree_form_counts_lines_from_one() {
    let profile = r#"{"head":{"functionName":"(root)","id":1,"children":[
        {"functionName":"f","url":"/a.js","scriptId":3,"lineNumber":7,"id":2,"children":[],"lineTicks":[{"line":8,"hitCount":2}]}
        ]},"samples":[2,2],"timestamps":[100,350,400]}"#;
    assert_eq!(
        report("ticks", profile, &["line", "column", "self_us"]),
        json!([[7, null, 250]])
    );
    assert_eq!(
        report("hot-lines", profile, &["line", "self_ticks"]),
        json!([[8, 2]])
    );
}

#[test]
fn the_profiles_of_a_trace_are_told_apart_by_process_and_joined_in_order_of_time() {
    let chunk = |pid, ts, profile: Value, deltas: Value| json!({"ph": "P", "name": "ProfileChunk", "pid": pid, "id": "0x1", "ts": ts, "args": {"data": {"cpuProfile": profile, "timeDeltas": deltas}}});
    let first = |name| json!({"nodes": [{"id": 1, "callFrame": native("(root)")}, {"id": 2, "parent": 1, "callFrame": frame(name, 3)}], "samples": [2]});
    let trace = json!({"traceEvents": [chunk(1, 9, json!({"samples": [2]}), json!([70])), chunk(2, 5, first("other"), json!([1])), chunk(1, 4, first("main"), json!([5]))]});
    assert_eq!(
        report("ticks", trace.to_string(), TIMES),
        json!([["main", 2, 2, 70, 70], ["other", 1, 1, 0, 0]])
    );
}

#[test]
fn a_profile_that_is_cut_anywhere_warns_or_is_refused() {
    let whole = &samples()[0];
    for end in 1..whole.len() {
        if let Ok(loaded) = try_load(&whole[..end]) {
            assert!(
                !loaded.capture.files[0].warnings().is_empty(),
                "{}",
                &whole[..end]
            );
        }
    }
    let before_samples = &whole[..whole.find("startTime").unwrap()];
    assert_eq!(
        report("ticks", before_samples, TIMES),
        json!([
            ["sort", 4, 4, null, null],
            ["work", 2, 6, null, null],
            ["main", 1, 7, null, null]
        ])
    );
}

#[test]
fn a_missing_node_and_a_far_negative_delta_are_named() {
    let profile = flat(json!([2, 99]), json!([9000, -5000]));
    assert_eq!(
        report("ticks", &profile, &["function", "self_us"]),
        json!([["main", 0], ["(unknown)", 5000]])
    );
    assert!(warnings(&profile).contains("that the profile lacks"));
    assert!(warnings(&profile).contains("runs backwards"));
}

#[test]
fn a_circle_of_parents_is_cut() {
    let nodes = json!([{"id": 1, "parent": 2, "callFrame": frame("a", 1)}, {"id": 2, "parent": 1, "callFrame": frame("b", 2)}]);
    let profile = json!({"nodes": nodes, "samples": [1], "timeDeltas": [1]}).to_string();
    assert_eq!(
        report("top-down", &profile, &["function", "depth"]),
        json!([["b", 0], ["a", 1]])
    );
    assert!(warnings(&profile).contains("own ancestors"));
}

#[test]
fn a_stack_100_000_deep_is_read_whole() {
    let depth = 100_000;
    assert_eq!(
        report(
            "allocations",
            tree("selfSize", depth),
            &["live_bytes", "live_count"]
        ),
        json!([[8 * depth, null]])
    );
    assert_eq!(
        report("ticks", tree("hitCount", depth), &["total_ticks"]),
        json!([[8 * depth]])
    );
}

#[test]
fn a_profile_is_compared_with_its_baseline() {
    let new = flat(json!([2]), json!([1]));
    let old = flat(json!([2, 2, 2]), json!([1, 1, 1]));
    let loaded = load_files(&[("new", &new)], &[("old", &old)]);
    assert_eq!(
        columns_of("ticks", loaded, &["function", "self_ticks_delta"]),
        json!([["main", -2]])
    );
}

#[test]
fn the_overview_lists_the_changes_that_are_beyond_the_error_of_sampling() {
    let run = |in_main, in_work| {
        let samples = [vec![2; in_main], vec![3; in_work], vec![2]].concat();
        flat(json!(samples), json!(vec![1000; samples.len()]))
    };
    let [new, old] = [run(100, 50), run(300, 45)];
    let loaded = load_files(&[("new", &new)], &[("old", &old)]);
    let overview = columns_of("overview", loaded, &["item", "figure"]);
    let section = json!([
        ["Since the baseline: 345 ms → 150 ms", ""],
        ["plain JavaScript in main", "-200 ms"],
        ["Time: 150 ms", ""]
    ]);
    let mut runs_of_rows = overview.as_array().unwrap().windows(3);
    assert!(
        runs_of_rows.any(|rows| json!(rows) == section),
        "{overview}"
    );
}

#[test]
fn the_overview_leads_to_the_line_with_most_of_a_functions_ticks() {
    let profile = flat(json!([3, 3, 2, 2]), json!([10, 10, 10, 10]));
    let rows = report("overview", profile, &["item", "at"]);
    let has_row = |row: Value| rows.as_array().unwrap().contains(&row);
    assert!(
        has_row(json!(["plain JavaScript in work", "a.js:11"])),
        "{rows}"
    );
    assert!(
        has_row(json!(["plain JavaScript in main", "a.js:1"])),
        "{rows}"
    );
}

#[test]
fn a_trace_gives_its_whole_profile_with_the_source_map_that_it_carries() {
    let url = "https://shop.test/app.js";
    let frame = json!({"functionName": "t", "url": url, "scriptId": "3", "lineNumber": 0, "columnNumber": 10});
    let profile = json!({"nodes": [{"id": 1, "callFrame": frame}], "samples": [1, 1], "timeDeltas": [0, 500]});
    let map = json!({"version": 3, "sources": ["score.ts"], "names": [], "mappings": "AAEA"});
    let events = json!([
        {"ph": "X", "name": "ScriptCatchup", "args": {"data": {"scriptId": 3, "url": url}}},
        {"ph": "X", "name": "LargeScriptCatchup", "args": {"data": {"scriptId": 3, "splitIndex": 1, "splitCount": 2, "sourceText": "() {}"}}},
        {"ph": "X", "name": "LargeScriptCatchup", "args": {"data": {"scriptId": 3, "splitIndex": 0, "splitCount": 2, "sourceText": "function t"}}},
        {"ph": "I", "name": "CpuProfile", "args": {"data": {"cpuProfile": profile, "timeDeltas": [0, 500]}}},
    ]);
    let trace = json!({"metadata": {"sourceMaps": [{"url": url, "sourceMap": map}]}, "traceEvents": events});
    assert_eq!(
        report("ticks", trace.to_string(), &["script", "line", "self_us"]),
        json!([["https://shop.test/score.ts", 3, 500]])
    );
}
