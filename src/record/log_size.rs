//! Telling the user when the logs grow large, since a program that is slowed by writing them shows no cause.

use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::{Kinds, Tell};
use crate::base::units::bytes;

/// A word comes at this size, and again each time that it doubles.
const FIRST_NOTABLE_BYTES: u64 = 128 << 20;
const POLL_INTERVAL: Duration = Duration::from_secs(1);

pub fn watch_during<T>(folder: &Path, kinds: Kinds, tell: Tell, run: impl FnOnce() -> T) -> T {
    let (running, has_ended) = channel::<()>();
    let mut notices = Notices::new(kinds);
    std::thread::scope(|threads| {
        threads.spawn(move || {
            while has_ended.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if let Some(notice) = notices.at(size_of_logs(folder)) {
                    tell(&notice);
                }
            }
        });
        let result = run();
        drop(running);
        result
    })
}

fn size_of_logs(folder: &Path) -> u64 {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.path().extension().is_some_and(|end| end == "log"))
        .filter_map(|entry| Some(entry.metadata().ok()?.len()))
        .sum()
}

struct Notices {
    next_size: u64,
    /// It is given once.
    advice: &'static str,
}

impl Notices {
    fn new(kinds: Kinds) -> Self {
        let advice = if kinds.maps {
            ": logging maps slows this program. Ctrl-C stops it and keeps the recording; `record --profile` is much quicker"
        } else {
            "; Ctrl-C stops the program and keeps the recording"
        };
        Self {
            next_size: FIRST_NOTABLE_BYTES,
            advice,
        }
    }

    fn at(&mut self, size: u64) -> Option<String> {
        if size < self.next_size {
            return None;
        }
        self.next_size = 2 * size;
        let advice = std::mem::take(&mut self.advice);
        Some(format!("{} of logs so far{advice}", bytes(size)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_log_gets_advice_once_and_a_word_each_time_that_it_doubles() {
        let mut notices = Notices::new(Kinds::default().runs()[0]);
        assert_eq!(notices.at(127 << 20), None);
        assert!(notices.at(130 << 20).unwrap().contains("--profile"));
        assert_eq!(notices.at(259 << 20), None);
        assert_eq!(notices.at(300 << 20).unwrap(), "300.0 MiB of logs so far");
    }

    #[test]
    fn snapshots_do_not_count() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a.log", "b.log", "c.heapsnapshot"] {
            std::fs::write(folder.path().join(name), "12345").unwrap();
        }
        assert_eq!(size_of_logs(folder.path()), 10);
    }
}
