//! Passing signals on to the command, so that it gets each one once, as it would without us.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, channel};

use rustix::process::{Pid, Signal, getpgid, getpgrp, kill_process};
use rustix::termios::{OptionalActions, tcgetattr, tcgetpgrp, tcsetattr};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;
use signal_hook::low_level::siginfo::Origin;

use super::Ending;
use super::witness::Witness;

const RELAYED: [i32; 6] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2];
const STOPPING: [i32; 4] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT];

pub struct Supervisor {
    signals: Receiver<Origin>,
    /// While no command runs, a signal ends us as it would any program.
    ends_on_signal: Arc<AtomicBool>,
}

impl Supervisor {
    pub fn new() -> io::Result<Self> {
        let ends_on_signal = Arc::new(AtomicBool::new(true));
        for signal in RELAYED {
            signal_hook::flag::register_conditional_default(signal, ends_on_signal.clone())?;
        }
        // Under `ulimit -f`, a manifest that grows too large is then an error to report.
        signal_hook::flag::register(SIGXFSZ, Arc::default())?;
        let mut incoming = SignalsInfo::<WithOrigin>::new(RELAYED.iter().chain(&[SIGCHLD]))?;
        let (sender, signals) = channel();
        std::thread::spawn(move || {
            incoming
                .forever()
                .try_for_each(|origin| sender.send(origin))
        });
        Ok(Self {
            signals,
            ends_on_signal,
        })
    }

    /// It must restore the terminal before it ends.
    pub fn leave_signals_to_explorer(&self) {
        self.ends_on_signal.store(false, SeqCst);
    }

    /// The command shares our stdin, stdout and stderr. With `take_snapshots`, a SIGUSR2 to us alone is a request for that.
    pub(in crate::record) fn run(
        &self,
        command: Command,
        take_snapshots: Option<&dyn Fn()>,
    ) -> io::Result<Ending> {
        self.ends_on_signal.store(false, SeqCst);
        let ending = self.supervise(command, take_snapshots);
        self.ends_on_signal.store(true, SeqCst);
        ending
    }

    fn supervise(
        &self,
        mut command: Command,
        take_snapshots: Option<&dyn Fn()>,
    ) -> io::Result<Ending> {
        let terminal_modes = tcgetattr(io::stdin());
        let mut witness = Witness::start();
        let mut child = command.spawn()?;
        let mut was_asked_to_stop = false;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            let origin = self.signals.recv().map_err(io::Error::other)?;
            if origin.signal == SIGCHLD {
                continue;
            }
            was_asked_to_stop |= STOPPING.contains(&origin.signal);
            let pid = Pid::from_child(&child);
            let is_to_group = witness.was_signalled() || is_from_keyboard(&origin);
            if is_to_group && getpgid(Some(pid)) == Ok(getpgrp()) {
                continue;
            }
            match (take_snapshots, Signal::from_named_raw(origin.signal)) {
                (Some(take_snapshots), Some(Signal::USR2)) => take_snapshots(),
                (_, Some(signal)) => _ = kill_process(pid, signal),
                (_, None) => {}
            }
        };
        // The terminal's Ctrl-C may have ended the command before it reached us.
        let mut late_signals = self.signals.try_iter();
        was_asked_to_stop |= late_signals.any(|origin| STOPPING.contains(&origin.signal));

        // Node restores the terminal when one of these ends it, but cannot if the hook has delayed it in a busy program.
        let is_in_foreground = tcgetpgrp(io::stdin()) == Ok(getpgrp());
        if matches!(status.signal(), Some(SIGINT | SIGTERM))
            && is_in_foreground
            && let Ok(modes) = terminal_modes
        {
            tcsetattr(io::stdin(), OptionalActions::Now, &modes).ok();
        }
        Ok(Ending {
            status: shell_status(status),
            was_asked_to_stop,
        })
    }
}

/// The terminal sends its Ctrl-C and Ctrl-\ to the whole group.
fn is_from_keyboard(origin: &Origin) -> bool {
    matches!(origin.signal, SIGINT | SIGQUIT) && origin.process.is_none()
}

fn shell_status(status: ExitStatus) -> u8 {
    status
        .signal()
        .map_or_else(|| super::exit_code(status), |signal| 128 + signal as u8)
}
