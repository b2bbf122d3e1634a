//! What the manifest says about one sample of a thread: its files, and the process's vital figures around it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The mean number of bytes between two sampled allocations. It is V8's default for the inspector.
pub const SAMPLING_INTERVAL: u64 = 32 << 10;

/// What a snapshot needs at most, for a heap of small objects. `docs/performance.md` has the measurements.
pub const SNAPSHOT_MEMORY_PER_HEAP_BYTE: u64 = 18;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct SampleRecord {
    pub pid: u32,
    /// 0 for the main thread.
    pub thread: usize,
    /// Its snapshot and its allocation profile, as far as it has them.
    pub files: Vec<String>,
    /// Of that profile. `None` if the program started the sampler.
    pub interval: Option<u64>,
    /// It was taken as the thread ended.
    pub is_last: bool,
    pub before: VitalFigures,
    /// The sample has collected all garbage by then.
    pub after: VitalFigures,
}

impl SampleRecord {
    pub fn has_snapshot(&self) -> bool {
        self.files
            .iter()
            .any(|name| name.ends_with(".heapsnapshot"))
    }
}

/// As `assets/hook/vitals.cjs` reads them. Sizes are in bytes.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct VitalFigures {
    /// Milliseconds since 1970.
    pub time: u64,
    pub uptime_ms: f64,
    /// Of the whole process, as are `rss` and `descriptors`.
    pub cpu_ms: Option<f64>,
    /// The time that the thread's event loop has not waited.
    pub busy_ms: Option<f64>,
    pub rss: Option<u64>,
    pub heap_total: u64,
    pub heap_used: u64,
    pub external: u64,
    pub array_buffers: Option<u64>,
    pub descriptors: Option<OpenDescriptors>,
    /// How many of each kind keep the event loop alive.
    #[serde(default)]
    pub handles: BTreeMap<String, u64>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct OpenDescriptors {
    pub count: u64,
    /// A file, `socket` or `pipe`, and how many lead to it. The name is empty where the system does not tell.
    pub commonest: (String, u64),
}

/// A process that ended with no last sample, while it had about as much memory as its heap may take.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct DeathAtLimit {
    pub pid: u32,
    pub rss: u64,
    pub heap_limit: u64,
}
