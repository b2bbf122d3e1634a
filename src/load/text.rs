//! A file of lines, read block by block. What has been read can be shown at any time, and reading can go on after its end.

use std::io::BufRead;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::File;
use super::reading::{PooledReaders, Reading, UNRECOGNISED};
use crate::base::units::plural;
use crate::input::{
    Blocks, Container, Disk, Envelopes, FileStamp, Input, Line, LineSplitter, Progress, Source,
    Warnings, read_on,
};
use crate::v8log::LogReader;

/// A text with no record this far in is given up on, so that an endless pipe ends.
const MOST_BYTES_BEFORE_A_RECORD: u64 = 256 << 20;
/// Enough to hold addresses or times, which a file that was written anew does not repeat.
const LAST_BYTES_KEPT: usize = 512;

/// Why reading has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Halt {
    AtEnd,
    /// A pipe has nothing for now.
    Waiting,
    OutOfTime,
}

pub struct OpenText {
    source: Source,
    stamp: Option<FileStamp>,
    /// `None` at the end, since a folder can hold more files than a process may keep open.
    input: Option<Blocks>,
    is_pipe: bool,
    is_compression_cut: bool,
    /// The file stores the text as it is, so reading can go on at an offset.
    pub can_read_on: bool,
    pub bytes_read: u64,
    last_bytes: Vec<u8>,
    splitter: LineSplitter,
    readers: LineReaders,
}

/// Each line goes to the first reader that takes it.
struct LineReaders {
    log: LogReader,
    envelopes: Envelopes,
    statistics: PooledReaders,
    warnings: Warnings,
    has_records: bool,
}

impl OpenText {
    pub fn new(source: &Source, mut input: Input) -> Result<Self> {
        Ok(Self {
            source: source.clone(),
            stamp: input.stamp,
            is_pipe: source.is_pipe(),
            is_compression_cut: false,
            can_read_on: input.store.is_in_place()
                && Container::is_surely_lines(input.reader.fill_buf()?),
            input: Some(input.reader),
            bytes_read: 0,
            last_bytes: Vec::new(),
            splitter: LineSplitter::default(),
            readers: LineReaders {
                log: LogReader::new(input.store),
                envelopes: Envelopes::default(),
                statistics: PooledReaders::default(),
                warnings: Warnings::default(),
                has_records: false,
            },
        })
    }

    /// Without a deadline it reads to the end, however long a pipe takes.
    pub fn advance(&mut self, deadline: Option<Instant>, progress: &Progress) -> Result<Halt> {
        while let Some(input) = &mut self.input {
            if deadline.is_some() && self.is_pipe && !input.is_ready() {
                return Ok(Halt::Waiting);
            }
            let block = input.fill_buf()?;
            if block.is_empty() {
                self.is_compression_cut = input.was_cut();
                self.input = None;
                break;
            }
            self.splitter.feed(block, |line| self.readers.take(line))?;
            let length = block.len();
            self.last_bytes
                .extend_from_slice(&block[length.saturating_sub(LAST_BYTES_KEPT)..]);
            self.last_bytes
                .drain(..self.last_bytes.len().saturating_sub(LAST_BYTES_KEPT));
            self.bytes_read += length as u64;
            input.consume(length);
            progress.set_counts(self.readers.counts());
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(Halt::OutOfTime);
            }
        }
        Ok(Halt::AtEnd)
    }

    pub fn is_at_end(&self) -> bool {
        self.input.is_none()
    }

    /// For a file that has changed since its end was reached. False if it has not merely grown.
    pub fn read_on(&mut self, now: &FileStamp, progress: &Arc<Progress>) -> bool {
        let is_same_file = self
            .stamp
            .as_ref()
            .is_some_and(|then| then.is_of_same_file_as(now));
        if is_same_file {
            self.input = read_on(now, self.bytes_read, &self.last_bytes, progress);
            self.stamp = Some(now.clone());
        }
        self.input.is_some()
    }

    /// It holds back a last line that has no line feed, since V8 writes a long record in several parts.
    pub fn reading_so_far(&mut self, disk: &Disk) -> Result<Reading> {
        let readers = LineReaders {
            log: self.readers.log.copy(),
            envelopes: Envelopes::default(),
            statistics: self.readers.statistics.clone(),
            warnings: self.readers.warnings.clone(),
            has_records: self.readers.has_records,
        };
        readers.finish(self.empty_file(), disk, false)
    }

    pub fn finish(mut self, disk: &Disk) -> Result<Reading> {
        if let Some(line) = self.splitter.last_line() {
            self.readers.take(line)?;
        }
        let file = self.empty_file();
        self.readers.finish(file, disk, self.is_compression_cut)
    }

    fn empty_file(&self) -> File {
        File {
            name: self.source.name(),
            written_at: self.source.modified(),
            stamp: self.stamp.clone(),
            ..File::default()
        }
    }
}

impl LineReaders {
    #[inline]
    fn take(&mut self, line: Line) -> Result<()> {
        let is_taken = self.log.read(line)? || self.take_printed(line);
        if is_taken {
            self.has_records = true;
        } else {
            self.log.skip(line);
            ensure!(
                self.has_records || line.offset < MOST_BYTES_BEFORE_A_RECORD,
                UNRECOGNISED
            );
        }
        Ok(())
    }

    /// For what V8 prints among the program's own output.
    fn take_printed(&mut self, line: Line) -> bool {
        let Some(printed) = self.envelopes.open(line.bytes) else {
            return true;
        };
        let line = Line {
            bytes: &printed,
            ..line
        };
        self.statistics.gc.read(line, &mut self.warnings)
            || self.statistics.counters.read(line, &mut self.warnings)
            || self.log.read_traced_deopt(line)
    }

    fn counts(&self) -> String {
        if self.log.has_records() {
            self.log.counts()
        } else {
            plural(self.statistics.gc.collections(), "collection")
        }
    }

    fn finish(mut self, mut file: File, disk: &Disk, is_compression_cut: bool) -> Result<Reading> {
        file.warnings = self.warnings;
        if disk
            .manifest()
            .is_some_and(|manifest| manifest.header.budgeted)
        {
            self.log.mark_as_budgeted();
        }
        if let Some(contents) = self.log.finish(file.written_at(), disk, &mut file.warnings) {
            file.add_contents(&contents.describe());
            file.log = Some(Arc::new(contents.log));
            file.profile = contents.profile.map(Arc::new);
        }
        Reading::new(file, self.statistics, is_compression_cut)
    }
}
