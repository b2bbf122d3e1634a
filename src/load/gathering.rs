//! Reading the files and folders that were named, in steps, and again where they change.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::argument::{Argument, ArgumentKind};
use super::assembly::{CaptureBuilder, GatheredFile};
use super::recordings::Recordings;
use super::slot::{FailureKind, FileChange, FileSlot, Outcome, ReadingTools};
use super::text::Halt;
use super::{Capture, Completeness, Plan, Refresh, series, side_by_side};
use crate::base::HashMap;
use crate::base::text::file_name;
use crate::input::{Progress, Source, Spool};

pub struct Gathering {
    arguments: Vec<Argument>,
    /// In the order of the arguments, and within a folder by name.
    slots: Vec<FileSlot>,
    recordings: Recordings,
    spool: Spool,
    forms_series: bool,
    ranks_files: bool,
    follows: bool,
    has_new_archive: bool,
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
            arguments: Argument::all(arguments),
            slots: Vec::new(),
            recordings: Recordings::default(),
            spool: Spool::default(),
            forms_series: !plan.keeps_snapshots_apart,
            ranks_files: false,
            follows: false,
            has_new_archive: false,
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
        for (index, argument) in self.arguments.iter().enumerate() {
            let files = argument.files(&mut self.recordings)?;
            slots.extend(files.into_iter().map(|source| FileSlot::new(source, index)));
        }
        Ok(slots)
    }

    /// Reads on in each file that has more. It can only run out of time within a text.
    pub fn advance(&mut self, deadline: Option<Instant>, progress: &Arc<Progress>) -> Result<Halt> {
        let mut halt = Halt::AtEnd;
        let mut next = 0;
        while next < self.slots.len() && halt != Halt::OutOfTime {
            let batch = next..next + side_by_side::batch_length(&self.slots[next..]);
            halt = halt.max(self.advance_slots(batch.clone(), deadline, progress)?);
            // An archive's files take its place, and are read next.
            if !self.expand_archives()? {
                next = batch.end;
            }
        }
        Ok(halt)
    }

    fn advance_slots(
        &mut self,
        batch: Range<usize>,
        deadline: Option<Instant>,
        progress: &Arc<Progress>,
    ) -> Result<Halt> {
        let mut jobs = Vec::new();
        let mut amounts_before = Vec::new();
        for (index, slot) in batch.clone().zip(&mut self.slots[batch]) {
            if slot.has_work() {
                let tools = ReadingTools {
                    disk: self.recordings.disk_for(&slot.source)?,
                    spool: &self.spool,
                    progress,
                    follows: self.follows,
                };
                amounts_before.push((index, slot.amount_read()));
                jobs.push((slot, tools));
            }
        }
        let halt = side_by_side::advance(jobs, deadline);
        ensure!(!progress.is_cancelled(), "cancelled");
        for (index, amount_before) in amounts_before {
            let slot = &self.slots[index];
            self.has_new_archive |= slot.members.is_some();
            let has_more_to_show = slot.amount_read() != amount_before || !slot.has_work();
            if has_more_to_show {
                self.changes += 1;
            }
            self.check_survivable(slot)?;
            if self.forms_series && slot.is_snapshot {
                self.join_series(index);
            }
        }
        Ok(halt)
    }

    fn join_series(&mut self, index: usize) {
        let (earlier, rest) = self.slots.split_at_mut(index);
        if let Some((slot, later)) = rest.split_first_mut()
            && let Some(file) = slot.file_mut()
        {
            let others = earlier
                .iter_mut()
                .chain(later)
                .filter(|other| other.is_in_series);
            series::join(file, others.filter_map(FileSlot::file_mut));
            slot.is_in_series = true;
        }
    }

    /// True if a file that was named has turned out to be one.
    fn expand_archives(&mut self) -> Result<bool> {
        if !self.has_new_archive {
            return Ok(false);
        }
        self.has_new_archive = false;
        for mut slot in std::mem::take(&mut self.slots) {
            let argument = &mut self.arguments[slot.argument];
            match (slot.members.take(), &argument.kind) {
                (Some(members), ArgumentKind::File) => {
                    argument.kind = ArgumentKind::Archive(members);
                    let files = argument.files(&mut self.recordings)?.into_iter();
                    self.slots
                        .extend(files.map(|source| FileSlot::new(source, slot.argument)));
                }
                _ => self.slots.push(slot),
            }
        }
        Ok(true)
    }

    /// A file that was named must be readable, or be a snapshot among others, or still have time to become so.
    fn check_survivable(&self, slot: &FileSlot) -> Result<()> {
        let Some(failure) = slot.failure() else {
            return Ok(());
        };
        let is_in_folder = !matches!(self.arguments[slot.argument].kind, ArgumentKind::File);
        let is_one_of_series = self.forms_series && failure.kind == FailureKind::BrokenSnapshot;
        let may_change = self.follows && slot.has_been_a_file;
        if is_in_folder || is_one_of_series || may_change || slot.members.is_some() {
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
            self.advance_slots(index..index + 1, None, progress)?;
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
        for (Argument { source, kind }, mut files) in self.arguments.iter().zip(by_argument) {
            let manifest = match (kind, source) {
                (ArgumentKind::Folder, Source::Path(folder)) => {
                    self.recordings.in_folder(folder)?
                }
                _ => None,
            };
            match kind {
                ArgumentKind::Folder | ArgumentKind::Archive(_) => {
                    match builder.add_folder(source.name(), manifest.as_deref(), files) {
                        Err(_) if completeness != Completeness::Whole => {
                            builder.leave_out(source.name(), "it holds nothing readable yet")
                        }
                        added => added?,
                    }
                }
                ArgumentKind::Repeated => builder.note_repetition(source.name()),
                ArgumentKind::File | ArgumentKind::Manifest => {
                    if let Some(file) = files.pop() {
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
