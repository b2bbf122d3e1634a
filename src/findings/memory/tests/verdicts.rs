use serde_json::json;

use super::*;

fn verdicts(entries: &[Range<u64>]) -> Value {
    let snapshots: Vec<_> = entries
        .iter()
        .map(|entries| with_orders(ORDERS, entries.clone()))
        .collect();
    leaks(&snapshots, &["verdict", "counts", "bytes"])
}

#[test]
fn a_growing_holder_has_its_name_its_lines_and_its_figures() {
    let snapshots = [0..50, 0..100, 0..150].map(|entries| with_orders(ORDERS, entries));
    let keys = [
        "verdict", "kind", "holder", "script", "line", "added_at", "bytes", "counts", "evidence",
    ];
    let evidence = "It grew from 50.0 KiB to 150.0 KiB over 3 snapshots; all its older objects are still alive.";
    assert_eq!(
        leaks(&snapshots, &keys),
        json!([[
            "growing",
            "collection",
            "orders",
            "/app/a.js",
            1,
            "/app/a.js:3",
            51200,
            "50 → 100 → 150",
            evidence
        ]])
    );
}

#[test]
fn objects_that_only_moved_to_the_holder_are_no_growth_and_the_evidence_says_so() {
    const PENDING: u64 = 103;
    let snapshots = [(0..50, 50..150), (0..200, 0..0), (0..250, 0..0)].map(|(orders, pending)| {
        let mut program = Program::new(ORDERS);
        program.variable("orders", HOLDER, "Array");
        program.variable("pending", PENDING, "Array");
        fill(&mut program, HOLDER, orders);
        fill(&mut program, PENDING, pending);
        program.json()
    });
    let evidence = "It grew from 50.0 KiB to 250.0 KiB over 3 snapshots; \
        100.0 KiB of that was in the heap from the start, under another path; all its older objects are still alive.";
    assert_eq!(
        leaks(&snapshots, &["bytes", "evidence"]),
        json!([[51200, evidence]])
    );
}

#[test]
fn a_holder_keeps_its_history_when_its_path_changes() {
    let snapshots = [
        ("first", 0..50),
        ("orders", 0..100),
        ("orders", 0..150),
        ("orders", 0..200),
        ("exported", 0..250),
    ]
    .map(|(name, entries)| {
        let mut program = Program::new(ORDERS);
        program.variable(name, HOLDER, "Array");
        fill(&mut program, HOLDER, entries);
        program.json()
    });
    let evidence = "It grew from 50.0 KiB to 250.0 KiB over 5 snapshots; all its older objects are still alive.";
    assert_eq!(
        leaks(&snapshots, &["verdict", "holder", "counts", "evidence"]),
        json!([[
            "growing",
            "exported",
            "50 → 100 → 150 → 200 → 250",
            evidence
        ]])
    );
}

#[test]
fn the_slots_of_deleted_entries_are_no_entries() {
    const HOLE: u64 = 105;
    let tables = [(103, 100_000, 10), (9001, 200_000, 60)];
    let snapshots = tables.map(|(table, table_bytes, deleted)| {
        let mut program = Program::new(ORDERS);
        program
            .variable("orders", HOLDER, "Map")
            .node(HOLE, "hidden", 0, "system / Hole")
            .node(table, "array", table_bytes, "")
            .edge(HOLDER, "internal", "table", table);
        for key in ids(0..100) {
            program.node(key, "string", 16, "key");
        }
        let slots = ids(0..100).chain(std::iter::repeat_n(HOLE, deleted));
        for (index, target) in slots.enumerate() {
            program.edge(table, "internal", &(3 * index).to_string(), target);
        }
        program.json()
    });
    assert_eq!(leaks(&snapshots, &["holder"]), json!([]));
}

#[test]
fn steady_growth_is_growth_though_entries_die() {
    let verdict = |entries| verdicts(entries)[0][0].clone();
    assert_eq!(verdict(&[0..50, 50..150, 150..300, 300..500]), "growing");
    assert_eq!(verdict(&[0..50, 0..100, 20..170]), "growing");
}

#[test]
fn a_full_cache_adds_as_much_as_it_frees_and_is_no_row() {
    assert_eq!(verdicts(&[0..100, 100..200, 200..300]), json!([]));
}

#[test]
fn a_cache_whose_rise_slows_while_old_entries_die_is_evicting() {
    assert_eq!(
        verdicts(&[0..50, 0..100, 25..150]),
        json!([["evicting", "50 → 100 → 125", 25600]])
    );
}

#[test]
fn a_cache_that_was_as_large_before_is_no_row() {
    assert_eq!(verdicts(&[0..150, 100..150, 120..250]), json!([]));
}

#[test]
fn strings_that_only_differ_in_their_form_are_no_growth() {
    let snapshots =
        [(0..100, "string"), (100..200, "concatenated string")].map(|(entries, form)| {
            let mut program = Program::new(ORDERS);
            program.variable("orders", HOLDER, "Array");
            for id in ids(entries) {
                program
                    .node(id, form, ENTRY_BYTES, "tag")
                    .element(HOLDER, id);
            }
            program.json()
        });
    assert_eq!(leaks(&snapshots, &["holder"]), json!([]));
}

#[test]
fn a_full_cache_whose_new_entries_are_larger_is_evicting() {
    let snapshots = [(0..100, ENTRY_BYTES), (100..200, 2 * ENTRY_BYTES)].map(|(entries, size)| {
        let mut program = Program::new(ORDERS);
        program.variable("orders", HOLDER, "Array");
        for id in ids(entries) {
            program.node(id, "string", size, "tag").element(HOLDER, id);
        }
        program.json()
    });
    assert_eq!(leaks(&snapshots, &["verdict"]), json!([["evicting"]]));
}

#[test]
fn two_snapshots_cannot_tell_streams_that_are_under_way_from_a_leak() {
    let snapshots = [0..0, 0..50].map(|streams| {
        let mut program = Program::new(ORDERS);
        program
            .node(HOLDER, "synthetic", 0, "(Global handles)")
            .element(1, HOLDER);
        for id in ids(streams) {
            program
                .node(id, "native", ENTRY_BYTES, "Node / Zlib")
                .element(HOLDER, id);
        }
        program.json()
    });
    assert_eq!(leaks(&snapshots, &["verdict"]), json!([["one-off"]]));
}

#[test]
fn growth_in_the_last_step_alone_is_a_one_off() {
    assert_eq!(
        verdicts(&[0..50, 0..55, 0..155]),
        json!([["one-off", "50 → 55 → 155", 102400]])
    );
}

#[test]
fn growth_that_has_stopped_is_levelling() {
    assert_eq!(
        verdicts(&[0..50, 0..100, 0..150, 0..151]),
        json!([["levelling", "50 → 100 → 150 → 151", 1024]])
    );
}

#[test]
fn a_store_of_small_integers_is_judged_by_its_doublings() {
    let verdict = |kib: [u64; 4]| {
        let snapshots = kib.map(|kib| {
            let mut program = Program::new(ORDERS);
            program
                .variable("orders", HOLDER, "Set")
                .node(1001 + 2 * kib, "array", kib << 10, "")
                .edge(HOLDER, "internal", "table", 1001 + 2 * kib);
            program.json()
        });
        leaks(&snapshots, &["verdict"])
    };
    assert_eq!(verdict([100, 200, 400, 400]), json!([["growing"]]));
    assert_eq!(verdict([100, 200, 200, 200]), json!([["one-off"]]));
}

#[test]
fn growth_that_is_spread_over_many_keys_is_one_holder() {
    let snapshots = [5, 10, 15].map(|each| {
        let mut program = Program::new(ORDERS);
        program.variable("orders", HOLDER, "Object");
        for key in 0..20 {
            program.property(HOLDER, &format!("user{key}"), 201 + 2 * key, "Array");
            for id in ids(0..each).map(|id| id * 100 + 2 * key + 1) {
                program
                    .node(id, "object", ENTRY_BYTES, "Order")
                    .element(201 + 2 * key, id);
            }
        }
        program.json()
    });
    assert_eq!(
        leaks(&snapshots, &["verdict", "holder", "counts"]),
        json!([["growing", "orders[*]", "100 → 200 → 300"]])
    );
}

#[test]
fn long_strings_with_no_size_grow_by_their_number() {
    let snapshots = [0..50, 0..100].map(|entries| {
        let mut program = Program::new(ORDERS);
        program.variable("orders", HOLDER, "Array");
        for id in ids(entries) {
            program
                .node(id, "string", 24, &"x".repeat(1024))
                .element(HOLDER, id);
        }
        program.json()
    });
    let rows = leaks(&snapshots, &["verdict", "evidence"]);
    assert_eq!(rows[0][0], "growing");
    assert!(
        rows[0][1]
            .as_str()
            .unwrap()
            .contains("the text of 100 long strings")
    );
    assert_eq!(
        columns_of("duplicate-strings", series(&snapshots), &["count"]),
        json!([])
    );
}

#[test]
fn a_slow_leak_shows_over_a_long_series() {
    let rows = verdicts(&[0..50, 0..60, 0..70, 0..80, 0..90, 0..100]);
    assert_eq!(
        rows,
        json!([["growing", "50 → 60 → 70 → 80 → 90 → 100", 10240]])
    );
}

#[test]
fn one_snapshot_only_shows_what_is_large() {
    assert_eq!(
        leaks(
            &[with_orders(ORDERS, 0..60)],
            &["verdict", "counts", "bytes"]
        ),
        json!([["large", "60", 61456]])
    );
    assert_eq!(
        leaks(&[with_orders(ORDERS, 0..30)], &["verdict"]),
        json!([])
    );
}

#[test]
fn objects_that_only_changed_their_path_are_no_growth() {
    let snapshots = ["waiting", "done"].map(|name| {
        let mut program = Program::new(ORDERS);
        program
            .variable("orders", 103, "Object")
            .property(103, "waiting", 105, "Array")
            .property(103, "done", 107, "Array");
        fill(
            &mut program,
            if name == "waiting" { 105 } else { 107 },
            0..100,
        );
        program.json()
    });
    assert_eq!(leaks(&snapshots, &["holder"]), json!([]));
}
