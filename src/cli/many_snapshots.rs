//! A report on many snapshots. It reads one at a time, and keeps only the rows of each.

use std::sync::Arc;

use anyhow::Result;

use super::arguments::ReportArguments;
use super::tell;
use crate::base::HashSet;
use crate::input::Source;
use crate::load::{Data, Plan};
use crate::table::{CopiedRows, FileRows, Linked, Stacked};
use crate::views::{Analysis, Subject, View};

/// Fewer are read together, which is faster.
const FEWEST_SNAPSHOTS: usize = 16;

/// `None` unless the files are many snapshots, and each has its own rows in the table.
pub fn rows(
    arguments: &ReportArguments,
    view: &View,
    plan: &Plan,
) -> Result<Option<Arc<dyn Linked<Subject>>>> {
    let is_by_snapshot =
        matches!(view.needs, Data::Heap | Data::JavaScriptHeap) && !view.reads_series;
    let relates_files = !plan.baseline.is_empty()
        || !plan.source_maps.is_empty()
        || arguments.selection.id.is_some();
    if !is_by_snapshot || relates_files || plan.reads_pipe() {
        return Ok(None);
    }
    let files = plan.files()?;
    let is_snapshot = |file: &&Source| file.name().contains(".heapsnapshot");
    if files.iter().filter(is_snapshot).count() < FEWEST_SNAPSHOTS {
        return Ok(None);
    }
    let mut parts = Vec::new();
    let mut warnings = HashSet::new();
    for file in files {
        let was_named = plan.sources.iter().any(|named| named.name() == file.name());
        match rows_of_file(arguments, view, file, &mut warnings) {
            Ok(part) => parts.extend(part),
            Err(error) if was_named => return Err(error),
            Err(error) => tell(format!("warning: left out: {error:#}")),
        }
    }
    if parts.is_empty() {
        return Ok(None);
    }
    Ok(Some(Arc::new(Stacked::new(parts)?)))
}

/// `None` if the file lacks the table's data. `warnings` are those that have been told.
fn rows_of_file(
    arguments: &ReportArguments,
    view: &View,
    file: Source,
    warnings: &mut HashSet<String>,
) -> Result<Option<FileRows<Subject>>> {
    let plan = Plan {
        sources: vec![file],
        ..Plan::default()
    };
    let analysis = Analysis::lazy(plan.read(&Arc::default())?);
    if !view.has_data(&analysis.loaded) {
        return Ok(None);
    }
    let settings = arguments.settings(view, &analysis.loaded.capture.gc)?;
    let context = view.context(&analysis, settings);
    let mut rows = view.report(&context)?;
    for warning in analysis.loaded.warnings() {
        if warnings.insert(warning.describe()) {
            tell(format!("warning: {}", warning.describe()));
        }
    }
    if let Some(copy) = CopiedRows::of(&*rows) {
        rows = Arc::new(copy);
    }
    let file = context.file.short_name().to_owned();
    Ok(Some(FileRows { file, rows }))
}
