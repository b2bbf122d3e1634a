use serde_json::json;

use crate::gc::tests::collection;
use crate::testing::report;

fn full_collection(pid: u32, time_ms: u64, after_mib: u64) -> String {
    format!(
        "[{pid}:0xa]  {time_ms} ms: Mark-Compact 90.0 (99.0) -> {after_mib}.0 (99.0) MB, 600.00 / 0.00 ms  allocation failure\n"
    )
}

#[test]
fn a_crash_report_is_a_row_with_the_heap_s_last_sizes() {
    let text = format!(
        "<--- Last few GCs --->\n\n{}{}\nFATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory\n",
        full_collection(1, 4000, 88),
        full_collection(1, 5000, 89)
    );
    let evidence = "After 5.0 s the last collection took the heap from 90.0 MiB to 89.0 MiB; V8 said: Reached heap limit Allocation failed - JavaScript heap out of memory.";
    assert_eq!(
        report(
            "leaks",
            text,
            &["verdict", "kind", "counts", "script", "evidence"]
        ),
        json!([[
            "growing",
            "out-of-memory",
            "88.0 MiB → 89.0 MiB",
            null,
            evidence
        ]])
    );
}

#[test]
fn the_fatal_line_alone_is_a_crash_too() {
    for line in [
        "FATAL ERROR: CALL_AND_RETRY_LAST Allocation failed - process out of memory\n",
        "# Fatal JavaScript out of memory: Reached heap limit\n",
    ] {
        assert_eq!(report("leaks", line, &["kind"]), json!([["out-of-memory"]]));
    }
}

#[test]
fn each_process_has_its_own_floor() {
    let lines = (1..=5).map(|minute| {
        full_collection(7, minute * 60_000, minute * 10) + &full_collection(8, minute * 60_000, 30)
    });
    let evidence = "Over 5 full collections in 4 min, what survives rose by 10.0 MiB a minute, and 1.0% of that time went into GC.";
    assert_eq!(
        report(
            "leaks",
            lines.collect::<String>(),
            &["kind", "holder", "bytes", "evidence"]
        ),
        json!([["heap-growth", "the heap of pid 7", 40 << 20, evidence]])
    );
}

#[test]
fn a_process_that_starts_again_under_its_old_pid_is_another() {
    let two_lives = [(1000, 10), (2000, 20), (1000, 30), (2000, 40)]
        .map(|(time_ms, mib)| full_collection(1, time_ms, mib));
    assert_eq!(report("leaks", two_lives.concat(), &["kind"]), json!([]));
}

#[test]
fn a_growing_instance_type_is_the_holder() {
    let lines = (1..=4).map(|id| {
        collection(
            "0x1",
            id,
            &[("JS_ARRAY_TYPE", id * 100_000), ("JS_OBJECT_TYPE", 500_000)],
        )
    });
    assert_eq!(
        report(
            "leaks",
            lines.collect::<String>(),
            &["kind", "holder", "bytes"]
        ),
        json!([["type-growth", "JS_ARRAY_TYPE", 300_000]])
    );
}

#[test]
fn a_rise_that_ends_and_then_falls_is_not_called_nothing() {
    let lines = (1..)
        .zip([11, 14, 17, 21, 24, 23, 23, 8])
        .map(|(second, mib)| full_collection(7, second * 1000, mib));
    let text: String = lines.collect();
    assert_eq!(report("leaks", &text, &["verdict"]), json!([["levelling"]]));
    assert_eq!(
        report("overview", &text, &["item"])[1][0]
            .as_str()
            .unwrap()
            .trim(),
        "the heap rose and then slowed: either full, or the load ended"
    );
}
