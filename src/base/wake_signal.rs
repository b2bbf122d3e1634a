//! Waking a thread that has nothing to do.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

/// A ring is kept until it is heard, and many count as one.
#[derive(Default)]
pub struct WakeSignal {
    has_rung: Mutex<bool>,
    ringing: Condvar,
}

impl WakeSignal {
    pub fn ring(&self) {
        *self.has_rung.lock().unwrap_or_else(PoisonError::into_inner) = true;
        self.ringing.notify_all();
    }

    /// Without a limit it waits for ever.
    pub fn wait(&self, limit: Option<Duration>) {
        let has_rung = self.has_rung.lock().unwrap_or_else(PoisonError::into_inner);
        let limit = limit.unwrap_or(Duration::MAX);
        let (mut has_rung, _timeout) = self
            .ringing
            .wait_timeout_while(has_rung, limit, |has_rung| !*has_rung)
            .unwrap_or_else(PoisonError::into_inner);
        *has_rung = false;
    }
}
