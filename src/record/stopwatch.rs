//! The wall and CPU time of one run of the command.

use std::time::Instant;

use crate::base::units::now_ms;
use crate::input::RunRecord;

pub struct Stopwatch {
    started: u64,
    start: Instant,
    cpu_us: Option<u64>,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self {
            started: now_ms().unwrap_or(0),
            start: Instant::now(),
            cpu_us: cpu_of_children(),
        }
    }

    pub fn read(&self) -> RunRecord {
        RunRecord {
            started: self.started,
            wall_us: self.start.elapsed().as_micros() as u64,
            cpu_us: cpu_of_children()
                .zip(self.cpu_us)
                .map(|(now, before)| now.saturating_sub(before)),
        }
    }
}

/// Of those that have ended, and of all that they have waited for.
#[cfg(unix)]
fn cpu_of_children() -> Option<u64> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).ok()?;
    (usage.user_time() + usage.system_time())
        .num_microseconds()
        .try_into()
        .ok()
}

#[cfg(not(unix))]
fn cpu_of_children() -> Option<u64> {
    None
}
