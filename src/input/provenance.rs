//! Which process and thread wrote a file of a recording. A manifest states that. Without one, the file's name may tell.

use std::str::FromStr;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

/// The names that V8 gives its logs, and Node its heap profiles and snapshots.
static RUNTIME_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)^(?:
        isolate-[^-]+-(?<log_pid>[0-9]+)(?:-(?<started>[0-9]+))?
        | Heap\.[0-9]+\.[0-9]+\.(?<pid>[0-9]+)(?:\.(?<thread>[0-9]+)\.)?
    )";
    Regex::new(pattern).expect("the pattern is a constant")
});

/// The names in recordings from before manifest version 2.
static OLD_RECORDING_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(?<kind>heap|gc|allocations|cpu)[-.](?<pid>[0-9]+)(?:-(?<number>[0-9]+))?(?:-worker(?<thread>[0-9]+))?";
    Regex::new(pattern).expect("the pattern is a constant")
});

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Provenance {
    pub kind: OutputKind,
    /// 0 for a page.
    pub pid: u32,
    /// 0 for the main thread, and from 1 on for workers. `None` if it is unknown, or the file covers all threads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thread: Option<usize>,
    /// Counts a process's samples of one kind, from 1. All the threads of a sample share its number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<usize>,
    /// When the clock of a log or a CPU profile started, in milliseconds since 1970.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputKind {
    Log,
    CpuProfile,
    Allocations,
    /// A heap profile that also has the objects that were collected.
    Garbage,
    ObjectStats,
    Snapshot,
}

impl Provenance {
    pub fn new(kind: OutputKind, pid: u32) -> Self {
        Self {
            kind,
            pid,
            thread: None,
            number: None,
            started: None,
        }
    }

    /// For one of a thread's numbered files, with the name that we give it.
    pub fn numbered(kind: OutputKind, pid: u32, thread: usize, number: usize) -> (String, Self) {
        let (start, ending) = match kind {
            OutputKind::Snapshot => ("heap", "heapsnapshot"),
            OutputKind::Allocations => ("allocations", "heapprofile"),
            _ => ("cpu", "cpuprofile"),
        };
        let worker = if thread > 0 {
            format!("-worker{thread}")
        } else {
            String::new()
        };
        let provenance = Self {
            thread: Some(thread),
            number: Some(number),
            ..Self::new(kind, pid)
        };
        (
            format!("{start}-{pid}-{number:03}{worker}.{ending}"),
            provenance,
        )
    }

    /// For a file that V8 or Node has named.
    pub fn in_runtime_name(name: &str) -> Option<Self> {
        let parts = RUNTIME_NAME.captures(name)?;
        if let Some(pid) = number_in(&parts, "log_pid") {
            return Some(Self {
                started: number_in(&parts, "started"),
                ..Self::new(OutputKind::Log, pid)
            });
        }
        let kind = if name.contains(".heapprofile") {
            OutputKind::Allocations
        } else {
            OutputKind::Snapshot
        };
        Some(Self {
            thread: number_in(&parts, "thread"),
            ..Self::new(kind, number_in(&parts, "pid")?)
        })
    }

    /// For a file with no manifest, or with one of version 1.
    pub fn in_any_name(name: &str) -> Option<Self> {
        Self::in_runtime_name(name).or_else(|| Self::in_old_recording_name(name))
    }

    fn in_old_recording_name(name: &str) -> Option<Self> {
        let parts = OLD_RECORDING_NAME.captures(name)?;
        let kind = match &parts["kind"] {
            "heap" => OutputKind::Snapshot,
            "gc" => OutputKind::ObjectStats,
            "allocations" => OutputKind::Allocations,
            _ => OutputKind::CpuProfile,
        };
        let number = number_in(&parts, "number");
        Some(Self {
            thread: number_in(&parts, "thread").or(number.and(Some(0))),
            number,
            ..Self::new(kind, number_in(&parts, "pid")?)
        })
    }
}

fn number_in<Number: FromStr>(parts: &Captures, group: &str) -> Option<Number> {
    parts.name(group)?.as_str().parse().ok()
}
