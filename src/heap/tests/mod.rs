//! Tests that go from a snapshot's JSON to the rows of a report.

mod analyses;
mod dart;
mod program;
mod reading;
mod shapes;
mod snapshots;

pub use program::Program;
pub use snapshots::{dart, dart_with_constant, orders_with_maps, process_holding, samples};
