//! The monitor's answers to the recorded processes.

use std::time::Instant;

use serde_json::{Value, json};

use super::{Monitor, Watched, now_ms};
use crate::base::HashMap;
use crate::input::{CutCause, DeathAtLimit, LoopRecord, OutputKind, Provenance, Records};
use crate::record::channel::{Launched, MonitorOrder, Peer, Request, Started};
use crate::record::flags;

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
            Request::WantsSample { thread, heap_bytes } => {
                return self.grant_sample(index, thread, heap_bytes);
            }
            Request::TookSample(taken) => self.note_sample(index, *taken),
            Request::Compiled { name, text } => _ = self.manifest.add_script(name, &text),
            Request::SawLoop(seen) if !self.has_ended() => {
                _ = self.manifest.add_loop(LoopRecord {
                    pid: self.processes[index].pid,
                    ..seen
                })
            }
            Request::ReplacesHeapProfile => {
                _ = self
                    .replaced_heap_profiles
                    .insert(self.processes[index].pid)
            }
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
            Request::Launched(_) | Request::Started(_) | Request::SawLoop(_) => {}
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
        let mut process = Watched {
            peer,
            pid,
            flags: started.flags.unwrap_or_default(),
            start: Instant::now(),
            ended: None,
            spending: Default::default(),
            meters: Vec::new(),
            samples: HashMap::new(),
            memory_watch: None,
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
                started: now_ms(),
                ..Provenance::new(kind, pid)
            };
            self.add_output(&name, provenance);
            self.outputs.path_of(&name)
        };
        let cpu_profile = (run.profile && !has_flags)
            .then(|| of_main_thread(OutputKind::CpuProfile, format!("cpu-{pid}.cpuprofile")));
        let allocations = run.has_one_allocation_profile().then(|| {
            of_main_thread(
                OutputKind::Allocations,
                format!("allocations-{pid}.heapprofile"),
            )
        });
        // Snapshots need the sampler as it is, and the object ids that the end of a session would reset.
        let garbage = (allocations.is_some() && !run.samples_stacks)
            .then(|| of_main_thread(OutputKind::Garbage, format!("garbage-{pid}.heapprofile")));
        let has_room_for_last_snapshot = process.has_flag("--diagnostic-dir")
            && self
                .objection_to_snapshot(pid, started.heap_limit)
                .is_none();
        if run.takes_samples() && !has_room_for_last_snapshot {
            process.memory_watch = Some(DeathAtLimit {
                pid,
                rss: 0,
                heap_limit: started.heap_limit,
            });
        }
        let welcome = json!({
            "cpuProfile": cpu_profile,
            "allocations": allocations,
            "garbage": garbage,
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
}

impl Watched {
    fn has_flag(&self, start: &str) -> bool {
        self.flags.iter().any(|flag| flag.starts_with(start))
    }

    fn logs(&self) -> bool {
        self.has_flag("--logfile=")
    }
}
