//! d8's `--dump-counters` and `--dump-counters-nvp`.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::fold_in_order;
use crate::input::{Line, Warnings};

const CUT: &str = "the last counter has no line feed and may be cut short, skipped";

pub struct Counter {
    /// With its `c:` or `t:`.
    pub name: String,
    pub value: i64,
}

static ROW: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"\| ([ct]:[^ |]+) *\| *(-?[0-9]{1,15}) \|\s*$|"([ct]:[^" ]+)"=(-?[0-9]{1,15})\s*$"#,
    )
    .expect("the pattern is a constant")
});

pub(super) fn read(line: Line, counters: &mut Vec<Counter>, warnings: &mut Warnings) -> bool {
    let might_be_row = matches!(line.bytes.trim_ascii_end().last(), Some(b'|' | b'0'..=b'9'));
    let text = str::from_utf8(line.bytes)
        .ok()
        .filter(|text| might_be_row && (text.contains("c:") || text.contains("t:")));
    let Some((row, [name, value])) = text
        .and_then(|text| ROW.captures(text))
        .map(|row| row.extract())
    else {
        return false;
    };
    match value.parse() {
        Ok(value) if line.is_whole || row.starts_with('|') => counters.push(Counter {
            name: name.to_owned(),
            value,
        }),
        _ => warnings.at_line(CUT, line.number),
    }
    true
}

/// The rows that describe one thing.
#[derive(Debug, PartialEq)]
pub struct Joined {
    pub name: String,
    pub kind: &'static str,
    /// A histogram's samples, a type's objects, or a plain counter's value.
    pub count: Option<i64>,
    /// A histogram's sum, or a type's bytes.
    pub sum: Option<i64>,
    /// Of the sum, where it is known.
    pub unit: Option<&'static str>,
}

/// Pairs `c:` with `t:`, and `CountOf_` with `SizeOf_`. Several dumps are summed.
pub fn join(counters: &[Counter]) -> Vec<Joined> {
    let halves = counters.iter().map(|counter| {
        let (prefix, name) = counter.name.split_at(2);
        let (key, is_sum) = match (
            name.strip_prefix("V8.CountOf_"),
            name.strip_prefix("V8.SizeOf_"),
        ) {
            (Some(name), _) => ((name, true), false),
            (_, Some(name)) => ((name, true), true),
            _ => ((name, false), prefix == "t:"),
        };
        (key, (is_sum, counter.value))
    });
    let sums = fold_in_order(halves, |sums: &mut [Option<i64>; 2], (is_sum, value)| {
        let sum = sums[usize::from(is_sum)].get_or_insert(0);
        *sum = sum.saturating_add(value);
    });
    let joined = sums.into_iter().map(|((name, is_type), [count, sum])| {
        let is_part = ["CODE_TYPE-", "FIXED_ARRAY-", "CODE_AGE-"]
            .iter()
            .any(|part| name.contains(part));
        let (kind, unit) = match sum {
            _ if is_type => (
                if is_part { "sub type" } else { "instance type" },
                Some("B"),
            ),
            Some(_) => ("histogram", unit_of(name)),
            None => ("counter", None),
        };
        Joined {
            name: name.to_owned(),
            kind,
            count,
            sum,
            unit,
        }
    });
    joined.collect()
}

/// A dump prints no units, so only those that are certain are given.
fn unit_of(histogram: &str) -> Option<&'static str> {
    const UNITS: [(&str, &str); 5] = [
        ("MicroSeconds", "µs"),
        ("V8.GC.TimeToSafepoint", "µs"),
        ("V8.MaglevOptimize", "µs"),
        ("V8.MemoryHeapSample", "KiB"),
        ("V8.MemoryExternalFragmentation", "%"),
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
        let joined = join(&rows.map(|(name, value)| Counter {
            name: name.into(),
            value,
        }));
        let joined: Vec<_> = joined
            .iter()
            .map(|row| (row.name.as_str(), row.kind, row.count, row.sum, row.unit))
            .collect();
        assert_eq!(
            joined,
            [
                (
                    "V8.XMicroSeconds",
                    "histogram",
                    Some(2),
                    Some(9),
                    Some("µs")
                ),
                ("V8.Gauge", "counter", Some(-1), None, None),
                ("MAP", "instance type", Some(1), Some(88), Some("B")),
            ]
        );
    }
}
