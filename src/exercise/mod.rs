//! Runs each parser, and all that reads its result, on any bytes. For the fuzzer and the mutation tests.

mod files;
mod script;
#[cfg(test)]
mod tests;

use std::io::Write;

pub use self::files::{Format, every_table, recording};
pub use self::script::script;
use crate::attach::JoinedProfile;
use crate::profile::symbols::names_at;

/// Replies to `Profiler.stop`, one to a line.
pub fn profile_parts(bytes: &[u8]) {
    let mut joined = JoinedProfile::default();
    let lines = bytes.split(|&byte| byte == b'\n');
    for part in lines.filter_map(|line| serde_json::from_slice(line).ok()) {
        joined.append(part).ok();
    }
    every_table(&serde_json::to_vec(&joined).unwrap());
}

/// An ELF library whose code ends in its second page.
pub fn library(bytes: &[u8]) {
    const MAPPED_BYTES: u64 = 0x2000;
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let offsets: Vec<_> = (0..MAPPED_BYTES).step_by(32).collect();
    names_at(file.path(), MAPPED_BYTES, &offsets).ok();
}
