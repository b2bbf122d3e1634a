//! Telling a signal to our whole process group from one to us alone, which nothing in the signal itself does.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// `timeout` and systemd signal the leader first, and the rest right after.
const ARRIVAL_LIMIT: Duration = Duration::from_millis(100);
const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// An idle process in our group, which ends at any signal. It is a shell, so that `pkill v8scope` passes it by.
/// On a machine without one, every signal counts as ours alone.
pub struct Witness(Option<Child>);

impl Witness {
    pub fn start() -> Self {
        let shell = Command::new("/bin/sh")
            .args(["-c", "trap exit QUIT; read line"])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        Self(shell.ok())
    }

    /// Whether the signal that has just come to us has reached it too. If so, a new witness takes its place.
    pub fn was_signalled(&mut self) -> bool {
        let Some(shell) = &mut self.0 else {
            return false;
        };
        let deadline = Instant::now() + ARRIVAL_LIMIT;
        while matches!(shell.try_wait(), Ok(None)) {
            if Instant::now() >= deadline {
                return false;
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        *self = Self::start();
        true
    }
}

impl Drop for Witness {
    /// Waiting closes its input, which ends it.
    fn drop(&mut self) {
        if let Some(shell) = &mut self.0 {
            shell.wait().ok();
        }
    }
}
