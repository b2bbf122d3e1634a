//! Reading the files and folders that were named, in steps, and again where they change.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::assembly::{CaptureBuilder, GatheredFile};
use super::recordings::Recordings;
use super::slot::{FailureKind, FileChange, FileSlot, Outcome, ReadingTools};
use super::text::Halt;
use super::{Capture, Completeness, Plan, Refresh, series};
use crate::base::HashMap;
use crate::base::text::file_name;
use crate::input::{Manifest, Progress, Source, Spool, UNFINISHED_ENDING};

pub struct Gathering {
    arguments: Vec<Source>,
    /// For each argument. A followed folder stays one while it is gone.
    is_folder: Vec<bool>,
    /// In the order of the arguments, and within a folder by name.
    slots: Vec<FileSlot>,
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
            is_folder: arguments.iter().map(Source::is_folder).collect(),
            slots: Vec::new(),
            recordings: Recordings::default(),
            spool: Spool::default(),
            forms_series: !plan.keeps_snapshots_apart,
            ranks_files: false,
            follows: false,
            changes: 0,
            notices: Vec::new(),
        };
        gathering.slots = gathering.list_slots()?;
        Ok(gathering)
    }

    pub fn read(mut self, progress: &Arc<Progress>) -> Result<Capture> {
        self.advance(None, progress)?;
        self.into_capture()
    }

    fn list_slots(&mut self) -> Result<Vec<FileSlot>> {
        let mut slots = Vec::new();
        for (argument, source) in self.arguments.iter().enumerate() {
            match source {
                _ if self.is_folder[argument] && !source.is_folder() => {}
                Source::Path(folder) if self.is_folder[argument] => {
                    self.recordings.in_folder(folder)?;
                    let paths = files_in(folder).with_context(|| source.name())?.into_iter();
                    slots.extend(paths.map(|path| FileSlot::new(Source::Path(path), argument)));
                }
                // `v8scope FOLDER/*` names it along with the files that it is for.
                Source::Path(path) if Manifest::is_named(path) && self.arguments.len() > 1 => {}
                _ => slots.push(FileSlot::new(source.clone(), argument)),
            }
        }
        Ok(slots)
    }

    /// Reads on in each file that has more. It can only run out of time within a text.
    pub fn advance(&mut self, deadline: Option<Instant>, progress: &Arc<Progress>) -> Result<Halt> {
        let mut halt = Halt::AtEnd;
        for index in 0..self.slots.len() {
            if self.slots[index].has_work() {
                halt = halt.max(self.advance_slot(index, deadline, progress)?);
            }
            if halt == Halt::OutOfTime {
                break;
            }
        }
        Ok(halt)
    }

    fn advance_slot(
        &mut self,
        index: usize,
        deadline: Option<Instant>,
        progress: &Arc<Progress>,
    ) -> Result<Halt> {
        let slot = &mut self.slots[index];
        let tools = ReadingTools {
            disk: self.recordings.disk_for(&slot.source)?,
            spool: &self.spool,
            progress,
            follows: self.follows,
        };
        let amount_before = slot.amount_read();
        let halt = slot.advance(deadline, &tools);
        let has_more_to_show = slot.amount_read() != amount_before || !slot.has_work();
        if has_more_to_show {
            self.changes += 1;
        }
        ensure!(!progress.is_cancelled(), "cancelled");
        self.check_survivable(&self.slots[index])?;
        if self.forms_series && self.slots[index].is_snapshot {
            let (earlier, rest) = self.slots.split_at_mut(index);
            if let Some((slot, later)) = rest.split_first_mut()
                && let Some(file) = slot.file_mut()
            {
                series::join(
                    file,
                    earlier
                        .iter_mut()
                        .chain(later)
                        .filter_map(FileSlot::file_mut),
                );
            }
        }
        Ok(halt)
    }

    /// A file that was named must be readable, or be a snapshot among others, or still have time to become so.
    fn check_survivable(&self, slot: &FileSlot) -> Result<()> {
        let Some(failure) = slot.failure() else {
            return Ok(());
        };
        let is_in_folder = self.is_folder[slot.argument];
        let is_one_of_series = self.forms_series && failure.kind == FailureKind::BrokenSnapshot;
        let may_change = self.follows && slot.has_been_a_file;
        if is_in_folder || is_one_of_series || may_change {
            return Ok(());
        }
        Err(failure.of_file(&slot.source.name()))
    }

    /// Notes which files have come, gone or changed. `advance` and `read_stale_files` then read them.
    pub fn look_again(&mut self, progress: &Arc<Progress>) -> Result<()> {
        if self.recordings.forget_changed() {
            self.slots
                .iter_mut()
                .for_each(FileSlot::forget_reading_so_far);
            self.changes += 1;
        }
        let listed = self.list_slots()?;
        let key = |slot: &FileSlot| (slot.argument, slot.source.name());
        let mut known: HashMap<_, _> = self
            .slots
            .drain(..)
            .map(|slot| (key(&slot), slot))
            .collect();
        for new in listed {
            let mut slot = known.remove(&key(&new)).unwrap_or(new);
            let change = slot.look_again(progress);
            self.changes += u64::from(change != FileChange::None);
            if change == FileChange::Replaced {
                let name = slot.source.name();
                self.notices.push(format!(
                    "{} was truncated or replaced, and is read from its start",
                    file_name(&name)
                ));
            }
            self.slots.push(slot);
        }
        self.changes += known.len() as u64;
        if known.values().any(|gone| gone.is_snapshot) {
            self.mark_snapshots_stale();
        }
        Ok(())
    }

    /// The newest of a series holds the summaries of the others, so none can be replaced alone.
    fn mark_snapshots_stale(&mut self) {
        for slot in &mut self.slots {
            slot.is_stale |= slot.is_snapshot;
        }
    }

    /// These are documents and compressed files, which cannot be read on.
    pub fn read_stale_files(&mut self, progress: &Arc<Progress>) -> Result<()> {
        if self
            .slots
            .iter()
            .any(|slot| slot.is_stale && slot.is_snapshot)
        {
            self.mark_snapshots_stale();
        }
        let mut stale = Vec::new();
        for (index, slot) in self.slots.iter_mut().enumerate() {
            if slot.is_stale {
                slot.restart();
                stale.push(index);
            }
        }
        for index in stale {
            self.advance_slot(index, None, progress)?;
        }
        Ok(())
    }

    /// An error says why there is nothing to show yet.
    pub fn capture_so_far(&mut self) -> Result<Capture> {
        let mut by_argument = self.no_files_yet();
        for slot in &mut self.slots {
            let disk = self.recordings.disk_for(&slot.source)?;
            if let Some(outcome) = slot.outcome_so_far(&disk) {
                by_argument[slot.argument].push(gathered(
                    &slot.source,
                    outcome,
                    &mut self.recordings,
                )?);
            }
        }
        self.assemble(by_argument, Completeness::SoFar)
    }

    pub fn into_capture(mut self) -> Result<Capture> {
        let mut by_argument = self.no_files_yet();
        for mut slot in std::mem::take(&mut self.slots) {
            if let Some(outcome) = slot.take_outcome() {
                by_argument[slot.argument].push(gathered(
                    &slot.source,
                    outcome,
                    &mut self.recordings,
                )?);
            }
        }
        self.assemble(by_argument, Completeness::Whole)
    }

    fn no_files_yet(&self) -> Vec<Vec<GatheredFile>> {
        self.arguments.iter().map(|_| Vec::new()).collect()
    }

    /// While more may come, a folder with nothing readable is no error.
    fn assemble(
        &mut self,
        by_argument: Vec<Vec<GatheredFile>>,
        completeness: Completeness,
    ) -> Result<Capture> {
        let mut builder = CaptureBuilder::default();
        for (argument, files) in by_argument.into_iter().enumerate() {
            let source = &self.arguments[argument];
            match source {
                Source::Path(folder) if self.is_folder[argument] => {
                    let manifest = self.recordings.in_folder(folder)?;
                    match builder.add_folder(source.name(), manifest.as_deref(), files) {
                        Err(_) if completeness != Completeness::Whole => {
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
        if self.forms_series {
            builder.join_lone_snapshots();
        }
        if self.ranks_files {
            builder.rank_all();
        }
        builder.finish(self.recordings.0.clone())
    }
}

fn gathered(
    source: &Source,
    outcome: Outcome,
    recordings: &mut Recordings,
) -> Result<GatheredFile> {
    Ok(GatheredFile {
        name: source.name(),
        manifest: recordings.beside(source)?,
        outcome,
    })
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
