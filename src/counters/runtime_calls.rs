//! Runtime call statistics, as a text table and inside traces. Times are self times, so rows add up.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};
use regex::Regex;

use crate::base::HashMap;
use crate::base::units::millis_to_micros;
use crate::input::{Line, Warnings};

const CUT_TABLE: &str =
    "a table of runtime calls has no Total, so it is cut short; its rows were kept";
const NO_HEADER: &str = "rows of runtime calls have no header, so rows above them may be missing";
const LOST_ROWS: &str =
    "a table of runtime calls does not add up to its Total, so rows were lost; redirect to a file";
const DAMAGED_EVENT: &str = "damaged runtime call statistics in a trace event, skipped";
/// Names are right-aligned in this many columns.
const NAME_COLUMNS: usize = 50;

#[derive(Clone)]
pub struct CallTable {
    pub label: String,
    pub calls: BTreeMap<String, Calls>,
}

impl CallTable {
    fn new(label: String) -> Self {
        Self {
            label,
            calls: BTreeMap::new(),
        }
    }

    fn add(&mut self, name: String, calls: Calls) {
        self.calls.entry(name).or_default().add(calls);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Calls {
    pub count: u64,
    pub time_us: u64,
}

impl Calls {
    pub fn add(&mut self, other: Self) {
        self.count = self.count.saturating_add(other.count);
        self.time_us = self.time_us.saturating_add(other.time_us);
    }
}

static HEADER: LazyLock<Finder> = LazyLock::new(|| Finder::new("Runtime Function/C++ Builtin"));
/// `NAME TIMEms SHARE% COUNT SHARE%`. Captures the name, the spaces after it, the time and the count.
/// No space is guaranteed between the name and the time, nor between the time's share and the count.
static ROW: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([^ ]+?)( *)([0-9]+(?:\.[0-9]+)?)ms +[-0-9.naif]+% *([0-9]+) +[-0-9.naif]+%\s*$")
        .expect("the pattern is a constant")
});

#[derive(Clone, Default)]
pub(super) struct TableReader {
    tables: Vec<CallTable>,
    /// `Some` between a header and its `Total`. The rows go to the last of `tables`.
    open: Option<OpenTable>,
    /// The latest `== Page:` line, which names the tables after it.
    page: Option<String>,
    /// The index in `tables` of each traced process.
    by_process: HashMap<i64, usize>,
}

#[derive(Clone)]
struct OpenTable {
    /// The column at which rows start, which a logcat prefix moves.
    indent: usize,
    /// The sum of the rows' counts, to check against the `Total`.
    counted: u64,
}

impl TableReader {
    /// Takes the line if it belongs to a table.
    pub fn read(&mut self, line: Line, warnings: &mut Warnings) -> bool {
        if let Some(header_start) = HEADER.find(line.bytes) {
            self.close_cut_table(warnings);
            self.open_table(header_start);
            return true;
        }
        if let Some(page) = line.bytes.strip_prefix(b"== Page: ") {
            self.page = Some(String::from_utf8_lossy(page).trim().to_owned());
        }
        if self.tables.is_empty() {
            self.open_table_without_header(line, warnings);
        }
        self.read_row(line, warnings)
    }

    /// People paste the rows alone. Once a file has had a header, such a line is the program's own.
    fn open_table_without_header(&mut self, line: Line, warnings: &mut Warnings) {
        let is_row = line.bytes.trim_ascii_end().ends_with(b"%")
            && parse_row(&String::from_utf8_lossy(line.bytes), 0).is_some();
        if is_row {
            warnings.at_line(NO_HEADER, line.number);
            self.open_table(0);
        }
    }

    fn open_table(&mut self, header_start: usize) {
        let label = self.page.clone().unwrap_or_default();
        self.tables.push(CallTable::new(label));
        let names_end = header_start + HEADER.needle().len();
        self.open = Some(OpenTable {
            indent: names_end.saturating_sub(NAME_COLUMNS),
            counted: 0,
        });
    }

    fn read_row(&mut self, line: Line, warnings: &mut Warnings) -> bool {
        let Some(open) = &mut self.open else {
            return false;
        };
        let text = String::from_utf8_lossy(line.bytes);
        let Some((name, calls)) = parse_row(&text, open.indent) else {
            return is_rule(line.bytes);
        };
        if name == "Total" {
            if open.counted != calls.count {
                warnings.at_line(LOST_ROWS, line.number);
            }
            self.open = None;
        } else if let Some(table) = self.tables.last_mut() {
            open.counted = open.counted.saturating_add(calls.count);
            table.add(name.to_owned(), calls);
        }
        true
    }

    /// `json` is an object from name to `[count, microseconds]`: the amounts since the previous event.
    pub fn read_traced(&mut self, process: i64, json: &str, warnings: &mut Warnings) {
        let Ok(event) = serde_json::from_str::<BTreeMap<String, Vec<u64>>>(json) else {
            warnings.add(DAMAGED_EVENT, 1);
            return;
        };
        let table = self.table_of_process(process);
        for (name, values) in event {
            // Chrome 54 ends with `"END":[]`.
            if let [count, time_us, ..] = values[..] {
                table.add(name, Calls { count, time_us });
            }
        }
    }

    fn table_of_process(&mut self, process: i64) -> &mut CallTable {
        let next_index = self.tables.len();
        let index = *self.by_process.entry(process).or_insert(next_index);
        if index == next_index {
            self.tables
                .push(CallTable::new(format!("process {process}")));
        }
        &mut self.tables[index]
    }

    fn close_cut_table(&mut self, warnings: &mut Warnings) {
        if self.open.is_some() {
            warnings.add(CUT_TABLE, 1);
            self.open = None;
        }
    }

    pub fn finish_file(&mut self, warnings: &mut Warnings) {
        self.close_cut_table(warnings);
    }

    pub fn append(&mut self, mut file: Self) {
        self.tables.append(&mut file.tables);
    }

    pub fn finish(mut self) -> Vec<CallTable> {
        for (index, table) in self.tables.iter_mut().enumerate() {
            if table.label.is_empty() {
                table.label = format!("table {}", index + 1);
            }
        }
        self.tables.retain(|table| !table.calls.is_empty());
        self.tables
    }
}

/// The line under the header, or the one above the `Total`.
fn is_rule(line: &[u8]) -> bool {
    memmem::find(line, b"========").is_some() || memmem::find(line, b"--------").is_some()
}

fn parse_row(line: &str, indent: usize) -> Option<(&str, Calls)> {
    let row = ROW.captures(line)?;
    let name = row.get(1)?;
    let name_touches_time = row[2].is_empty();
    let time = row.get(3)?;
    let time_start = if name_touches_time {
        // Any digits within the name's columns belong to the name.
        (indent + NAME_COLUMNS).clamp(time.start(), time.end() - 1)
    } else {
        time.start()
    };
    let calls = Calls {
        count: row[4].parse().ok()?,
        time_us: millis_to_micros(line[time_start..time.end()].parse().ok()?),
    };
    Some((line[name.start()..time_start].trim_end(), calls))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_row(name: &str, columns: &str, count: u64, time_us: u64) {
        let line = format!("{name:>50}{columns}");
        assert_eq!(parse_row(&line, 0), Some((name, Calls { count, time_us })));
    }

    #[test]
    fn columns_that_touch_are_still_told_apart() {
        assert_row("Parse", "      0.29ms   1.00%         7   2.00%", 7, 290);
        assert_row("Old", "        26ms   1.00%         7   2.00%", 7, 26_000);
        assert_row(
            "Run",
            "12345678.90ms  84.75%4294967297  64.67%",
            4_294_967_297,
            12_345_678_900,
        );
        assert_row(
            "ToInt32",
            "1234567.89ms   8.47%        42   0.00%",
            42,
            1_234_567_890,
        );
    }
}
