use serde_json::json;

use super::{Census, InstanceType};
use crate::testing::report;

/// One set in V8's spelling. Each type has one object.
fn set(isolate: &str, id: u32, key: &str, types: &[(&str, u32)]) -> String {
    let head = format!(r#"{{ "isolate": "{isolate}", "id": {id}, "key": "{key}", "type": "#);
    let mut text = format!("{head}\"gc_descriptor\", \"time\": {id}.5 }}\n");
    text += &format!("{head}\"bucket_sizes\", \"sizes\": [ 32, 64 ] }}\n");
    for (name, bytes) in types {
        text += &format!(
            r#"{head}"instance_type_data", "instance_type": 1, "instance_type_name": "{name}", "overall": {bytes}, "count": 1, "over_allocated": 0, "histogram": [ 1, 0 ],"over_allocated_histogram": [ 0, 0 ] }}"#
        );
        text += "\n";
    }
    text
}

pub fn collection(isolate: &str, id: u32, types: &[(&str, u32)]) -> String {
    set(isolate, id, "live", types) + &set(isolate, id, "dead", types)
}

const TYPES: [(&str, u32); 4] = [
    ("JS_OBJECT_TYPE", 100),
    ("MAP_TYPE", 20),
    ("WASTED_DESCRIPTOR_ARRAY_TYPE", 3),
    ("SCRIPT_SOURCE_EXTERNAL_ONE_BYTE_TYPE", 4000),
];

/// Small files for the mutation tests.
pub fn samples() -> Vec<String> {
    let calls = format!(
        "{:>50}\n{:>50}      1.00ms  50.00%         2  50.00%\n\"c:V8.A\"=2\n\"t:V8.A\"=9\n",
        "Runtime Function/C++ Builtin", "Parse"
    );
    vec![
        [4, 5, 6].map(|id| collection("0x1", id, &TYPES)).concat(),
        [PAUSES, ZONES, "\n", &calls].concat(),
        trace(),
        format!("<--- Last few GCs --->\n{PAUSES}FATAL ERROR: heap out of memory\n"),
        TRACED_PAUSES.to_owned(),
    ]
}

#[test]
fn totals_count_neither_overlays_nor_off_heap_bytes() {
    let rows = report(
        "gcs",
        collection("0x1", 4, &TYPES),
        &["live_bytes", "live_external_bytes", "live_listed_bytes"],
    );
    assert_eq!(rows, json!([[120, 4000, 4123]]));
}

#[test]
fn prefixes_other_output_and_other_spacing_change_nothing() {
    let clean = collection("0x1", 4, &TYPES);
    let mut noisy = String::new();
    for line in clean.lines() {
        noisy += &format!("I/v8 ( 4321): {}\r\n", line.replace("[ ", "["));
        noisy += "{\"type\":\"progress\",\"id\":1}\n";
    }
    assert_eq!(
        report("instance-types", noisy, &["type", "bytes"]),
        report("instance-types", clean, &["type", "bytes"])
    );
}

#[test]
fn a_set_that_lost_a_record_is_incomplete_rather_than_smaller() {
    let torn =
        collection("0x1", 5, &TYPES).replacen("\"overall\": 100, ", "\"overall\": 1hello\n", 1);
    let rows = report(
        "gcs",
        collection("0x1", 4, &TYPES) + &torn,
        &["gc", "live_bytes", "dead_bytes", "complete"],
    );
    assert_eq!(rows, json!([[4, 120, 120, true], [5, null, 120, false]]));
}

#[test]
fn valid_json_with_another_isolate_s_numbers_is_refused() {
    let text = collection("0x1", 4, &TYPES);
    for damaged in [
        text.replacen("\"count\": 1,", "\"count\": 2,", 1),
        text.replacen("\"count\": 1,", "\"count\": 1, \"count\": 1,", 1),
    ] {
        assert_eq!(report("gcs", damaged, &["live_bytes"]), json!([[null]]));
    }
}

#[test]
fn a_lone_live_set_was_cut() {
    assert_eq!(
        report("gcs", set("0x1", 4, "live", &TYPES), &["live_bytes"]),
        json!([[null]])
    );
}

#[test]
fn an_id_that_does_not_rise_starts_a_new_isolate() {
    let text = collection("0x1", 4, &[("JS_OBJECT_TYPE", 9)])
        + &collection("0x1", 4, &[("JS_OBJECT_TYPE", 7)]);
    assert_eq!(
        report("peaks", text, &["isolate", "peak_bytes"]),
        json!([["0x1", 9], ["0x1#2", 7]])
    );
}

#[test]
fn v8_5_1_prints_kibibytes() {
    let line = |name, size| {
        format!("[1:0xa] heap:0xb, time:1.5, gc:1, type:{name}, count:2, size:{size}\n")
    };
    let text = line("CODE_TYPE", 3) + &line("*CODE_STUB", 1);
    assert_eq!(
        report(
            "gcs",
            text,
            &["live_bytes", "live_listed_bytes", "dead_bytes", "complete"]
        ),
        json!([[3072, 4096, null, true]])
    );
}

fn trace() -> String {
    let event = |id: u32, bytes: u32| {
        let stats = json!({"overall": bytes, "count": 1, "over_allocated": 0, "histogram": [1], "over_allocated_histogram": [0]});
        let live = json!({"isolate": "0x1", "id": id, "time": id, "bucket_sizes": [32], "type_data": {"MAP_TYPE": stats, "END": {}}});
        json!({"name": "V8.GC_Objects_Stats", "ts": id, "args": {"live": live.to_string()}})
    };
    json!({"traceEvents": [event(8, 80), event(7, 70)]}).to_string()
}

#[test]
fn a_trace_is_put_in_order_of_time() {
    assert_eq!(
        report("gcs", trace(), &["isolate", "gc", "live_bytes"]),
        json!([["0x1", 7, 70], ["0x1", 8, 80]])
    );
}

#[test]
fn names_of_any_version_find_a_group() {
    let group = |name| InstanceType::named(name).group.map(|group| group.name);
    assert_eq!(group("JS_MAP_TYPE"), Some("objects"));
    assert_eq!(group("MAP_STABLE_TYPE"), Some("shapes"));
    assert_eq!(group("JS_FUNCTION_WITH_PROTOTYPE_TYPE"), Some("closures"));
    assert_eq!(group("SEQ_ONE_BYTE_STRING_TYPE"), Some("strings"));
    assert_eq!(group("NOVEL"), Some("other"));
    assert_eq!(group("*CODE_STUB"), None);
}

#[test]
fn fifteen_buckets_start_one_step_higher() {
    let with_buckets = |count: u32| Census {
        bucket_sizes: (0..count).map(|step| 32 << step).collect(),
        ..Census::default()
    };
    let sixteen = with_buckets(16);
    assert_eq!(sixteen.bucket_bounds(0), (None, Some(32)));
    assert_eq!(sixteen.bucket_bounds(2), (Some(64), Some(128)));
    assert_eq!(sixteen.bucket_bounds(15), (Some(524_288), None));
    let fifteen = with_buckets(15);
    assert_eq!(fifteen.bucket_bounds(1), (Some(64), Some(128)));
    assert_eq!(fifteen.bucket_bounds(14), (Some(524_288), None));
}

const PAUSES: &str = "[1:0xa]  10 ms: Mark-sweep 2.0 (3.0) -> 1.0 (3.0) MB, 0.9 / 0.0 ms [allocation failure].\n\
                [1:0xa]  20 ms: Incremental Mark-Compact (reduce) 2.0 (3.0) -> 1.0 (3.0) MB, pooled: 0.0 MB, 0.29 / 0.00 ms (average mu = 1.0) a; b\n\
                [1:0xa:0]  30 ms: pause=0.2 mutator=1.0 gc=mms a.b=0.0start_object_size=9 end_object_size=7 last=1\n\
                [1:0xa:0]  40 ms: GC: {\"pause\":0.123,\"gc\":\"s\",\"start_object_size\":5,\"end_object_size\":4}\n\
                [1:0xa]  50 ms: Memory pool: 3 pages\n[worker:1] 12 ms: allocated so far\n";

#[test]
fn pauses_of_every_generation_are_read_and_look_alikes_are_not() {
    let expected = json!([
        [10, "mark-compact", 900, 2 << 20],
        [20, "mark-compact", 290, 2 << 20],
        [30, "minor-mark-sweep", 200, 9],
        [40, "scavenge", 123, 5]
    ]);
    assert_eq!(
        report(
            "gc-pauses",
            PAUSES,
            &["time_ms", "kind", "pause_us", "before_bytes"]
        ),
        expected
    );
}

#[test]
fn a_pause_has_its_process_and_the_time_of_the_embedder_s_callbacks() {
    let line = "[401:0xa]  10 ms: Mark-Compact 2.0 (3.0) -> 1.5 (3.0) MB, 130.97 / 63.87 ms\n";
    assert_eq!(
        report("gc-pauses", line, &["pid", "external_us", "after_bytes"]),
        json!([[401, 63870, 3 << 19]])
    );
}

const TRACED_PAUSES: &str = r#"{"traceEvents":[
    {"pid":5,"tid":1,"ts":9000,"ph":"X","dur":2500,"name":"MajorGC","args":{"usedHeapSizeBefore":90,"usedHeapSizeAfter":40}},
    {"pid":5,"tid":1,"ts":1000,"ph":"B","dur":7,"name":"MinorGC","args":{"usedHeapSizeBefore":30,"type":"task"}},
    {"pid":5,"tid":2,"ts":1500,"ph":"E","dur":7,"name":"MinorGC","args":{"usedHeapSizeAfter":1}},
    {"pid":5,"tid":1,"ts":3000,"ph":"E","dur":7,"name":"MinorGC","args":{"usedHeapSizeAfter":20}}]}"#;

#[test]
fn a_trace_s_pause_is_one_whole_event_or_two_halves_of_one_thread() {
    let keys = [
        "kind",
        "time_ms",
        "pause_us",
        "before_bytes",
        "after_bytes",
        "reason",
        "isolate",
        "pid",
    ];
    let expected = json!([
        ["mark-compact", 11, 2500, 90, 40, null, null, 5],
        ["scavenge", 2, 2000, 30, 20, "task", null, 5]
    ]);
    assert_eq!(report("gc-pauses", TRACED_PAUSES, &keys), expected);
}

#[test]
fn an_unknown_collector_keeps_its_name() {
    let line = "[1:0xa]  10 ms: Novel Sweep 2.0 (3.0) -> 1.0 (3.0) MB, 0.5 / 0.0 ms\n";
    assert_eq!(
        report("gc-pauses", line, &["kind"]),
        json!([["Novel Sweep"]])
    );
}

#[test]
fn a_crash_report_repeats_no_pause() {
    let line = |time| {
        format!(
            "[1:0xa]  {time} ms: Scavenge 2.0 (3.0) -> 1.0 (3.0) MB, 0.5 / 0.0 ms  (average mu = 1"
        )
    };
    let text = format!(
        "{}\n<--- Last few GCs --->\n{}{}\n",
        line(1),
        line(1),
        line(2)
    );
    assert_eq!(report("gc-pauses", text, &["time_ms"]), json!([[1], [2]]));
}

const ZONES: &str = r#"{"type": "zonecreation", "isolate": "0x1", "time": 1.0, "name": "a"}
        {"type": "zone", "isolate": "0x1", "time": 2.0, "allocated": 70}
        {"type": "v8-zone-trace", "stats": {"isolate": "0x1", "time": 3, "zones": [{"name": "a", "allocated": 9}], "allocated": 9}}"#;

#[test]
fn zone_samples_of_both_generations_count() {
    assert_eq!(
        report("zones", ZONES, &["samples", "peak_allocated_bytes"]),
        json!([[2, 70]])
    );
}
