//! What a heap snapshot will cost the process, and whether there is room for it.

use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::inspector::{Isolate, Limit};
use super::program::RuntimeKind;
use super::{Attachment, Target, process};
use crate::base::units::{bytes, span};

/// For a heap of small objects, which costs most. `docs/performance.md` has the measurements.
const MEMORY_PER_HEAP_BYTE: u64 = 18;
const SECONDS_PER_HEAP_MIB: f64 = 0.3;

/// Node's figure covers both the machine and the cgroup. Before Node 20.13 there is only the machine's.
const FREE_MEMORY: &str = "process.availableMemory?.() ?? require('os').freemem()";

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
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HeapUsage {
    used_size: f64,
}

impl SnapshotCost {
    pub fn of_heap(used_bytes: u64) -> Self {
        let mib = used_bytes as f64 / f64::from(1 << 20);
        Self {
            pause: Duration::from_secs_f64(mib * SECONDS_PER_HEAP_MIB),
            bytes: used_bytes.saturating_mul(MEMORY_PER_HEAP_BYTE),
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
    pub(super) fn objection(self, room: Room) -> Option<String> {
        if self.bytes <= room.bytes {
            return None;
        }
        Some(format!(
            "a snapshot may need {}, and {} has {} free, so the process could be killed; --allocations and --gc-stats need little, and --force takes it anyway",
            bytes(self.bytes),
            room.owner,
            bytes(room.bytes)
        ))
    }
}

impl Attachment {
    pub(super) fn heap_used(&mut self, isolate: Isolate) -> Result<u64> {
        let request = self
            .session
            .send(isolate, "Runtime.getHeapUsage", json!({}))?;
        let usage: HeapUsage = self.session.reply(request, Limit::USUAL)?;
        Ok(usage.used_size as u64)
    }

    /// `None` for a Deno or a page on another machine, since they do not tell.
    pub(super) fn room(&mut self) -> Result<Option<Room>> {
        if let Some(opened) = &self.opened {
            return Ok(opened.room());
        }
        if let Target::Address(address) = &self.target
            && self.program.kind != RuntimeKind::Node
        {
            return Ok(address.resolve()?.into_iter().find_map(process::room_at));
        }
        let free: f64 = self.session.resolve_with_require(FREE_MEMORY)?;
        Ok(Some(Room {
            bytes: free as u64,
            owner: "its machine or cgroup",
        }))
    }
}
