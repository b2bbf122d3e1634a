//! Following the main thread's awaits during a CPU profile.

use std::time::Duration;

use anyhow::Result;

use crate::attach::Attachment;
use crate::attach::inspector::{Limit, RemoteId};
use crate::attach::program::RuntimeKind;
use crate::base::units::now_ms;
use crate::input::LoopRecord;

const LOOP_MODULE: &str = include_str!("../../../assets/hook/loop.cjs");
const WATCH_LOOP: &str = include_str!("../../../assets/attach/watch-loop.js");
/// A thread that is blocked has no waits to tell of.
const ANSWER_LIMIT: Limit = Limit::of(Duration::from_secs(1));

/// It stops by itself once nobody reads it.
pub struct WaitWatch {
    object: RemoteId,
    profile: usize,
}

impl Attachment {
    /// `None` where it cannot run. The profile is worth having without.
    pub(super) fn watch_waits(&mut self, profile: usize) -> Option<WaitWatch> {
        if self.program.kind != RuntimeKind::Node {
            return None;
        }
        let script = format!(
            "({WATCH_LOOP})(((module) => {{ {LOOP_MODULE}\nreturn module.exports; }})({{}}))"
        );
        Some(WaitWatch {
            object: self.session.install(&script).ok()?,
            profile,
        })
    }

    /// `method` is `read`, or `end`.
    pub(super) fn save_waits(&mut self, watch: &WaitWatch, method: &str) -> Result<()> {
        let request = self.session.send_method_call(&watch.object, method)?;
        let seen: LoopRecord = self.session.value_of(request, ANSWER_LIMIT)?;
        if seen.waits.is_empty() {
            return Ok(());
        }
        self.recording.add_loop(LoopRecord {
            profile: Some(watch.profile),
            time: now_ms().unwrap_or(0),
            ..seen
        })
    }
}
