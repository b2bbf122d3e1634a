//! Tests that go from a snapshot's JSON to the rows of a report.

mod analyses;
mod dart;
mod reading;
mod snapshots;

pub use snapshots::{process_holding, samples};
