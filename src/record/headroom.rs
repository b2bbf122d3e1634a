//! What a heap snapshot will cost a process, and whether there is room for it.

use std::time::Duration;

use crate::base::units::{bytes, span};
use crate::input::SNAPSHOT_MEMORY_PER_HEAP_BYTE;

/// For a heap of small objects, which costs most. `docs/performance.md` has the measurements.
const SECONDS_PER_HEAP_MIB: f64 = 0.3;
const FILE_BYTES_PER_HEAP_BYTE: u64 = 3;

/// Memory that is still free.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Room {
    pub bytes: u64,
    /// Whose limit is the tightest.
    pub owner: &'static str,
}

#[derive(Clone, Copy)]
pub struct SnapshotCost {
    pub pause: Duration,
    pub bytes: u64,
    pub file_bytes: u64,
}

impl Room {
    /// `None` where the system does not tell.
    #[cfg(target_os = "linux")]
    pub fn of_process(pid: u32) -> Option<Self> {
        super::memory_limits::room_of(pid)
    }

    #[cfg(not(target_os = "linux"))]
    pub fn of_process(_pid: u32) -> Option<Self> {
        None
    }
}

#[cfg(target_os = "linux")]
pub(super) fn resident_bytes(pid: u32) -> Option<u64> {
    let process = procfs::process::Process::new(pid.try_into().ok()?).ok()?;
    Some(process.statm().ok()?.resident * procfs::page_size())
}

#[cfg(not(target_os = "linux"))]
pub(super) fn resident_bytes(_pid: u32) -> Option<u64> {
    None
}

impl SnapshotCost {
    pub fn of_heap(used_bytes: u64) -> Self {
        let mib = used_bytes as f64 / f64::from(1 << 20);
        Self {
            pause: Duration::from_secs_f64(mib * SECONDS_PER_HEAP_MIB),
            bytes: used_bytes.saturating_mul(SNAPSHOT_MEMORY_PER_HEAP_BYTE),
            file_bytes: used_bytes.saturating_mul(FILE_BYTES_PER_HEAP_BYTE),
        }
    }

    /// `up to 9.0 s, and 540.0 MiB more memory`
    pub fn describe(self) -> String {
        format!(
            "up to {}, and {} more memory",
            span(self.pause),
            bytes(self.bytes)
        )
    }

    /// Why it must not be taken, if so.
    pub fn objection(self, room: Room) -> Option<String> {
        if self.bytes <= room.bytes {
            return None;
        }
        Some(format!(
            "a snapshot may need {}, and {} has {} free, so the process could be killed; --allocations --every SECONDS finds what grows with little memory, and --force takes it anyway",
            bytes(self.bytes),
            room.owner,
            bytes(room.bytes)
        ))
    }
}
