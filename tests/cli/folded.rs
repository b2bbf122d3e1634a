//! `report --format folded`.

use crate::{assert_contains, demo_text, folder_with, report, run};

fn total_weight(stacks: &str) -> u64 {
    let weight = |line: &str| line.rsplit_once(' ').unwrap().1.parse::<u64>().unwrap();
    stacks.lines().map(weight).sum()
}

#[test]
fn folded_stacks_add_up_to_the_roots_of_their_tree() {
    let folder = folder_with(&[
        ("log", demo_text("run1-profile.log").as_bytes()),
        ("heap", demo_text("run2-after.heapsnapshot").as_bytes()),
    ]);
    for (table, weight) in [
        ("top-down log", "total_ticks"),
        ("bottom-up log", "total_ticks"),
        ("dominators heap", "retained_bytes"),
    ] {
        let rows = report(&folder, table, &["depth", weight]);
        let roots = rows.as_array().unwrap().iter().filter(|row| row[0] == 0);
        let expected: u64 = roots.map(|row| row[1].as_u64().unwrap()).sum();
        let stacks = run(&folder, &format!("report {table} --format folded")).stdout;
        assert_eq!(total_weight(&stacks), expected, "{table}");
    }
}

#[test]
fn the_stacks_of_several_files_start_with_their_file() {
    let log = demo_text("run1-profile.log");
    let folder = folder_with(&[("a.log", log.as_bytes()), ("b.log", log.as_bytes())]);
    let stacks = run(&folder, "report top-down a.log b.log --format folded").stdout;
    let count = |start| {
        stacks
            .lines()
            .filter(|line| line.starts_with(start))
            .count()
    };
    assert!(count("a.log;") > 0);
    assert_eq!(count("a.log;"), count("b.log;"));
}

#[test]
fn a_table_without_weights_has_no_folded_stacks() {
    let folder = folder_with(&[("v8.log", b"v8-version,13,6,0,0,0\n")]);
    let outcome = run(&folder, "report summary --format folded");
    assert_eq!((outcome.status, &*outcome.stdout), (2, ""));
    assert_contains(&outcome.stderr, "such as `top-down`");
}
