//! Passing signals on to the command, and seeing to it that they work as they would without the hook.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, getpgid, getpgrp, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;
use signal_hook::low_level::siginfo::Origin;
use signal_hook::low_level::signal_name;

use crate::record::Kinds;
use crate::record::markers::{Marker, Markers};

const RELAYED: [i32; 6] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2];
/// The hook delays these until it has taken its last samples, which it can only do between tasks.
const DELAYED: [i32; 3] = [SIGINT, SIGTERM, SIGHUP];
/// A process that delays a signal and stays busy for this long is killed without its last samples.
const PATIENCE: Duration = Duration::from_secs(2);
/// How long the command's other processes get to end after it has. A runner may not wait for the workers that it stops.
const GRACE: Duration = Duration::from_secs(1);
const POLL_INTERVAL: Duration = Duration::from_millis(25);

pub struct Supervisor {
    signals: Receiver<Origin>,
    /// While no command runs, a signal ends us as it would any program.
    ends_on_signal: Arc<AtomicBool>,
}

/// The first signal that asked the command to end.
#[derive(Clone, Copy)]
struct StopRequest {
    signal: i32,
    time: Instant,
}

impl Supervisor {
    pub fn new() -> io::Result<Self> {
        let ends_on_signal = Arc::new(AtomicBool::new(true));
        for signal in RELAYED {
            signal_hook::flag::register_conditional_default(signal, ends_on_signal.clone())?;
        }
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

    /// The command shares our stdin, stdout and stderr. Its status is as a shell would report it.
    pub(in crate::record) fn run(
        &self,
        command: Command,
        markers: &Markers,
        kinds: Kinds,
    ) -> io::Result<u8> {
        self.ends_on_signal.store(false, SeqCst);
        let status = self.supervise(command, markers, kinds);
        self.ends_on_signal.store(true, SeqCst);
        status
    }

    fn supervise(&self, mut command: Command, markers: &Markers, kinds: Kinds) -> io::Result<u8> {
        let mut child = command.spawn()?;
        let mut stop: Option<StopRequest> = None;
        let mut has_killed = false;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            let signal = match stop {
                Some(_) => self.signals.recv_timeout(POLL_INTERVAL).ok(),
                None => self.signals.recv().ok(),
            };
            match signal {
                Some(origin) if origin.signal == SIGUSR2 && kinds.heap => {
                    request_snapshots(markers)
                }
                Some(origin) if origin.signal != SIGCHLD => {
                    relay(&origin, Pid::from_child(&child));
                    stop = stop.or(StopRequest::of(&origin));
                }
                _ => {}
            }
            has_killed |= stop.is_some_and(|stop| stop.enforce(markers));
        };
        // The terminal's Ctrl-C may have ended the command before it reached us.
        stop = stop.or_else(|| {
            self.signals
                .try_iter()
                .find_map(|origin| StopRequest::of(&origin))
        });
        self.ends_on_signal.store(true, SeqCst);
        wait_for_the_rest(markers, stop);
        Ok(match stop {
            Some(stop) if has_killed && status.signal() == Some(SIGKILL) => {
                status_after(stop.signal)
            }
            _ => shell_status(status),
        })
    }
}

impl StopRequest {
    fn of(origin: &Origin) -> Option<Self> {
        DELAYED.contains(&origin.signal).then(|| Self {
            signal: origin.signal,
            time: Instant::now(),
        })
    }

    fn is_delayed_by(self, marker: &Marker) -> bool {
        signal_name(self.signal).is_some_and(|name| marker.says(name))
    }

    /// Kills the processes that would have ended by now without the hook. True if there were any.
    fn enforce(self, markers: &Markers) -> bool {
        if self.time.elapsed() < PATIENCE {
            return false;
        }
        let mut stuck = markers.of_live_processes();
        stuck.retain(|marker| {
            self.is_delayed_by(marker) && !marker.is_sampling() && marker.age > PATIENCE
        });
        // One that has left our group has not had the signal, and a stranger that has reused a pid was never in it.
        let mut pids: Vec<_> = stuck
            .iter()
            .filter_map(|marker| Pid::from_raw(marker.pid))
            .collect();
        pids.retain(|&pid| getpgid(Some(pid)) == Ok(getpgrp()));
        for &pid in &pids {
            kill_process(pid, Signal::KILL).ok();
        }
        !pids.is_empty()
    }
}

/// The terminal sends its Ctrl-C and Ctrl-\ to the command as well.
fn relay(origin: &Origin, command: Pid) {
    let is_from_terminal = matches!(origin.signal, SIGINT | SIGQUIT) && origin.process.is_none();
    if !is_from_terminal && let Some(signal) = Signal::from_named_raw(origin.signal) {
        kill_process(command, signal).ok();
    }
}

/// The signal would end a launcher that has no hook. A marker that is no longer written may be that of a reused pid.
fn request_snapshots(markers: &Markers) {
    for marker in markers.of_live_processes() {
        if marker.says("SIGUSR2")
            && let Some(pid) = Pid::from_raw(marker.pid)
            && (marker.age < PATIENCE || getpgid(Some(pid)) == Ok(getpgrp()))
        {
            kill_process(pid, Signal::USR2).ok();
        }
    }
}

/// A shell or a package manager may end at once, while its child still takes the last samples.
fn wait_for_the_rest(markers: &Markers, stop: Option<StopRequest>) {
    let longest = if stop.is_some() {
        PATIENCE + GRACE
    } else {
        GRACE
    };
    let start = Instant::now();
    loop {
        let running = markers.of_live_processes();
        let is_ending = stop.is_some() && running.iter().any(Marker::is_sampling);
        if running.is_empty() || start.elapsed() > longest && !is_ending {
            return;
        }
        if let Some(stop) = stop {
            stop.enforce(markers);
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

fn shell_status(status: ExitStatus) -> u8 {
    status
        .signal()
        .map_or_else(|| super::exit_code(status), status_after)
}

fn status_after(signal: i32) -> u8 {
    128 + signal as u8
}
