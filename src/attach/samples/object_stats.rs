//! Object statistics from a process that has no flags: a full collection while their trace category is on.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use serde_json::value::RawValue;

use super::SampleKind;
use crate::attach::inspector::{Limit, Notification, TargetThread, Trouble};
use crate::attach::program::RuntimeKind;
use crate::attach::{Attachment, News, SnapshotCost};
use crate::input::trace::OBJECT_STATS_EVENT;

const CATEGORY: &str = "disabled-by-default-v8.gc_stats";
const TRACE_START: &[u8] = b"{\"traceEvents\":[\n";
const TRACE_END: &[u8] = b"\n]}\n";
const ROUND_TRIP_INTERVAL: Duration = Duration::from_millis(20);
/// More threads than any process has.
const MOST_THREADS: usize = 1024;

#[derive(Deserialize)]
struct DataCollected {
    value: Vec<Box<RawValue>>,
}

#[derive(Deserialize)]
struct TraceEvent {
    name: String,
    pid: i64,
    tid: i64,
}

/// The trace of one sample, as it comes in.
#[derive(Default)]
struct IncomingTrace {
    /// By process and thread. V8 collects twice, and two equal samples in a row would read as a pause in growth.
    last_events: BTreeMap<(i64, i64), Box<RawValue>>,
    is_complete: bool,
}

impl IncomingTrace {
    fn take(&mut self, event: Notification) -> Result<()> {
        self.is_complete |= event.method().ends_with("Tracing.tracingComplete");
        if !event.method().ends_with("Tracing.dataCollected") {
            return Ok(());
        }
        for json in event.params::<DataCollected>()?.value {
            if let Ok(TraceEvent { name, pid, tid }) = serde_json::from_str(json.get())
                && name == OBJECT_STATS_EVENT
                && self.last_events.len() < MOST_THREADS
            {
                self.last_events.insert((pid, tid), json);
            }
        }
        Ok(())
    }
}

impl Attachment {
    pub(super) fn take_object_stats(&mut self) -> Result<PathBuf> {
        let (start, stop) = match self.program.kind {
            RuntimeKind::Node => ("NodeTracing.start", "NodeTracing.stop"),
            RuntimeKind::Page => ("Tracing.start", "Tracing.end"),
            RuntimeKind::Deno => bail!(
                "a running Deno gives no object statistics; --allocations and --heap show what grows"
            ),
        };
        self.release_logged_objects()?;
        let before = self.vital_figures(TargetThread::Main)?;
        let config = json!({ "includedCategories": [CATEGORY], "excludedCategories": ["*"] });
        let started =
            self.session
                .command(TargetThread::Main, start, json!({ "traceConfig": config }));
        if started.as_ref().is_err_and(|error| error.is::<Trouble>()) {
            // The start is still queued, and runs when the process wakes.
            self.session.send(TargetThread::Main, stop, json!({}))?;
        }
        started?;
        let isolates = self.session.isolates();
        let collected = self.on_each(isolates, SampleKind::ObjectStats, Self::collect_garbage);
        // Also after a failure, since each full collection is slow while the category is on.
        let trace = self.stop_tracing(stop);
        collected?;
        let mut by_thread = trace?.last_events;
        by_thread.retain(|&(_, thread), _| Some(thread) != self.session.relay_thread);
        let events: Vec<_> = by_thread.into_values().collect();
        ensure!(
            !events.is_empty(),
            "its trace holds no object statistics; this build may have tracing compiled out, and --heap shows the same and more"
        );
        self.note_sample(TargetThread::Main, before, &[]);
        self.append_to_trace(&events)
            .with_context(|| self.recording.cannot_write())
    }

    fn collect_garbage(&mut self, isolate: TargetThread) -> Result<()> {
        self.check_loop_turns(isolate)?;
        // It takes a fraction of a snapshot's pause.
        let pause = SnapshotCost::of_heap(self.heap_used(isolate)?).pause;
        self.tell(News::Progress(SampleKind::ObjectStats, 0.5));
        let request = self
            .session
            .send(isolate, "HeapProfiler.collectGarbage", json!({}))?;
        let limit = Limit::of(Limit::USUAL.time + pause);
        self.session.reply(request, limit).map(|IgnoredAny| ())
    }

    /// Node sends its data after `tracingComplete`, so that is followed by one more round trip.
    fn stop_tracing(&mut self, method: &'static str) -> Result<IncomingTrace> {
        let deadline = Instant::now() + Limit::USUAL.time;
        let mut trace = IncomingTrace::default();
        let mut request = self.session.send(TargetThread::Main, method, json!({}))?;
        loop {
            let was_complete = trace.is_complete;
            let IgnoredAny =
                self.session
                    .reply_after_events(request, Limit::USUAL, &mut |event| trace.take(event))?;
            if was_complete {
                return Ok(trace);
            }
            ensure!(
                Instant::now() < deadline,
                "its trace does not end; another client may be tracing"
            );
            sleep(ROUND_TRIP_INTERVAL);
            request = self
                .session
                .send(TargetThread::Main, "Runtime.getHeapUsage", json!({}))?;
        }
    }

    fn append_to_trace(&mut self, events: &[Box<RawValue>]) -> Result<PathBuf> {
        let name = self
            .recording
            .name(SampleKind::ObjectStats, 1, TargetThread::Main);
        let earlier =
            std::fs::read(self.recording.folder().join(&name.file_name)).unwrap_or_default();
        self.recording.check_room_for(earlier.len() as u64)?;
        let mut draft = self.recording.draft(name)?;
        match earlier.strip_suffix(TRACE_END) {
            Some(without_end) => draft.write_all(&[without_end, b",\n"].concat())?,
            None => draft.write_all(TRACE_START)?,
        }
        let texts: Vec<_> = events.iter().map(|event| event.get()).collect();
        draft.write_all(texts.join(",\n").as_bytes())?;
        draft.write_all(TRACE_END)?;
        self.recording.commit(draft)
    }
}
