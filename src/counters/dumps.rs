//! d8's `--dump-counters` and `--dump-counters-nvp`.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::base::fold_in_order;
use crate::input::{Line, Warnings};

const CUT: &str = "the last counter has no line feed and may be cut short, skipped";

#[derive(Clone)]
pub struct Counter {
    /// With its `c:` or `t:`.
    pub name: String,
    pub value: i64,
}

/// `| c:NAME | VALUE |` or `"c:NAME"=VALUE`. Either form captures the name and the value.
static ROW: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"\| ([ct]:[^ |]+) *\| *(-?[0-9]{1,15}) \|\s*$|"([ct]:[^" ]+)"=(-?[0-9]{1,15})\s*$"#,
    )
    .expect("the pattern is a constant")
});

/// Takes the line if it is a row of a dump.
pub(super) fn read(line: Line, counters: &mut Vec<Counter>, warnings: &mut Warnings) -> bool {
    let Some(row) = find_row(line.bytes) else {
        return false;
    };
    let (text, [name, value]) = row.extract();
    // A row of the table form has a closing bar. In the other form only the line feed ends the value.
    let is_whole = line.is_whole || text.starts_with('|');
    match value.parse() {
        Ok(value) if is_whole => counters.push(Counter {
            name: name.to_owned(),
            value,
        }),
        _ => warnings.at_line(CUT, line.number),
    }
    true
}

/// Most lines are other output, so cheap tests come before the pattern.
fn find_row(line: &[u8]) -> Option<Captures<'_>> {
    if !matches!(line.trim_ascii_end().last(), Some(b'|' | b'0'..=b'9')) {
        return None;
    }
    let text = str::from_utf8(line).ok()?;
    if !text.contains("c:") && !text.contains("t:") {
        return None;
    }
    ROW.captures(text)
}

/// The rows that describe one thing.
#[derive(Debug, PartialEq)]
pub struct Joined {
    pub name: String,
    pub kind: CounterKind,
    /// A histogram's samples, a type's objects, or a plain counter's value.
    pub count: Option<i64>,
    /// A histogram's sum, or a type's bytes.
    pub sum: Option<i64>,
    /// Of the sum or, for a plain counter, of its value, where it is known.
    pub unit: Option<CounterUnit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CounterUnit {
    Bytes,
    Kibibytes,
    Microseconds,
    Percent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CounterKind {
    Plain,
    Histogram,
    InstanceType,
    /// Part of an instance type, whose own row counts the same objects.
    SubType,
}

impl CounterKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "counter",
            Self::Histogram => "histogram",
            Self::InstanceType => "instance type",
            Self::SubType => "sub type",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Plain => "A counter: its value when the program ended.",
            Self::Histogram => "A histogram: Count is its number of samples, and Amount their sum.",
            Self::InstanceType => "An instance type: its objects and their bytes.",
            Self::SubType => "Part of an instance type, whose own row counts the same objects.",
        }
    }
}

/// What a row is about. Rows with the same key are joined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum JoinKey<'a> {
    Type(&'a str),
    Counter(&'a str),
}

/// What one row adds to a joined one.
enum Amount {
    Count(i64),
    Sum(i64),
}

#[derive(Default)]
struct Totals {
    count: Option<i64>,
    sum: Option<i64>,
}

impl Totals {
    fn add(&mut self, amount: Amount) {
        let (total, value) = match amount {
            Amount::Count(value) => (&mut self.count, value),
            Amount::Sum(value) => (&mut self.sum, value),
        };
        *total = Some(total.unwrap_or(0).saturating_add(value));
    }
}

/// Pairs `c:` with `t:`, and `CountOf_` with `SizeOf_`. Several dumps are summed.
pub fn join(counters: &[Counter]) -> Vec<Joined> {
    fold_in_order(counters.iter().map(classify), Totals::add)
        .into_iter()
        .map(|(key, totals)| joined(key, totals))
        .collect()
}

fn classify(counter: &Counter) -> (JoinKey<'_>, Amount) {
    let (prefix, name) = counter.name.split_at("c:".len());
    if let Some(type_name) = name.strip_prefix("V8.CountOf_") {
        (JoinKey::Type(type_name), Amount::Count(counter.value))
    } else if let Some(type_name) = name.strip_prefix("V8.SizeOf_") {
        (JoinKey::Type(type_name), Amount::Sum(counter.value))
    } else if prefix == "t:" {
        (JoinKey::Counter(name), Amount::Sum(counter.value))
    } else {
        (JoinKey::Counter(name), Amount::Count(counter.value))
    }
}

fn joined(key: JoinKey, totals: Totals) -> Joined {
    let (JoinKey::Type(name) | JoinKey::Counter(name)) = key;
    let kind = match key {
        JoinKey::Type(_) if is_sub_type(name) => CounterKind::SubType,
        JoinKey::Type(_) => CounterKind::InstanceType,
        JoinKey::Counter(_) if totals.sum.is_some() => CounterKind::Histogram,
        JoinKey::Counter(_) => CounterKind::Plain,
    };
    let unit = match kind {
        CounterKind::InstanceType | CounterKind::SubType => Some(CounterUnit::Bytes),
        CounterKind::Histogram => unit_of(name),
        CounterKind::Plain => (name.contains("Bytes") || name.ends_with("AliveAfterLastGC"))
            .then_some(CounterUnit::Bytes),
    };
    Joined {
        name: name.to_owned(),
        kind,
        count: totals.count,
        sum: totals.sum,
        unit,
    }
}

fn is_sub_type(name: &str) -> bool {
    ["CODE_TYPE-", "FIXED_ARRAY-", "CODE_AGE-"]
        .iter()
        .any(|parent| name.contains(parent))
}

/// A dump prints no units, so only those that are certain are given.
fn unit_of(histogram: &str) -> Option<CounterUnit> {
    const UNITS: [(&str, CounterUnit); 5] = [
        ("MicroSeconds", CounterUnit::Microseconds),
        ("V8.GC.TimeToSafepoint", CounterUnit::Microseconds),
        ("V8.MaglevOptimize", CounterUnit::Microseconds),
        ("V8.MemoryHeapSample", CounterUnit::Kibibytes),
        ("V8.MemoryExternalFragmentation", CounterUnit::Percent),
    ];
    UNITS
        .iter()
        .find(|(text, _)| histogram.contains(text))
        .map(|&(_, unit)| unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_that_describe_one_thing_are_joined() {
        let rows = [
            ("c:V8.XMicroSeconds", 2),
            ("t:V8.XMicroSeconds", 9),
            ("c:V8.Gauge", -1),
            ("c:V8.SizeOf_MAP", 88),
            ("c:V8.CountOf_MAP", 1),
        ];
        let counters = rows.map(|(name, value)| Counter {
            name: name.into(),
            value,
        });
        let expected = [
            Joined {
                name: "V8.XMicroSeconds".into(),
                kind: CounterKind::Histogram,
                count: Some(2),
                sum: Some(9),
                unit: Some(CounterUnit::Microseconds),
            },
            Joined {
                name: "V8.Gauge".into(),
                kind: CounterKind::Plain,
                count: Some(-1),
                sum: None,
                unit: None,
            },
            Joined {
                name: "MAP".into(),
                kind: CounterKind::InstanceType,
                count: Some(1),
                sum: Some(88),
                unit: Some(CounterUnit::Bytes),
            },
        ];
        assert_eq!(join(&counters), expected);
    }
}
