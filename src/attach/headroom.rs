//! How large the process's heap is, and how much memory it has to spare.

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::inspector::{Limit, TargetThread};
use super::program::RuntimeKind;
use super::{Attachment, Target, process};
use crate::record::Room;

/// Node's figure covers both the machine and the cgroup. Before Node 20.13 there is only the machine's.
const FREE_MEMORY: &str = "process.availableMemory?.() ?? require('os').freemem()";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HeapUsage {
    used_size: f64,
}

impl Attachment {
    pub(super) fn heap_used(&mut self, isolate: TargetThread) -> Result<u64> {
        let request = self
            .session
            .send(isolate, "Runtime.getHeapUsage", json!({}))?;
        let usage: HeapUsage = self.session.reply(request, Limit::USUAL)?;
        Ok(usage.used_size as u64)
    }

    /// `None` for a Deno or a page on another machine, since they do not tell.
    pub(super) fn room(&mut self) -> Result<Option<Room>> {
        if let Target::Pid(pid) = self.target {
            return Ok(Room::of_process(pid.unsigned_abs()));
        }
        if let Target::Address(address) = &self.target
            && self.program.kind != RuntimeKind::Node
        {
            let pid = address.resolve()?.into_iter().find_map(process::pid_at);
            return Ok(pid.and_then(Room::of_process));
        }
        let free: f64 = self.session.resolve_with_require(FREE_MEMORY)?;
        Ok(Some(Room {
            bytes: free as u64,
            owner: "its machine or cgroup",
        }))
    }
}
