//! Where V8 spends its own time: runtime call statistics, and d8's counter dumps.

mod call_groups;
mod dumps;
mod meanings;
mod runtime_calls;
mod totals;

pub use call_groups::call_group;
pub use dumps::{Counter, CounterUnit, Joined, join};
pub use meanings::meaning_of;
pub use runtime_calls::{CallTable, Calls};

use self::runtime_calls::TableReader;
use crate::input::{Line, Warnings};

/// The counters of all files that were opened together.
#[derive(Default)]
pub struct Counters {
    /// One for each isolate, page or traced process.
    pub call_tables: Vec<CallTable>,
    /// The printed rows of every dump.
    pub dumped: Vec<Counter>,
}

/// Reads one file. Several are then appended to a new one.
#[derive(Clone, Default)]
pub struct CounterReader {
    tables: TableReader,
    dumped: Vec<Counter>,
    /// Lines and events taken.
    pub records: u64,
}

impl CounterReader {
    /// Takes the line if it belongs to a table or a dump.
    pub fn read(&mut self, line: Line, warnings: &mut Warnings) -> bool {
        let is_taken =
            self.tables.read(line, warnings) || dumps::read(line, &mut self.dumped, warnings);
        if is_taken {
            self.records += 1;
        }
        is_taken
    }

    pub fn read_traced_calls(&mut self, process: i64, json: &str, warnings: &mut Warnings) {
        self.records += 1;
        self.tables.read_traced(process, json, warnings);
    }

    pub fn finish_file(&mut self, warnings: &mut Warnings) {
        self.tables.finish_file(warnings);
    }

    pub fn append(&mut self, mut file: Self) {
        self.tables.append(file.tables);
        self.dumped.append(&mut file.dumped);
    }

    pub fn finish(self) -> Counters {
        Counters {
            call_tables: self.tables.finish(),
            dumped: self.dumped,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::{load, report};

    fn header() -> String {
        format!(
            "{:>50}        Time             Count\n",
            "Runtime Function/C++ Builtin"
        )
    }

    fn row(name: &str, millis: &str, count: u32) -> String {
        format!("{name:>50}{millis:>10}ms  50.00%{count:>10}  50.00%\n")
    }

    #[test]
    fn tables_are_summed_and_a_cut_one_is_kept_with_a_warning() {
        let whole_table = header() + &row("Parse", "1.00", 2) + &row("Total", "1.00", 2);
        let other_output = "Parse 9.00ms 1.00% 9 1.00%\n";
        let cut_table = header() + &row("Parse", "0.29", 1);
        let text = whole_table + other_output + &cut_table;
        assert_eq!(
            report("runtime-calls", &text, &["name", "count", "time_us"]),
            json!([["Parse", 3, 1290]])
        );
        let loaded = load(text);
        let warnings = loaded.capture.files[0].warnings().into_iter();
        let counts: Vec<_> = warnings.map(|warning| warning.count).collect();
        assert_eq!(counts, [1]);
    }

    #[test]
    fn a_trace_gives_the_count_before_the_time() {
        let trace = r#"[{"ph":"E","args":{"runtime-call-stats":{"A":[2,30]}}},{"args":{"runtime-call-stats":"{\"A\":[1,5],\"END\":[]}"}},"#;
        assert_eq!(
            report("runtime-calls", trace, &["name", "count", "time_us"]),
            json!([["A", 3, 35]])
        );
    }

    #[test]
    fn both_layouts_of_a_dump_are_read_but_not_a_value_that_may_be_cut() {
        let text = "| Name | Value |\n| c:V8.A-b    |   -3 |\n\"t:V8.B\"=40\n\"c:V8.C\"=12";
        assert_eq!(
            report("counters", text, &["name", "value"]),
            json!([["t:V8.B", 40], ["c:V8.A-b", -3]])
        );
    }
}
