//! What to call each kind of data, and how to record it.

use crate::load::{Capture, Data};
use crate::v8log::Version;

/// For when no log says which V8 is in use.
const CURRENT_V8: Version = Version(14, 0);

/// Something that a table needs.
pub struct Advice {
    pub what: &'static str,
    pub how_to_record: String,
}

impl Advice {
    /// For the V8 that wrote the capture's logs.
    pub fn on(data: Data, capture: Option<&Capture>) -> Self {
        let mut files = capture.into_iter().flat_map(Capture::ranked_files);
        let version = files
            .find_map(|file| file.log.as_ref()?.version)
            .unwrap_or(CURRENT_V8);
        let (what, how_to_record) = match data {
            Data::Anything => ("any file", "v8scope record -- node app.js".to_owned()),
            Data::Events | Data::Maps => ("map events", logging(version)),
            Data::Sites if version >= Version(6, 0) && version.map_flags().is_none() => {
                ("inline cache events", node("--trace-ic --log-code"))
            }
            Data::Sites => ("inline cache events", logging(version)),
            Data::Deopts => ("deopts", logging(version)),
            Data::Scripts => ("code records", logging(version)),
            Data::Ticks | Data::Stacks => ("profiler ticks", node("--prof")),
            Data::LoggedTicks => (
                "ticks from --prof",
                "v8scope record --profile -- node app.js".to_owned(),
            ),
            Data::Timers => ("timer events", node(version.timer_flag())),
            Data::ObjectStats => (
                "GC object statistics",
                node("--trace-event-categories disabled-by-default-v8.gc_stats"),
            ),
            Data::Pauses => ("GC pause lines", node("--trace-gc") + " > gc.txt"),
            Data::Zones => (
                "zone statistics",
                node("--trace-zone-stats") + " > zones.txt",
            ),
            Data::RuntimeCalls => (
                "runtime call statistics",
                node("--runtime-call-stats")
                    + " > calls.txt (Node 16 and later have them compiled out)",
            ),
            Data::CounterDump => (
                "counter dump",
                "d8 --dump-counters app.js > counters.txt".to_owned(),
            ),
            Data::Heap | Data::JavaScriptHeap => (
                "heap snapshot",
                "v8scope record --heap -- node app.js".to_owned(),
            ),
            Data::Memory => (
                "heap snapshots or GC statistics",
                "v8scope record --heap --every 60 -- node app.js".to_owned(),
            ),
            Data::Allocations => (
                "heap profile or allocation timeline",
                "v8scope record --allocations -- node app.js".to_owned(),
            ),
            Data::Dart => ("Dart size profile", DART_COMMAND.to_owned()),
        };
        Self {
            what,
            how_to_record,
        }
    }

    pub fn on_two_snapshots() -> Self {
        Self {
            what: "heap snapshot with a baseline",
            how_to_record: "two snapshots of one process, then v8scope NEW --baseline OLD"
                .to_owned(),
        }
    }

    /// Names the cause of an empty table, and the way out.
    pub fn hint(&self, capture: &Capture) -> String {
        let files_have = match &capture.files[..] {
            [file] => format!("{} has", file.short_name()),
            _ => "these files have".to_owned(),
        };
        format!(
            "{files_have} no {}; record with: {}",
            self.what, self.how_to_record
        )
    }
}

const DART_COMMAND: &str = "dart compile aot-snapshot --extra-gen-snapshot-options=--write_v8_snapshot_profile_to=FILE app.dart";

fn node(flags: &str) -> String {
    format!("node {flags} app.js")
}

fn logging(version: Version) -> String {
    match version.map_flags() {
        Some(flags) => node(&flags.join(" ")),
        None => format!("Node 10 or later (V8 {version} cannot log them)"),
    }
}
