//! How far the loader has come, and what stops or wakes it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::base::WakeSignal;

/// A progress bar needs no more frames.
const TELLING_INTERVAL: Duration = Duration::from_millis(100);
const BEAT_INTERVAL: Duration = Duration::from_millis(250);
/// Keeps a rate finite when no time has passed yet.
const LEAST_SECONDS: f64 = 1e-3;

/// Shared between the loader and the thread that shows or cancels its work.
#[derive(Default)]
pub struct Progress {
    status: Mutex<Status>,
    bytes: AtomicU64,
    cancelled: AtomicBool,
    is_unseen: AtomicBool,
    wake_signal: WakeSignal,
    listener: Mutex<Option<ProgressListener>>,
}

struct ProgressListener {
    tell: Box<dyn Fn() + Send>,
    last_told: Option<Instant>,
}

/// What the loader is doing at one moment.
#[derive(Clone, Default)]
pub struct Status {
    pub file: String,
    pub stage: &'static str,
    /// What has been found so far, in words.
    pub counts: String,
    /// Bytes of the file as it is stored, so before decompression.
    pub bytes: u64,
    pub total_bytes: Option<u64>,
    started: Option<Instant>,
}

impl Status {
    pub fn elapsed(&self) -> Duration {
        self.started
            .map_or(Duration::ZERO, |started| started.elapsed())
    }

    pub fn bytes_per_second(&self) -> u64 {
        let Some(started) = self.started else {
            return 0;
        };
        let seconds = started.elapsed().as_secs_f64().max(LEAST_SECONDS);
        (self.bytes as f64 / seconds) as u64
    }
}

impl Progress {
    pub fn start_file(&self, file: &str, total_bytes: Option<u64>) {
        self.bytes.store(0, Relaxed);
        *self.lock() = Status {
            file: file.to_owned(),
            stage: "Reading",
            total_bytes,
            started: Some(Instant::now()),
            ..Status::default()
        };
        self.tell(TELLING_INTERVAL);
    }

    /// Names the work that starts now. Fails once the load is cancelled.
    pub fn stage(&self, stage: &'static str) -> Result<()> {
        self.lock().stage = stage;
        self.tell(Duration::ZERO);
        ensure!(!self.is_cancelled(), "cancelled");
        Ok(())
    }

    /// For work that cannot say how far it is. The listener hears four times a second, and can show the time pass.
    pub fn beating<T>(&self, work: impl FnOnce() -> T) -> T {
        let (done, waiting) = std::sync::mpsc::channel::<()>();
        std::thread::scope(|threads| {
            threads.spawn(move || {
                while waiting.recv_timeout(BEAT_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    self.tell(TELLING_INTERVAL);
                }
            });
            let result = work();
            drop(done);
            result
        })
    }

    pub fn set_counts(&self, counts: String) {
        self.lock().counts = counts;
    }

    pub fn add_bytes(&self, bytes: usize) {
        self.bytes.fetch_add(bytes as u64, Relaxed);
        self.tell(TELLING_INTERVAL);
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
        self.wake();
    }

    /// Tells a loader that waits for input to look again.
    pub fn wake(&self) {
        self.wake_signal.ring();
    }

    /// While nobody can see the screen, the loader reads on but shows nothing.
    pub fn set_unseen(&self, is_unseen: bool) {
        self.is_unseen.store(is_unseen, Relaxed);
        self.wake();
    }

    pub fn is_unseen(&self) -> bool {
        self.is_unseen.load(Relaxed)
    }

    pub fn wait_for_input(&self, limit: Option<Duration>) {
        self.wake_signal.wait(limit);
    }

    /// `tell` is called when the status has changed, so nobody needs a timer to show it.
    pub fn listen(&self, tell: impl Fn() + Send + 'static) {
        *self.listener() = Some(ProgressListener {
            tell: Box::new(tell),
            last_told: None,
        });
    }

    pub fn stop_listening(&self) {
        *self.listener() = None;
    }

    fn tell(&self, least_interval: Duration) {
        if let Some(listener) = &mut *self.listener()
            && listener
                .last_told
                .is_none_or(|last| last.elapsed() >= least_interval)
        {
            listener.last_told = Some(Instant::now());
            (listener.tell)();
        }
    }

    fn listener(&self) -> MutexGuard<'_, Option<ProgressListener>> {
        self.listener.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    pub fn status(&self) -> Status {
        Status {
            bytes: self.bytes.load(Relaxed),
            ..self.lock().clone()
        }
    }

    fn lock(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
