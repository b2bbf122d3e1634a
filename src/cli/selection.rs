//! From the flags that the explorer and reports share to what is loaded and shown.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::arguments::{ReportArguments, SelectionArguments};
use crate::gc::GcStats;
use crate::input::Source;
use crate::load::{Plan, files_in};
use crate::source::Scope;
use crate::table::Query;
use crate::views::{Counting, Settings, View};

impl SelectionArguments {
    pub fn query(&self) -> Query {
        Query {
            filter: self.filter.clone().unwrap_or_default(),
            sort: self.sort.clone(),
        }
    }

    pub fn settings(&self, default_scope: Scope) -> Settings {
        Settings {
            scope: self.scope.unwrap_or(default_scope),
            range: self.range,
            id: self.id,
            ..Settings::default()
        }
    }

    /// With no files, it takes the logs in the current folder.
    pub fn plan(&self, files: &[PathBuf]) -> Result<Plan> {
        let mut plan = Plan {
            sources: sources(files),
            baseline: sources(&self.baseline),
            source_maps: self.source_map.clone(),
            ..Plan::default()
        };
        let would_wait = plan.reads_stdin() && io::stdin().is_terminal();
        ensure!(
            !would_wait,
            "`-` reads a pipe, as in `zcat v8.log.gz | v8scope -`, but standard input is the terminal"
        );
        if files.is_empty() {
            plan.sources = sources(&logs_here()?);
            plan.ranks_files = true;
        }
        Ok(plan)
    }
}

impl ReportArguments {
    pub fn settings(&self, view: &View, gc: &GcStats) -> Result<Settings> {
        let isolate = index_among(gc.isolates.len(), "isolate", self.isolate)?;
        let collections = isolate.map_or(0, |index| gc.isolates[index].collections.len());
        let run = index_among(gc.runs.len(), "run", self.run)?;
        Ok(Settings {
            chunks: self.chunks as usize,
            isolate: isolate.unwrap_or(0),
            collection: index_among(collections, "collection", self.collection)?,
            run: run.unwrap_or(0),
            counting: Counting {
                covers_one_isolate: isolate.is_some(),
                covers_one_run: run.is_some(),
                ..self.counting
            },
            ..self.selection.settings(view.report_scope)
        })
    }
}

fn index_among(count: usize, noun: &str, rank: Option<NonZeroUsize>) -> Result<Option<usize>> {
    let Some(rank) = rank.map(NonZeroUsize::get) else {
        return Ok(None);
    };
    ensure!(
        rank <= count,
        "there is no {noun} {rank}: the files have {count}"
    );
    Ok(Some(rank - 1))
}

fn sources(paths: &[PathBuf]) -> Vec<Source> {
    let expanded = paths.iter().flat_map(|path| with_wildcards_expanded(path));
    expanded.map(|path| Source::from_argument(&path)).collect()
}

/// No shell on Windows does that. A pattern that matches nothing stays, and is reported as a missing file.
#[cfg(windows)]
fn with_wildcards_expanded(path: &Path) -> Vec<PathBuf> {
    let pattern = path.to_str().filter(|text| text.contains(['*', '?']));
    let matches = pattern.and_then(|pattern| glob::glob(&pattern.replace('[', "[[]")).ok());
    let paths: Vec<_> = matches.into_iter().flatten().flatten().collect();
    if paths.is_empty() {
        vec![path.to_owned()]
    } else {
        paths
    }
}

#[cfg(not(windows))]
fn with_wildcards_expanded(path: &Path) -> Vec<PathBuf> {
    vec![path.to_owned()]
}

fn logs_here() -> Result<Vec<PathBuf>> {
    if Path::new("v8.log").exists() {
        return Ok(vec!["v8.log".into()]);
    }
    let mut logs = Vec::new();
    for path in files_in(Path::new("."))? {
        let name = path.file_name().unwrap_or_default();
        let text = name.to_string_lossy();
        if text.starts_with("isolate-") && text.ends_with(".log") {
            logs.push(PathBuf::from(name));
        }
    }
    ensure!(
        !logs.is_empty(),
        "no v8.log or isolate-*.log here; name a file, or try `v8scope demo` or `v8scope record -- node app.js`"
    );
    Ok(logs)
}
