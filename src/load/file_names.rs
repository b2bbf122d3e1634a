//! What the names that Node, `record` and `attach` give to files say of their process and thread.

use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use super::{Data, File};

/// `started` is when a log's thread did, and `thread` is Node's own number for it.
static RECORDED_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)^(?:
        isolate-[^-]+-(?<log_pid>[0-9]+)(?:-(?<started>[0-9]+))?
        | Heap\.[0-9]+\.[0-9]+\.(?<node_pid>[0-9]+)(?:\.(?<thread>[0-9]+)\.)?
        | (?:heap|gc|allocations|cpu)[-.](?<pid>[0-9]+)(?:-(?<sample>[0-9]+))?(?:-worker(?<worker>[0-9]+))?
    )";
    Regex::new(pattern).expect("the pattern is a constant")
});

impl File {
    fn number_in_name<Number: FromStr>(&self, group: &str) -> Option<Number> {
        let captures = RECORDED_NAME.captures(self.short_name())?;
        captures.name(group)?.as_str().parse().ok()
    }

    pub(super) fn pid_in_name(&self) -> Option<u32> {
        let groups = ["log_pid", "node_pid", "pid"];
        groups
            .into_iter()
            .find_map(|group| self.number_in_name(group))
    }

    pub(super) fn start_time_in_name(&self) -> Option<u64> {
        self.number_in_name("started")
    }

    pub(super) fn worker_in_name(&self) -> Option<usize> {
        self.number_in_name("worker")
    }

    /// For a snapshot: the pid, and the thread, which is 0 for the main one.
    pub(super) fn thread_in_name(&self) -> Option<(u32, usize)> {
        let is_ours = self.number_in_name::<u64>("sample").is_some();
        let thread = if is_ours {
            self.worker_in_name().unwrap_or(0)
        } else {
            self.number_in_name("thread")?
        };
        Some((self.pid_in_name()?, thread))
    }

    /// `attach` can take several profiles of a process, one after the other.
    pub(super) fn number_of_profile(&self) -> Option<usize> {
        if self.profile.is_none() || self.heap.is_some() {
            return None;
        }
        self.number_in_name("sample")
    }

    /// As `record` or `attach` counted it.
    pub fn number_of_snapshot(&self) -> Option<usize> {
        if !self.name.ends_with(".heapsnapshot") {
            return None;
        }
        self.number_in_name("sample")
    }

    /// Whether it is a CPU profile that began when the program was running already.
    pub fn is_late_profile(&self) -> bool {
        self.has(Data::Ticks) && self.number_of_profile().is_some()
    }
}
