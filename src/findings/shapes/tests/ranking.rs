//! What a fix would improve, the score for that, and which causes are start-up.

use super::log_writer::{LogWriter, Map, Step};
use super::{NONE, READERS};

/// A log in which users gain a property late, and their two shapes followed by those of other classes.
fn users_and_others(others: usize) -> (LogWriter, Vec<Map>) {
    let mut log = LogWriter::new();
    let root = log.class("User");
    let built = log.add(root, "id", 11);
    let flagged = log.add(built, "flag", 21);
    log.miss("StoreIC", 21, Step::Cold, built, "flag");
    let mut maps = vec![built, flagged];
    maps.extend((0..others).map(|index| log.class(&format!("Other{index}"))));
    (log, maps)
}

#[test]
fn only_the_sites_that_a_fix_improves_are_scored() {
    let (mut log, maps) = users_and_others(4);
    log.sites("LoadIC", &[31, 32, 33], &maps[..2]);
    log.sites("LoadIC", &[41], &maps[..5]);
    log.sites("LoadIC", &[42], &maps);
    let finding = log.only_finding();
    assert_eq!(finding.score(), 6.0);
    assert_eq!(
        finding.words().improves,
        "3 sites would become monomorphic, 1 would be left with 2 to 4 shapes, and 1 would stay megamorphic."
    );
}

#[test]
fn a_finding_whose_sites_all_stay_megamorphic_is_left_out() {
    let (mut log, maps) = users_and_others(4);
    log.sites("LoadIC", &READERS, &maps);
    assert_eq!(log.findings(), NONE);
}

#[test]
fn a_megamorphic_site_also_sees_the_maps_that_another_put_in_the_stub_cache() {
    let (mut log, maps) = users_and_others(4);
    log.sites("LoadIC", &READERS[..1], &maps);
    log.sites("LoadIC", &READERS[1..], &maps[..5]);
    assert_eq!(log.findings(), NONE);
}

#[test]
fn a_keyed_site_with_several_names_stays_megamorphic() {
    let (mut log, maps) = users_and_others(0);
    log.sites("LoadIC", &[31, 32, 33, 34], &maps);
    log.miss("KeyedLoadIC", 41, Step::ToMonomorphic, maps[0], "id");
    log.miss("KeyedLoadIC", 41, Step::ToMegamorphic, maps[1], "flag");
    assert_eq!(log.only_finding().score(), 4.0);
}

#[test]
fn late_properties_that_only_help_together_are_scored_as_one_fix() {
    let (mut log, mut maps) = users_and_others(3);
    let built = maps[0];
    maps.push(log.add(built, "note", 51));
    log.miss("StoreIC", 51, Step::Cold, built, "note");
    log.sites("LoadIC", &READERS, &maps);
    assert_eq!(
        log.findings(),
        ["late-property 21 User.flag", "late-property 51 User.note"]
    );
    assert_eq!(
        log.ranked()[0].words().improves,
        "With note set as well, 5 sites would be left with 2 to 4 shapes."
    );
}

#[test]
fn a_cause_whose_records_stop_early_is_start_up() {
    let mut log = LogWriter::new();
    let root = log.class("Ticket");
    let dictionary = log.dictionary();
    for _ in 0..10 {
        log.normalize(root, dictionary, "DeletingProperty", 21);
    }
    log.run_on();
    let finding = log.only_finding();
    assert!(finding.is_start_up());
    assert_eq!(
        finding.words().evidence,
        "10 normalizations of Ticket (DeletingProperty); probably start-up"
    );
    log.normalize(root, dictionary, "DeletingProperty", 21);
    assert!(!log.only_finding().is_start_up());
}

#[test]
fn sites_that_settle_early_are_not_start_up_in_a_function_that_is_optimized() {
    let (mut log, maps) = users_and_others(0);
    log.sites("LoadIC", &READERS, &maps);
    log.run_on();
    assert!(log.only_finding().is_start_up());
    log.optimize(READERS[0]);
    assert!(!log.only_finding().is_start_up());
}
