//! Handing one file to the readers that its content calls for.

use std::io::BufRead;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::File;
use super::text::OpenText;
use super::traces::TraceReader;
use crate::base::units::plural;
use crate::counters::CounterReader;
use crate::gc::GcReader;
use crate::heap::Heap;
use crate::input::trace::skip_metadata;
use crate::input::{Container, Disk, Member, Progress, Source, Spool, Unreadable, unpack};
use crate::profile::ProfileReader;

const CUT_COMPRESSION: &str = "the compressed data is cut short; what came before was kept";
pub(super) const UNRECOGNISED: Unreadable = Unreadable(
    "not a V8 log, profile, trace, heap snapshot, or output with GC or runtime call statistics \
     (Node 16 and later have runtime call statistics compiled out)",
);

/// Marks an error from a file that starts as a heap snapshot.
#[derive(Debug)]
pub struct BrokenSnapshot;

impl std::fmt::Display for BrokenSnapshot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("cannot read this snapshot")
    }
}

/// What is pooled over all the files that are opened together.
#[derive(Clone, Default)]
pub struct Statistics {
    pub gc: GcReader,
    pub counters: CounterReader,
}

impl Statistics {
    pub fn append(&mut self, file: Self) {
        self.gc.append(file.gc);
        self.counters.append(file.counters);
    }
}

/// All that one file gave.
#[derive(Clone)]
pub struct Reading {
    pub file: File,
    pub statistics: Statistics,
}

pub enum OpenedFile {
    /// A document, which has been read to its end.
    Read(Box<Reading>),
    /// Lines, of which none has been read yet.
    Text(Box<OpenText>),
    Archive(Vec<Member>),
}

pub fn open(
    source: &Source,
    disk: &Disk,
    spool: &Spool,
    progress: &Arc<Progress>,
) -> Result<OpenedFile> {
    let mut input = source.open(progress, spool)?;
    let mut file = File {
        name: source.name(),
        stamp: input.stamp.clone(),
        written_at: source.modified(),
        ..File::default()
    };
    let mut statistics = Statistics::default();
    let reader = &mut input.reader;
    match Container::of(reader.fill_buf()?) {
        Container::Lines => return Ok(OpenedFile::Text(Box::new(OpenText::new(source, input)?))),
        Container::HeapSnapshot => {
            read_heap(&mut file, reader, disk, progress).context(BrokenSnapshot)?
        }
        Container::Profile => read_profile(&mut file, reader, disk)?,
        Container::JsonTrace { events_at } => {
            reader.consume(events_at);
            TraceReader::new(&mut statistics, disk).read_json(&mut file, reader)?
        }
        Container::JsonTraceBehindMetadata => {
            skip_metadata(reader).context("this starts as a trace does, but has no traceEvents")?;
            TraceReader::new(&mut statistics, disk).read_json(&mut file, reader)?
        }
        Container::Tar => return Ok(OpenedFile::Archive(unpack(&file.name, reader)?)),
        Container::Foreign(advice) => bail!(advice),
        Container::PerfettoTrace => {
            TraceReader::new(&mut statistics, disk).read_perfetto(&mut file, reader)?
        }
    }
    let reading = Reading::new(file, statistics, reader.was_cut())?;
    Ok(OpenedFile::Read(Box::new(reading)))
}

impl Reading {
    /// Fails if the file held nothing of V8's.
    pub fn new(
        mut file: File,
        mut statistics: Statistics,
        is_compression_cut: bool,
    ) -> Result<Self> {
        statistics.gc.finish_file(&mut file.warnings);
        statistics.counters.finish_file(&mut file.warnings);
        if statistics.gc.records > 0 {
            file.add_contents("GC statistics");
        }
        if statistics.counters.records > 0 {
            file.add_contents("counters");
        }
        ensure!(!file.contents.is_empty(), UNRECOGNISED);
        file.warnings
            .add(CUT_COMPRESSION, is_compression_cut.into());
        Ok(Self { file, statistics })
    }
}

fn read_profile(file: &mut File, reader: &mut impl BufRead, disk: &Disk) -> Result<()> {
    let profile = ProfileReader::read_whole(reader, disk, &mut file.warnings)?;
    // Only the end of a compressed file shows whether its checksum holds.
    std::io::copy(reader, &mut std::io::sink())?;
    file.add_profile(profile);
    Ok(())
}

fn read_heap(
    file: &mut File,
    reader: &mut impl BufRead,
    disk: &Disk,
    progress: &Progress,
) -> Result<()> {
    let heap = Heap::read(reader, disk, progress)?;
    // Only the end of a compressed file shows whether its checksum holds.
    std::io::copy(reader, &mut std::io::sink())?;
    let kind = if heap.graph.is_dart {
        "Dart size profile"
    } else if heap.graph.has_allocation_trace() {
        "allocation timeline"
    } else {
        "heap snapshot"
    };
    file.add_contents(kind);
    file.add_contents(&plural(heap.graph.node_count(), "node"));
    file.profile = heap.graph.allocation_profile().map(Arc::new);
    file.heap = Some(Arc::new(heap));
    Ok(())
}
