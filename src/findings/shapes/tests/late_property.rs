//! Which store is blamed for a late property, and what is shown beside it.

use super::log_writer::{LogWriter, Step};
use super::{NONE, READERS};

/// `stores` are the IC records of stores that add the property. Its edge is at line 21.
fn late_property(readers: &[u32], stores: &[(u32, Step)]) -> Vec<String> {
    let mut log = LogWriter::new();
    let root = log.class("User");
    let built = log.add(root, "id", 11);
    let flagged = log.add(built, "flag", 21);
    for &(line, step) in stores {
        log.miss("StoreIC", line, step, built, "flag");
    }
    log.sites("LoadIC", readers, &[built, flagged]);
    log.findings()
}

const COLD_STORE: (u32, Step) = (21, Step::Cold);

#[test]
fn a_late_property_needs_five_sites_in_two_functions_however_cold_its_store() {
    assert_eq!(
        late_property(&READERS, &[COLD_STORE]),
        ["late-property 21 User.flag"]
    );
    assert_eq!(late_property(&READERS[1..], &[COLD_STORE]), NONE);
    assert_eq!(late_property(&[31, 32, 33, 34, 35], &[COLD_STORE]), NONE);
}

#[test]
fn a_warm_store_is_blamed_before_set_up_and_a_literal_is_no_store() {
    assert_eq!(
        late_property(&READERS, &[COLD_STORE, (51, Step::ToMonomorphic)]),
        ["late-property 51 User.flag"]
    );
    assert_eq!(late_property(&READERS, &[]), NONE);
}

#[test]
fn a_store_that_only_widens_the_property_is_not_blamed_for_adding_it() {
    let mut log = LogWriter::new();
    let root = log.class("User");
    let built = log.add(root, "id", 11);
    let narrow = log.add(built, "rating", 21);
    log.miss("StoreIC", 21, Step::ToMonomorphic, built, "rating");
    log.miss("StoreIC", 51, Step::ToMonomorphic, narrow, "rating");
    log.deprecate(narrow, 51);
    let wide = log.add_as(built, "rating", 'd', 51);
    log.sites("LoadIC", &READERS, &[built, wide]);
    assert_eq!(log.findings(), ["late-property 21 User.rating"]);
}

#[test]
fn the_constructor_is_shown_though_other_code_finished_the_shape() {
    let related_lines = |class: &str, constructor_line: Option<u32>| {
        let mut log = LogWriter::new();
        let root = match constructor_line {
            Some(line) => log.class_constructed_at(class, line),
            None => log.class(class),
        };
        let built = log.add(root, "id", 11);
        let flagged = log.add(built, "flag", 21);
        log.miss("StoreIC", 21, Step::Cold, built, "flag");
        log.sites("LoadIC", &READERS, &[built, flagged]);
        log.related_lines()
    };
    assert_eq!(related_lines("f6", Some(60)), ["60 the constructor"]);
    assert_eq!(
        related_lines("f7", Some(60)),
        ["70 the constructor"],
        "a subclass's details name its base"
    );
    assert_eq!(
        related_lines("Object", None),
        ["11 the shape is first built"]
    );
}
