//! Which line is blamed for two orders of the same properties.

use super::log_writer::{BUILT_IN, LogWriter, Step};
use super::{NONE, READERS};

#[test]
fn the_younger_of_two_orders_is_blamed() {
    let mut log = LogWriter::new();
    let root = log.class("Object");
    let shapes = [
        log.add_all(root, &["x", "y"], 11),
        log.add_all(root, &["y", "x"], 21),
    ];
    log.sites("LoadIC", &[31], &shapes);
    assert_eq!(log.findings(), NONE);
    log.sites("LoadIC", &[32], &shapes);
    assert_eq!(log.findings(), ["property-order 21 x, y"]);
    let others = ["a", "b", "c", "d"].map(|name| log.add(root, name, 41));
    log.sites("LoadIC", &[31, 32], &others);
    assert_eq!(
        log.findings(),
        NONE,
        "one order would not help sites that see many other shapes"
    );
}

#[test]
fn a_store_that_both_orders_share_gives_way_to_the_literals_that_were_copied() {
    let mut log = LogWriter::new();
    let literals = log.class("Object");
    let copies = log.class("Object");
    log.add(literals, "x", 51);
    log.add(literals, "y", 52);
    let x = log.add(copies, "x", BUILT_IN);
    let y = log.add(copies, "y", BUILT_IN);
    let shapes = [log.add(x, "y", 21), log.add(y, "x", 21)];
    log.sites("LoadIC", &[31, 32], &shapes);
    assert_eq!(log.findings(), ["property-order 52 x, y"]);
    assert_eq!(log.related_lines(), ["51 another order"]);
}

#[test]
fn a_copy_loop_is_blamed_only_if_the_log_shows_no_original() {
    let mut log = LogWriter::new();
    let root = log.class("Object");
    log.miss("KeyedStoreIC", 21, Step::ToMonomorphic, root, "x");
    let shapes = [
        log.add_all(root, &["x", "y"], 21),
        log.add_all(root, &["y", "x"], 21),
    ];
    log.sites("LoadIC", &[31, 32], &shapes);
    assert_eq!(log.findings(), ["property-order 21 x, y"]);
}

#[test]
fn orders_that_share_most_of_their_sites_are_one_finding() {
    let findings = |readers_of_third: &[u32]| {
        let mut log = LogWriter::new();
        let root = log.class("Object");
        let first = log.add_all(root, &["x", "y", "z"], 11);
        let second = log.add_all(root, &["y", "x", "z"], 21);
        let third = log.add_all(root, &["z", "x", "y"], 51);
        log.sites("LoadIC", &[31, 32, 33], &[first, second]);
        log.sites("LoadIC", readers_of_third, &[first, third]);
        log.findings()
    };
    assert_eq!(findings(&[32, 33, 41]), ["property-order 21 x, y, z"]);
    assert_eq!(
        findings(&[33, 41, 42]),
        ["property-order 21 x, y, z", "property-order 51 x, y, z"]
    );
}

#[test]
fn an_order_that_a_late_property_makes_is_no_second_finding() {
    let mut log = LogWriter::new();
    let root = log.class("User");
    let built = log.add(root, "id", 11);
    let noted = log.add(built, "note", 11);
    let note_first = log.add(noted, "flag", 21);
    let flagged = log.add(built, "flag", 21);
    let flag_first = log.add(flagged, "note", 11);
    log.miss("StoreIC", 21, Step::Cold, built, "flag");
    log.sites("LoadIC", &READERS, &[note_first, flag_first]);
    assert_eq!(log.findings(), ["property-order 21 flag, id, note"]);
    log.sites("LoadIC", &READERS, &[noted, note_first]);
    assert_eq!(log.findings(), ["late-property 21 User.flag"]);
}
