//! Each rule on the smallest log that meets it, and on one that just misses.

mod keyed_stores;
mod late_property;
mod log_writer;
mod other_rules;
mod property_order;
mod ranking;

const NONE: [&str; 0] = [];
/// Five lines in two functions, which is just enough for a late property.
const READERS: [u32; 5] = [31, 32, 33, 41, 42];
