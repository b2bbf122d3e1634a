//! Finding the collector's records among other output, and in traces.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::assembly::Assembly;
use super::crashes::{Crash, CrashReader, is_crash_line};
use super::pauses::{PauseLine, PausedThread};
use super::wrapped::{WrappedLine, is_unfinished};
use super::zones::ZoneReader;
use super::{GcStats, Liveness, Pause, census_lines, pauses, runs, traced_pauses, traces};
use crate::base::HashSet;
use crate::input::trace::GcEvent;
use crate::input::{Line, Warnings};

const TORN: &str = "torn GC record, skipped; redirect to a file rather than a pipe, or record a trace, which cannot tear";
const INCOMPLETE: &str = "incomplete sets of object statistics: their totals are left blank; record a trace to lose none";
const DAMAGED_PAYLOAD: &str = "damaged statistics in a trace event, skipped";
/// Nothing wraps its lines any wider.
const LONGEST_PIECE: usize = 250;

/// Records are searched for, not anchored: logcat and unfinished program output put text in front.
struct Markers {
    census: Finder<'static>,
    zones: [Finder<'static>; 2],
    text_census: Finder<'static>,
    pause: Finder<'static>,
}

static MARKERS: LazyLock<Markers> = LazyLock::new(|| Markers {
    census: Finder::new(r#"{ "isolate": ""#),
    zones: [
        Finder::new(r#"{"type": "zone"#),
        Finder::new(r#"{"type": "v8-zone-trace""#),
    ],
    text_census: Finder::new("] heap:0x"),
    pause: Finder::new(" ms: "),
});

/// Reads one file. Several are then appended to a new one.
#[derive(Clone, Default)]
pub struct GcReader {
    assembly: Assembly,
    pauses: Vec<Pause>,
    wrapped: Option<WrappedLine>,
    crashes: CrashReader,
    zones: ZoneReader,
    /// `Some` once a crash report has started to repeat recent pauses: all pauses that have been read.
    known_pauses: Option<HashSet<PauseKey>>,
    /// The index of the first pause after the start of a crash report.
    first_reported: Option<usize>,
    /// The file is a trace with object statistics.
    is_traced: bool,
    /// The whole ones.
    pub records: u64,
}

/// What a line holds of the collector's records.
enum LineContent {
    Whole,
    Torn,
    /// The next line may complete it.
    Unfinished,
    Nothing,
}

impl LineContent {
    fn whole_if(is_whole: bool) -> Self {
        if is_whole { Self::Whole } else { Self::Torn }
    }
}

/// Enough of a pause to know it when a crash report repeats it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct PauseKey {
    thread: PausedThread,
    time_ms: u64,
    pause_us: u64,
}

impl PauseKey {
    fn of(pause: &Pause) -> Self {
        Self {
            thread: pause.thread.clone(),
            time_ms: pause.time_ms,
            pause_us: pause.pause_us,
        }
    }
}

impl GcReader {
    /// Takes the line if it holds one of the collector's records, whole or not.
    pub fn read(&mut self, line: Line, warnings: &mut Warnings) -> bool {
        if self.wrapped.is_some() && self.continue_wrapped(line, warnings) {
            return true;
        }
        let found = self.read_records(line);
        self.count(found, line.number, warnings)
    }

    fn count(&mut self, found: LineContent, line_number: u64, warnings: &mut Warnings) -> bool {
        match found {
            LineContent::Whole => self.records += 1,
            LineContent::Torn => warnings.at_line(TORN, line_number),
            LineContent::Unfinished => {}
            LineContent::Nothing => return false,
        }
        true
    }

    /// True if the line completes the pause that an earlier one began.
    fn continue_wrapped(&mut self, line: Line, warnings: &mut Warnings) -> bool {
        let starts_anew = line.bytes.is_empty()
            || MARKERS.pause.find(line.bytes).is_some()
            || is_crash_line(line.bytes);
        let Some(wrapped) = &mut self.wrapped else {
            return false;
        };
        if starts_anew || !wrapped.can_take_more() || line.bytes.len() > LONGEST_PIECE {
            self.give_up_on_wrapped(warnings);
            return false;
        }
        let Some(joined) = wrapped.add(&String::from_utf8_lossy(line.bytes)) else {
            return false;
        };
        self.wrapped = None;
        let found = self.add_pauses(joined);
        self.count(found, line.number, warnings)
    }

    fn give_up_on_wrapped(&mut self, warnings: &mut Warnings) {
        if let Some(wrapped) = self.wrapped.take()
            && let Some(parsed) = pauses::parse_line(&wrapped.first_piece)
        {
            let found = self.add_pauses(parsed);
            self.count(found, wrapped.number, warnings);
        }
    }

    pub fn add_crash(&mut self, crash: Crash) {
        self.crashes.crashes.push(crash);
    }

    fn read_records(&mut self, line: Line) -> LineContent {
        let markers = &*MARKERS;
        let text = line.bytes;
        if let Some(start) = markers.census.find(text) {
            self.read_json_census(&text[start..])
        } else if let Some(start) = markers.zones.iter().find_map(|marker| marker.find(text)) {
            LineContent::whole_if(self.zones.read(&text[start..]).is_some())
        } else if markers.text_census.find(text).is_some() {
            self.read_text_census(line)
        } else if markers.pause.find(text).is_some() {
            self.read_pauses(line)
        } else if self.crashes.read(text) {
            self.first_reported.get_or_insert(self.pauses.len());
            self.known_pauses
                .get_or_insert_with(|| self.pauses.iter().map(PauseKey::of).collect());
            LineContent::Whole
        } else {
            LineContent::Nothing
        }
    }

    /// After a torn record nothing on the line is trusted: what follows may end in another isolate's numbers.
    fn read_json_census(&mut self, mut text: &[u8]) -> LineContent {
        loop {
            let Some((record, len)) = census_lines::parse_json(text) else {
                return LineContent::Torn;
            };
            if !self.assembly.add(record, None) {
                return LineContent::Torn;
            }
            let Some(next) = MARKERS.census.find(&text[len..]) else {
                return LineContent::Whole;
            };
            text = &text[len + next..];
        }
    }

    fn read_text_census(&mut self, line: Line) -> LineContent {
        // The record ends in a number, so only the line feed shows that it is whole.
        if !line.is_whole {
            return LineContent::Torn;
        }
        match census_lines::parse_text(line.bytes) {
            Some((record, time_ms)) => {
                LineContent::whole_if(self.assembly.add(record, Some(time_ms)))
            }
            None => LineContent::Torn,
        }
    }

    fn read_pauses(&mut self, line: Line) -> LineContent {
        let text = String::from_utf8_lossy(line.bytes);
        let Some(parsed) = pauses::parse_line(&text) else {
            return LineContent::Nothing;
        };
        if text.len() <= LONGEST_PIECE && is_unfinished(&text, &parsed) {
            self.wrapped = Some(WrappedLine::new(text.into_owned(), line.number));
            return LineContent::Unfinished;
        }
        self.add_pauses(parsed)
    }

    fn add_pauses(&mut self, line: PauseLine) -> LineContent {
        let Some(known_pauses) = &mut self.known_pauses else {
            self.pauses.extend(line.pauses);
            return LineContent::whole_if(!line.is_damaged);
        };
        for pause in line.pauses {
            self.crashes.note(&pause);
            let is_new = known_pauses.insert(PauseKey::of(&pause));
            if is_new {
                self.pauses.push(pause);
            }
        }
        // V8 itself cuts the lines of a crash report short, so that is worth no warning.
        LineContent::Whole
    }

    pub fn read_traced_pauses(&mut self, events: Vec<GcEvent>) {
        let pauses = traced_pauses::pauses(events);
        self.records += pauses.len() as u64;
        self.pauses.extend(pauses);
    }

    /// Events must come in each isolate's order.
    pub fn read_traced_census(&mut self, json: &str, liveness: Liveness, warnings: &mut Warnings) {
        self.is_traced = true;
        let Some(records) = traces::records(json, liveness) else {
            warnings.add(DAMAGED_PAYLOAD, 1);
            return;
        };
        for record in records {
            if !self.assembly.add(record, None) {
                warnings.add(DAMAGED_PAYLOAD, 1);
                return;
            }
        }
        self.records += 1;
    }

    pub fn read_traced_zones(&mut self, json: &str, warnings: &mut Warnings) {
        match self.zones.read(json.as_bytes()) {
            Some(()) => self.records += 1,
            None => warnings.add(DAMAGED_PAYLOAD, 1),
        }
    }

    /// Of the isolates that have object statistics.
    pub fn isolate_addresses(&self) -> Vec<String> {
        self.assembly.addresses()
    }

    pub fn collections(&self) -> usize {
        self.assembly.collections()
    }

    pub fn finish_file(&mut self, warnings: &mut Warnings) {
        self.give_up_on_wrapped(warnings);
        let incomplete_sets = self.assembly.finish_file(self.is_traced);
        warnings.add(INCOMPLETE, incomplete_sets);
    }

    /// A crash report on stderr repeats pauses that an earlier file, from stdout, may have.
    pub fn append(&mut self, mut file: Self) {
        if let Some(first_reported) = file.first_reported {
            let known: HashSet<_> = self.pauses.iter().map(PauseKey::of).collect();
            let mut reported = file.pauses.split_off(first_reported);
            reported.retain(|pause| !known.contains(&PauseKey::of(pause)));
            file.pauses.append(&mut reported);
        }
        self.pauses.append(&mut file.pauses);
        self.assembly.append(file.assembly);
        self.crashes.crashes.append(&mut file.crashes.crashes);
        self.zones.append(file.zones);
    }

    pub fn finish(self) -> GcStats {
        GcStats {
            runs: runs::split(&self.pauses),
            pauses: self.pauses,
            crashes: self.crashes.crashes,
            zones: self.zones.finish(),
            ..self.assembly.finish()
        }
    }
}
