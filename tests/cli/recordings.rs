//! A recording with a manifest gives the same answers anywhere. `tests/recordings` has one of each format version.

use std::path::Path;

use serde_json::json;
use tempfile::TempDir;

use crate::{assert_contains, deleting_log, folder_with, report, run};

fn stored(version: &str) -> TempDir {
    let folder = folder_with(&[]);
    let stored = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/recordings")
        .join(version);
    for entry in stored.read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    folder
}

#[test]
fn each_version_opens_with_its_source_map_its_source_and_its_native_names() {
    for version in ["1", "2"] {
        let folder = stored(version);
        assert_eq!(
            report(&folder, "findings .", &["kind", "script", "line"]),
            json!([["dictionary-mode", "/app/src/users.js", 3]])
        );
        assert_eq!(
            report(&folder, "source .", &["text"])[2],
            json!(["  delete user.secret;"])
        );
        assert_contains(&run(&folder, "report engine .").stdout, "v8::internal::");
        assert_contains(&run(&folder, ".").stdout, "app.js (pid ");
    }
}

/// A recording of version 2, whose log is of worker 3 of pid 7, whatever its name says.
fn recording_with(entry: &str, log: &[u8]) -> TempDir {
    let manifest = [
        r#"{"version":2,"command":[]}"#,
        r#"{"process":{"pid":7,"arguments":["/app/main.js"]}}"#,
        r#"{"output":{"name":"cpu-9.log","kind":"log","pid":7,"thread":3,"started":1000}}"#,
        entry,
        "",
    ];
    folder_with(&[
        ("v8scope.jsonl", manifest.join("\n").as_bytes()),
        ("cpu-9.log", log),
    ])
}

const FINISHED: &str = r#"{"end":{"files":["cpu-9.log"]}}"#;
const CUT: &str = r#"{"cut":{"pid":7,"records":"events","cause":"budget","time":1250}}"#;
const HARMLESS_LOG: &[u8] =
    b"v8-version,13,6,0,0,0\ncode-creation,JS,9,1,0x100,8,f /app/a.js:1:1,0x1,~\nmap-create,2,0x9\n";

#[test]
fn the_manifest_says_whose_a_file_is_and_its_name_does_not() {
    let folder = recording_with(FINISHED, HARMLESS_LOG);
    assert_contains(&run(&folder, ".").stdout, "(worker 3 of main.js, pid 7)");
}

#[test]
fn a_cut_is_named_with_its_time_and_the_way_to_get_everything() {
    assert_contains(
        &run(&recording_with(CUT, HARMLESS_LOG), ".").stdout,
        "maps and inline caches after 250.0 ms: record --maps gives everything",
    );
}

#[test]
fn a_gate_trips_on_what_a_cut_log_has_but_never_passes_on_it() {
    let status = |entry, log: &[u8]| {
        run(
            &recording_with(entry, log),
            "report findings . --fail-on any",
        )
        .status
    };
    assert_eq!(status(FINISHED, HARMLESS_LOG), 0);
    assert_eq!(status(CUT, HARMLESS_LOG), 2);
    assert_eq!(status(CUT, &deleting_log("/app/a.js", 4)), 1);
    assert_eq!(status(FINISHED, &[HARMLESS_LOG, b"map-cre"].concat()), 2);
}

#[test]
fn nothing_is_new_beside_a_baseline_that_was_cut() {
    let baseline = recording_with(CUT, HARMLESS_LOG);
    let folder = recording_with(FINISHED, &deleting_log("/app/a.js", 4));
    let arguments = format!(
        "report findings . --baseline {} --fail-on new",
        baseline.path().display()
    );
    let outcome = run(&folder, &arguments);
    assert_eq!(outcome.status, 2);
    assert_contains(&outcome.stderr, "the baseline may lack findings");
}

#[test]
fn a_budgeted_profile_leaves_out_the_ticks_of_logging_and_of_the_hook() {
    let log = b"v8-version,13,6,0,0,0\n\
        code-creation,JS,9,1,0x100,8,f /app/a.js:1:1,0x1,~\n\
        code-creation,JS,9,1,0x200,8, /tmp/node_modules/v8scope-hook/hook.cjs:1:1,0x2,~\n\
        code-creation,CPP,0,0,0x300,8,fwrite\n\
        tick,0x100,2,0,0x0,0\ntick,0x100,3,0,0x0,0,0x200\ntick,0x300,4,0,0x0,0,0x100\n";
    let overview = |header: &str| {
        run(
            &folder_with(&[("v8scope.jsonl", header.as_bytes()), ("v8.log", log)]),
            ".",
        )
        .stdout
    };
    assert_contains(&overview("{\"version\":2,\"command\":[]}\n"), "3 ticks");
    assert_contains(
        &overview("{\"version\":2,\"command\":[],\"budgeted\":true}\n"),
        "1 tick (and 2 of the recording itself, left out)",
    );
}

#[test]
fn a_budgeted_profile_leaves_out_finding_a_line_only_beside_a_record() {
    let log = b"v8-version,13,6,0,0,0\n\
        code-creation,JS,9,1,0x100,8,f /app/a.js:1:1,0x1,~\n\
        code-creation,CPP,0,0,0x300,8,v8::internal::Script::GetPositionInfo\n\
        LoadIC,0x104,1000,1,5,0,1,0xa1,x,,\n\
        tick,0x300,1010,0,0x0,0,0x100\ntick,0x300,2010,0,0x0,0,0x100\ntick,0x100,1020,0,0x0,0\n";
    let manifest = b"{\"version\":2,\"command\":[],\"budgeted\":true}\n";
    let outcome = run(
        &folder_with(&[("v8scope.jsonl", manifest), ("v8.log", log)]),
        ".",
    );
    assert_contains(
        &outcome.stdout,
        "2 ticks (and 1 of the recording itself, left out)",
    );
}

#[test]
fn a_newer_version_is_refused() {
    let folder = folder_with(&[
        ("v8scope.jsonl", b"{\"version\":3}\n"),
        ("v8.log", &deleting_log("/a.js", 4)),
    ]);
    for argument in [".", "v8.log"] {
        let outcome = run(&folder, &format!("report findings {argument}"));
        assert_eq!(outcome.status, 2);
        assert_contains(&outcome.stderr, "format version 3");
    }
}

#[test]
fn a_cut_manifest_is_a_warning() {
    let manifest = b"{\"version\":1,\"command\":[]}\n{\"process\":{\"pi";
    let folder = folder_with(&[
        ("v8scope.jsonl", manifest),
        ("v8.log", &deleting_log("/a.js", 4)),
    ]);
    let outcome = run(&folder, "report findings .");
    assert_contains(&outcome.stdout, "Lease");
    assert_contains(&outcome.stderr, "damaged line of the manifest");
    assert_contains(&outcome.stderr, "was not finished");
}

#[test]
fn a_gate_never_passes_on_a_recording_without_the_user_s_code() {
    let folder = folder_with(&[
        ("v8scope.jsonl", b"{\"version\":1,\"command\":[]}\n"),
        ("v8.log", &deleting_log("node:fs", 4)),
    ]);
    let outcome = run(&folder, "report findings . --fail-on any");
    assert_eq!(outcome.status, 2);
    assert_contains(&outcome.stderr, "none of your own code was recorded");
}

#[test]
fn the_overview_adds_up_what_several_processes_pay_for() {
    let profile = |own_ticks: usize, other: &str| {
        format!(
            "v8-version,13,6,0,0,0\n\
             code-creation,JS,9,1,0x100,8,shared /app/shared.js:1:1,0x1,~\n\
             code-creation,JS,9,1,0x200,8,{other} /app/{other}.js:1:1,0x2,~\n{}{}",
            "tick,0x100,2,0,0x0,0\n".repeat(3),
            "tick,0x200,2,0,0x0,0\n".repeat(own_ticks)
        )
    };
    let folder = folder_with(&[
        ("a.log", profile(4, "mail").as_bytes()),
        ("b.log", profile(0, "idle").as_bytes()),
    ]);
    let overview = report(&folder, "overview .", &["item", "figure"]);
    assert_eq!(overview[1], json!(["plain JavaScript in shared", "60.0%"]));
    assert_eq!(overview[2], json!(["plain JavaScript in mail", "40.0%"]));
}

#[test]
fn in_a_budgeted_log_a_map_without_details_takes_them_from_a_child_that_adds_a_property() {
    let type_of_parent = |name: &str| {
        let log = format!(
            "v8-version,13,6,0,0,0\nmap-create,1,0xa1\nmap-create,2,0xa2\n\
             map-details,2,0xa2,0xa2: [Map]\\n - type: JS_ARRAY_TYPE\\n\n\
             map,Transition,3,0xa1,0xa2,0x0,-1,-1,,{name}\n"
        );
        let manifest = b"{\"version\":2,\"command\":[],\"budgeted\":true}\n";
        let folder = folder_with(&[("v8scope.jsonl", manifest), ("v8.log", log.as_bytes())]);
        report(&folder, "maps .", &["instance_type"])[0].clone()
    };
    assert_eq!(type_of_parent("x"), json!(["JS_ARRAY_TYPE"]));
    assert_eq!(type_of_parent("symbol(hash 1)"), json!([null]));
}

#[test]
fn repeated_runs_give_a_verdict_and_single_ones_only_their_times() {
    let manifest = |times_ms: &[u64]| {
        let runs = times_ms.iter().map(|time| {
            format!(
                "{}\n",
                json!({"run": {"started": 0, "wall_us": time * 1000}})
            )
        });
        "{\"version\":2,\"command\":[]}\n".to_owned() + &runs.collect::<String>()
    };
    let verdict = |old: &[u64], new: &[u64]| {
        let log = deleting_log("/app/a.js", 4);
        let [old, new] = [old, new].map(|times| {
            folder_with(&[
                ("v8scope.jsonl", manifest(times).as_bytes()),
                ("v8.log", &log),
            ])
        });
        let arguments = format!("overview . --baseline {}", old.path().display());
        report(&new, &arguments, &["item", "figure"])[1].clone()
    };
    assert_eq!(
        verdict(&[990, 1000, 1010], &[495, 500, 505]),
        json!(["wall time: 50% faster (49 to 51%)", "1.0 s → 500 ms"])
    );
    assert_contains(
        &verdict(&[900, 1100], &[950, 1000]).to_string(),
        "wall time: no detectable change",
    );
    assert_eq!(
        verdict(&[3500], &[500]),
        json!(["wall time: no verdict without --repeat", "3.5 s → 500 ms"])
    );
}

#[test]
fn waits_take_the_idle_time_that_they_ended_and_never_more() {
    let waits = |waited_us: u64| {
        let at = json!({"function": "main", "script": "/app/a.js", "line": 7, "column": 3});
        let wait = json!({"at": at, "count": 3, "in_turn": 2, "waited_us": waited_us});
        let manifest = [
            json!({"version": 2, "command": []}),
            json!({"output": {"name": "v8.log", "kind": "log", "pid": 5, "thread": 0, "started": 0}}),
            json!({"loop": {"pid": 5, "time": 1000, "idle_us": 990_000, "waits": [wait]}}),
        ];
        let manifest = manifest.map(|line| format!("{line}\n")).concat();
        let log = b"v8-version,13,6,0,0,0\ntick,0x1,9000,0,0x0,0\ntick,0x1,10000,0,0x0,0\ntick,0x1,1000000,0,0x0,8\n";
        let folder = folder_with(&[("v8scope.jsonl", manifest.as_bytes()), ("v8.log", log)]);
        json!(report(&folder, "waits .", &["line", "count", "waited_us"]))
    };
    assert_eq!(
        waits(900_000),
        json!([[7, 3, 900_000], [null, null, 90_000]])
    );
    assert_eq!(waits(5_000_000), json!([[7, 3, 990_000]]));
}

#[test]
fn the_source_is_that_of_the_log_beside_a_profile_of_allocations() {
    let frame = json!({"functionName": "f", "url": "/app/a.js", "scriptId": "1", "lineNumber": 0, "columnNumber": 0});
    let profile = json!({"head": {"id": 1, "callFrame": frame, "selfSize": 64, "children": []}, "samples": []});
    let folder = stored("2");
    std::fs::write(folder.path().join("a.heapprofile"), profile.to_string()).unwrap();
    let first = report(&folder, "scripts .", &["file"])[0].to_string();
    assert_contains(&first, ".log");
}

#[test]
fn a_last_profile_of_allocations_that_names_no_script_does_not_come_first() {
    let profile = |url: &str| {
        let frame = json!({"functionName": "f", "url": url, "scriptId": "1", "lineNumber": 0, "columnNumber": 0});
        json!({"head": {"id": 1, "callFrame": frame, "selfSize": 64, "children": []}}).to_string()
    };
    let output = |number: u8| {
        let name = format!("{number}.heapprofile");
        json!({"output": {"name": name, "kind": "allocations", "pid": 5, "thread": 0, "number": number}})
    };
    let manifest = [json!({"version": 2, "command": []}), output(1), output(2)];
    let manifest = manifest.map(|line| format!("{line}\n")).concat();
    let folder = folder_with(&[
        ("v8scope.jsonl", manifest.as_bytes()),
        ("1.heapprofile", profile("/app/a.js").as_bytes()),
        ("2.heapprofile", profile("node:timers").as_bytes()),
    ]);
    assert_eq!(
        report(&folder, "scripts .", &["script"])[0],
        json!(["/app/a.js"])
    );
}
