//! Lines and verdicts that come from allocation stacks.

use serde_json::json;

use super::recording::{TestRecording, TestSample, heap_profile};
use super::*;

const STORE_BYTES: u64 = 1 << 20;
const THROUGH_HELPER: &str = "const orders = [];
const recent = [];
const helpers = { addTo(list, item) { list.push(item); } };
function take(order) {
  helpers.addTo(recent, order);
  helpers.addTo(orders, order);
}
";
const HELPER_FRAMES: [(&str, &str); 3] = [("take", "(order)"), ("addTo", "(list"), ("push", "")];

/// The array's store has `STORE_BYTES` at the end, and the one sampled allocation has `sampled_bytes`.
fn added_at(source: &str, frames: &[(&str, &str)], sampled_bytes: u64) -> Value {
    added_at_with(source, |step| {
        heap_profile(source, frames, step * sampled_bytes / 2, step)
    })
}

/// The same array, with any profile at each of its two steps.
fn added_at_with(source: &str, profile_at: impl Fn(u64) -> Value) -> Value {
    let samples = [1, 2].map(|step| {
        let mut program = Program::new(source);
        program.variable("orders", HOLDER, "Array");
        program
            .node(201 + 2 * step, "array", step * STORE_BYTES / 2, "")
            .edge(HOLDER, "internal", "elements", 201 + 2 * step);
        fill(&mut program, HOLDER, 0..50 * step);
        TestSample {
            snapshot: Some(program.json()),
            profile: Some(profile_at(step)),
            ..TestSample::default()
        }
    });
    TestRecording::of(samples).leaks(&["added_at", "basis"])
}

#[test]
fn the_stack_of_the_store_leads_through_a_helper_to_the_call_that_names_the_holder() {
    assert_eq!(
        added_at(THROUGH_HELPER, &HELPER_FRAMES, STORE_BYTES),
        json!([["/app/a.js:6", "measured"]])
    );
}

#[test]
fn a_stack_of_another_size_says_nothing() {
    assert_eq!(
        added_at(THROUGH_HELPER, &HELPER_FRAMES, STORE_BYTES + 800),
        json!([[null, null]])
    );
}

#[test]
fn a_stack_decides_among_the_lines_that_add() {
    let source = "const orders = [];\nfunction seed(first) { orders.push(first); }\nfunction take(order) { orders.push(order); }\n";
    assert_eq!(
        added_at(source, &[("take", "(order)"), ("push", "")], STORE_BYTES),
        json!([["/app/a.js:3", "measured"]])
    );
}

#[test]
fn profiles_alone_give_a_verdict_by_function() {
    let verdict = |mib: [u64; 4]| {
        let samples = mib.map(|mib| TestSample {
            profile: Some(heap_profile(
                ORDERS,
                &[("take", "(order) {"), ("push", "")],
                mib << 20,
                1,
            )),
            ..TestSample::default()
        });
        TestRecording::of(samples).leaks(&["verdict", "kind", "holder", "line"])
    };
    assert_eq!(
        verdict([1, 3, 5, 7]),
        json!([["growing", "allocations", "take", 2]])
    );
    assert_eq!(
        verdict([1, 3, 5, 5]),
        json!([["levelling", "allocations", "take", 2]])
    );
    assert_eq!(verdict([5; 4]), json!([]));
}

/// `join` calls the library's `add`, in which the entries are sampled.
fn call_of_library(source: &str) -> Value {
    let library =
        "class Bus {\n  constructor(name) { this.all = []; }\n  add(a) { this.all.push(a); }\n}\n";
    let url = "/node_modules/bus/bus.js";
    let samples = [1, 2].map(|step| {
        let mut program = Program::new(source);
        program
            .library(url, library)
            .property(Program::GLOBAL, "hub", 103, "Bus")
            .located_at("(name)")
            .property(103, "all", HOLDER, "Array");
        fill(&mut program, HOLDER, 0..1000 * step);
        let mut profile = heap_profile(source, &[("join", "(id)"), ("add", "")], 0, 0);
        profile["head"]["children"][0]["children"][0]["callFrame"] = json!({
            "functionName": "add", "scriptId": "2", "url": url, "lineNumber": 2, "columnNumber": 5,
        });
        // V8 scales a sample of this size by 33.
        let sample = |n| json!({ "size": 33 * ENTRY_BYTES, "nodeId": 2, "ordinal": 10 * step + n });
        profile["samples"] = (0..3).map(sample).collect();
        TestSample {
            snapshot: Some(program.json()),
            profile: Some(profile),
            ..TestSample::default()
        }
    });
    TestRecording::of(samples).leaks(&["added_at", "basis"])
}

#[test]
fn samples_in_a_library_s_adding_function_give_the_call_of_it_however_small_their_share() {
    let source = "const bus = require('bus');\nfunction join(id) {\n  bus.add(id);\n}\nfunction tell(id) {\n  bus.send(id);\n}\n";
    assert_eq!(
        call_of_library(source),
        json!([["/app/a.js:3", "measured"]])
    );
}

#[test]
fn a_function_that_a_library_has_made_is_called_by_the_user_s_name_for_it() {
    let source = "const bus = require('bus');\nconst enrol = bus.adder();\nfunction join(id) {\n  log(id);\n  enrol(id);\n}\n";
    assert_eq!(
        call_of_library(source),
        json!([["/app/a.js:5", "measured"]])
    );
}

#[test]
fn inlined_frames_are_found_again_by_their_calls() {
    let source = format!(
        "{THROUGH_HELPER}function drive(work) {{ work(1); }}\ndrive((next) => take(next));\n"
    );
    let line = json!([["/app/a.js:6", "measured"]]);
    let stacks: [&[_]; 3] = [
        &[("take", "(order)"), ("push", "")],
        &[("drive", "(work)"), ("push", "")],
        &[("drive", "(work)")],
    ];
    for frames in stacks {
        assert_eq!(added_at(&source, frames, STORE_BYTES), line, "{frames:?}");
    }
}

#[test]
fn two_ways_to_two_lines_that_add_give_no_line() {
    let source = "const orders = [];\nfunction seed(first) { orders.push(first); }\nfunction take(order) { orders.push(order); }\nfunction run(all) { seed(all); take(all); }\n";
    assert_eq!(
        added_at(source, &[("run", "(all)"), ("push", "")], STORE_BYTES)[0][0],
        Value::Null
    );
}

#[test]
fn of_two_ways_the_one_that_names_the_holder_counts() {
    let source = "const orders = [];\nconst recent = [];\nfunction keep(a) { shelve(orders, a); }\nfunction note(b) { shelve(recent, b); }\nfunction run(all) { note(all); keep(all); }\n";
    assert_eq!(
        added_at(source, &[("run", "(all)"), ("shelve", "")], STORE_BYTES),
        json!([["/app/a.js:3", "measured"]])
    );
}

#[test]
fn a_stack_from_before_the_inlining_fills_a_gap_that_the_source_cannot() {
    let source = "const orders = [];\nconst steps = [(first) => orders.push(first),\n(order) => orders.push(order)];\nfunction run(all) { steps[all.step](all); }\n";
    let profile_at = |step: u64| {
        let optimized = [("run", "(all)"), ("push", "")];
        let mut profile = heap_profile(source, &optimized, step * STORE_BYTES / 2, step);
        let whole = heap_profile(source, &[("", "(order)"), ("push", "")], 64, 0);
        let mut callback = whole["head"]["children"][0].clone();
        callback["id"] = 10.into();
        callback["children"][0]["id"] = 11.into();
        let callees = profile["head"]["children"][0]["children"].as_array_mut();
        callees.unwrap().push(callback);
        profile
    };
    assert_eq!(
        added_at_with(source, profile_at),
        json!([["/app/a.js:3", "measured"]])
    );
}
