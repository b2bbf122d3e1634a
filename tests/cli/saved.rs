//! Files as people save, paste and pack them.

use serde_json::json;

use crate::{assert_contains, deleting_log, folder_with, report, run};

const PAUSE: &str = "[7:0x1] 38 ms: Mark-Compact (reduce) 49.5 (80.8) -> 49.0 (53.6) MB, 468.96 / 0.00 ms (average mu = 0.083, current mu = 0.001) last resort";

fn pauses(text: &str) -> serde_json::Value {
    report(
        &folder_with(&[("gc", text.as_bytes())]),
        "gc-pauses gc",
        &["time_ms", "pause_us", "reason"],
    )
}

fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(bytes.len() as u64);
        header.set_cksum();
        builder.append(&header, *bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

#[test]
fn a_gc_line_reads_the_same_in_any_wrapping() {
    let forms = [
        format!("\x1b[32m{PAUSE}\x1b[0m\n"),
        format!("{}\n", PAUSE.replace(' ', "\u{a0}")),
        format!("listening\r{PAUSE}\rdone\r"),
        format!(
            "{}\n",
            json!({ "log": format!("{PAUSE}\n"), "stream": "stdout" })
        ),
        format!("{}\n", json!({ "MESSAGE": PAUSE })),
        PAUSE
            .replace(" -> ", "\n-> ")
            .replace("mu = 0.083", "mu =\n0.083")
            + "\n",
        PAUSE.replace("468.96", "46\n8.96") + "\n",
        PAUSE.replace("[7:0x1]", "   ") + "\n",
    ];
    for text in forms {
        assert_eq!(
            pauses(&text),
            json!([[38, 468_960, "last resort"]]),
            "{text:?}"
        );
    }
}

#[test]
fn a_cut_gc_line_takes_nothing_from_the_lines_after_it() {
    let text = format!("{}\n12 users\n{PAUSE}\n", &PAUSE[..69]);
    assert_eq!(pauses(&text), json!([[38, 468_960, "last resort"]]));
}

#[test]
fn rows_of_runtime_calls_need_no_header() {
    let folder = folder_with(&[("rows", b"  Parse  1.50ms  9.90%  159  0.62%\n")]);
    assert_eq!(
        report(&folder, "runtime-calls rows", &["name", "time_us"]),
        json!([["Parse", 1500]])
    );
}

#[test]
fn a_trace_may_start_with_any_amount_of_metadata() {
    let event = r#"{"name":"MinorGC","ph":"X","ts":5,"dur":7,"pid":1,"tid":1}"#;
    let trace = format!(
        r#"{{"metadata":{{"note":"{}"}},"traceEvents":[{event}]}}"#,
        "x".repeat(300_000)
    );
    assert_eq!(pauses(&trace), json!([[0, 7, null]]));
}

#[test]
fn a_tar_archive_is_the_folder_that_it_holds_and_writes_no_file() {
    let log = deleting_log("/app/a.js", 3);
    let tar = archive(&[
        ("../b.log", &log),
        ("run/a.log", &log),
        ("run/notes", b"hello, world"),
    ]);
    let folder = folder_with(&[("inner/logs.tar", &tar)]);
    assert_eq!(
        report(&folder, "normalizations inner/logs.tar", &["file", "line"]),
        json!([["b.log", 3], ["a.log", 3]])
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    assert_eq!(folder.path().join("inner").read_dir().unwrap().count(), 1);
    assert_contains(
        &run(&folder, "report findings inner").stderr,
        "named by itself",
    );

    let cut = folder_with(&[("logs.tar", &tar[..700])]);
    assert_eq!(run(&cut, "report findings logs.tar").status, 2);
}

#[test]
fn a_file_that_is_known_but_not_read_is_named_with_the_way_out() {
    let files: [(&[u8], &str); 3] = [
        (b"PK\x03\x04\x14\0", "zip archive; unpack"),
        (b"dartheap\0\x04main", "Dart VM heap"),
        (
            br#"[{"l":"dart:core","c":"List","n":"add","s":88}]"#,
            "--write_v8_snapshot_profile_to",
        ),
    ];
    for (bytes, advice) in files {
        let outcome = run(&folder_with(&[("file", bytes)]), "report summary file");
        assert_eq!(outcome.status, 2);
        assert_contains(&outcome.stderr, advice);
    }
}

#[test]
fn a_log_from_before_v8_5_says_that_it_is_too_old() {
    let folder = folder_with(&[("v8.log", b"v8-version,3,14,5,11,0\n")]);
    assert_contains(&run(&folder, "report summary").stderr, "too old");
}

#[test]
fn a_file_that_is_named_twice_counts_once() {
    let folder = folder_with(&[("run/gc", format!("{PAUSE}\n").as_bytes())]);
    for names in ["run/gc ./run/gc", "run/gc run", "run run/"] {
        assert_eq!(
            report(&folder, &format!("gc-pauses {names}"), &["time_ms"]),
            json!([[38]])
        );
    }
}

#[test]
fn a_filter_puts_exact_matches_first_unless_an_order_is_asked_for() {
    let row = |name: &str, millis: u32| format!("{name} {millis}.00ms 1.00% 1 1.00%\n");
    let rows = row("Par_se", 9) + &row("PreParse", 5) + &row("Parse", 1);
    let folder = folder_with(&[("rows", rows.as_bytes())]);
    let names = |flags: &str| {
        report(
            &folder,
            &format!("runtime-calls rows --filter {flags}"),
            &["name"],
        )
    };
    assert_eq!(
        names("parse --sort time_us"),
        json!([["Par_se"], ["PreParse"], ["Parse"]])
    );
    assert_eq!(names("parse"), json!([["Parse"], ["PreParse"], ["Par_se"]]));
}
