#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| v8scope::exercise::profile_parts(bytes));
