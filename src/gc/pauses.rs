//! The lines of `--trace-gc` and `--trace-gc-nvp`.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::base::units::millis_to_micros;

#[derive(Debug, PartialEq)]
pub struct Pause {
    pub isolate: String,
    /// Since that isolate started.
    pub time_ms: u64,
    pub kind: String,
    pub pause_us: u64,
    /// Before and after. Only `--trace-gc-nvp` has exact sizes.
    pub exact_bytes: Option<(u64, u64)>,
    /// Before and after, from the tenths of a MiB that `--trace-gc` prints.
    pub rounded_bytes: Option<(u64, u64)>,
    pub reason: Option<String>,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

static PREFIX: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\[[0-9]+:((?:0x)?[0-9a-fA-F]+)(?::[0-9]+)?\] +([0-9]{1,12}) ms: "));
static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^([A-Za-z][A-Za-z -]*?)(?: \([a-z, -]+\))* ([0-9.]+) \([0-9.]+\) -> ([0-9.]+) \([0-9.]+\) MB, +",
        r"(?:pooled: +[0-9.]+ MB, +)?([0-9]{1,9}\.[0-9]+) / [0-9.]+ ms",
    ))
});
/// V8 13.6 leaves out one space, so pairs are searched for, not split.
static PAIR: LazyLock<Regex> = LazyLock::new(|| pattern(r"([a-z_][a-z_.]*)=([a-z]+|[0-9.]+)"));

/// A crash repeats recent lines, cut short and run together, so one line can hold several.
pub fn parse_line(line: &str) -> Vec<Result<Pause, Damaged>> {
    let prefixes: Vec<_> = PREFIX.captures_iter(line).collect();
    let ends = prefixes
        .iter()
        .skip(1)
        .map(|next| next.get_match().start())
        .chain([line.len()]);
    let pauses = prefixes.iter().zip(ends).filter_map(|(prefix, end)| {
        let text = &line[prefix.get_match().end()..end];
        let pause = Pause {
            isolate: prefix[1].to_owned(),
            time_ms: prefix[2].parse().ok()?,
            kind: String::new(),
            pause_us: 0,
            exact_bytes: None,
            rounded_bytes: None,
            reason: None,
        };
        let parsed = match text {
            _ if text.starts_with("pause=") => from_pairs(pause, text),
            _ if text.starts_with("GC: {") => from_json(pause, &text["GC: ".len()..]),
            _ if ["Scav", "Mark-", "Minor"]
                .iter()
                .any(|kind| text.starts_with(kind)) =>
            {
                from_summary(pause, text)
            }
            // The same prefix also starts lines that are no collections.
            _ => Some(from_summary(pause, text)?),
        };
        Some(parsed.ok_or(Damaged))
    });
    pauses.collect()
}

#[derive(Debug, PartialEq)]
pub struct Damaged;

fn from_summary(pause: Pause, text: &str) -> Option<Pause> {
    let (whole, [kind, before, after, millis]) = SUMMARY.captures(text)?.extract();
    let bytes = |mib: &str| Some((mib.parse::<f64>().ok()? * f64::from(1 << 20)) as u64);
    let mut reason = text[whole.len()..].trim();
    while reason.starts_with('(') {
        reason = reason
            .split_once(')')
            .map_or("", |(_note, rest)| rest.trim_start());
    }
    Some(Pause {
        kind: normal_kind(kind),
        pause_us: millis_to_micros(millis.parse().ok()?),
        rounded_bytes: bytes(before).zip(bytes(after)),
        reason: Some(reason.trim_end_matches([';', '.']).to_owned())
            .filter(|reason| !reason.is_empty()),
        ..pause
    })
}

fn from_pairs(pause: Pause, text: &str) -> Option<Pause> {
    // The last value may have been cut, and is never one that is needed.
    let whole_pairs = text.trim_end().rsplit_once(' ')?.0;
    let pairs: Vec<_> = PAIR
        .captures_iter(whole_pairs)
        .map(|pair| pair.extract::<2>().1)
        .collect();
    let value = |keys: &[&str]| {
        pairs
            .iter()
            .find(|[key, _]| keys.contains(key))
            .map(|[_, value]| *value)
    };
    let before =
        value(&["total_size_before", "start_object_size"]).and_then(|bytes| bytes.parse().ok());
    let after =
        value(&["total_size_after", "end_object_size"]).and_then(|bytes| bytes.parse().ok());
    Some(Pause {
        kind: normal_kind(value(&["gc"])?),
        pause_us: checked_micros(value(&["pause"])?.parse().ok()?)?,
        exact_bytes: before.zip(after),
        ..pause
    })
}

/// From V8 14.6.
fn from_json(pause: Pause, json: &str) -> Option<Pause> {
    #[derive(Deserialize)]
    struct Record {
        pause: f64,
        gc: String,
        reason: Option<String>,
        start_object_size: Option<u64>,
        end_object_size: Option<u64>,
    }
    let record: Record = serde_json::Deserializer::from_str(json)
        .into_iter()
        .next()?
        .ok()?;
    Some(Pause {
        kind: normal_kind(&record.gc),
        pause_us: checked_micros(record.pause)?,
        exact_bytes: record.start_object_size.zip(record.end_object_size),
        reason: record.reason,
        ..pause
    })
}

fn checked_micros(millis: f64) -> Option<u64> {
    (0.0..1e9)
        .contains(&millis)
        .then(|| millis_to_micros(millis))
}

fn normal_kind(kind: &str) -> String {
    match kind.trim_start_matches("Incremental ") {
        "Scavenge" | "s" => "scavenge",
        "Mark-sweep" | "Mark-Compact" | "ms" | "mc" => "mark-compact",
        "Minor Mark-Sweep" | "mms" => "minor-mark-sweep",
        _ => kind,
    }
    .to_owned()
}
