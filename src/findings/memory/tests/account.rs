//! The verdicts that need a recording's figures, and the Overview's account.

use serde_json::json;

use super::recording::{PID, TestRecording, TestSample};
use super::*;
use crate::input::{DeathAtLimit, VitalFigures};

const MIB: u64 = 1 << 20;

fn sample(entries: u64) -> TestSample {
    TestSample {
        snapshot: Some(with_orders(ORDERS, 0..entries)),
        ..TestSample::default()
    }
}

fn with_figures(figures: VitalFigures) -> TestSample {
    TestSample {
        figures,
        ..sample(10)
    }
}

/// The rows of its first section, as text and figure.
fn account(loaded: Loaded) -> Vec<String> {
    let rows = columns_of("overview", loaded, &["item", "figure"]);
    let text = |row: &Value| {
        format!("{} {}", row[0].as_str().unwrap(), row[1].as_str().unwrap())
            .trim()
            .to_owned()
    };
    rows.as_array()
        .unwrap()
        .iter()
        .map(text)
        .take_while(|item| item != "Files")
        .collect()
}

#[test]
fn the_overview_divides_the_measured_growth() {
    let snapshots = [0..50, 0..100, 0..200].map(|entries| with_orders(ORDERS, entries));
    assert_eq!(
        account(series(&snapshots)),
        [
            "Memory: 3 snapshots +150.0 KiB",
            "Order objects in orders: 50 → 100 → 200 +150.0 KiB",
            "not looked at: other memory, open files"
        ]
    );
    let flat = [0..50, 50..100, 100..160].map(|entries| with_orders(ORDERS, entries));
    assert_eq!(
        account(series(&flat))[..3],
        [
            "Memory: 3 snapshots +10.0 KiB",
            "Nothing grows in the heap",
            "the rest, in small parts +10.0 KiB"
        ]
    );
}

#[test]
fn plain_snapshots_cannot_tell_idle_from_full_and_say_so() {
    let snapshots = [0..50, 0..100, 0..150, 0..151].map(|entries| with_orders(ORDERS, entries));
    assert_eq!(
        account(series(&snapshots))[1],
        "orders rose and then slowed: either full, or the load ended +101.0 KiB"
    );
}

#[test]
fn an_idle_tail_says_nothing_and_the_same_curve_under_load_is_levelling() {
    let verdict = |is_tail_idle: bool| {
        let counts = [50, 100, 150, 200, 200, 200, 200].into_iter().enumerate();
        let samples = counts.map(|(index, entries)| TestSample {
            was_idle: is_tail_idle && index > 3,
            ..sample(entries)
        });
        TestRecording::of(samples).leaks(&["verdict", "series_bytes", "bytes"])
    };
    assert_eq!(verdict(true), json!([["growing", 150 << 10, 0]]));
    assert_eq!(verdict(false), json!([["levelling", 150 << 10, 0]]));
}

#[test]
fn what_a_program_frees_at_exit_does_not_hide_that_it_grew() {
    let at_exit = TestSample {
        snapshot: Some(with_orders(ORDERS, 900..901)),
        is_last: true,
        ..TestSample::default()
    };
    let recording = TestRecording::of([sample(200), sample(400), sample(600), at_exit]);
    assert_eq!(
        recording.leaks(&["verdict", "counts"]),
        json!([["growing", "200 → 400 → 600"]])
    );
}

#[test]
fn rss_that_only_snapshots_raised_is_no_growth_and_steady_growth_is() {
    let rows = |rss: [u64; 4], heap: [u64; 4]| {
        let figures = rss.into_iter().zip(heap).map(|(rss, heap)| VitalFigures {
            rss: Some(rss * MIB),
            heap_total: heap * MIB,
            heap_used: heap * MIB,
            ..VitalFigures::default()
        });
        TestRecording::of(figures.map(with_figures)).leaks(&["verdict", "kind", "series_bytes"])
    };
    assert_eq!(rows([48, 80, 86, 86], [4; 4]), json!([]));
    assert_eq!(rows([58, 95, 120, 139], [4, 6, 8, 10]), json!([]));
    assert_eq!(
        rows([66, 91, 115, 133], [4; 4]),
        json!([["growing", "outside-heap", 42 * MIB]])
    );
}

#[test]
fn descriptors_that_pile_up_are_a_row() {
    let samples = [30, 130, 230].map(|count| {
        let descriptors = serde_json::from_value(
            json!({ "count": count, "commonest": ["/var/data.db", count - 20] }),
        );
        with_figures(VitalFigures {
            descriptors: descriptors.unwrap(),
            ..VitalFigures::default()
        })
    });
    assert_eq!(
        account(TestRecording::of(samples).load())[1],
        "open descriptors, mostly data.db: 30 → 130 → 230 +200"
    );
}

#[test]
fn steady_growth_with_no_holder_is_a_row_with_its_classes() {
    let snapshots = [1, 2, 3].map(|step| {
        let mut program = Program::new(ORDERS);
        for index in 0..step * 60 {
            program
                .node(1001 + 2 * index, "object", 20 << 10, "Page")
                .edge(
                    Program::MODULE,
                    "context",
                    &format!("page{index}"),
                    1001 + 2 * index,
                );
        }
        program.json()
    });
    let evidence = "It grew from 1.2 MiB to 3.5 MiB over 3 samples; by class, Page +2.3 MiB.";
    assert_eq!(
        leaks(&snapshots, &["verdict", "kind", "evidence"]),
        json!([["growing", "unexplained", evidence]])
    );
}

#[test]
fn a_snapshot_from_the_heap_s_limit_names_the_holder_and_the_running_function() {
    let mut program = Program::new(ORDERS);
    program
        .variable("orders", HOLDER, "Array")
        .closure(103, "take", "(order) {");
    program
        .node(105, "synthetic", 0, "(Stack roots)")
        .element(1, 105)
        .element(105, 103);
    fill(&mut program, HOLDER, 0..900);
    let recording = TestRecording::of([sample(10), sample(10)]);
    recording.write("Heap.20260101.101010.7.0.001.heapsnapshot", &program.json());
    assert_eq!(
        recording.leaks(&["verdict", "kind", "holder"]),
        json!([["growing", "out-of-memory", "orders"]])
    );
    assert!(
        account(recording.load())[1]
            .starts_with("the process ran out of memory in take, with Order objects in orders")
    );
}

#[test]
fn a_death_at_the_limit_is_a_row_with_no_snapshot_of_it() {
    let recording = TestRecording::of([sample(10), sample(10)]);
    recording
        .manifest
        .add_death(DeathAtLimit {
            pid: PID,
            rss: 4200 * MIB,
            heap_limit: 4096 * MIB,
        })
        .unwrap();
    assert_eq!(
        recording.leaks(&["verdict", "kind"]),
        json!([["growing", "out-of-memory"]])
    );
}

#[test]
fn a_missing_sample_is_a_warning_and_the_rest_is_judged() {
    let recording = TestRecording::of([50, 100, 150, 200].map(sample));
    std::fs::remove_file(recording.folder.path().join("heap-7-003.heapsnapshot")).unwrap();
    assert_eq!(
        recording.leaks(&["verdict", "counts"]),
        json!([["growing", "50 → 100 → 200"]])
    );
    let loaded = recording.load();
    assert!(loaded.warnings().any(|found| {
        found
            .warning
            .cause
            .ends_with("judged: heap-7-003.heapsnapshot")
    }));
}
