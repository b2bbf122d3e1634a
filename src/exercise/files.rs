//! Everything that can be done with a file.

use std::sync::Arc;

use anyhow::Result;

use crate::input::{Container, Source};
use crate::load::{Data, Plan};
use crate::report::{OutputFormat, Report};
use crate::source::Scope;
use crate::table::{Arrangement, Query};
use crate::views::{Analysis, Context, Settings, View, catalogue};

const ROWS_TRIED: usize = 12;

#[derive(Clone, Copy)]
pub enum Format {
    Log,
    GcLines,
    Counters,
    HeapSnapshot,
    Profile,
    Pprof,
    NodeReport,
    JsonTrace,
    PerfettoTrace,
    Archive,
}

impl Format {
    /// Formats are told by content, so a mutation can turn a file into one for another reader.
    pub fn is_that_of(self, bytes: &[u8]) -> bool {
        let container = Container::of(bytes);
        let has_lines_of = |kinds: &[Data]| {
            container == Container::Lines
                && plan_for(bytes)
                    .read(&Arc::default())
                    .is_ok_and(|loaded| kinds.iter().any(|&data| loaded.capture.has(data)))
        };
        match self {
            Self::Log => has_lines_of(&[Data::Events, Data::LoggedTicks, Data::Timers]),
            Self::GcLines => has_lines_of(&[Data::Memory, Data::Zones]),
            Self::Counters => has_lines_of(&[Data::RuntimeCalls, Data::CounterDump]),
            Self::HeapSnapshot => container == Container::HeapSnapshot,
            Self::Profile => container == Container::Profile,
            Self::Pprof => container == Container::Pprof,
            Self::NodeReport => container == Container::NodeReport,
            Self::JsonTrace => matches!(
                container,
                Container::JsonTrace { .. } | Container::JsonTraceBehindMetadata
            ),
            Self::PerfettoTrace => container == Container::PerfettoTrace,
            Self::Archive => container == Container::Tar,
        }
    }
}

/// Reads the bytes, and builds, prints and describes every table, alone and against itself. Errors are fine.
pub fn every_table(bytes: &[u8]) {
    let mut plan = plan_for(bytes);
    every_table_of(&plan).ok();
    plan.baseline = plan.sources.clone();
    every_table_of(&plan).ok();
}

/// A manifest, and after a NUL the one file of its recording.
pub fn recording(bytes: &[u8]) {
    let mut archive = tar::Builder::new(Vec::new());
    let files = bytes.splitn(2, |&byte| byte == 0);
    for (name, contents) in ["v8scope.jsonl", "v8.log"].into_iter().zip(files) {
        let mut header = tar::Header::new_gnu();
        header.set_size(contents.len() as u64);
        archive.append_data(&mut header, name, contents).unwrap();
    }
    every_table(&archive.into_inner().unwrap());
}

fn plan_for(bytes: &[u8]) -> Plan {
    Plan {
        sources: vec![Source::Memory {
            name: "input",
            bytes: bytes.to_vec().into(),
        }],
        ..Plan::default()
    }
}

fn every_table_of(plan: &Plan) -> Result<()> {
    let progress = Arc::default();
    let analysis = Analysis::for_first_screen(plan.read(&progress)?, &progress)?;
    for view in catalogue::tables().filter(|view| view.has_data(&analysis.loaded)) {
        let settings = Settings {
            scope: Scope::All,
            id: Some(1),
            ..Settings::default()
        };
        one_table(view, view.context(&analysis, settings)).ok();
    }
    Ok(())
}

fn one_table(view: &View, context: Context) -> Result<()> {
    let arrangement = Arrangement::new(view.report(&context)?, Query::default());
    Report::new(view.name, &arrangement, ROWS_TRIED).write(OutputFormat::Table, std::io::sink())?;

    let context = context.on_screen(view.grouping(0));
    let rows = view.sheet(&context)?.rows;
    for (row, _depth) in Arrangement::new(rows.clone(), Query::default()).flattened(ROWS_TRIED) {
        for column in 0..rows.columns().len() {
            rows.cell(row, column);
        }
        if let Some(subject) = rows.subject(row) {
            catalogue::describe(&context, &subject);
            catalogue::follow(&context, Some(view), &subject);
        }
    }
    Ok(())
}
