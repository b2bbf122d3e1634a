//! The `v8scope` program: a terminal explorer for V8's logs, GC statistics, counters and heap snapshots.
//!
//! The library exists for the binary. What scripts can rely on is the command line; see the README.

mod attach;
mod base;
mod cli;
mod counters;
mod demo;
#[cfg(any(test, fuzzing))]
pub mod exercise;
mod findings;
mod gc;
mod heap;
mod input;
mod load;
mod profile;
mod record;
mod report;
mod source;
mod table;
#[cfg(test)]
mod testing;
mod tui;
mod v8log;
mod views;

pub use cli::run;
