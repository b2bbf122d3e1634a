//! Waiting for the recorded command. A signal stops the command, not us, so the recording is kept.

#[cfg(unix)]
mod unix;
#[cfg(unix)]
mod witness;

use std::process::ExitStatus;

#[cfg(unix)]
pub use unix::Supervisor;

/// How the command has ended.
pub struct Ending {
    /// As a shell would report it.
    pub status: u8,
    /// A signal asked it to stop, whatever it then made of that.
    pub was_asked_to_stop: bool,
}

/// The console sends its Ctrl-C to the command too. We only note it, and so outlive the command.
#[cfg(not(unix))]
pub struct Supervisor(std::sync::Arc<std::sync::atomic::AtomicBool>);

#[cfg(not(unix))]
impl Supervisor {
    pub fn new() -> std::io::Result<Self> {
        let was_interrupted = std::sync::Arc::default();
        signal_hook::flag::register(
            signal_hook::consts::SIGINT,
            std::sync::Arc::clone(&was_interrupted),
        )?;
        Ok(Self(was_interrupted))
    }

    pub fn leave_signals_to_explorer(&self) {}

    pub(super) fn run(
        &self,
        mut command: std::process::Command,
        _take_snapshots: Option<&dyn Fn()>,
    ) -> std::io::Result<Ending> {
        Ok(Ending {
            status: exit_code(command.status()?),
            was_asked_to_stop: self.0.load(std::sync::atomic::Ordering::SeqCst),
        })
    }
}

fn exit_code(status: ExitStatus) -> u8 {
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    code.unwrap_or(1)
}
