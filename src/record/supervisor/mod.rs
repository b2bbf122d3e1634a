//! Waiting for the recorded command. A signal stops the command, not us, so the recording is kept.

#[cfg(unix)]
mod unix;

use std::process::ExitStatus;

#[cfg(unix)]
pub use unix::Supervisor;

#[cfg(not(unix))]
pub struct Supervisor;

#[cfg(not(unix))]
impl Supervisor {
    pub fn new() -> std::io::Result<Self> {
        Ok(Self)
    }

    pub fn leave_signals_to_explorer(&self) {}

    pub(super) fn run(
        &self,
        mut command: std::process::Command,
        _: &super::markers::Markers,
        _: super::Kinds,
    ) -> std::io::Result<u8> {
        command.status().map(exit_code)
    }
}

fn exit_code(status: ExitStatus) -> u8 {
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    code.unwrap_or(1)
}
