//! Runtime call statistics, as a text table and inside traces. Times are self times, so rows add up.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};
use regex::{Regex, RegexSet};

use crate::base::HashMap;
use crate::base::units::millis_to_micros;
use crate::input::{Line, Warnings};

const CUT_TABLE: &str =
    "a table of runtime calls has no Total, so it is cut short; its rows were kept";
const LOST_ROWS: &str =
    "a table of runtime calls does not add up to its Total, so rows were lost; redirect to a file";
const DAMAGED_EVENT: &str = "damaged runtime call statistics in a trace event, skipped";
/// Names are right-aligned in this many columns.
const NAME_COLUMNS: usize = 50;

pub struct CallTable {
    pub label: String,
    pub calls: BTreeMap<String, Calls>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Calls {
    pub count: u64,
    pub time_us: u64,
}

impl Calls {
    pub fn add(&mut self, other: Self) {
        *self = Self {
            count: self.count.saturating_add(other.count),
            time_us: self.time_us.saturating_add(other.time_us),
        };
    }
}

static HEADER: LazyLock<Finder> = LazyLock::new(|| Finder::new("Runtime Function/C++ Builtin"));
/// No space is guaranteed between the name and the time, nor between the time's share and the count.
static ROW: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([^ ]+?)( *)([0-9]+(?:\.[0-9]+)?)ms +[-0-9.naif]+% *([0-9]+) +[-0-9.naif]+%\s*$")
        .expect("the pattern is a constant")
});

#[derive(Default)]
pub(super) struct TableReader {
    tables: Vec<CallTable>,
    /// The sum of the open table's counts, between its header and its `Total`.
    open: Option<u64>,
    /// The column at which rows start, which a logcat prefix moves.
    indent: usize,
    page: Option<String>,
    by_process: HashMap<i64, usize>,
}

impl TableReader {
    pub fn read(&mut self, line: Line, warnings: &mut Warnings) -> bool {
        if let Some(at) = HEADER.find(line.bytes) {
            self.close(warnings);
            let label = self
                .page
                .clone()
                .unwrap_or_else(|| format!("table {}", self.tables.len() + 1));
            self.tables.push(CallTable {
                label,
                calls: BTreeMap::new(),
            });
            (self.open, self.indent) = (
                Some(0),
                (at + HEADER.needle().len()).saturating_sub(NAME_COLUMNS),
            );
            return true;
        }
        if let Some(page) = line.bytes.strip_prefix(b"== Page: ") {
            self.page = Some(String::from_utf8_lossy(page).trim().to_owned());
        }
        let (Some(counted), Some(table)) = (&mut self.open, self.tables.last_mut()) else {
            return false;
        };
        match parse_row(&String::from_utf8_lossy(line.bytes), self.indent) {
            Some(("Total", total)) => {
                if self.open.take() != Some(total.count) {
                    warnings.at_line(LOST_ROWS, line.number);
                }
            }
            Some((name, calls)) => {
                *counted = counted.saturating_add(calls.count);
                table.calls.entry(name.to_owned()).or_default().add(calls);
            }
            None => {
                return memmem::find(line.bytes, b"========")
                    .or(memmem::find(line.bytes, b"--------"))
                    .is_some();
            }
        }
        true
    }

    /// An object from name to `[count, microseconds]`: the amounts since the previous event.
    pub fn read_traced(&mut self, process: i64, json: &str, warnings: &mut Warnings) {
        let Ok(event) = serde_json::from_str::<BTreeMap<String, Vec<u64>>>(json) else {
            return warnings.add(DAMAGED_EVENT, 1);
        };
        let index = *self.by_process.entry(process).or_insert_with(|| {
            self.tables.push(CallTable {
                label: format!("process {process}"),
                calls: BTreeMap::new(),
            });
            self.tables.len() - 1
        });
        for (name, values) in event {
            // Chrome 54 ends with `"END":[]`.
            if let [count, time_us, ..] = values[..] {
                self.tables[index]
                    .calls
                    .entry(name)
                    .or_default()
                    .add(Calls { count, time_us });
            }
        }
    }

    fn close(&mut self, warnings: &mut Warnings) {
        warnings.add(CUT_TABLE, self.open.take().is_some().into());
    }

    pub fn finish_file(&mut self, warnings: &mut Warnings) {
        self.close(warnings);
        self.page = None;
        self.by_process.clear();
    }

    pub fn finish(mut self) -> Vec<CallTable> {
        self.tables.retain(|table| !table.calls.is_empty());
        self.tables
    }
}

fn parse_row(line: &str, indent: usize) -> Option<(&str, Calls)> {
    let row = ROW.captures(line)?;
    let (name, time) = (row.get(1)?, row.get(3)?);
    // Where a name touches its time, any digits within the name's columns are the name's.
    let boundary = if row[2].is_empty() {
        (indent + NAME_COLUMNS).clamp(time.start(), time.end() - 1)
    } else {
        time.start()
    };
    let time_us = millis_to_micros(line[boundary..time.end()].parse().ok()?);
    Some((
        line[name.start()..boundary].trim_end(),
        Calls {
            count: row[4].parse().ok()?,
            time_us,
        },
    ))
}

/// Name, pattern and meaning. The first pattern found anywhere in a counter's name wins.
const GROUPS: [(&str, &str, &str); 14] = [
    ("blink", "^Blink_", "The browser's rendering engine."),
    ("api", "^API_", "Calls from the embedder into V8."),
    (
        "gc-background",
        "^GC_.*(BACKGROUND|Background)",
        "Garbage collection on other threads.",
    ),
    (
        "gc",
        "^GC(_|$)|^AllocateInTargetSpace$",
        "Garbage collection that stops the program.",
    ),
    (
        "ic",
        "IC_|ICNoFeedback",
        "Inline cache misses: property accesses that met a new shape.",
    ),
    (
        "optimize-background",
        "^Optimize(Background|Concurrent$)|^RecompileConcurrent",
        "The optimizing compiler, on other threads.",
    ),
    (
        "optimize",
        "Optimize|Deoptimize|^Recompile|OnStackReplacement",
        "Optimizing and deoptimizing on the main thread.",
    ),
    (
        "compile-background",
        "^CompileBackground",
        "Compiling to bytecode, on other threads.",
    ),
    ("compile", "^Compile", "Compiling to bytecode."),
    (
        "parse-background",
        "^(Pre)?ParseBackground",
        "Parsing source, on other threads.",
    ),
    ("parse", "^(Pre)?Parse", "Parsing source."),
    (
        "callback",
        "Callback$",
        "The embedder's own C++ (Node's or the browser's), called from JavaScript.",
    ),
    ("javascript", "^JS_Execution$", "Running JavaScript."),
    (
        "runtime",
        "",
        "V8's built-ins and runtime functions written in C++.",
    ),
];

static GROUP_PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new(GROUPS.map(|(_, pattern, _)| pattern)).expect("the patterns are constants")
});

/// The name of a counter's group, and what that group means.
pub fn call_group(counter: &str) -> (&'static str, &'static str) {
    let (name, _, meaning) = GROUPS[GROUP_PATTERNS
        .matches(counter)
        .iter()
        .next()
        .unwrap_or(GROUPS.len() - 1)];
    (name, meaning)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_that_touch_are_still_told_apart() {
        let row = |name: &str, rest: &str| {
            parse_row(&format!("{name:>50}{rest}"), 0).map(|(name, calls)| (name.to_owned(), calls))
        };
        let expected =
            |name: &str, count, time_us| Some((name.to_owned(), Calls { count, time_us }));
        assert_eq!(
            row("Parse", "      0.29ms   1.00%         7   2.00%"),
            expected("Parse", 7, 290)
        );
        assert_eq!(
            row("Old", "        26ms   1.00%         7   2.00%"),
            expected("Old", 7, 26_000)
        );
        assert_eq!(
            row("Run", "12345678.90ms  84.75%4294967297  64.67%"),
            expected("Run", 4_294_967_297, 12_345_678_900)
        );
        assert_eq!(
            row("ToInt32", "1234567.89ms   8.47%        42   0.00%"),
            expected("ToInt32", 42, 1_234_567_890)
        );
    }

    #[test]
    fn json_parsing_is_not_source_parsing() {
        let groups = [
            "JsonParse",
            "ParseFunction",
            "GC_MC_BACKGROUND_MARKING",
            "LoadIC_Miss",
        ]
        .map(|name| call_group(name).0);
        assert_eq!(groups, ["runtime", "parse", "gc-background", "ic"]);
    }
}
