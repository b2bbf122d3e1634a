//! JSON traces, one event at a time, so that a file of any size that is cut anywhere gives all its whole events.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::BufRead;

use anyhow::{Result, ensure};
use memchr::memmem::Finder;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    BYTES_AFTER_ARGUMENT, BYTES_BEFORE_ARGUMENT, CUT_TRACE, Collector, DAMAGED_EVENT, GcEvent,
    MAJOR_GC_EVENT, MINOR_GC_EVENT, OBJECT_STATS_EVENT, PROFILE_EVENTS, PageEvent, PageWork,
    Payload, Phase, REASON_ARGUMENT, RUNTIME_CALLS_ARGUMENT, SCRIPT_EVENT, TraceMetadata,
    TracedFrame, WHOLE_PROFILE_EVENT, ZONE_STATS_EVENT,
};
use crate::input::json::Scanner;
use crate::input::{MAX_RECORD_BYTES, Warnings};

const TASK_EVENT: &str = "RunTask";
const LAYOUT_EVENTS: [&str; 2] = ["Layout", "UpdateLayoutTree"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LayoutBegin {
    stack_trace: Vec<TracedFrame>,
}

#[derive(Deserialize)]
struct JsonTraceEvent<'a> {
    #[serde(default, borrow)]
    name: Cow<'a, str>,
    #[serde(default)]
    ts: f64,
    #[serde(default)]
    dur: f64,
    #[serde(default, borrow)]
    ph: Cow<'a, str>,
    #[serde(default)]
    pid: i64,
    #[serde(default)]
    tid: i64,
    #[serde(default, borrow)]
    id: Option<&'a RawValue>,
    #[serde(default, borrow)]
    args: BTreeMap<Cow<'a, str>, &'a RawValue>,
}

/// Consumes a trace's object up to the `[` of its events.
pub fn read_metadata(reader: &mut impl BufRead) -> Result<TraceMetadata> {
    let mut metadata = TraceMetadata::default();
    let mut scanner = Scanner::new(reader);
    scanner.expect(b'{')?;
    loop {
        match &scanner.key(<[u8]>::to_vec)?[..] {
            b"traceEvents" => break,
            b"metadata" => {
                metadata = serde_json::from_slice(scanner.value_text()?).unwrap_or_default()
            }
            _ => scanner.skip_value()?,
        }
        scanner.expect(b',')?;
    }
    scanner.expect(b'[')?;
    Ok(metadata)
}

/// Reads the events of an array whose `[` has been consumed.
pub fn read_json(
    reader: &mut impl BufRead,
    warnings: &mut Warnings,
    mut visit: impl FnMut(Payload),
) -> Result<()> {
    let markers = [
        OBJECT_STATS_EVENT,
        ZONE_STATS_EVENT,
        RUNTIME_CALLS_ARGUMENT,
        PROFILE_EVENTS[0],
        MINOR_GC_EVENT,
        MAJOR_GC_EVENT,
        TASK_EVENT,
        LAYOUT_EVENTS[0],
        SCRIPT_EVENT,
    ]
    .map(Finder::new);
    let mut event = Vec::new();
    loop {
        match next_event(reader, &mut event)? {
            NextEvent::Copied => {}
            NextEvent::EndOfArray => return Ok(()),
            NextEvent::EndOfFile => {
                warnings.add(CUT_TRACE, 1);
                return Ok(());
            }
        }
        // Few events have a payload, and searching one is much faster than parsing it.
        let may_have_payload = markers.iter().any(|marker| marker.find(&event).is_some());
        if !may_have_payload {
            continue;
        }
        let parsed = visit_event(&event, &mut visit);
        if parsed.is_err() {
            warnings.add(DAMAGED_EVENT, 1);
        }
    }
}

fn visit_event(json: &[u8], visit: &mut impl FnMut(Payload)) -> serde_json::Result<()> {
    let event: JsonTraceEvent = serde_json::from_slice(json)?;
    if PROFILE_EVENTS.contains(&&*event.name)
        && let Some(data) = event.args.get("data")
    {
        visit(Payload::Profile {
            process: event.pid,
            thread: event.tid,
            id: event.id.map_or("", RawValue::get),
            timestamp: event.ts,
            data: data.get(),
        });
    }
    if let Some(data) = event.args.get("data") {
        if event.name == WHOLE_PROFILE_EVENT {
            let id = format!("{} {}", event.tid, event.ts);
            visit(Payload::Profile {
                process: event.pid,
                thread: event.tid,
                id: &id,
                timestamp: event.ts,
                data: data.get(),
            });
        } else if event.name.ends_with(SCRIPT_EVENT) {
            visit(Payload::Script(serde_json::from_str(data.get())?));
        }
    }
    if let Some(page) = page_event(&event) {
        visit(Payload::Page(page));
    }
    let mut arguments = BTreeMap::new();
    for (name, value) in &event.args {
        // Most payloads are strings that hold JSON.
        let text = value.get();
        let text = if text.starts_with('"') {
            Cow::Owned(serde_json::from_str(text)?)
        } else {
            Cow::Borrowed(text)
        };
        arguments.insert(name.as_ref(), text);
    }
    let argument = |name: &str| arguments.get(name).map(Cow::as_ref);
    if let Some(gc) = gc_event(&event, argument) {
        visit(Payload::Gc(gc));
    }
    super::visit_payloads(&event.name, event.ts, event.pid, argument, visit);
    Ok(())
}

fn page_event(event: &JsonTraceEvent) -> Option<PageEvent> {
    let work = match &*event.name {
        _ if event.ph != "X" => return None,
        TASK_EVENT => PageWork::Task,
        name if LAYOUT_EVENTS.contains(&name) => {
            let begin = event
                .args
                .get("beginData")
                .and_then(|data| serde_json::from_str::<LayoutBegin>(data.get()).ok());
            PageWork::Layout {
                forced_by: begin.and_then(|begin| begin.stack_trace.into_iter().next()),
            }
        }
        _ => return None,
    };
    Some(PageEvent {
        process: event.pid,
        thread: event.tid,
        start_us: event.ts,
        duration_us: event.dur,
        work,
    })
}

fn gc_event<'a>(
    event: &JsonTraceEvent,
    argument: impl Fn(&str) -> Option<&'a str>,
) -> Option<GcEvent> {
    let collector = Collector::named(&event.name)?;
    let phase = match &*event.ph {
        "B" => Phase::Begin,
        "E" => Phase::End,
        "X" => Phase::Whole {
            duration_us: event.dur,
        },
        _ => return None,
    };
    let bytes = |name| argument(name)?.parse().ok();
    Some(GcEvent {
        process: Some(event.pid),
        thread: event.tid,
        collector,
        phase,
        timestamp_us: event.ts,
        bytes_before: bytes(BYTES_BEFORE_ARGUMENT),
        bytes_after: bytes(BYTES_AFTER_ARGUMENT),
        reason: argument(REASON_ARGUMENT).map(str::to_owned),
    })
}

enum NextEvent {
    Copied,
    EndOfArray,
    EndOfFile,
}

/// Copies the next `{…}` into `event`. It only matches braces and quotes: most events are never parsed.
fn next_event(reader: &mut impl BufRead, event: &mut Vec<u8>) -> Result<NextEvent> {
    event.clear();
    // Open braces. It is 0 between events, where everything but `{` and `]` is skipped.
    let mut depth = 0_usize;
    let mut in_string = false;
    let mut escaped = false;
    loop {
        let block = reader.fill_buf()?;
        if block.is_empty() {
            return Ok(NextEvent::EndOfFile);
        }
        // Where the event, or the part of it that is in this block, starts.
        let mut start = 0;
        for (at, &byte) in block.iter().enumerate() {
            match byte {
                _ if escaped => escaped = false,
                b'\\' if in_string => escaped = true,
                b'"' if depth > 0 => in_string = !in_string,
                _ if in_string => {}
                b'{' => depth += 1,
                b']' if depth == 0 => return Ok(NextEvent::EndOfArray),
                _ if depth == 0 => start = at + 1,
                b'}' if depth == 1 => {
                    event.extend_from_slice(&block[start..=at]);
                    reader.consume(at + 1);
                    return Ok(NextEvent::Copied);
                }
                b'}' => depth -= 1,
                _ => {}
            }
        }
        let fits = event.len() + block.len() <= MAX_RECORD_BYTES;
        ensure!(
            fits,
            "a trace event is longer than the limit of {} MiB",
            MAX_RECORD_BYTES >> 20
        );
        event.extend_from_slice(&block[start..]);
        let consumed = block.len();
        reader.consume(consumed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_trace_keeps_its_whole_events() {
        let events = br#"{"name":"a\"}]","args":{"runtime-call-stats":{"A":[1,2]}}},
            {"args":{"runtime-call-stats":"{\"B\":[3,4]}"}},{"args":{"runtime-call-stats":{"C":[5"#;
        let mut reader = std::io::BufReader::with_capacity(7, &events[..]);
        let mut tables = Vec::new();
        let mut warnings = Warnings::default();
        read_json(&mut reader, &mut warnings, |payload| {
            if let Payload::RuntimeCalls { table, .. } = payload {
                tables.push(table.to_owned());
            }
        })
        .unwrap();
        assert_eq!(tables, [r#"{"A":[1,2]}"#, r#"{"B":[3,4]}"#]);
        let causes: Vec<_> = warnings
            .iter()
            .map(|warning| warning.cause.clone())
            .collect();
        assert_eq!(causes, [CUT_TRACE]);
    }
}
