//! The rules that need only a test or two each.

use super::NONE;
use super::log_writer::{LOST_LINE, LogWriter};

#[test]
fn two_optional_properties_are_a_finding_and_one_is_not() {
    let mut log = LogWriter::new();
    let root = log.class("Order");
    let plain = log.add(root, "id", 11);
    let coupon = log.add(plain, "coupon", 12);
    let gift = log.add(plain, "gift", 13);
    let both = log.add(coupon, "gift", 13);
    log.sites("LoadIC", &[31], &[plain, coupon]);
    assert_eq!(log.findings(), NONE);
    log.sites("LoadIC", &[32], &[plain, coupon, gift, both]);
    assert_eq!(
        log.findings(),
        ["optional-property 12 Order {coupon, gift}"]
    );
    assert_eq!(
        log.only_finding().words().improves,
        "2 sites would become monomorphic."
    );
}

#[test]
fn copies_of_one_class_are_a_finding_and_subclasses_of_one_base_are_not() {
    let findings = |names: [&str; 5]| {
        let mut log = LogWriter::new();
        let roots = names.map(|name| log.class_constructed_at(name, 20));
        log.sites("LoadIC", &[31], &roots);
        log.findings()
    };
    assert_eq!(findings(["f2"; 5]), ["class-per-call 20 f2"]);
    assert_eq!(findings(["f3", "f4", "f5", "f6", "f7"]), NONE);
}

#[test]
fn normalizations_at_a_lost_position_join_their_placed_twin() {
    let mut log = LogWriter::new();
    let root = log.class("Ticket");
    let dictionary = log.dictionary();
    log.normalize(root, dictionary, "DeletingProperty", 21);
    for _ in 0..20 {
        log.normalize(root, dictionary, "NormalizeAsPrototype", 31);
    }
    assert_eq!(log.findings(), NONE);
    for _ in 0..9 {
        log.normalize(root, dictionary, "DeletingProperty", LOST_LINE);
    }
    assert_eq!(log.findings(), ["dictionary-mode 21 Ticket"]);
}

/// The readers see the field before it widens to a double.
fn widened_field(logged_representation: char, readers: &[u32]) -> LogWriter {
    let mut log = LogWriter::new();
    let root = log.class("Average");
    let old = log.add_as(root, "mean", logged_representation, 11);
    log.sites("LoadIC", readers, &[old]);
    log.deprecate(old, 21);
    log.add_as(root, "mean", 'd', 21);
    log.sites("LoadIC", &[41, 42, 43], &[old]);
    log
}

#[test]
fn a_field_that_changes_representation_after_use_is_a_finding() {
    assert_eq!(
        widened_field('s', &[31, 32, 33]).findings(),
        ["field-representation 21 Average.mean"]
    );
    assert_eq!(widened_field('s', &[31, 32]).findings(), NONE);
}

#[test]
fn a_field_that_was_in_use_never_had_the_representation_none() {
    let finding = widened_field('v', &[31, 32, 33]).only_finding();
    assert_eq!(
        finding.words().title,
        "Average.mean changes from smi to double"
    );
}

/// Line 31 reads that many kinds of array, and a store changes an array's kind.
fn arrays(kinds_read: usize, store_line: u32) -> LogWriter {
    let mut log = LogWriter::new();
    let kinds = ["PACKED_SMI", "PACKED_DOUBLE", "PACKED"].map(|kind| log.array(kind));
    log.sites("KeyedStoreIC", &[store_line], &[kinds[0], kinds[0]]);
    log.sites("KeyedLoadIC", &[31], &kinds[..kinds_read]);
    log
}

#[test]
fn a_store_in_the_function_that_reads_three_kinds_of_array_is_blamed() {
    assert_eq!(arrays(3, 35).findings(), ["elements-kind 35 Array"]);
    assert_eq!(arrays(2, 35).findings(), NONE);
}

#[test]
fn a_store_in_another_function_is_only_a_guess() {
    let log = arrays(3, 21);
    assert_eq!(log.findings(), ["elements-kind 31 Array"]);
    assert_eq!(
        log.related_lines(),
        [
            "31 reads the arrays",
            "21 a guess: changes a PACKED_SMI array"
        ]
    );
}

#[test]
fn a_deopt_loop_counts_code_objects_and_blames_the_map_change() {
    let findings = |recompiles: bool| {
        let mut log = LogWriter::new();
        let prototype = log.class("Channel");
        for round in 0..5 {
            if recompiles || round == 0 {
                log.optimize(30);
            }
            log.change_prototype(prototype, 21);
        }
        log.findings()
    };
    assert_eq!(findings(true), ["deopt-loop 21 "]);
    assert_eq!(findings(false), NONE);
}
