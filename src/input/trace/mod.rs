//! The V8 payloads of trace files, whichever container holds them.

mod json;
mod perfetto;
mod scripts;

use serde::Deserialize;

pub use json::{read_json, read_metadata};
pub use perfetto::{looks_like_perfetto, read_perfetto};
pub use scripts::{CarriedScripts, ScriptEvent, TraceMetadata};

/// What V8 attached to a trace event. Each borrowed text is a JSON object.
pub enum Payload<'a> {
    ObjectStats {
        timestamp: f64,
        live: Option<&'a str>,
        dead: Option<&'a str>,
    },
    ZoneStats(&'a str),
    RuntimeCalls {
        process: i64,
        table: &'a str,
    },
    /// The start of a CPU profile, or a chunk of it. Every process numbers its own profiles.
    Profile {
        process: i64,
        thread: i64,
        id: &'a str,
        timestamp: f64,
        data: &'a str,
    },
    Gc(GcEvent),
    Page(PageEvent),
    Script(ScriptEvent),
}

/// What a page's thread did for a while.
pub struct PageEvent {
    pub process: i64,
    pub thread: i64,
    pub start_us: f64,
    pub duration_us: f64,
    pub work: PageWork,
}

pub enum PageWork {
    Task,
    /// Of boxes or of styles.
    Layout {
        forced_by: Option<TracedFrame>,
    },
}

/// Its line and column start at 1.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TracedFrame {
    pub url: String,
    pub line_number: i64,
    pub column_number: i64,
}

/// A `MinorGC` or `MajorGC` event.
pub struct GcEvent {
    pub process: Option<i64>,
    pub thread: i64,
    pub collector: Collector,
    pub phase: Phase,
    pub timestamp_us: f64,
    pub bytes_before: Option<u64>,
    pub bytes_after: Option<u64>,
    pub reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Collector {
    Minor,
    Major,
}

impl Collector {
    fn named(event: &str) -> Option<Self> {
        match event {
            MINOR_GC_EVENT => Some(Self::Minor),
            MAJOR_GC_EVENT => Some(Self::Major),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Phase {
    Begin,
    End,
    Whole { duration_us: f64 },
}

const MINOR_GC_EVENT: &str = "MinorGC";
const MAJOR_GC_EVENT: &str = "MajorGC";
const BYTES_BEFORE_ARGUMENT: &str = "usedHeapSizeBefore";
const BYTES_AFTER_ARGUMENT: &str = "usedHeapSizeAfter";
const REASON_ARGUMENT: &str = "type";

pub const OBJECT_STATS_EVENT: &str = "V8.GC_Objects_Stats";
const ZONE_STATS_EVENT: &str = "V8.Zone_Stats";
const RUNTIME_CALLS_ARGUMENT: &str = "runtime-call-stats";

const PROFILE_EVENTS: [&str; 2] = ["Profile", "ProfileChunk"];
/// webpack and old versions of Chrome put a whole profile into one of these.
const WHOLE_PROFILE_EVENT: &str = "CpuProfile";
/// The name of that for a long script ends in this too.
const SCRIPT_EVENT: &str = "ScriptCatchup";

const CUT_TRACE: &str =
    "the trace is cut short, and its whole events were kept; let the program exit by itself";
const DAMAGED_EVENT: &str = "damaged trace event, skipped";

/// Hands over what an event holds. `argument` looks up the JSON text of one of its arguments.
fn visit_payloads<'a>(
    name: &str,
    timestamp: f64,
    process: i64,
    argument: impl Fn(&str) -> Option<&'a str>,
    visit: &mut impl FnMut(Payload),
) {
    if name == OBJECT_STATS_EVENT {
        visit(Payload::ObjectStats {
            timestamp,
            live: argument("live"),
            dead: argument("dead"),
        });
    }
    if name == ZONE_STATS_EVENT
        && let Some(stats) = argument("stats")
    {
        visit(Payload::ZoneStats(stats));
    }
    if let Some(table) = argument(RUNTIME_CALLS_ARGUMENT) {
        visit(Payload::RuntimeCalls { process, table });
    }
}
