//! What a table is made from, and how to record it.

use super::{Context, Settings};
use crate::base::text::file_name;
use crate::heap::Heap;
use crate::load::{Capture, Loaded};
use crate::v8log::{Log, Version};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    Nothing,
    /// Maps, inline caches or deopts, from all logs at once.
    Events,
    Maps,
    Sites,
    Deopts,
    Ticks,
    Timers,
    Scripts,
    /// Object statistics over time.
    Collections,
    /// Object statistics, of which the explorer shows one collection.
    Collection,
    Pauses,
    Zones,
    RuntimeCalls,
    CounterDump,
    Heap,
    JavaScriptHeap,
    /// Also needs a baseline.
    HeapPair,
    Allocations,
    Dart,
}

/// For a hint when no log says which V8 is in use.
const CURRENT_V8: Version = Version(14, 0);

impl Need {
    pub fn is_met_by(self, capture: &Capture) -> bool {
        match self {
            Self::Nothing => true,
            Self::Collections | Self::Collection => !capture.gc.isolates.is_empty(),
            Self::Pauses => !capture.gc.pauses.is_empty(),
            Self::Zones => !capture.gc.zones.is_empty(),
            Self::RuntimeCalls => !capture.counters.call_tables.is_empty(),
            Self::CounterDump => !capture.counters.dumped.is_empty(),
            _ => {
                capture.logs.iter().any(|log| self.is_met_by_log(log))
                    || capture.heaps.iter().any(|heap| self.is_met_by_heap(heap))
            }
        }
    }

    pub fn is_met(self, loaded: &Loaded) -> bool {
        self.is_met_by(&loaded.capture)
            && (self != Self::HeapPair
                || loaded
                    .baseline
                    .as_ref()
                    .is_some_and(|old| self.is_met_by(old)))
    }

    pub(super) fn is_met_by_log(self, log: &Log) -> bool {
        match self {
            Self::Events => [Self::Maps, Self::Sites, Self::Deopts]
                .iter()
                .any(|need| need.is_met_by_log(log)),
            Self::Maps => !log.maps.is_empty(),
            Self::Sites => !log.sites.misses.is_empty(),
            Self::Deopts => !log.deopts.is_empty(),
            Self::Ticks => !log.profile.ticks.is_empty(),
            Self::Timers => !log.timers.is_empty(),
            Self::Scripts => !log.scripts.is_empty(),
            _ => false,
        }
    }

    pub(super) fn is_met_by_heap(self, heap: &Heap) -> bool {
        match self {
            Self::Heap => true,
            Self::JavaScriptHeap | Self::HeapPair => !heap.graph.is_dart,
            Self::Allocations => heap.graph.has_allocation_trace(),
            Self::Dart => heap.graph.is_dart,
            _ => false,
        }
    }

    /// The logs or snapshots that have the table, each with a context that selects it.
    pub fn each_file(self, context: &Context) -> Vec<(String, Context)> {
        let with = |file: &str, settings| (file_name(file).to_owned(), context.with(settings));
        let logs = context
            .capture()
            .logs
            .iter()
            .enumerate()
            .filter(|(_, log)| self != Self::Events && self.is_met_by_log(log));
        let heaps = context
            .capture()
            .heaps
            .iter()
            .enumerate()
            .filter(|(_, heap)| self.is_met_by_heap(heap));
        let logs = logs.map(|(index, log)| {
            with(
                &log.file,
                Settings {
                    log: index,
                    ..context.settings.clone()
                },
            )
        });
        logs.chain(heaps.map(|(index, heap)| {
            with(
                &heap.file,
                Settings {
                    heap: index,
                    ..context.settings.clone()
                },
            )
        }))
        .collect()
    }

    /// Whether its rows have times, so that a range can choose among them.
    pub fn has_clock(self) -> bool {
        use Need::*;
        matches!(
            self,
            Nothing
                | Maps
                | Sites
                | Deopts
                | Ticks
                | Timers
                | Collections
                | Collection
                | Pauses
                | Zones
        )
    }

    pub fn what(self) -> &'static str {
        match self {
            Self::Nothing => "any file",
            Self::Events | Self::Maps => "map events",
            Self::Sites => "inline cache events",
            Self::Deopts => "deopts",
            Self::Ticks => "profiler ticks",
            Self::Timers => "timer events",
            Self::Scripts => "code records",
            Self::Collections | Self::Collection => "GC object statistics",
            Self::Pauses => "GC pause lines",
            Self::Zones => "zone statistics",
            Self::RuntimeCalls => "runtime call statistics",
            Self::CounterDump => "counter dump",
            Self::Heap | Self::JavaScriptHeap => "heap snapshot",
            Self::HeapPair => "heap snapshot with a baseline",
            Self::Allocations => "allocation timeline",
            Self::Dart => "Dart size profile",
        }
    }

    /// The command that records it, for the V8 that wrote the capture's log.
    pub fn how_to_record(self, capture: &Capture) -> String {
        let version = capture
            .logs
            .iter()
            .find_map(|log| log.version)
            .unwrap_or(CURRENT_V8);
        let node = |flags: &str| format!("node {flags} app.js");
        match self {
            Self::Nothing => "v8scope record -- node app.js".to_owned(),
            Self::Events | Self::Maps | Self::Sites | Self::Deopts | Self::Scripts => match version.map_flags() {
                Some(flags) => node(&flags.join(" ")),
                None if self == Self::Sites && version >= Version(6, 0) => node("--trace-ic --log-code"),
                None => format!("Node 10 or later (V8 {version} cannot log them)"),
            },
            Self::Ticks => node("--prof"),
            Self::Timers => node(version.timer_flag()),
            Self::Collections | Self::Collection => node("--trace-event-categories disabled-by-default-v8.gc_stats"),
            Self::Pauses => node("--trace-gc") + " > gc.txt",
            Self::Zones => node("--trace-zone-stats") + " > zones.txt",
            Self::RuntimeCalls => {
                node("--runtime-call-stats") + " > calls.txt (Node 16 and later have them compiled out)"
            }
            Self::CounterDump => "d8 --dump-counters app.js > counters.txt".to_owned(),
            Self::Heap | Self::JavaScriptHeap => "v8scope record --heap -- node app.js".to_owned(),
            Self::HeapPair => "two snapshots of one process, then v8scope NEW --baseline OLD".to_owned(),
            Self::Allocations => "DevTools' \"Allocations on timeline\", with stack traces".to_owned(),
            Self::Dart => {
                "dart compile aot-snapshot --extra-gen-snapshot-options=--write_v8_snapshot_profile_to=FILE app.dart"
                    .to_owned()
            }
        }
    }

    /// Names the cause of an empty table, and the way out.
    pub fn hint(self, capture: &Capture) -> String {
        let files = if let [file] = &capture.files[..] {
            format!("{} has", file_name(&file.name))
        } else {
            "these files have".to_owned()
        };
        format!(
            "{files} no {}; record with: {}",
            self.what(),
            self.how_to_record(capture)
        )
    }
}
