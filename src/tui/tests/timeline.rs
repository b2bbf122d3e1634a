//! The one timeline of an isolate, and what is the same on every screen.

use super::{Session, assert_has};
use crate::testing::{load_files, log_with_properties};

/// One map at the start, a burst of three at 50 ms, and a site at each of those times and at 100 ms.
fn session() -> Session {
    let mut log = log_with_properties("/a.js", "Order", &["early"]);
    for (map, name) in [(0x10, "x"), (0x11, "y"), (0x12, "z")] {
        log += &format!(
            "map-create,50000,{map:#x}\nmap,Transition,50000,0x1,{map:#x},0x100,3,3,,{name}\n"
        );
    }
    log += "LoadIC,0x100,1,4,1,0,1,0x2,early,,\nLoadIC,0x100,50000,5,1,0,1,0x10,x,,\nLoadIC,0x100,100000,6,1,0,1,0x2,late,,\n";
    Session::of_files(load_files(&[("v8.log", &log)], &[]), "maps")
}

#[test]
fn z_goes_to_the_tallest_burst_and_the_range_narrows_the_other_screens() {
    let maps = session().keys("z");
    assert_eq!(
        maps.rows(&["map"]),
        ["Order {} +x", "Order {} +y", "Order {} +z"]
    );
    assert_has(maps.screen(), "100.0 ms");
    let sites = maps.keys("3");
    assert_eq!(sites.rows(&["access"]), [".x"]);
    assert_eq!(sites.keys("⎋2").rows(&["map"]), ["Order instances"]);
}

#[test]
fn the_first_step_goes_to_the_selected_row() {
    assert_eq!(session().keys("3/late⏎⎋[").rows(&["access"]), [".late"]);
}

#[test]
fn a_map_that_a_link_led_to_is_not_in_every_chunk() {
    let followed = session().keys("3/early⏎⇥⏎");
    assert_has(followed.selected(), "+early");
    assert_eq!(followed.keys("z").rows(&["map"]).len(), 3);
}

#[test]
fn n_goes_to_the_next_mark() {
    let all = Session::demo("deopts").keys("u").rows(&["code"]).len();
    let in_chunk = Session::demo("maps").keys("n4u").rows(&["code"]).len();
    assert!((1..all).contains(&in_chunk), "{in_chunk} of {all}");
}

#[test]
fn a_screen_keeps_its_digit_and_a_key_that_does_nothing_says_why() {
    assert_has(session().screen(), " 1 Overview [2 Maps] 3 Sites  6 Source");
    for (keys, reason) in [
        ("7", "v8scope record --gc-stats"),
        ("w", "w is not a key here"),
        ("3t", "no other table"),
        ("3l", "nothing to open"),
        ("1]", "no timeline"),
    ] {
        assert_has(session().keys(keys).screen(), reason);
    }
}

#[test]
fn sorting_steps_both_ways() {
    assert_has(session().keys("3>").screen(), "Access ▲");
    assert_has(session().keys("3><<").screen(), "Code ▲");
}

#[test]
fn the_help_starts_with_the_pane_s_own_keys_and_words_and_scrolls() {
    let help = Session::demo("sites").keys("?");
    assert_has(help.screen(), "megamorphic ");
    assert!(!help.screen().contains("quit"));
    assert_has(help.keys("⇟⇟").screen(), "quit");
}

#[test]
fn the_position_counts_the_rows_of_open_branches() {
    assert_has(session().keys("lG").screen(), "5 of 5");
    assert_has(session().keys("lj").screen(), "2 of 5");
}
