//! What the user is told while a silent program runs: that a snapshot is taken, and that the logs have grown large.

use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::{Kinds, Tell};
use crate::base::units::{bytes, plural};
use crate::input::UNFINISHED_ENDING;

/// A word comes at this size, and again each time that it doubles.
const FIRST_NOTABLE_BYTES: u64 = 128 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(250);
const SNAPSHOT_ENDING: &str = ".heapsnapshot";
const REPLACING: &str =
    "taking the snapshot at exit in place of the last, since so short a step would hide growth";

pub fn give_during<T>(folder: &Path, kinds: Kinds, tell: Tell, run: impl FnOnce() -> T) -> T {
    let (running, has_ended) = channel::<()>();
    let mut notices = Notices::new(kinds);
    let replacement_ending = format!("{SNAPSHOT_ENDING}{UNFINISHED_ENDING}");
    std::thread::scope(|threads| {
        threads.spawn(move || {
            while has_ended.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let logs = notices.of_logs(sizes_of(folder, ".log").sum());
                let snapshots = match sizes_of(folder, &replacement_ending).next() {
                    Some(_) => notices.unless_just_told(REPLACING.to_owned()),
                    None => notices.of_snapshots(sizes_of(folder, SNAPSHOT_ENDING).collect()),
                };
                for notice in [logs, snapshots].into_iter().flatten() {
                    tell(&notice);
                }
            }
        });
        let result = run();
        drop(running);
        result
    })
}

fn sizes_of(folder: &Path, ending: &str) -> impl Iterator<Item = u64> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries
        .filter(move |entry| entry.file_name().to_string_lossy().ends_with(ending))
        .filter_map(|entry| Some(entry.metadata().ok()?.len()))
}

struct Notices {
    next_size: u64,
    /// Their sizes at the last look.
    snapshots: Vec<u64>,
    told_of_snapshots: Option<String>,
    /// It is given once.
    advice: &'static str,
}

impl Notices {
    fn new(kinds: Kinds) -> Self {
        let advice = if kinds.maps {
            ": logging maps slows this program. Ctrl-C stops it and keeps the recording. `record --profile` leaves maps out, and the first run of `--twice` inline caches too"
        } else {
            "; Ctrl-C stops the program and keeps the recording"
        };
        Self {
            next_size: FIRST_NOTABLE_BYTES,
            snapshots: Vec::new(),
            told_of_snapshots: None,
            advice,
        }
    }

    /// V8 makes the file first, and it stays empty until V8 has walked the heap.
    fn of_snapshots(&mut self, sizes: Vec<u64>) -> Option<String> {
        let has_new = sizes.len() > self.snapshots.len();
        let is_changing = std::mem::replace(&mut self.snapshots, sizes.clone()) != sizes;
        let notice = if has_new {
            format!("taking snapshot {}; the program waits for it", sizes.len())
        } else if is_changing || sizes.is_empty() || sizes.contains(&0) {
            return None;
        } else {
            let size = bytes(sizes.iter().sum::<u64>());
            format!("{} so far, {size} on disk", plural(sizes.len(), "snapshot"))
        };
        self.unless_just_told(notice)
    }

    fn unless_just_told(&mut self, notice: String) -> Option<String> {
        let told = self.told_of_snapshots.replace(notice.clone());
        (told.as_ref() != Some(&notice)).then_some(notice)
    }

    fn of_logs(&mut self, size: u64) -> Option<String> {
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
        assert_eq!(notices.of_logs(127 << 20), None);
        assert!(notices.of_logs(130 << 20).unwrap().contains("--profile"));
        assert_eq!(notices.of_logs(259 << 20), None);
        assert_eq!(
            notices.of_logs(300 << 20).unwrap(),
            "300.0 MiB of logs so far"
        );
    }

    #[test]
    fn snapshots_are_counted_apart_and_told_once() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a.log", "b.log", "c.heapsnapshot", "c.heapsnapshot.partial"] {
            std::fs::write(folder.path().join(name), "12345").unwrap();
        }
        assert_eq!(sizes_of(folder.path(), ".log").sum::<u64>(), 10);
        let mut notices = Notices::new(Kinds::default());
        let sizes = sizes_of(folder.path(), SNAPSHOT_ENDING).collect();
        let looks = [vec![], vec![0], vec![0], vec![2], sizes, vec![5], vec![5]];
        let told = looks.map(|sizes| notices.of_snapshots(sizes));
        assert_eq!(
            told.into_iter().flatten().collect::<Vec<_>>(),
            [
                "taking snapshot 1; the program waits for it",
                "1 snapshot so far, 5 B on disk"
            ]
        );
    }
}
