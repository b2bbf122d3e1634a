//! The commands that need no file.

use crate::{assert_contains, folder_with, run};

#[test]
fn without_a_terminal_the_overview_is_printed() {
    let outcome = run(&folder_with(&[]), "demo");
    assert_eq!(outcome.status, 0);
    assert_contains(
        &outcome.stdout,
        "charge turns each Payment into a dictionary",
    );
    assert_contains(&outcome.stdout, "Session objects in sessionCache");
}

#[test]
fn help_completions_and_the_man_page_come_from_the_definition() {
    let folder = folder_with(&[]);
    let stdout = |arguments| run(&folder, arguments).stdout;
    assert_contains(&stdout("--help"), "v8scope record -- npm test");
    assert_contains(&stdout("report"), "instance-types");
    assert_contains(&stdout("completions bash"), "--fail-on");
    assert_contains(&stdout("man"), r"fail\-on");
}
