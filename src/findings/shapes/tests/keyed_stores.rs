//! What a keyed store is taken for: an ordinary store, a copy loop, or an object used as a map.

use super::log_writer::{LogWriter, Map, Step};
use super::{NONE, READERS};

/// A log with a keyed store at line 21, and the root of plain objects.
fn log_with_keyed_store() -> (LogWriter, Map) {
    let mut log = LogWriter::new();
    let root = log.class("Object");
    log.miss("KeyedStoreIC", 21, Step::ToMonomorphic, root, "key0");
    (log, root)
}

fn add_keys(log: &mut LogWriter, parent: Map, count: u32, line: u32) {
    for key in 0..count {
        log.add(parent, &format!("key{key}"), line);
    }
}

#[test]
fn a_keyed_store_adds_a_late_property_only_if_it_has_one_key() {
    let (mut log, root) = log_with_keyed_store();
    let built = log.add(root, "id", 11);
    let marked = log.add(built, "key0", 21);
    log.sites("LoadIC", &READERS, &[built, marked]);
    assert_eq!(log.findings(), ["late-property 21 Object.key0"]);
    log.miss("KeyedStoreIC", 21, Step::ToMegamorphic, root, "key1");
    assert_eq!(log.findings(), NONE);
    log.miss("StoreIC", 51, Step::ToMonomorphic, built, "key0");
    assert_eq!(
        log.findings(),
        ["late-property 51 Object.key0"],
        "an ordinary store takes the same edge"
    );
}

#[test]
fn a_copy_loop_adds_no_optional_properties() {
    let (mut log, root) = log_with_keyed_store();
    let plain = log.add(root, "id", 21);
    let coupon = log.add(plain, "coupon", 21);
    let gift = log.add(plain, "gift", 21);
    let both = log.add(coupon, "gift", 21);
    log.sites("LoadIC", &[31], &[plain, coupon, gift, both]);
    assert_eq!(log.findings(), NONE);
}

#[test]
fn a_hundred_keys_at_a_keyed_store_make_an_object_a_map() {
    let (mut log, root) = log_with_keyed_store();
    add_keys(&mut log, root, 99, 21);
    assert_eq!(log.findings(), NONE);
    log.add(root, "last", 21);
    assert_eq!(log.findings(), ["object-as-map 21 Object"]);
}

#[test]
fn keys_that_stop_growing_make_no_map() {
    let (mut log, root) = log_with_keyed_store();
    let other = log.class("Other");
    add_keys(&mut log, root, 100, 21);
    add_keys(&mut log, other, 100, 21);
    assert_eq!(log.findings(), NONE);
}

#[test]
fn keys_that_literals_spell_out_make_no_map() {
    let (mut log, root) = log_with_keyed_store();
    let literals = log.class("Object");
    add_keys(&mut log, literals, 100, 11);
    add_keys(&mut log, root, 100, 21);
    assert_eq!(log.findings(), NONE);
}

#[test]
fn overflows_make_a_map_only_while_new_keys_come() {
    let findings = |key_of_round: fn(u32) -> Option<String>| {
        let (mut log, root) = log_with_keyed_store();
        let dictionary = log.dictionary();
        for round in 0..10 {
            if let Some(key) = key_of_round(round) {
                log.add(root, &key, 21);
            }
            log.normalize(root, dictionary, "TooManyFastProperties", 21);
        }
        log.findings()
    };
    assert_eq!(
        findings(|round| Some(format!("key{round}"))),
        ["object-as-map 21 Object"]
    );
    assert_eq!(
        findings(|round| (round < 2).then(|| format!("key{round}"))),
        ["dictionary-mode 21 Object"]
    );
}
