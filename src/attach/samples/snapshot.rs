//! Heap snapshots. All are taken in one session, since V8 numbers its objects afresh for the next.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::SampleKind;
use crate::attach::inspector::{Limit, Notification, TargetThread, Trouble};
use crate::attach::recording_folder::Draft;
use crate::attach::{Attachment, News, SnapshotCost};
use crate::base::units::bytes;

/// A snapshot is given up on after this long, and this many times its likely pause.
const LEAST_TIME_LIMIT: Duration = Duration::from_secs(30);
const PAUSES_IN_TIME_LIMIT: u32 = 10;
/// V8 counts the objects that it visits, which takes about this share of the time. The rest is writing.
const SHARE_OF_VISITING: f64 = 0.7;
/// Only for the progress bar.
const USUAL_FILE_BYTES_PER_OBJECT: f64 = 45.0;

#[derive(Deserialize)]
struct Chunk {
    chunk: String,
}

#[derive(Default, Deserialize)]
struct Visited {
    done: f64,
    total: f64,
}

struct IncomingSnapshot {
    draft: Draft,
    visited: Visited,
    written_bytes: usize,
}

impl IncomingSnapshot {
    /// False for an event that is about something else.
    fn take(&mut self, event: &Notification) -> Result<bool> {
        match event.method() {
            "HeapProfiler.reportHeapSnapshotProgress" => self.visited = event.params()?,
            "HeapProfiler.addHeapSnapshotChunk" => {
                let Chunk { chunk } = event.params()?;
                self.written_bytes += chunk.len();
                self.draft.write_all(chunk.as_bytes()).context(
                    "cannot write the snapshot; name a folder with more room with --output",
                )?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn share_done(&self) -> f64 {
        let total = self.visited.total.max(1.0);
        let visited = (self.visited.done / total).clamp(0.0, 1.0);
        let written = (self.written_bytes as f64 / (total * USUAL_FILE_BYTES_PER_OBJECT)).min(1.0);
        visited * SHARE_OF_VISITING + written * (1.0 - SHARE_OF_VISITING)
    }
}

impl Attachment {
    pub(super) fn take_snapshots(&mut self) -> Result<PathBuf> {
        self.keep_sources()?;
        self.release_logged_objects()?;
        let number = self.recording.next_number(SampleKind::Snapshot);
        let number_of_stacks = self.recording.next_number(SampleKind::Allocations);
        let isolates = self.session.isolates();
        self.on_each(isolates, SampleKind::Snapshot, |own, isolate| {
            own.check_loop_turns(isolate)?;
            let before = own.vital_figures(isolate)?;
            let snapshot = own.take_snapshot(isolate, number)?;
            let stacks = own.take_stacks(isolate, number_of_stacks).ok();
            let files: Vec<_> = std::iter::once(&*snapshot)
                .chain(stacks.as_deref())
                .collect();
            own.note_sample(isolate, before, &files);
            Ok(snapshot)
        })?
        .context("it has no main thread")
    }

    fn take_snapshot(&mut self, isolate: TargetThread, number: usize) -> Result<PathBuf> {
        let cost = self.announce_cost(isolate)?;
        let name = self.recording.name(SampleKind::Snapshot, number, isolate);
        let mut incoming = IncomingSnapshot {
            draft: self.recording.draft(name)?,
            visited: Visited::default(),
            written_bytes: 0,
        };
        let limit = Limit {
            time: LEAST_TIME_LIMIT.saturating_add(cost.pause.saturating_mul(PAUSES_IN_TIME_LIMIT)),
            bytes: Limit::USUAL.bytes.saturating_add(cost.bytes),
        };
        let with_progress = json!({ "reportProgress": true });
        let request = self
            .session
            .send(isolate, "HeapProfiler.takeHeapSnapshot", with_progress)?;
        let listener = &self.listener;
        let outcome = self
            .session
            .reply_after_events(request, limit, &mut |event| {
                if incoming.take(&event)? {
                    listener(News::Progress(SampleKind::Snapshot, incoming.share_done()));
                }
                Ok(())
            });
        match outcome {
            Ok(IgnoredAny) => {}
            Err(ended) if !self.session.is_running(isolate) => return Err(ended),
            Err(error) if error.is::<Trouble>() || incoming.written_bytes > 0 => {
                // The rest of its chunks would run into the next snapshot.
                bail!(self.session.give_up(format!("{error:#}")));
            }
            Err(refusal) => return Err(refusal),
        }
        ensure!(
            incoming.written_bytes > 0,
            "the inspector sent an empty snapshot"
        );
        self.recording.commit(incoming.draft)
    }

    /// Fails if the process may not survive it.
    fn announce_cost(&mut self, isolate: TargetThread) -> Result<SnapshotCost> {
        let cost = SnapshotCost::of_heap(self.heap_used(isolate)?);
        self.recording.check_room_for(cost.file_bytes)?;
        let room = self.room()?;
        if !self.options.force
            && let Some(objection) = room.and_then(|room| cost.objection(room))
        {
            bail!(objection);
        }
        let thread = match isolate {
            TargetThread::Main => "its main thread".to_owned(),
            TargetThread::Worker(number) => format!("worker {number}"),
        };
        let free = match room {
            Some(room) => format!("{} has {} free", room.owner, bytes(room.bytes)),
            None => "how much is free cannot be told from here".to_owned(),
        };
        self.tell(News::Cost(format!(
            "a snapshot stops {thread}: {}; {free}",
            cost.describe()
        )));
        Ok(cost)
    }
}
