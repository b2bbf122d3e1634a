//! Processes of ours that clean up after the first, however that ends.

use std::io;
use std::process::{Command, Stdio};
use std::sync::Arc;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// It shares none of our streams, so nobody who reads those waits for it.
pub fn command(subcommand: &str) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .arg(subcommand)
        .current_dir("/")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    Ok(command)
}

/// Leaves the terminal's session and ignores the usual signals, so that a helper outlives a hang-up or `pkill v8scope`.
pub fn become_independent() -> io::Result<()> {
    rustix::process::setsid().ok();
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    Ok(())
}

/// Returns all that the first process wrote to us, once it has ended or let go.
pub fn await_first_process() -> io::Result<String> {
    io::read_to_string(io::stdin())
}
