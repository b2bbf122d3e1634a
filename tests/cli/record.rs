//! `record`, with a shell script in place of Node.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tempfile::TempDir;

use crate::{BINARY, assert_contains, deleting_log, folder_with, report, run};

/// Gives a version, copies `log` to where V8 would log, and echoes its last argument and its input.
const FAKE_NODE: &str = r#"#!/bin/sh
[ "$1" = -p ] && exec printf '12.4.254\n%s\n' "$PWD/bin/node"
for word; do
  case $word in --logfile=*) cp log "${word#*=}";; esac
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
        assert!(stdout.starts_with("last: $(id); a b\ntyped\n"), "{stdout}");
        assert_contains(&stdout, "Lease");
        assert_eq!(output.status.code(), Some(7));
        assert_contains(&String::from_utf8(output.stderr).unwrap(), recording);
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
