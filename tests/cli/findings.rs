//! Findings over several runs: baselines, the gate, and separate profiles.

use serde_json::json;

use crate::{deleting_log, folder_with, report, run};

#[test]
fn the_gate_trips_on_new_findings_and_survives_moved_lines() {
    let folder = folder_with(&[
        ("old", &deleting_log("/a.js", 4)),
        ("moved", &deleting_log("/a.js", 40)),
        ("clean", b"v8-version,13,6,0,0,0\nmap-create,1,0x10\n"),
        ("no-maps", b"v8-version,13,6,0,0,0\n"),
    ]);
    let status = |arguments: &str| run(&folder, &format!("report findings {arguments}")).status;
    assert_eq!(status("moved --baseline old --fail-on new"), 0);
    assert_eq!(status("moved --baseline old --fail-on any"), 1);
    assert_eq!(status("moved --baseline clean --fail-on new"), 1);
    assert_eq!(status("clean --baseline old --fail-on any"), 0);
    assert_eq!(status("no-maps --fail-on any"), 2);
    assert_eq!(status("old --fail-on new"), 2);

    let fixed = report(
        &folder,
        "findings clean --baseline old",
        &["kind", "line", "change"],
    );
    assert_eq!(fixed, json!([["dictionary-mode", 4, "gone"]]));
    let moved = report(
        &folder,
        "normalizations moved --baseline old",
        &["line", "count_delta", "change"],
    );
    assert_eq!(moved, json!([[40, 0, "same"]]));
}

#[test]
fn a_profile_from_a_separate_run_gives_findings_their_share_of_ticks() {
    let profile = b"v8-version,13,6,0,0,0\n\
                    code-creation,JS,9,1,0x500,8,drop /a.js:1:1,0x1,*\n\
                    tick,0x500,1,0,0x0,0\n\
                    tick,0x9,2,0,0x0,1\n\
                    tick,0x9,2,0,0x0,1\n\
                    tick,0x9,2,0,0x0,1\n";
    let folder = folder_with(&[("maps", &deleting_log("/a.js", 4)), ("profile", profile)]);
    let tick_shares = |arguments| report(&folder, arguments, &["tick_share"]);
    assert_eq!(tick_shares("findings maps profile"), json!([[0.25]]));
    assert_eq!(tick_shares("findings maps"), json!([[null]]));
}

#[test]
fn the_gate_on_leaks_trips_on_growth_and_never_passes_on_one_snapshot() {
    let collections = |sizes: [u32; 4]| {
        let line = |mib| {
            format!("[1:0xa]  9 ms: Mark-Compact 90.0 (99.0) -> {mib}.0 (99.0) MB, 1.0 / 0.0 ms\n")
        };
        sizes.map(line).concat().into_bytes()
    };
    let folder = folder_with(&[
        ("rising", &collections([10, 20, 30, 40])),
        ("flat", &collections([10, 20, 20, 20])),
        (
            "before",
            include_bytes!("../tables/inputs/before.heapsnapshot"),
        ),
        (
            "after",
            include_bytes!("../tables/inputs/after.heapsnapshot"),
        ),
    ]);
    let status = |arguments: &str| run(&folder, &format!("report leaks {arguments}")).status;
    assert_eq!(status("rising --fail-on any"), 1);
    assert_eq!(status("flat --fail-on any"), 0);
    assert_eq!(status("before after --fail-on any"), 0);
    assert_eq!(status("after --fail-on any"), 2);
    assert_eq!(status("after --baseline before --fail-on new"), 2);
}
