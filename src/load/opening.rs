//! Handing one file to the readers that its content calls for.

use std::io::{BufRead, Read};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::File;
use super::reading::{PooledReaders, Reading};
use super::text::OpenText;
use super::traces::TraceReader;
use crate::base::units::plural;
use crate::gc::NodeReport;
use crate::heap::Heap;
use crate::input::trace::read_metadata;
use crate::input::{Container, Disk, MAX_RECORD_BYTES, Member, Progress, Source, Spool, unpack};
use crate::profile::ProfileReader;

/// Marks an error from a file that starts as a heap snapshot.
#[derive(Debug)]
pub struct BrokenSnapshot;

impl std::fmt::Display for BrokenSnapshot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("cannot read this snapshot")
    }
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
    let mut statistics = PooledReaders::default();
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
            let metadata = read_metadata(reader)
                .context("this starts as a trace does, but has no traceEvents")?;
            TraceReader::new(&mut statistics, disk)
                .with_metadata(metadata)
                .read_json(&mut file, reader)?
        }
        Container::Pprof => {
            let mut bytes = Vec::new();
            reader
                .take(MAX_RECORD_BYTES as u64)
                .read_to_end(&mut bytes)?;
            let profile = ProfileReader::read_pprof(&bytes, disk, &mut file.warnings)?;
            file.add_contents("pprof");
            file.add_profile(profile);
        }
        Container::NodeReport => {
            let report = NodeReport::read(&mut *reader)?;
            file.add_contents(&report.describe());
            if let Some(crash) = report.crash() {
                statistics.gc.add_crash(crash);
            }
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
    let heap = progress.beating(|| Heap::read(reader, disk, progress))?;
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
