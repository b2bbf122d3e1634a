//! Where V8 spends its own time: runtime call statistics, and d8's counter dumps.

mod dumps;
mod runtime_calls;

pub use dumps::{Counter, join};
pub use runtime_calls::{CallTable, Calls, call_group};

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

#[derive(Default)]
pub struct CounterReader {
    tables: TableReader,
    dumped: Vec<Counter>,
    /// Lines and events taken, over all files.
    pub records: u64,
}

impl CounterReader {
    /// Takes the line if it belongs to a table or a dump.
    pub fn read(&mut self, line: Line, warnings: &mut Warnings) -> bool {
        let is_taken = self.tables.read(line, warnings) || dumps::read(line, &mut self.dumped, warnings);
        self.records += u64::from(is_taken);
        is_taken
    }

    pub fn read_traced_calls(&mut self, process: i64, json: &str, warnings: &mut Warnings) {
        self.records += 1;
        self.tables.read_traced(process, json, warnings);
    }

    pub fn finish_file(&mut self, warnings: &mut Warnings) {
        self.tables.finish_file(warnings);
    }

    pub fn finish(self) -> Counters {
        Counters { call_tables: self.tables.finish(), dumped: self.dumped }
    }
}
