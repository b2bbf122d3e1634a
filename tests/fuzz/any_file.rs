//! Formats are told by content, so the seeds choose which reader is fuzzed.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| v8scope::exercise::every_table(bytes));
