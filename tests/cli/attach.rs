//! What `attach` refuses before it touches a process.

use crate::{assert_contains, folder_with, run};

fn refusal(arguments: &str) -> String {
    let folder = folder_with(&[]);
    let outcome = run(&folder, &format!("attach {arguments}"));
    assert_eq!(outcome.status, 2);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    outcome.stderr
}

#[cfg(target_os = "linux")]
#[test]
fn another_program_gets_no_signal_even_if_it_is_named_node() {
    use std::process::{Command, Stdio};

    let folder = folder_with(&[]);
    let node = folder.path().join("node");
    std::os::unix::fs::symlink("/bin/sh", &node).unwrap();
    let mut shell = Command::new(node).stdin(Stdio::piped()).spawn().unwrap();
    assert_contains(
        &refusal(&format!("{} --for 1", shell.id())),
        "is `node` and no Node",
    );
    assert!(shell.wait().unwrap().success());
}

#[cfg(target_os = "linux")]
#[test]
fn a_pid_that_no_process_can_have_is_named() {
    assert_contains(
        &refusal("2147483647 --for 1"),
        "no process has pid 2147483647",
    );
}

#[test]
fn maps_are_answered_with_the_record_command() {
    assert_contains(
        &refusal("2147483647 --maps"),
        "v8scope record -- node app.js",
    );
}

#[test]
fn watching_needs_a_terminal() {
    assert_contains(&refusal("2147483647"), "--for 30");
}
