//! Waiting for the recorded program. A signal stops the program, not us, so the recording is kept.

use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};

pub struct Child {
    process: std::process::Child,
    #[cfg(unix)]
    signals: unix::Signals,
}

impl Child {
    /// The program shares our stdin, stdout and stderr.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        Ok(Self {
            #[cfg(unix)]
            signals: unix::listen()?,
            process: command.spawn()?,
        })
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// `exit_marker` is the file by which the hook, if there is one, shows that it has taken a Ctrl-C.
    pub fn wait(mut self, exit_marker: Option<PathBuf>) -> io::Result<u8> {
        #[cfg(unix)]
        let _relay = unix::Relay::start(self.signals, &self.process, exit_marker);
        #[cfg(not(unix))]
        drop(exit_marker);
        self.process.wait().map(shell_status)
    }
}

/// As a shell reports it: 128 plus the signal, for a program that a signal ended.
fn shell_status(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    code.unwrap_or(1)
}

#[cfg(unix)]
mod unix {
    use std::path::{Path, PathBuf};
    use std::time::Duration;

    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR2};
    use signal_hook::iterator::exfiltrator::WithOrigin;
    use signal_hook::iterator::{Handle, SignalsInfo};

    /// The hook's handler only runs between tasks. A program that is still busy after this long is stopped without it,
    /// and so is one that outlasts a second Ctrl-C.
    const HOOK_PATIENCE: Duration = Duration::from_secs(2);

    pub type Signals = SignalsInfo<WithOrigin>;

    pub fn listen() -> std::io::Result<Signals> {
        Signals::new([SIGINT, SIGTERM, SIGHUP, SIGUSR2])
    }

    /// Passes signals on to the program, until it is dropped.
    pub struct Relay(Handle);

    impl Relay {
        pub fn start(
            signals: Signals,
            child: &std::process::Child,
            exit_marker: Option<PathBuf>,
        ) -> Self {
            let relay = Self(signals.handle());
            let program = Pid::from_child(child);
            std::thread::spawn(move || relay_signals(signals, program, exit_marker.as_deref()));
            relay
        }
    }

    impl Drop for Relay {
        fn drop(&mut self) {
            self.0.close();
        }
    }

    fn relay_signals(mut signals: Signals, program: Pid, exit_marker: Option<&Path>) {
        let handle = signals.handle();
        let mut interrupts = 0;
        for origin in &mut signals {
            let is_interrupt = origin.signal == SIGINT;
            // The terminal sends its Ctrl-C to the program as well.
            let is_from_terminal = is_interrupt && origin.process.is_none();
            if !is_from_terminal && let Some(signal) = Signal::from_named_raw(origin.signal) {
                kill_process(program, signal).ok();
            }
            if is_interrupt && let Some(exit_marker) = exit_marker {
                interrupts += 1;
                std::thread::sleep(HOOK_PATIENCE);
                let has_exited = handle.is_closed();
                let may_finish = interrupts == 1 && exit_marker.exists();
                if !has_exited && !may_finish {
                    kill_process(program, Signal::TERM).ok();
                }
            }
        }
    }
}
