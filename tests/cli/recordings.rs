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
fn version_1_opens_with_its_source_map_its_source_and_its_native_names() {
    let folder = stored("1");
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

#[test]
fn a_newer_version_is_refused() {
    let folder = folder_with(&[
        ("v8scope.jsonl", b"{\"version\":2}\n"),
        ("v8.log", &deleting_log("/a.js", 4)),
    ]);
    for argument in [".", "v8.log"] {
        let outcome = run(&folder, &format!("report findings {argument}"));
        assert_eq!(outcome.status, 2);
        assert_contains(&outcome.stderr, "format version 2");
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
    assert_eq!(overview[3], json!(["plain JavaScript in shared", "60.0%"]));
    assert_eq!(overview[4], json!(["plain JavaScript in mail", "40.0%"]));
}
