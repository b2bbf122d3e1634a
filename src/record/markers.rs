//! The files by which the hook in each recorded process says what that process is doing.

use std::path::PathBuf;
use std::time::Duration;

/// A folder with a file for each pid.
pub struct Markers(pub PathBuf);

pub struct Marker {
    pub pid: i32,
    /// The signals that the hook takes, and `sampling` while it takes a sample.
    words: String,
    /// The hook writes the file again and again, for as long as the event loop turns.
    pub age: Duration,
}

impl Marker {
    pub fn says(&self, word: &str) -> bool {
        self.words.split(' ').any(|own| own == word)
    }

    pub fn is_sampling(&self) -> bool {
        self.says("sampling")
    }
}

impl Markers {
    pub fn of_live_processes(&self) -> Vec<Marker> {
        let entries = self.0.read_dir().into_iter().flatten().flatten();
        let markers = entries.filter_map(|entry| {
            let pid = entry
                .file_name()
                .to_str()?
                .parse()
                .ok()
                .filter(|&pid| is_running(pid))?;
            Some(Marker {
                pid,
                words: std::fs::read_to_string(entry.path()).ok()?,
                age: entry
                    .metadata()
                    .ok()?
                    .modified()
                    .ok()?
                    .elapsed()
                    .unwrap_or_default(),
            })
        });
        markers.collect()
    }
}

/// A process that has ended has no program, even while nobody collects its status.
#[cfg(target_os = "linux")]
fn is_running(pid: i32) -> bool {
    std::fs::read_link(format!("/proc/{pid}/exe")).is_ok()
}

#[cfg(all(unix, not(target_os = "linux")))]
fn is_running(pid: i32) -> bool {
    rustix::process::Pid::from_raw(pid)
        .is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
}

#[cfg(not(unix))]
fn is_running(_pid: i32) -> bool {
    false
}
