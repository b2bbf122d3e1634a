//! The lines of `--trace-gc` and `--trace-gc-nvp`.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::base::units::millis_to_micros;

/// Over eleven days. A longer pause is a damaged number.
const LONGEST_PAUSE_MS: f64 = 1e9;
const BYTES_PER_MIB: f64 = 1024.0 * 1024.0;
/// How the `--trace-gc` line of each known collector starts.
const SUMMARY_STARTS: [&str; 3] = ["Scav", "Mark-", "Minor"];
/// How the two forms of `--trace-gc-nvp` start.
const PAIRS_START: &str = "pause=";
const JSON_START: &str = "GC: {";

#[derive(Clone, Debug, PartialEq)]
pub struct Pause {
    pub thread: PausedThread,
    /// Since the isolate started. A trace does not say when that was, and counts from its first collection.
    pub time_ms: u64,
    pub kind: PauseKind,
    pub pause_us: u64,
    /// The part of it that the embedder's callbacks took.
    pub external_us: Option<u64>,
    /// `--trace-gc` rounds them to a tenth of a MiB.
    pub sizes: Option<HeapSizes>,
    pub reason: Option<String>,
}

/// A line names the isolate, and a trace the thread.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PausedThread {
    pub pid: Option<i64>,
    pub isolate: Option<String>,
    pub tid: Option<i64>,
}

/// The bytes in the heap before and after a collection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeapSizes {
    pub before: u64,
    pub after: u64,
}

impl HeapSizes {
    pub(super) fn if_both(before: Option<u64>, after: Option<u64>) -> Option<Self> {
        Some(Self {
            before: before?,
            after: after?,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PauseKind {
    Scavenge,
    MarkCompact,
    MinorMarkSweep,
    /// A collector that is not known here, as V8 spelled it.
    Other(String),
}

impl PauseKind {
    /// The spelling depends on the version and on the flag.
    fn parse(spelling: &str) -> Self {
        match spelling.trim_start_matches("Incremental ") {
            "Scavenge" | "s" => Self::Scavenge,
            "Mark-sweep" | "Mark-Compact" | "ms" | "mc" => Self::MarkCompact,
            "Minor Mark-Sweep" | "mms" => Self::MinorMarkSweep,
            _ => Self::Other(spelling.to_owned()),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Scavenge => "scavenge",
            Self::MarkCompact => "mark-compact",
            Self::MinorMarkSweep => "minor-mark-sweep",
            Self::Other(name) => name,
        }
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

/// `[PID:ISOLATE]  TIME ms: `. Captures all three. Older versions leave out the isolate, and their crash reports the brackets.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:\[([0-9]{1,12})(?::((?:0x)?[0-9a-fA-F]+)(?::[0-9]+)?)?\] +|^ *)([0-9]{1,12}) ms: ")
});
/// `Scavenge 2.0 (3.0) -> 1.0 (3.0) MB, 0.5 / 0.0 ms`. Captures the kind, the sizes before and after, and both times.
static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^([A-Za-z][A-Za-z -]*?)(?: \([a-z, -]+\))* ([0-9.]+) \([0-9.]+\) -> ([0-9.]+) \([0-9.]+\) MB, +",
        r"(?:pooled: +[0-9.]+ MB, +)?([0-9]{1,9}(?:\.[0-9]+)?)((?: / [0-9.]+)?) ms",
    ))
});
/// `name=value`. V8 13.6 leaves out one space, so pairs are searched for, not split.
static PAIR: LazyLock<Regex> = LazyLock::new(|| pattern(r"([a-z_][a-z_.]*)=([a-z]+|[0-9.]+)"));

/// What one line holds. A crash repeats recent lines, cut short and run together, so there can be several pauses.
#[derive(Default)]
pub struct PauseLine {
    pub pauses: Vec<Pause>,
    /// Some text starts as a pause does, but cannot be read.
    pub is_damaged: bool,
}

#[derive(Clone, Copy)]
struct Prefix<'a> {
    pid: Option<i64>,
    isolate: Option<&'a str>,
    time_ms: u64,
}

impl Prefix<'_> {
    fn pause(self, kind: &str, pause_us: u64) -> Pause {
        Pause {
            thread: PausedThread {
                pid: self.pid,
                isolate: self.isolate.map(str::to_owned),
                tid: None,
            },
            time_ms: self.time_ms,
            kind: PauseKind::parse(kind),
            pause_us,
            external_us: None,
            sizes: None,
            reason: None,
        }
    }
}

/// `None` if the line has no pause, whole or damaged.
pub fn parse_line(line: &str) -> Option<PauseLine> {
    let mut found = PauseLine::default();
    let mut prefixes = PREFIX.captures_iter(line).peekable();
    while let Some(captures) = prefixes.next() {
        let start = captures.get_match().end();
        let end = prefixes
            .peek()
            .map_or(line.len(), |next| next.get_match().start());
        let text = &line[start..end];
        let Ok(time_ms) = captures[3].parse() else {
            continue;
        };
        match parse_pause(
            Prefix {
                pid: captures.get(1).and_then(|pid| pid.as_str().parse().ok()),
                isolate: captures.get(2).map(|isolate| isolate.as_str()),
                time_ms,
            },
            text,
        ) {
            Some(pause) => found.pauses.push(pause),
            None if starts_as_a_pause(text) => found.is_damaged = true,
            // The same prefix also starts lines that are not about a collection.
            None => {}
        }
    }
    if found.pauses.is_empty() && !found.is_damaged {
        return None;
    }
    Some(found)
}

fn starts_as_a_pause(text: &str) -> bool {
    let is_summary = SUMMARY_STARTS.iter().any(|start| text.starts_with(start));
    is_summary || text.starts_with(PAIRS_START) || text.starts_with(JSON_START)
}

fn parse_pause(prefix: Prefix, text: &str) -> Option<Pause> {
    if text.starts_with(PAIRS_START) {
        from_pairs(prefix, text)
    } else if text.starts_with(JSON_START) {
        from_json(prefix, text.strip_prefix("GC: ")?)
    } else {
        from_summary(prefix, text)
    }
}

/// The form of `--trace-gc`.
fn from_summary(prefix: Prefix, text: &str) -> Option<Pause> {
    let (summary, [kind, before, after, millis, external]) = SUMMARY.captures(text)?.extract();
    let bytes = |mib: &str| Some((mib.parse::<f64>().ok()? * BYTES_PER_MIB) as u64);
    Some(Pause {
        external_us: external.strip_prefix(" / ").and_then(parse_millis),
        sizes: HeapSizes::if_both(bytes(before), bytes(after)),
        reason: parse_reason(&text[summary.len()..]),
        ..prefix.pause(kind, parse_millis(millis)?)
    })
}

/// The reason comes last, after any notes in parentheses.
fn parse_reason(after_summary: &str) -> Option<String> {
    let mut rest = after_summary.trim();
    while rest.starts_with('(') {
        let (_note, after_note) = rest.split_once(')')?;
        rest = after_note.trim_start();
    }
    match rest.trim_end_matches([';', '.']) {
        "" => None,
        reason => Some(reason.to_owned()),
    }
}

/// The form of `--trace-gc-nvp` before V8 14.6.
fn from_pairs(prefix: Prefix, text: &str) -> Option<Pause> {
    // The last value may have been cut, and is never one that is needed.
    let (whole_pairs, _last) = text.trim_end().rsplit_once(' ')?;
    let pairs: Vec<[&str; 2]> = PAIR
        .captures_iter(whole_pairs)
        .map(|pair| pair.extract().1)
        .collect();
    let value = |names: &[&str]| {
        let [_, value] = pairs.iter().find(|[name, _]| names.contains(name))?;
        Some(*value)
    };
    let bytes = |names: &[&str]| value(names)?.parse().ok();
    let before = bytes(&["total_size_before", "start_object_size"]);
    let after = bytes(&["total_size_after", "end_object_size"]);
    Some(Pause {
        external_us: value(&["external"]).and_then(parse_millis),
        sizes: HeapSizes::if_both(before, after),
        ..prefix.pause(value(&["gc"])?, parse_millis(value(&["pause"])?)?)
    })
}

#[derive(Deserialize)]
struct JsonPause {
    pause: f64,
    gc: String,
    reason: Option<String>,
    start_object_size: Option<u64>,
    end_object_size: Option<u64>,
}

/// The form of `--trace-gc-nvp` from V8 14.6.
fn from_json(prefix: Prefix, json: &str) -> Option<Pause> {
    let mut values = serde_json::Deserializer::from_str(json).into_iter::<JsonPause>();
    let record = values.next()?.ok()?;
    Some(Pause {
        sizes: HeapSizes::if_both(record.start_object_size, record.end_object_size),
        reason: record.reason,
        ..prefix.pause(&record.gc, checked_micros(record.pause)?)
    })
}

fn parse_millis(text: &str) -> Option<u64> {
    checked_micros(text.parse().ok()?)
}

pub(super) fn checked_micros(millis: f64) -> Option<u64> {
    if !(0.0..LONGEST_PAUSE_MS).contains(&millis) {
        return None;
    }
    Some(millis_to_micros(millis))
}
