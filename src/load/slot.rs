//! One file of a gathering, from unread to read, and what happens when it changes.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, bail};

use super::File;
use super::opening::{self, BrokenSnapshot, OpenedFile};
use super::reading::Reading;
use super::text::{Halt, OpenText};
use crate::input::{Disk, FileStamp, Member, Progress, Source, Spool, Unreadable};

pub struct FileSlot {
    pub source: Source,
    /// The index of the argument that names it, or its folder.
    pub argument: usize,
    /// The file as it was when it was last opened or read on.
    stamp: Option<FileStamp>,
    /// While more of its lines may come.
    text: Option<Box<OpenText>>,
    /// `None` until it has been read, and whenever `text` has moved on since.
    outcome: Option<Outcome>,
    /// What it holds, if it has turned out to be an archive.
    pub members: Option<Vec<Member>>,
    /// If so, its absence may be the gap in a rotation.
    pub has_been_a_file: bool,
    /// It was read as a snapshot, whether or not it still has its graph.
    pub is_snapshot: bool,
    /// Snapshots that were read side by side join their series one by one.
    pub is_in_series: bool,
    /// It has changed, and must be read from its start.
    pub is_stale: bool,
}

pub type Outcome = Result<Box<Reading>, Failure>;

#[derive(Clone)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FailureKind {
    /// Empty, or nothing of V8's.
    Stranger,
    BrokenSnapshot,
    Other,
}

/// What has happened to a followed file.
#[derive(PartialEq)]
pub enum FileChange {
    None,
    Changed,
    /// Lines that were shown are no longer in it.
    Replaced,
}

/// What every file of a gathering is read with.
pub struct ReadingTools<'a> {
    pub disk: Disk,
    pub spool: &'a Spool,
    pub progress: &'a Arc<Progress>,
    /// A text stays open at its end.
    pub follows: bool,
}

impl FileSlot {
    pub fn new(source: Source, argument: usize) -> Self {
        Self {
            has_been_a_file: source.stamp().is_some(),
            source,
            argument,
            members: None,
            stamp: None,
            text: None,
            outcome: None,
            is_snapshot: false,
            is_in_series: false,
            is_stale: false,
        }
    }

    pub fn restart(&mut self) {
        *self = Self {
            has_been_a_file: self.has_been_a_file,
            ..Self::new(self.source.clone(), self.argument)
        };
    }

    pub fn has_work(&self) -> bool {
        match &self.text {
            Some(text) => !text.is_at_end(),
            None => self.outcome.is_none(),
        }
    }

    pub fn is_unopened(&self) -> bool {
        self.text.is_none() && self.outcome.is_none()
    }

    /// Grows whenever it has more to show.
    pub fn amount_read(&self) -> u64 {
        match &self.text {
            Some(text) => text.bytes_read,
            None => self.outcome.is_some().into(),
        }
    }

    /// A document is read whole, whatever the deadline.
    pub fn advance(&mut self, deadline: Option<Instant>, tools: &ReadingTools) -> Halt {
        self.try_to_advance(deadline, tools)
            .unwrap_or_else(|error| {
                self.fail(&error);
                Halt::AtEnd
            })
    }

    fn try_to_advance(&mut self, deadline: Option<Instant>, tools: &ReadingTools) -> Result<Halt> {
        let mut text = match self.text.take() {
            Some(text) => text,
            None => {
                self.stamp = self.source.stamp();
                match opening::open(&self.source, &tools.disk, tools.spool, tools.progress)? {
                    OpenedFile::Text(text) => text,
                    OpenedFile::Archive(members) => {
                        self.members = Some(members);
                        bail!("an archive is only opened when it is named by itself");
                    }
                    OpenedFile::Read(mut reading) => {
                        reading.file.manifest = tools.disk.manifest().cloned();
                        self.is_snapshot = reading.file.heap.is_some();
                        self.outcome = Some(Ok(reading));
                        return Ok(Halt::AtEnd);
                    }
                }
            }
        };
        let bytes_before = text.bytes_read;
        let halt = text.advance(deadline, tools.progress)?;
        if text.bytes_read > bytes_before {
            self.outcome = None;
        }
        let may_grow = tools.follows && text.can_read_on;
        if halt == Halt::AtEnd && !may_grow {
            self.outcome = Some(Ok(Box::new(text.finish(&tools.disk)?)));
        } else {
            self.text = Some(text);
        }
        Ok(halt)
    }

    fn fail(&mut self, error: &anyhow::Error) {
        self.text = None;
        self.outcome = Some(Err(Failure::of(error, &self.source)));
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.outcome.as_ref()?.as_ref().err()
    }

    /// A file that is gone keeps what it gave, since a log is renamed before its successor is made.
    pub fn look_again(&mut self, progress: &Arc<Progress>) -> FileChange {
        if self.has_work() {
            return FileChange::None;
        }
        let now = self.source.stamp();
        let Some(stamp) = &now else {
            return FileChange::None;
        };
        if now == self.stamp {
            return FileChange::None;
        }
        let change = match &mut self.text {
            None => {
                self.is_stale = true;
                FileChange::Changed
            }
            Some(text) => {
                if text.read_on(stamp, progress) {
                    FileChange::Changed
                } else {
                    self.restart();
                    FileChange::Replaced
                }
            }
        };
        self.stamp = now;
        change
    }

    /// For when the manifest has changed, which the scripts of a log read through.
    pub fn forget_reading_so_far(&mut self) {
        if self.text.is_some() {
            self.outcome = None;
        }
    }

    /// `None` if it has not been opened yet. The models of a file that has not changed are shared, not copied.
    pub fn outcome_so_far(&mut self, disk: &Disk) -> Option<Outcome> {
        if let Some(text) = &mut self.text
            && self.outcome.is_none()
        {
            let reading = text.reading_so_far(disk).map(Box::new);
            self.outcome = Some(reading.map_err(|error| Failure::of(&error, &self.source)));
        }
        self.outcome.clone()
    }

    pub fn take_outcome(&mut self) -> Option<Outcome> {
        self.outcome.take()
    }

    pub fn file_mut(&mut self) -> Option<&mut File> {
        Some(&mut self.outcome.as_mut()?.as_mut().ok()?.file)
    }
}

impl Failure {
    fn of(error: &anyhow::Error, source: &Source) -> Self {
        let is_stranger = error.is::<Unreadable>();
        // One that was cut within its first bytes can only be told by its name.
        let is_named_as_snapshot = source.name().ends_with(".heapsnapshot");
        let kind = if error.is::<BrokenSnapshot>() || is_stranger && is_named_as_snapshot {
            FailureKind::BrokenSnapshot
        } else if is_stranger {
            FailureKind::Stranger
        } else {
            FailureKind::Other
        };
        Self {
            kind,
            message: format!("{error:#}"),
        }
    }

    pub fn of_file(&self, name: &str) -> anyhow::Error {
        anyhow::anyhow!("{name}: {}", self.message)
    }
}
