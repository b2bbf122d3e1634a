//! The monitor's answers to the recorded processes.

use std::time::Instant;

use serde_json::{Value, json};

use super::{Monitor, Watched, now_ms};
use crate::base::units::{bytes, plural};
use crate::input::{CutCause, OutputKind, Provenance, Records};
use crate::record::channel::{Launched, MonitorOrder, Peer, Request, Started};
use crate::record::{Room, SnapshotCost, flags};

const REPLACING: &str =
    "taking the snapshot at exit in place of the last, since so short a step would hide growth";
const NO_FLAGS: &str = "a Node was started by its path where it cannot be started again with V8's flags, so it gives no maps or object statistics, and a CPU profile in place of ticks; for those, put `v8scope record --` right before that Node's own command";
/// A thread that starts from now on logs to a nameless temporary file.
const LOG_ELSEWHERE: [&str; 2] = ["--no-logfile-per-isolate", "--logfile=+"];

impl Monitor<'_> {
    pub(super) fn serve(&mut self, peer: Peer, request: Request) {
        match (request, self.index_of(&peer)) {
            (Request::Launched(launched), _) => self.note_launch(launched),
            (Request::Started(started), _) => self.welcome(peer, started),
            (request, Some(index)) => {
                let answer = self.answer(index, request);
                peer.answer(answer, &[]);
            }
            (_, None) => peer.answer(Value::Null, &[]),
        }
    }

    fn answer(&mut self, index: usize, request: Request) -> Value {
        match request {
            Request::WantsSnapshot {
                heap_bytes,
                replaces_last,
            } => return json!(self.grant_snapshot(index, heap_bytes, replaces_last)),
            Request::TookSnapshot { is_whole } => self.tell_of_snapshots(is_whole),
            Request::Compiled { name, text } => _ = self.manifest.add_script(name, &text),
            Request::TakesLastSamples => self.processes[index].is_taking_last_samples = true,
            Request::ChangesUser => {
                self.end_deopts(index, CutCause::OtherUser);
                if self.processes[index].logs() {
                    self.processes[index]
                        .peer
                        .set_flags(&LOG_ELSEWHERE.map(str::to_owned));
                }
            }
            Request::StartedUnseenThread => {
                if self.processes[index].logs() {
                    self.processes[index].peer.order(MonitorOrder::End);
                    let pid = self.processes[index].pid;
                    self.add_cut(Some(pid), Records::All, CutCause::OtherUser, now_ms());
                }
            }
            Request::HasManyDescriptors => self.end_deopts(index, CutCause::Descriptors),
            Request::Launched(_) | Request::Started(_) => {}
        }
        Value::Null
    }

    fn note_launch(&mut self, launched: Launched) {
        if let Some(process) = launched.unwatched {
            self.manifest.add_process(process).ok();
        }
        // A version manager may start the Node as its child, so the launcher's pid may not be the Node's.
        for (records, cause) in launched.omitted {
            if self.omitted.insert((records, cause)) {
                self.add_cut(None, records, cause, None);
            }
        }
        for refusal in launched.refusals {
            self.tell_once(&refusal);
        }
    }

    fn welcome(&mut self, peer: Peer, started: Started) {
        if self.has_ended() {
            return peer.order(MonitorOrder::End);
        }
        let run = self.settings.run;
        let pid = started.process.pid;
        let has_flags = started.flags.is_some();
        let process = Watched {
            peer,
            pid,
            flags: started.flags.unwrap_or_default(),
            start: Instant::now(),
            ended: None,
            spending: Default::default(),
            meters: Vec::new(),
            snapshots: 0,
            is_taking_last_samples: false,
        };
        self.manifest.add_process(started.process).ok();
        if !has_flags && (run.writes_log() || run.gc_stats) {
            self.tell_once(NO_FLAGS);
            self.add_cut(Some(pid), Records::Events, CutCause::NoFlags, None);
        }
        if process.has_flag("--trace-event-") {
            let provenance = Provenance::new(OutputKind::ObjectStats, pid);
            self.add_output(&format!("gc-{pid}-1.json"), provenance);
        }
        let of_main_thread = |kind, name: String| {
            let provenance = Provenance {
                thread: Some(0),
                ..Provenance::new(kind, pid)
            };
            self.add_output(&name, provenance);
            self.outputs.path_of(&name)
        };
        let cpu_profile = (run.profile && !has_flags)
            .then(|| of_main_thread(OutputKind::CpuProfile, format!("cpu-{pid}.cpuprofile")));
        let allocations = run.allocations.then(|| {
            of_main_thread(
                OutputKind::Allocations,
                format!("allocations-{pid}.heapprofile"),
            )
        });
        let has_room_for_last_snapshot = process.has_flag("--diagnostic-dir")
            && self
                .objection_to_snapshot(pid, started.heap_limit)
                .is_none();
        let welcome = json!({
            "cpuProfile": cpu_profile,
            "allocations": allocations,
            "hasRoomForLastSnapshot": has_room_for_last_snapshot,
        });
        process
            .peer
            .answer(welcome, &flags::to_start_details(&process.flags));
        self.processes.push(process);
        if let Some((records, cause)) = self.ended {
            self.end_in_process(self.processes.len() - 1, records, cause);
        }
    }

    /// Only a V8 that opens a file at each deopt has to stop logging them.
    fn end_deopts(&mut self, index: usize, cause: CutCause) {
        let process = &mut self.processes[index];
        if !process.has_flag("--redirect-code-traces") || process.ended >= Some(Records::Events) {
            return;
        }
        process
            .peer
            .set_flags(&flags::to_end(Records::Deopts, &process.flags));
        process
            .flags
            .retain(|flag| !flag.starts_with("--redirect-code-traces"));
        let pid = process.pid;
        self.add_cut(Some(pid), Records::Deopts, cause, now_ms());
    }

    /// Returns the snapshot's file.
    fn grant_snapshot(
        &mut self,
        index: usize,
        heap_bytes: u64,
        replaces_last: bool,
    ) -> Option<String> {
        let pid = self.processes[index].pid;
        if let Some(objection) = self.objection_to_snapshot(pid, heap_bytes) {
            (self.tell)(&format!("a snapshot of pid {pid} is skipped: {objection}"));
            return None;
        }
        let process = &mut self.processes[index];
        process.snapshots += usize::from(!replaces_last);
        let number = process.snapshots;
        let name = format!("heap-{pid}-{number:03}.heapsnapshot");
        if replaces_last {
            (self.tell)(REPLACING);
        } else {
            let provenance = Provenance {
                thread: Some(0),
                number: Some(number),
                ..Provenance::new(OutputKind::Snapshot, pid)
            };
            self.add_output(&name, provenance);
            (self.tell)(&format!(
                "taking snapshot {number} of pid {pid}; the program waits for it"
            ));
        }
        Some(self.outputs.path_of(&name).display().to_string())
    }

    fn objection_to_snapshot(&self, pid: u32, heap_bytes: u64) -> Option<String> {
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

    fn tell_of_snapshots(&mut self, is_whole: bool) {
        if !is_whole {
            return self.tell_once("a process cannot write its snapshot to the recording's folder, as after a change of user");
        }
        self.state_new_files();
        let count = plural(self.outputs.snapshots().count(), "snapshot");
        let size = bytes(self.outputs.snapshots().sum::<u64>());
        (self.tell)(&format!("{count} so far, {size} on disk"));
    }
}

impl Watched {
    fn has_flag(&self, start: &str) -> bool {
        self.flags.iter().any(|flag| flag.starts_with(start))
    }

    fn logs(&self) -> bool {
        self.has_flag("--logfile=")
    }
}
