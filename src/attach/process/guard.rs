//! A second process of ours, which closes the inspector if the first is killed or has given up.
//!
//! 1. It starts before the signal is sent, notes the target's listeners, and says that it is ready.
//! 2. It reads its standard input to the end, which comes however the first process goes. That input names the
//!    inspector's socket, if one was found.
//! 3. Otherwise it waits for one to open late, as happens when a long native call returns.
//! 4. It closes the inspector once no client is connected, and ends with that or with the target.

use std::io::{self, Read, Write};
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use procfs::process::Process;

use super::inspector_port::{close_inspector, connect};
use super::sockets::{Listener, listeners};
use crate::attach::inspector::Limit;
use crate::attach::{GUARD_COMMAND, helper};
use crate::base::Cancellation;

/// Any later, an inspector is likelier to have been opened by somebody else.
pub const LATE_OPENING_LIMIT: Duration = Duration::from_secs(300);
/// Also lets a second `attach` connect to the inspector that it has just opened.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);
/// Between tries at closing. Each reads all the sockets of a server that may have many.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// One connection waits for the answer, since hanging up on a request can crash Node.
const NATIVE_CALL_LIMIT: Limit = Limit::of(Duration::from_secs(3600));

/// The guard waits for its standard input to close, which dropping this does, as does our death.
pub struct Guard(Child);

impl Guard {
    pub fn start(pid: i32) -> Result<Self> {
        let start = || -> io::Result<Child> {
            let mut child = helper::command(GUARD_COMMAND)?
                .arg(pid.to_string())
                .stdout(Stdio::piped())
                .spawn()?;
            if let Some(mut readiness) = child.stdout.take() {
                readiness.read_exact(&mut [0])?;
            }
            Ok(child)
        };
        let child = start().context("cannot start the process that would close the inspector")?;
        Ok(Self(child))
    }

    pub fn pid(&self) -> u32 {
        self.0.id()
    }

    pub fn entrust(&mut self, inspector: Listener) {
        if let Some(input) = &mut self.0.stdin {
            // Without it the guard finds the inspector by itself.
            input.write_all(inspector.inode.to_string().as_bytes()).ok();
        }
    }

    pub fn dismiss(mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// The guard's whole life.
pub fn keep_guard(pid: i32) -> Result<()> {
    helper::become_independent()?;
    let process = Process::new(pid)?;
    let before = listeners(&process)?;
    writeln!(io::stdout())?;

    let inspector = match helper::await_first_process()?.parse::<u64>() {
        Ok(inode) => listeners(&process)?
            .into_iter()
            .find(|own| own.inode == inode),
        Err(_) => await_late_inspector(&process, before),
    };
    if let Some(inspector) = inspector {
        // The holder of the first process's connection goes first.
        let mut pause = FIRST_PAUSE;
        while close_inspector(&process, inspector, NATIVE_CALL_LIMIT).is_err() {
            sleep(pause);
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
    Ok(())
}

fn await_late_inspector(process: &Process, mut known: Vec<Listener>) -> Option<Listener> {
    let deadline = Instant::now() + LATE_OPENING_LIMIT;
    while process.is_alive() && Instant::now() < deadline {
        let mut new = listeners(process).ok()?;
        new.retain(|listener| !known.contains(listener));
        sleep(LOOK_INTERVAL);
        for listener in new {
            if connect(process, listener, &Cancellation::default()).is_ok() {
                return Some(listener);
            }
            known.push(listener);
        }
    }
    None
}
