//! `record`, with a shell script in place of Node.

use crate::{assert_contains, folder_with, run};

#[test]
fn record_refuses_a_command_that_is_no_runtime() {
    let folder = folder_with(&[]);
    let outcome = run(&folder, "record -- npm test");
    assert_eq!(outcome.status, 2);
    assert_contains(&outcome.stderr, "v8scope record -- node");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

/// Gives a version, copies `log` to where V8 would log, and echoes its last argument and its input.
#[cfg(unix)]
const FAKE_NODE: &str = r#"#!/bin/sh
[ "$1" = -p ] && exec echo 12.4.254
for word; do
  case $word in --logfile=*) cp log "${word#*=}";; esac
done
echo "last: $word"
cat
exit 7
"#;

#[cfg(unix)]
#[test]
fn record_passes_on_arguments_input_and_status_and_overwrites_nothing() {
    use std::os::unix::fs::PermissionsExt;

    use crate::{BINARY, deleting_log};

    let folder = folder_with(&[
        ("node", FAKE_NODE.as_bytes()),
        ("log", &deleting_log("/a.js", 4)),
    ]);
    std::fs::set_permissions(folder.path().join("node"), PermissionsExt::from_mode(0o755)).unwrap();
    for recording in ["v8scope-1", "v8scope-2"] {
        let output = assert_cmd::Command::new(BINARY)
            .current_dir(&folder)
            .args(["record", "--", "./node", "$(id); a b"])
            .write_stdin("typed\n")
            .output()
            .unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        assert!(stdout.starts_with("last: $(id); a b\ntyped\n"), "{stdout}");
        assert_contains(&stdout, "Lease");
        assert_eq!(output.status.code(), Some(7));
        assert!(folder.path().join(recording).join("v8.log").exists());
    }
    let into_used_folder = run(&folder, "record --output v8scope-1 -- ./node");
    assert_contains(&into_used_folder.stderr, "is not empty");
}
