//! Finding the collector's records among other output, and in traces.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::assembly::Assembly;
use super::zones::ZoneReader;
use super::{GcStats, Liveness, Pause, census_lines, pauses, traces};
use crate::base::HashSet;
use crate::input::{Line, Warnings};

const TORN: &str = "torn GC record, skipped; redirect to a file rather than a pipe, or record a trace, which cannot tear";
const INCOMPLETE: &str = "incomplete sets of object statistics: their totals are left blank; record a trace to lose none";
const DAMAGED_PAYLOAD: &str = "damaged statistics in a trace event, skipped";

/// Records are searched for, not anchored: logcat and unfinished program output put text in front.
struct Markers {
    census: Finder<'static>,
    zones: [Finder<'static>; 2],
    text_census: Finder<'static>,
    pause: Finder<'static>,
    crash: Finder<'static>,
}

static MARKERS: LazyLock<Markers> = LazyLock::new(|| Markers {
    census: Finder::new(r#"{ "isolate": ""#),
    zones: [
        Finder::new(r#"{"type": "zone"#),
        Finder::new(r#"{"type": "v8-zone-trace""#),
    ],
    text_census: Finder::new("] heap:0x"),
    pause: Finder::new(" ms: "),
    crash: Finder::new("<--- Last few GCs --->"),
});

#[derive(Default)]
pub struct GcReader {
    assembly: Assembly,
    pauses: Vec<Pause>,
    zones: ZoneReader,
    /// The pauses so far, once a crash report has started to repeat them.
    before_crash: Option<HashSet<(String, u64, u64)>>,
    is_traced: bool,
    /// Whole records over all files.
    pub records: u64,
}

impl GcReader {
    /// Takes the line if it holds one of the collector's records, whole or not.
    pub fn read(&mut self, line: Line, warnings: &mut Warnings) -> bool {
        let (markers, text) = (&*MARKERS, line.bytes);
        let is_whole = if let Some(start) = markers.census.find(text) {
            self.read_censuses(&text[start..])
        } else if let Some(start) = markers.zones.iter().find_map(|marker| marker.find(text)) {
            self.zones.read(&text[start..]).is_some()
        } else if markers.text_census.find(text).is_some() {
            let record = census_lines::parse_text(text).filter(|_| line.is_whole);
            record.is_some_and(|(record, time_ms)| self.assembly.add(record, Some(time_ms)))
        } else if let Some(is_whole) = markers
            .pause
            .find(text)
            .and_then(|_| self.read_pauses(text))
        {
            is_whole
        } else {
            if markers.crash.find(text).is_some() {
                self.before_crash
                    .get_or_insert_with(|| self.pauses.iter().map(identity).collect());
            }
            return false;
        };
        self.records += u64::from(is_whole);
        if !is_whole {
            warnings.at_line(TORN, line.number);
        }
        true
    }

    /// After a torn record nothing on the line is trusted: what follows may end in another isolate's numbers.
    fn read_censuses(&mut self, mut text: &[u8]) -> bool {
        loop {
            let Some((record, len)) = census_lines::parse_json(text) else {
                return false;
            };
            if !self.assembly.add(record, None) {
                return false;
            }
            let Some(next) = MARKERS.census.find(&text[len..]) else {
                return true;
            };
            text = &text[len + next..];
        }
    }

    /// Whether the line's pauses were whole, or `None` if it has none.
    fn read_pauses(&mut self, text: &[u8]) -> Option<bool> {
        let found = pauses::parse_line(&String::from_utf8_lossy(text));
        let is_whole = self.before_crash.is_some() || found.iter().all(Result::is_ok);
        let any = !found.is_empty();
        for pause in found.into_iter().flatten() {
            if self
                .before_crash
                .as_mut()
                .is_none_or(|known| known.insert(identity(&pause)))
            {
                self.pauses.push(pause);
            }
        }
        any.then_some(is_whole)
    }

    /// Events must come in each isolate's order.
    pub fn read_traced_census(&mut self, json: &str, liveness: Liveness, warnings: &mut Warnings) {
        self.is_traced = true;
        let is_whole = traces::records(json, liveness).is_some_and(|records| {
            records
                .into_iter()
                .all(|record| self.assembly.add(record, None))
        });
        self.count_traced(is_whole, warnings);
    }

    pub fn read_traced_zones(&mut self, json: &str, warnings: &mut Warnings) {
        let is_whole = self.zones.read(json.as_bytes()).is_some();
        self.count_traced(is_whole, warnings);
    }

    fn count_traced(&mut self, is_whole: bool, warnings: &mut Warnings) {
        self.records += u64::from(is_whole);
        warnings.add(DAMAGED_PAYLOAD, (!is_whole).into());
    }

    pub fn collections(&self) -> usize {
        self.assembly.collections()
    }

    pub fn finish_file(&mut self, warnings: &mut Warnings) {
        warnings.add(
            INCOMPLETE,
            self.assembly
                .finish_file(std::mem::take(&mut self.is_traced)),
        );
        self.before_crash = None;
    }

    pub fn finish(self) -> GcStats {
        GcStats {
            pauses: self.pauses,
            zones: self.zones.finish(),
            ..self.assembly.finish()
        }
    }
}

fn identity(pause: &Pause) -> (String, u64, u64) {
    (pause.isolate.clone(), pause.time_ms, pause.pause_us)
}
