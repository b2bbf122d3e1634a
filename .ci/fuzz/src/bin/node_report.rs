#![no_main]

v8scope_fuzz::fuzz_format!(NodeReport);
