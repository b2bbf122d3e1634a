//! Reading a log line by line. Records take effect in file order; each kind has its own file here.

mod code;
mod code_map;
mod deopts;
mod durations;
mod fields;
mod finish;
mod frames;
mod function_names;
mod libraries;
mod live_maps;
mod maps;
mod overhead;
mod recent;
mod scripts;
mod sites;
mod source_infos;
#[cfg(test)]
mod tests;
mod ticks;
mod traced_deopts;
mod tracker;

use anyhow::Result;

use self::code::CodeState;
use self::deopts::DeoptState;
use self::fields::Fields;
use self::frames::FrameState;
use self::maps::MapState;
use self::recent::RecentStrings;
use self::sites::SiteState;
use self::ticks::TickState;
use self::traced_deopts::TracedDeopt;
use self::tracker::Tracker;
use super::escapes::Escapes;
use super::timers::OpenTimers;
use super::{TimerSpan, Version};
use crate::base::units::plural;
use crate::base::{Pipeline, Strings, Sym};
use crate::input::{Check, Extent, Line, Store, Warnings};

const MALFORMED: &str = "malformed record, skipped";
const UNKNOWN: &str = "not a V8 record (program output?), skipped";
const CUT: &str = "the last line is cut short, skipped";
const SEVERAL_ISOLATES: &str =
    "several isolates wrote to this file, so its figures are mixed; record one file per isolate";
const OVERWRITTEN: &str =
    "NUL bytes: isolates overwrote each other; record without --no-logfile-per-isolate";

#[derive(Default)]
pub struct LogReader {
    version: Option<Version>,
    escapes: Escapes,
    strings: Strings,
    recent_strings: RecentStrings,
    store: Store,
    code: CodeState,
    frames: FrameState,
    maps: MapState,
    tracker: Pipeline<Tracker>,
    sites: SiteState,
    deopts: DeoptState,
    traced_deopts: Vec<TracedDeopt>,
    has_untimed_deopts: bool,
    ticks: TickState,
    open_timers: OpenTimers,
    timers: Vec<TimerSpan>,
    /// The time of the latest record that has one.
    clock: u64,
    end_time: u64,
    /// Whether a whole record has shown that this is a log at all.
    is_log: bool,
    breaks_off: bool,
    /// `record` has logged maps and inline caches only as far as its budget allowed.
    is_budgeted: bool,
    warnings: Warnings,
    /// Set when the temporary file cannot be written, which is no fault of a record.
    failure: Option<anyhow::Error>,
}

/// `None` for a malformed record.
type Parsed = Option<()>;
type Handler = fn(&mut LogReader, Record) -> Parsed;

/// A line whose first field has been taken.
#[derive(Clone, Copy)]
struct Record<'a> {
    name: &'a [u8],
    fields: Fields<'a>,
    line: Line<'a>,
}

impl LogReader {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            ..Self::default()
        }
    }

    /// One that can be finished while this one reads on.
    pub fn copy(&mut self) -> Self {
        Self {
            strings: self.strings.clone(),
            recent_strings: RecentStrings::default(),
            store: self.store.clone(),
            code: self.code.clone(),
            frames: self.frames.clone(),
            maps: self.maps.clone(),
            tracker: self.tracker.copy(),
            sites: self.sites.clone(),
            deopts: self.deopts.clone(),
            traced_deopts: self.traced_deopts.clone(),
            ticks: self.ticks.clone(),
            open_timers: self.open_timers.clone(),
            timers: self.timers.clone(),
            warnings: self.warnings.clone(),
            failure: None,
            ..*self
        }
    }

    /// Takes the line if it is a log record, whole or not.
    pub fn read(&mut self, mut line: Line) -> Result<bool> {
        if self.is_log && line.bytes.first() == Some(&0) {
            line = without_leading_nuls(line);
            self.warnings.at_line(OVERWRITTEN, line.number);
        }
        let mut fields = Fields::new(line.bytes);
        let name = fields.raw().unwrap_or_default();
        let handler = Self::handler(name);
        if self.code.is_continued() && self.continue_code(line, handler.is_some()) {
            return Ok(true);
        }
        let Some(handler) = handler else {
            return Ok(false);
        };
        if !line.is_whole {
            self.breaks_off = true;
            self.warnings.at_line(CUT, line.number);
        } else if handler(self, Record { name, fields, line }).is_none() {
            self.warnings.at_line(MALFORMED, line.number);
        }
        self.failure.take().map_or(Ok(true), Err)
    }

    /// Counts a line that no reader took.
    pub fn skip(&mut self, line: Line) {
        if !line.bytes.is_empty() {
            self.breaks_off |= !line.is_whole;
            let cause = if line.is_whole { UNKNOWN } else { CUT };
            self.warnings.at_line(cause, line.number);
        }
    }

    /// A budgeted log stands for the program as it runs without logging, so the ticks that the recording caused are left out.
    pub fn mark_as_budgeted(&mut self) {
        self.is_budgeted = true;
    }

    pub fn has_records(&self) -> bool {
        self.is_log
    }

    /// What has been read so far, in words.
    pub fn counts(&self) -> String {
        describe_counts(self.maps.created, self.sites.misses, self.ticks.count())
    }

    #[inline]
    fn handler(name: &[u8]) -> Option<Handler> {
        Some(match name {
            b"map" => Self::map_event,
            b"map-create" => Self::map_create,
            b"map-details" => Self::map_details,
            b"map-move" => Self::map_move,
            _ if is_inline_cache(name) => Self::miss,
            b"tick" => Self::tick,
            b"code-creation" => Self::code_creation,
            b"code-source-info" => Self::source_info,
            b"code-move" => Self::code_move,
            b"sfi-move" => Self::function_move,
            b"code-deopt" => Self::deopt,
            b"script-source" | b"script" => Self::script_source,
            b"shared-library" => Self::shared_library,
            b"profiler" => Self::profiler,
            b"timer-event-start" | b"timer-event-end" => Self::timer_event,
            b"v8-version" => Self::version,
            _ if is_unused(name) => |_, _| Some(()),
            _ => return None,
        })
    }

    fn version(
        &mut self,
        Record {
            mut fields, line, ..
        }: Record,
    ) -> Parsed {
        let major = fields.unsigned()?.try_into().ok()?;
        let minor = fields.unsigned()?.try_into().ok()?;
        if self.version.is_some() {
            self.warnings.at_line(SEVERAL_ISOLATES, line.number);
            return Some(());
        }
        self.version = Some(Version(major, minor));
        self.escapes = Escapes::of(self.version);
        // The same bytes may now stand for other text.
        self.recent_strings = RecentStrings::default();
        self.is_log = true;
        Some(())
    }

    fn timer_event(&mut self, mut record: Record) -> Parsed {
        let name = record.fields.unquoted()?;
        let time = record.fields.unsigned()?;
        record.fields.end()?;
        let name = self.intern(name);
        self.advance_clock(time);
        if record.name == b"timer-event-start" {
            self.open_timers.start(name, time);
        } else if let Some(span) = self.open_timers.end(name, time) {
            self.timers.push(span);
        }
        Some(())
    }

    /// Every record that has a time passes through here, once it has proved whole.
    #[inline]
    fn advance_clock(&mut self, time: u64) {
        self.clock = time;
        self.end_time = self.end_time.max(time);
        self.is_log = true;
    }

    /// V8 6.2 without `--prof` has no clock, and logs -1.
    fn time_or_clock(&self, logged: i64) -> u64 {
        logged.try_into().unwrap_or(self.clock)
    }

    #[inline]
    fn intern(&mut self, field: &[u8]) -> Sym {
        if field.is_empty() {
            return Sym::EMPTY;
        }
        self.recent_strings
            .get_or_insert_with(field, || self.strings.intern(&self.escapes.decode(field)))
    }

    /// Puts aside the last field of a line.
    fn keep(&mut self, line: Line, last_field: &[u8], check: Check) -> Option<Extent> {
        let offset = line.offset + (line.bytes.len() - last_field.len()) as u64;
        match self.store.keep(offset, last_field, check) {
            Ok(extent) => Some(extent),
            Err(error) => {
                self.failure = Some(error);
                None
            }
        }
    }
}

fn without_leading_nuls(line: Line) -> Line {
    let padding = line.bytes.iter().take_while(|&&byte| byte == 0).count();
    Line {
        bytes: &line.bytes[padding..],
        offset: line.offset + padding as u64,
        ..line
    }
}

/// `LoadIC`, `KeyedStoreIC` and the like.
#[inline]
fn is_inline_cache(name: &[u8]) -> bool {
    matches!(name, [b'A'..=b'Z', .., b'I', b'C']) && name.iter().all(u8::is_ascii_alphabetic)
}

/// V8's own records that no table needs.
fn is_unused(name: &[u8]) -> bool {
    matches!(
        name,
        b"v8-platform"
            | b"code-disable-optimization"
            | b"code-delete"
            | b"code-disassemble"
            | b"new"
            | b"delete"
            | b"heap-capacity"
            | b"heap-available"
            | b"scavenge"
            | b"shared-library-end"
            | b"feedback-vector"
            | b"api"
            | b"suspect-read"
            | b"function"
            | b"compilation-cache"
            | b"script-details"
            | b"current-time"
            | b"timer-event"
            | b"active-runtime-timer"
            | b"markcompact"
    )
}

/// `4,950 maps, 2,100 IC events`
fn describe_counts(maps: usize, misses: usize, ticks: usize) -> String {
    let counts = [(maps, "map"), (misses, "IC event"), (ticks, "tick")];
    let present = counts.into_iter().filter(|&(count, _)| count > 0);
    present
        .map(|(count, noun)| plural(count, noun))
        .collect::<Vec<_>>()
        .join(", ")
}
