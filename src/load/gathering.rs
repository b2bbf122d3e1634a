//! Reading the files and folders that were named, in steps, and again where they change.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::assembly::{CaptureBuilder, GatheredFile};
use super::entry::{Entry, FailureKind, FileChange, Outcome, ReadingTools};
use super::recordings::Recordings;
use super::text::Halt;
use super::{Capture, Plan, Refresh, series};
use crate::base::HashMap;
use crate::base::text::file_name;
use crate::input::{Manifest, Progress, Source, Spool, UNFINISHED_ENDING};

pub struct Gathering {
    arguments: Vec<Source>,
    /// In the order of the arguments, and within a folder by name.
    entries: Vec<Entry>,
    recordings: Recordings,
    spool: Spool,
    forms_series: bool,
    ranks_files: bool,
    follows: bool,
    /// Rises whenever there is something new to show.
    pub changes: u64,
    /// What the user should hear of, such as a rotated log.
    pub notices: Vec<String>,
}

impl Gathering {
    pub fn of_sources(plan: &Plan) -> Result<Self> {
        let mut gathering = Self::new(plan, &plan.sources)?;
        gathering.ranks_files = plan.ranks_files;
        gathering.follows = plan.refresh != Refresh::Never;
        Ok(gathering)
    }

    pub fn new(plan: &Plan, arguments: &[Source]) -> Result<Self> {
        let mut gathering = Self {
            arguments: arguments.to_vec(),
            entries: Vec::new(),
            recordings: Recordings::default(),
            spool: Spool::default(),
            forms_series: !plan.keeps_snapshots_apart,
            ranks_files: false,
            follows: false,
            changes: 0,
            notices: Vec::new(),
        };
        gathering.entries = gathering.list_entries()?;
        Ok(gathering)
    }

    pub fn read(mut self, progress: &Arc<Progress>) -> Result<Capture> {
        self.advance(None, progress)?;
        self.into_capture()
    }

    fn list_entries(&mut self) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for (argument, source) in self.arguments.iter().enumerate() {
            match source {
                Source::Path(folder) if folder.is_dir() => {
                    self.recordings.in_folder(folder)?;
                    let paths = files_in(folder).with_context(|| source.name())?.into_iter();
                    entries.extend(paths.map(|path| Entry::new(Source::Path(path), argument)));
                }
                // `v8scope FOLDER/*` names it along with the files that it is for.
                Source::Path(path) if Manifest::is_named(path) && self.arguments.len() > 1 => {}
                _ => entries.push(Entry::new(source.clone(), argument)),
            }
        }
        Ok(entries)
    }

    /// Reads on in each file that has more. It can only run out of time within a text.
    pub fn advance(&mut self, deadline: Option<Instant>, progress: &Arc<Progress>) -> Result<Halt> {
        let mut halt = Halt::AtEnd;
        for index in 0..self.entries.len() {
            if self.entries[index].has_work() {
                halt = halt.max(self.advance_entry(index, deadline, progress)?);
            }
            if halt == Halt::OutOfTime {
                break;
            }
        }
        Ok(halt)
    }

    fn advance_entry(
        &mut self,
        index: usize,
        deadline: Option<Instant>,
        progress: &Arc<Progress>,
    ) -> Result<Halt> {
        let entry = &mut self.entries[index];
        let tools = ReadingTools {
            disk: self.recordings.disk_for(&entry.source)?,
            spool: &self.spool,
            progress,
            follows: self.follows,
        };
        let amount_before = entry.amount_read();
        let halt = entry.advance(deadline, &tools);
        self.changes += u64::from(entry.amount_read() != amount_before || !entry.has_work());
        ensure!(!progress.is_cancelled(), "cancelled");
        self.check_survivable(&self.entries[index])?;
        if self.forms_series && self.entries[index].is_snapshot {
            let (earlier, rest) = self.entries.split_at_mut(index);
            if let Some((entry, later)) = rest.split_first_mut()
                && let Some(file) = entry.file_mut()
            {
                series::join(
                    file,
                    earlier.iter_mut().chain(later).filter_map(Entry::file_mut),
                );
            }
        }
        Ok(halt)
    }

    /// A file that was named must be readable, or be a snapshot among others, or still have time to become so.
    fn check_survivable(&self, entry: &Entry) -> Result<()> {
        let Some(failure) = entry.failure() else {
            return Ok(());
        };
        let is_in_folder = self.arguments[entry.argument] != entry.source;
        let is_one_of_series = self.forms_series && failure.kind == FailureKind::BrokenSnapshot;
        let may_change = self.follows && entry.source.stamp().is_some();
        if is_in_folder || is_one_of_series || may_change {
            return Ok(());
        }
        Err(failure.of_file(&entry.source.name()))
    }

    /// Notes which files have come, gone or changed. `advance` and `read_stale_files` then read them.
    pub fn look_again(&mut self, progress: &Arc<Progress>) -> Result<()> {
        if self.recordings.forget_changed() {
            self.entries
                .iter_mut()
                .for_each(Entry::forget_reading_so_far);
            self.changes += 1;
        }
        let listed = self.list_entries()?;
        let key = |entry: &Entry| (entry.argument, entry.source.name());
        let mut known: HashMap<_, _> = self
            .entries
            .drain(..)
            .map(|entry| (key(&entry), entry))
            .collect();
        for new in listed {
            let mut entry = known.remove(&key(&new)).unwrap_or(new);
            let change = entry.look_again(progress);
            self.changes += u64::from(change != FileChange::None);
            if change == FileChange::Replaced {
                let name = entry.source.name();
                self.notices.push(format!(
                    "{} was truncated or replaced, and is read from its start",
                    file_name(&name)
                ));
            }
            self.entries.push(entry);
        }
        self.changes += known.len() as u64;
        if known.values().any(|gone| gone.is_snapshot) {
            self.mark_snapshots_stale();
        }
        Ok(())
    }

    /// The newest of a series holds the summaries of the others, so none can be replaced alone.
    fn mark_snapshots_stale(&mut self) {
        for entry in &mut self.entries {
            entry.is_stale |= entry.is_snapshot;
        }
    }

    /// These are documents and compressed files, which cannot be read on.
    fn read_stale_files(&mut self, progress: &Arc<Progress>) -> Result<()> {
        if self
            .entries
            .iter()
            .any(|entry| entry.is_stale && entry.is_snapshot)
        {
            self.mark_snapshots_stale();
        }
        let mut stale = Vec::new();
        for (index, entry) in self.entries.iter_mut().enumerate() {
            if entry.is_stale {
                entry.restart();
                stale.push(index);
            }
        }
        for index in stale {
            self.advance_entry(index, None, progress)?;
        }
        Ok(())
    }

    /// The inner error says why there is nothing to show yet.
    pub fn capture_so_far(&mut self, progress: &Arc<Progress>) -> Result<Result<Capture>> {
        self.read_stale_files(progress)?;
        let mut outcomes = Vec::new();
        for entry in &mut self.entries {
            let disk = self.recordings.disk_for(&entry.source)?;
            outcomes.push((
                entry.argument,
                entry.source.clone(),
                entry.outcome_so_far(&disk),
            ));
        }
        Ok(self.assemble(outcomes, true))
    }

    pub fn into_capture(mut self) -> Result<Capture> {
        let entries = std::mem::take(&mut self.entries).into_iter();
        let outcomes =
            entries.map(|entry| (entry.argument, entry.source.clone(), entry.into_outcome()));
        self.assemble(outcomes.collect(), false)
    }

    /// While more may come, a folder with nothing readable is no error.
    fn assemble(
        &mut self,
        outcomes: Vec<(usize, Source, Option<Outcome>)>,
        may_grow: bool,
    ) -> Result<Capture> {
        let mut by_argument: Vec<_> = self.arguments.iter().map(|_| Vec::new()).collect();
        for (argument, source, outcome) in outcomes {
            let Some(outcome) = outcome else { continue };
            by_argument[argument].push(GatheredFile {
                name: source.name(),
                manifest: self.recordings.beside(&source)?,
                outcome,
            });
        }
        let mut builder = CaptureBuilder::default();
        for (source, files) in self.arguments.iter().zip(by_argument) {
            match source {
                Source::Path(folder) if folder.is_dir() => {
                    let manifest = self.recordings.in_folder(folder)?;
                    match builder.add_folder(source.name(), manifest.as_deref(), files) {
                        Err(_) if may_grow => {
                            builder.leave_out(source.name(), "it holds nothing readable yet")
                        }
                        added => added?,
                    }
                }
                _ => {
                    for file in files {
                        builder.add_file(file);
                    }
                }
            }
        }
        builder.finish(
            self.forms_series,
            self.ranks_files,
            self.recordings.0.clone(),
        )
    }
}

/// By name, without a manifest and without what a recording is still writing.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        paths.push(entry?.path());
    }
    let is_unfinished = |path: &Path| path.to_string_lossy().ends_with(UNFINISHED_ENDING);
    paths.retain(|path| path.is_file() && !Manifest::is_named(path) && !is_unfinished(path));
    paths.sort();
    Ok(paths)
}
