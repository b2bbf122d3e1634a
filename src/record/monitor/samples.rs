//! Granting the samples that threads ask for, and writing down those that they took.

use serde_json::{Value, json};

use super::{Monitor, Watched};
use crate::base::units::{bytes, plural};
use crate::input::{CutCause, OutputKind, Provenance, SAMPLING_INTERVAL, SampleRecord};
use crate::record::channel::TakenSample;
use crate::record::{Room, SnapshotCost, resident_bytes};

/// A process that dies with this much of its heap's limit in memory has most likely run out of it.
const PERCENT_OF_LIMIT_AT_DEATH: u64 = 85;

/// Of one thread.
#[derive(Default)]
pub(super) struct ThreadSampling {
    count: usize,
    /// Of the sample that is under way.
    files: Vec<String>,
    /// Of the heap whose snapshot is under way.
    heap_bytes: u64,
}

impl Monitor<'_> {
    /// Answers with the paths of the files to write.
    pub(super) fn grant_sample(
        &mut self,
        index: usize,
        thread: usize,
        heap_bytes: Option<u64>,
    ) -> Value {
        self.processes[index]
            .samples
            .entry(thread)
            .or_default()
            .count += 1;
        let has_snapshot =
            heap_bytes.is_some_and(|bytes| self.grant_snapshot(index, thread, bytes));
        let has_stacks = self.settings.run.samples_stacks;
        json!({
            "snapshot": has_snapshot.then(|| self.name_file(index, thread, OutputKind::Snapshot)),
            "stacks": has_stacks.then(|| self.name_file(index, thread, OutputKind::Allocations)),
        })
    }

    /// The snapshots that other threads are taking need their memory at the same time.
    fn grant_snapshot(&mut self, index: usize, thread: usize, heap_bytes: u64) -> bool {
        let process = &self.processes[index];
        let whose = match thread {
            0 => format!("pid {}", process.pid),
            _ => format!("worker {thread} of pid {}", process.pid),
        };
        let under_way: u64 = process
            .samples
            .values()
            .map(|sampling| sampling.heap_bytes)
            .sum();
        if let Some(objection) = self.objection_to_snapshot(process.pid, heap_bytes + under_way) {
            (self.tell)(&format!("a snapshot of {whose} is skipped: {objection}"));
            return false;
        }
        let sampling = self.processes[index].samples.entry(thread).or_default();
        sampling.heap_bytes = heap_bytes;
        (self.tell)(&format!(
            "taking snapshot {} of {whose}; the program waits for it",
            sampling.count
        ));
        true
    }

    fn name_file(&mut self, index: usize, thread: usize, kind: OutputKind) -> String {
        let process = &mut self.processes[index];
        let sampling = process.samples.entry(thread).or_default();
        let (name, provenance) = Provenance::numbered(kind, process.pid, thread, sampling.count);
        sampling.files.push(name.clone());
        self.add_output(&name, provenance);
        self.outputs.path_of(&name).display().to_string()
    }

    pub(super) fn objection_to_snapshot(&self, pid: u32, heap_bytes: u64) -> Option<String> {
        let cost = SnapshotCost::of_heap(heap_bytes);
        let limit = self.size_limit();
        if self.outputs.total_bytes().saturating_add(cost.file_bytes) > limit.bytes {
            let owner = match limit.cause {
                CutCause::Size => "--max-size",
                _ => "the disk",
            };
            return Some(format!(
                "its file may take {}, for which {owner} leaves no room",
                bytes(cost.file_bytes)
            ));
        }
        if self.options.force {
            return None;
        }
        cost.objection(Room::of_process(pid)?)
    }

    pub(super) fn note_sample(&mut self, index: usize, taken: TakenSample) {
        let process = &mut self.processes[index];
        let sampling = process.samples.entry(taken.thread).or_default();
        let had_snapshot = std::mem::take(&mut sampling.heap_bytes) > 0;
        let sample = SampleRecord {
            pid: process.pid,
            thread: taken.thread,
            files: std::mem::take(&mut sampling.files),
            interval: taken.has_own_interval.then_some(SAMPLING_INTERVAL),
            is_last: taken.is_last,
            before: taken.before,
            after: taken.after,
        };
        self.manifest.add_sample(sample).ok();
        if !taken.is_whole {
            self.tell_once("a process cannot write its snapshot to the recording's folder, as after a change of user");
        } else if had_snapshot {
            self.state_new_files();
            let count = plural(self.outputs.snapshots().count(), "snapshot");
            let size = bytes(self.outputs.snapshots().sum::<u64>());
            (self.tell)(&format!("{count} so far, {size} on disk"));
        }
    }

    /// V8 tells only the program's own stderr that the heap ran out.
    pub(super) fn note_end(&self, process: &Watched) {
        if let Some(death) = process.memory_watch
            && !process.is_taking_last_samples
            && !self.has_ended()
            && death.rss >= death.heap_limit / 100 * PERCENT_OF_LIMIT_AT_DEATH
        {
            self.manifest.add_death(death).ok();
        }
    }
}

impl Watched {
    /// A process that is exiting has given its memory back, so the last figure before that stays.
    pub(super) fn measure_memory(&mut self) {
        if let Some(watch) = &mut self.memory_watch
            && let Some(rss @ 1..) = resident_bytes(self.pid)
        {
            watch.rss = rss;
        }
    }
}
