//! Reading files: encodings, compression, damage and folders.

use std::io::Write;

use assert_cmd::Command;
use niffler::Format;
use serde_json::json;

use crate::{BINARY, assert_contains, deleting_log, demo_text, folder_with, report, run};

fn compressed(bytes: &[u8], format: Format) -> Vec<u8> {
    let mut packed = Vec::new();
    niffler::get_writer(Box::new(&mut packed), format, niffler::Level::One)
        .unwrap()
        .write_all(bytes)
        .unwrap();
    packed
}

#[track_caller]
fn assert_same_rows_however_saved(table: &str, text: &str) {
    let crlf = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<_> = crlf.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let gzip = compressed(text.as_bytes(), Format::Gzip);
    let zstd = compressed(&utf16, Format::Zstd);
    let folder = folder_with(&[
        ("clean", text.as_bytes()),
        ("crlf", crlf.as_bytes()),
        ("utf16", &utf16),
        ("gzip", &gzip),
        ("zstd", &zstd),
    ]);
    let rows_of = |file| run(&folder, &format!("report {table} {file}")).stdout;
    let clean = rows_of("clean");
    assert!(clean.lines().count() > 1);
    for variant in ["crlf", "utf16", "gzip", "zstd"] {
        assert_eq!(rows_of(variant), clean, "{variant}");
    }
    Command::new(BINARY)
        .args(["report", table, "-"])
        .write_stdin(gzip)
        .assert()
        .success()
        .stdout(clean);
}

/// More than the reader holds at once.
fn first_lines(demo_file: &str) -> String {
    let text = demo_text(demo_file);
    let end = text.as_bytes()[..2 << 20]
        .iter()
        .rposition(|&byte| byte == b'\n');
    text[..=end.unwrap()].to_owned()
}

#[test]
fn a_file_gives_the_same_rows_however_it_was_saved() {
    let trace = r#"{"traceEvents":[{"ph":"E","args":{"runtime-call-stats":{"Parse":[2,30]}}}]}"#;
    assert_same_rows_however_saved("ics", &first_lines("run2-maps.log"));
    assert_same_rows_however_saved("costs", &demo_text("run1-profile.log"));
    assert_same_rows_however_saved("peaks", &first_lines("run2-gc.txt"));
    assert_same_rows_however_saved("runtime-calls", &demo_text("run3-calls.txt"));
    assert_same_rows_however_saved("classes", &demo_text("run2-before.heapsnapshot"));
    assert_same_rows_however_saved("runtime-calls", trace);
}

#[test]
fn a_bad_file_gives_one_line_with_its_name_and_the_cause() {
    let folder = folder_with(&[
        ("empty", b""),
        ("notes", b"map,of,the,world\nhello\n"),
        ("cut", b"{\"snapshot\":{\"meta\":"),
        ("dir/notes", b"hello there\n"),
    ]);
    for (file, cause) in [
        ("missing", "os error 2"),
        ("empty", "is empty"),
        ("notes", "not a V8 log"),
        ("cut", "cut short"),
        ("dir", "no file that V8 wrote"),
    ] {
        let outcome = run(&folder, &format!("report summary {file}"));
        let stderr = outcome.stderr;
        assert_eq!(outcome.status, 2, "{stderr}");
        assert_eq!(outcome.stdout, "");
        assert_eq!(stderr.lines().count(), 1, "{stderr}");
        assert!(
            stderr.starts_with(&format!("v8scope: {file}: ")),
            "{stderr}"
        );
        assert_contains(&stderr, cause);
    }
}

#[test]
fn cut_compression_keeps_what_came_before_and_warns() {
    let gzip = compressed(demo_text("run2-maps.log").as_bytes(), Format::Gzip);
    let folder = folder_with(&[("cut.gz", &gzip[..gzip.len() / 2])]);
    let outcome = run(&folder, "report map-types cut.gz");
    assert_eq!(outcome.status, 0);
    assert_contains(&outcome.stdout, "Transition");
    assert_contains(&outcome.stderr, "compressed data is cut short");
}

#[test]
fn a_folder_puts_the_main_isolate_first_and_its_findings_cover_all() {
    let mut worker = deleting_log("/worker.js", 7);
    worker.extend(b"script-source,1,node:internal/main/worker_thread,\n");
    let folder = folder_with(&[
        ("run/isolate-a.log", &worker),
        ("run/isolate-b.log", &deleting_log("/main.js", 4)),
        ("run/notes.txt", b"not V8's\n"),
    ]);
    assert_eq!(
        report(&folder, "findings run", &["script"]),
        json!([["/main.js"], ["/worker.js"]])
    );
    assert_eq!(
        report(&folder, "normalizations run", &["file"]),
        json!([["isolate-b.log"], ["isolate-a.log"]])
    );
}

#[test]
fn a_folder_opens_what_is_whole_and_names_the_rest() {
    let folder = folder_with(&[
        ("run/a.log", &deleting_log("/main.js", 4)),
        (
            "run/cut.cpuprofile",
            b"{\"nodes\":[{\"id\":1,\"callFrame\":{",
        ),
        ("run/notes.txt", b"not V8's\n"),
    ]);
    let outcome = run(&folder, "report findings run");
    assert_eq!(outcome.status, 0);
    assert_contains(&outcome.stdout, "/main.js");
    assert_contains(&outcome.stderr, "cut.cpuprofile: left out");
    assert_contains(&outcome.stderr, "left out: notes.txt");
}

#[cfg(unix)]
#[test]
fn many_logs_need_few_descriptors() {
    let folder = folder_with(&[]);
    for number in 0..100 {
        let mut log = deleting_log("/main.js", 1);
        log.extend(b"script-source,1,/main.js,delete lease.id\n");
        let bytes = if number % 2 == 0 {
            compressed(&log, Format::Gzip)
        } else {
            log
        };
        std::fs::write(folder.path().join(format!("{number}.log")), bytes).unwrap();
    }
    let script = "ulimit -n 40 && exec \"$0\" report source . --format csv";
    let mut shell = std::process::Command::new("sh");
    let output = shell
        .args(["-c", script, crate::BINARY])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert_eq!(String::from_utf8(output.stderr).unwrap(), "");
    assert_eq!(
        String::from_utf8(output.stdout)
            .unwrap()
            .matches("delete lease.id")
            .count(),
        100
    );
}
