//! Reading a log line by line. Records take effect in file order; each kind has its own file here.

mod code;
mod code_map;
mod deopts;
mod fields;
mod function_names;
mod live_maps;
mod maps;
mod sites;
#[cfg(test)]
mod tests;
mod ticks;
mod tracker;

use anyhow::Result;

use self::code::CodeState;
use self::fields::Fields;
use self::maps::MapState;
use self::sites::SiteState;
use self::ticks::TickState;
use self::tracker::Tracker;
use super::escapes::Escapes;
use super::timers::OpenTimers;
use super::{CodeId, Log, Position, PositionId, Spot, Version};
use crate::base::{Interner, Pipeline, Sym};
use crate::input::{Extent, Line, Store, Warnings};

const MALFORMED: &str = "malformed record, skipped";
const UNKNOWN: &str = "not a V8 record (program output?), skipped";
const CUT: &str = "the last line is cut short, skipped";
const SEVERAL_ISOLATES: &str =
    "several isolates wrote to this file, so its figures are mixed; record one file per isolate";
const OVERWRITTEN: &str =
    "NUL bytes: isolates overwrote each other; record without --no-logfile-per-isolate";
const LOST_POSITIONS: &str =
    "Maglev code logs its events at 1:1 in this V8, so they have no line; record with --no-maglev";
const NEVER_CREATED: &str = "maps that no record created, shown as roots (V8 11.3 moves maps without logging it, and lost lines look the same)";

#[derive(Default)]
pub struct LogReader {
    log: Log,
    escapes: Escapes,
    code: CodeState,
    maps: MapState,
    tracker: Pipeline<Tracker>,
    sites: SiteState,
    ticks: TickState,
    timers: OpenTimers,
    positions: Interner<PositionId, Position>,
    recent_names: Recent<Sym>,
    recent_positions: Recent<(CodeLineColumn, PositionId)>,
    /// The time of the latest record that has one.
    clock: u64,
    /// Whether a whole record has shown that this is a log at all.
    is_log: bool,
    warnings: Warnings,
    /// Set when the temporary file cannot be written, which is no fault of a record.
    failure: Option<anyhow::Error>,
}

/// A cache with one slot for each key. A log repeats a few names and positions millions of times.
struct Recent<T>([Option<T>; RECENT_SLOTS]);

type CodeLineColumn = (Option<CodeId>, i64, i64);

const RECENT_SLOTS: usize = 512;

impl<T: Copy> Default for Recent<T> {
    fn default() -> Self {
        Self([None; RECENT_SLOTS])
    }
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
    pub fn new(file: String, store: Store) -> Self {
        Self {
            log: Log {
                file,
                store,
                ..Log::default()
            },
            ..Self::default()
        }
    }

    /// Takes the line if it is a log record, whole or not.
    pub fn read(&mut self, mut line: Line) -> Result<bool> {
        if self.is_log && line.bytes.first() == Some(&0) {
            let padding = line.bytes.iter().take_while(|&&byte| byte == 0).count();
            line = Line {
                bytes: &line.bytes[padding..],
                offset: line.offset + padding as u64,
                ..line
            };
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
            self.warnings.at_line(CUT, line.number);
        } else if handler(self, Record { name, fields, line }).is_none() {
            self.warnings.at_line(MALFORMED, line.number);
        }
        self.failure.take().map_or(Ok(true), Err)
    }

    /// Counts a line that no reader took.
    pub fn skip(&mut self, line: Line) {
        if !line.bytes.is_empty() {
            self.warnings
                .at_line(if line.is_whole { UNKNOWN } else { CUT }, line.number);
        }
    }

    pub fn has_records(&self) -> bool {
        self.is_log
    }

    pub fn counts(&self) -> String {
        let (maps, misses, ticks) = (
            self.maps.created,
            self.sites.misses,
            self.log.profile.ticks.len(),
        );
        super::describe_counts(maps, misses, ticks)
    }

    /// The log, unless the file held none.
    pub fn finish(mut self, warnings: &mut Warnings) -> Option<Log> {
        self.abandon_continued_code();
        self.name_functions();
        self.log.positions = self.positions.values;
        self.log.profile.stacks = self.ticks.stacks.values;
        let Tracker {
            forest,
            normalizations,
            deprecations,
            misses,
            never_created,
            ..
        } = self.tracker.finish();
        self.log = Log {
            sites: self.sites.finish(&self.log, misses),
            maps: forest,
            normalizations,
            deprecations,
            ..self.log
        };
        self.warnings.add(NEVER_CREATED, never_created);
        self.warnings
            .add(LOST_POSITIONS, self.log.has_lost_positions().into());
        self.is_log.then(|| {
            warnings.append(self.warnings);
            self.log
        })
    }

    #[inline]
    fn handler(name: &[u8]) -> Option<Handler> {
        Some(match name {
            b"map" => Self::map_event,
            b"map-create" => Self::map_create,
            b"map-details" => Self::map_details,
            b"map-move" => Self::map_move,
            [first, .., b'I', b'C']
                if first.is_ascii_uppercase() && name.iter().all(u8::is_ascii_alphabetic) =>
            {
                Self::miss
            }
            b"tick" => Self::tick,
            b"code-creation" => Self::code_creation,
            b"code-move" => Self::code_move,
            b"sfi-move" => Self::function_move,
            b"code-deopt" => Self::deopt,
            b"script-source" | b"script" => Self::script_source,
            b"shared-library" => Self::shared_library,
            b"profiler" => Self::profiler,
            b"timer-event-start" | b"timer-event-end" => Self::timer_event,
            b"v8-version" => Self::version,
            b"v8-platform"
            | b"code-source-info"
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
            | b"markcompact" => |_, _| Some(()),
            _ => return None,
        })
    }

    fn version(
        &mut self,
        Record {
            mut fields, line, ..
        }: Record,
    ) -> Parsed {
        let version = Version(
            fields.unsigned()?.try_into().ok()?,
            fields.unsigned()?.try_into().ok()?,
        );
        if self.log.version.is_some() {
            self.warnings.at_line(SEVERAL_ISOLATES, line.number);
            return Some(());
        }
        self.log.version = Some(version);
        self.escapes = self.log.escapes();
        self.is_log = true;
        Some(())
    }

    fn timer_event(
        &mut self,
        Record {
            name: record,
            mut fields,
            ..
        }: Record,
    ) -> Parsed {
        let (name, time) = (fields.unquoted()?, fields.unsigned()?);
        fields.end()?;
        let name = self.intern(name);
        self.advance_clock(time);
        match record {
            b"timer-event-start" => self.timers.start(name, time),
            _ => self.log.timers.extend(self.timers.end(name, time)),
        }
        Some(())
    }

    /// Every record that has a time passes through here, once it has proved whole.
    #[inline]
    fn advance_clock(&mut self, time: u64) {
        self.clock = time;
        self.log.end_time = self.log.end_time.max(time);
        self.is_log = true;
    }

    #[inline]
    fn intern(&mut self, field: &[u8]) -> Sym {
        if field.is_empty() {
            return Sym::EMPTY;
        }
        let slot = (field.len() * 31
            + usize::from(field[field.len() - 1]) * 7
            + usize::from(field[field.len() / 2]) * 131)
            % RECENT_SLOTS;
        match self.recent_names.0[slot] {
            Some(name) if self.log.strings[name].as_bytes() == field => name,
            _ => {
                let name = self.log.strings.intern(&self.escapes.decode(field));
                self.recent_names.0[slot] = self.escapes.is_plain(field).then_some(name);
                name
            }
        }
    }

    /// Looks up the code that holds `pc` at this point of the file.
    #[inline]
    fn position(&mut self, pc: u64, line: i64, column: i64) -> PositionId {
        let (code, slot) = (self.code.live.find(pc), pc as usize % RECENT_SLOTS);
        if let Some((_, position)) =
            self.recent_positions.0[slot].filter(|&(key, _)| key == (code, line, column))
        {
            return position;
        }
        let javascript = code
            .map(|code| self.log.code[code])
            .filter(|code| code.tier.is_some());
        let (function, tier) = (
            javascript.map(|code| code.function),
            javascript.and_then(|code| code.tier),
        );
        let position = self.positions.intern(Position {
            function,
            tier,
            spot: Spot::new(line, column),
        });
        self.recent_positions.0[slot] = Some(((code, line, column), position));
        position
    }

    /// Puts aside the last field of a line.
    fn keep(&mut self, line: Line, last_field: &[u8]) -> Option<Extent> {
        let offset = line.offset + (line.bytes.len() - last_field.len()) as u64;
        self.log
            .store
            .keep(offset, last_field)
            .map_err(|error| self.failure = Some(error))
            .ok()
    }
}
