//! Tests that go from snapshots and GC lines to the rows of `leaks`.

mod account;
mod collector;
mod idioms;
mod libraries;
mod lines;
mod measured;
mod recording;
mod series;
mod verdicts;
mod waiting_calls;

use std::ops::Range;

use serde_json::Value;

use crate::heap::tests::Program;
use crate::load::Loaded;
use crate::testing::{columns_of, load_files};

const NAMES: [&str; 6] = [
    "1.heapsnapshot",
    "2.heapsnapshot",
    "3.heapsnapshot",
    "4.heapsnapshot",
    "5.heapsnapshot",
    "6.heapsnapshot",
];
const ORDERS: &str = "const orders = [];\nfunction take(order) {\n  orders.push(order);\n}\n";
const HOLDER: u64 = 101;
const ENTRY_BYTES: u64 = 1024;

/// Each entry has ten ids to itself.
fn ids(entries: Range<u64>) -> impl Iterator<Item = u64> {
    entries.map(|entry| 1001 + 10 * entry)
}

fn fill(program: &mut Program, array: u64, entries: Range<u64>) {
    for id in ids(entries) {
        program
            .node(id, "object", ENTRY_BYTES, "Order")
            .element(array, id);
    }
}

/// The module's variable `orders` is an array with these entries.
fn with_orders(source: &str, entries: Range<u64>) -> String {
    let mut program = Program::new(source);
    program.variable("orders", HOLDER, "Array");
    fill(&mut program, HOLDER, entries);
    program.json()
}

fn series(snapshots: &[String]) -> Loaded {
    let files: Vec<_> = NAMES
        .into_iter()
        .zip(snapshots.iter().map(String::as_str))
        .collect();
    load_files(&files, &[])
}

fn leaks(snapshots: &[String], keys: &[&str]) -> Value {
    columns_of("leaks", series(snapshots), keys)
}

/// Of two snapshots, to which `build` adds 50 and 100 entries.
fn leaks_of(source: &str, build: impl Fn(&mut Program, Range<u64>), keys: &[&str]) -> Value {
    let snapshots = [0..50, 0..100].map(|entries| {
        let mut program = Program::new(source);
        build(&mut program, entries);
        program.json()
    });
    leaks(&snapshots, keys)
}
