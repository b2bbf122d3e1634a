//! `cargo bench [-- DIR]`: times whole runs of the binary, and its keys in a real terminal.
//!
//! DIR holds what `benches/record` made. Without it, only made-up inputs are used. It needs Linux.

#[cfg(unix)]
mod inputs;
#[cfg(unix)]
#[path = "../tests/support/mod.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod support;
#[cfg(unix)]
mod timings;

fn main() {
    #[cfg(unix)]
    {
        // Cargo passes flags of its own, such as `--bench`.
        let mut arguments = std::env::args().skip(1);
        let recordings = arguments.find(|argument| !argument.starts_with('-'));
        timings::print_all(recordings.map(Into::into));
    }
}
