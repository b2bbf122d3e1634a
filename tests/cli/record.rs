//! `record`, with a shell script in place of Node.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::json;
use tempfile::TempDir;

use crate::{BINARY, assert_contains, deleting_log, folder_with, report, run};

/// Gives a version, copies `log` to where V8 would log, and echoes its last argument and its input.
const FAKE_NODE: &str = r#"#!/bin/sh
[ "$2" = --version ] && exec echo v22.1.0
for word; do
  case $word in --logfile=*) cp log "$(dirname "${word#*=}")/isolate-0x1-$$-1000-v8.log";; esac
done
echo "last: $word"
cat
exit 7
"#;

fn project() -> TempDir {
    let folder = folder_with(&[("bin/node", FAKE_NODE.as_bytes())]);
    std::fs::set_permissions(
        folder.path().join("bin/node"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let script = folder.path().join("a.js");
    std::fs::write(
        folder.path().join("log"),
        deleting_log(script.to_str().unwrap(), 2),
    )
    .unwrap();
    folder
}

fn record(folder: &TempDir, arguments: &[&str]) -> Command {
    let path = format!(
        "{}/bin:{}",
        folder.path().display(),
        std::env::var("PATH").unwrap()
    );
    let mut command = Command::new(BINARY);
    command
        .current_dir(folder)
        .env("PATH", path)
        .arg("record")
        .args(arguments);
    command
}

#[test]
fn arguments_input_and_status_pass_through_and_nothing_is_overwritten() {
    let folder = project();
    let direct = ["--", "bin/node", "$(id); a b"];
    let through_shell = ["--", "sh", "-c", "node '$(id); a b'"];
    for (recording, arguments) in [("v8scope-1", &direct[..]), ("v8scope-2", &through_shell)] {
        let output = assert_cmd::Command::from_std(record(&folder, arguments))
            .write_stdin("typed\n")
            .output()
            .unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(stdout, "last: $(id); a b\ntyped\n");
        assert_eq!(output.status.code(), Some(7));
        assert_contains(&stderr, recording);
        assert_contains(&stderr, "Lease");
    }
    let into_used_folder = record(&folder, &["--output", "v8scope-1", "--", "node"])
        .output()
        .unwrap();
    assert_contains(
        &String::from_utf8(into_used_folder.stderr).unwrap(),
        "is not empty",
    );
}

#[test]
fn a_command_that_starts_no_node_says_so_and_fails_a_gate() {
    let folder = project();
    let output = record(&folder, &["--output", "my run", "--", "true"])
        .output()
        .unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(0));
    assert_contains(&stderr, "`true` started no Node");
    assert_contains(&stderr, "v8scope 'my run'");
    std::fs::rename(folder.path().join("my run"), folder.path().join("out")).unwrap();
    assert_eq!(run(&folder, "report findings out --fail-on any").status, 2);
}

#[test]
fn a_recording_keeps_the_source_map_that_it_ran_with() {
    let folder = project();
    let write_map = |mappings: &str| {
        let map =
            format!(r#"{{"version":3,"sources":["a.ts"],"names":[],"mappings":"{mappings}"}}"#);
        std::fs::write(folder.path().join("a.js.map"), map).unwrap();
    };
    write_map(";AAKA");
    record(&folder, &["--output", "out", "--", "node", "a.js"])
        .output()
        .unwrap();
    write_map(";AACA");
    assert_eq!(report(&folder, "findings out", &["line"]), json!([[6]]));
    assert_eq!(report(&folder, "findings log", &["line"]), json!([[2]]));
}

#[test]
fn a_signal_ends_the_command_and_the_recording_is_finished() {
    for (signal, status) in [(Signal::TERM, 143), (Signal::HUP, 129), (Signal::USR2, 140)] {
        let folder = project();
        let mut command = record(
            &folder,
            &[
                "--output",
                "out",
                "--",
                "sh",
                "-c",
                "node a.js; exec sleep 100",
            ],
        );
        let mut child = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        stdout.read_line(&mut String::new()).unwrap();
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(status));
        assert_eq!(run(&folder, "report findings out").stderr, "");
    }
}

#[test]
fn a_signal_to_the_whole_group_reaches_the_command_once() {
    let folder = project();
    let counting = "trap 'echo got' TERM; echo ready; until [ -e done ]; do sleep 0.05; done";
    let mut command = record(&folder, &["--twice", "--", "sh", "-c", counting]);
    command.process_group(0).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut next_line = || lines.next().map(Result::unwrap);
    let ours = Pid::from_child(&child);
    assert_eq!(next_line().unwrap(), "ready");
    kill_process(ours, Signal::STOP).unwrap();
    kill_process_group(ours, Signal::TERM).unwrap();
    assert_eq!(next_line().unwrap(), "got");
    kill_process(ours, Signal::CONT).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(300));
    std::fs::write(folder.path().join("done"), "").unwrap();
    // Neither a second signal nor a second run follows.
    assert_eq!(next_line(), None);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_recording_is_private_and_holds_no_password_and_no_file_that_is_not_source() {
    let folder = project();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("a.js.map", r#"{"token":"HUSH"}"#);
    let arguments = ["--output", "out", "--", "node", "a.js", "--password=HUSH"];
    let output = record(&folder, &arguments).output().unwrap();
    assert!(!String::from_utf8(output.stderr).unwrap().contains("HUSH"));

    let out = folder.path().join("out");
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(&out), 0o700);
    for entry in out.read_dir().unwrap() {
        let path = entry.unwrap().path();
        assert_eq!(mode(&path), 0o600, "{}", path.display());
        assert!(!std::fs::read_to_string(path).unwrap().contains("HUSH"));
    }
    assert_eq!(std::fs::read(out.join(".gitignore")).unwrap(), b"*\n");
}

#[test]
fn a_command_that_cannot_be_recorded_still_runs() {
    let folder = project();
    let output = record(&folder, &["--output", "log/out", "--", "node", "a.js"])
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(7));
    assert_eq!(output.stdout, b"last: a.js\n");
    assert_contains(
        &String::from_utf8(output.stderr).unwrap(),
        "runs without being recorded: cannot create log/out",
    );
}

#[test]
fn a_log_that_cannot_be_stopped_is_cut_back_to_the_size_limit_and_still_opens() {
    let folder = project();
    let log = folder.path().join("log");
    let filler = "code-delete,0x1\n".repeat(200_000);
    std::fs::write(&log, std::fs::read_to_string(&log).unwrap() + &filler).unwrap();
    let output = record(
        &folder,
        &["--max-size", "1", "--output", "out", "--", "node"],
    )
    .output()
    .unwrap();
    assert_eq!(output.status.code(), Some(7));
    assert_contains(
        &String::from_utf8(output.stderr).unwrap(),
        "near --max-size",
    );
    let files = folder.path().join("out").read_dir().unwrap();
    let size: u64 = files
        .map(|file| file.unwrap().metadata().unwrap().len())
        .sum();
    assert!(size < 1 << 20, "{size}");
    assert_eq!(report(&folder, "findings out", &["line"]), json!([[2]]));
}
