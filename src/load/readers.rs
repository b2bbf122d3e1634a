//! Handing one file to the readers that its content calls for.

use std::io::BufRead;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::File;
use super::traces::TraceReader;
use crate::base::units::plural;
use crate::counters::CounterReader;
use crate::gc::GcReader;
use crate::heap::Heap;
use crate::input::{
    Container, Disk, Input, Progress, Source, Spool, Store, Unreadable, for_each_line,
};
use crate::profile::ProfileReader;
use crate::v8log::LogReader;

/// A text with no record this far in is given up on, so that an endless pipe ends.
const MOST_BYTES_BEFORE_A_RECORD: u64 = 256 << 20;
const LINES_PER_PROGRESS: u64 = 1 << 14;
const CUT_COMPRESSION: &str = "the compressed data is cut short; what came before was kept";
const UNRECOGNISED: Unreadable = Unreadable(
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

/// The readers of statistics, which go on from one file to the next.
#[derive(Default)]
pub struct Readers {
    pub gc: GcReader,
    pub counters: CounterReader,
    spool: Spool,
}

impl Readers {
    pub fn read(&mut self, source: &Source, disk: &Disk, progress: &Arc<Progress>) -> Result<File> {
        let Input {
            mut reader,
            store,
            stamp,
        } = source.open(progress, &self.spool)?;
        let mut file = File {
            name: source.name(),
            stamp,
            ..File::default()
        };
        let gc_records_before = self.gc.records;
        let counter_records_before = self.counters.records;

        let outcome = match Container::of(reader.fill_buf()?) {
            Container::HeapSnapshot => {
                read_heap(&mut file, &mut reader, disk, progress).context(BrokenSnapshot)
            }
            Container::Profile => read_profile(&mut file, &mut reader, disk),
            Container::Lines => self.read_lines(&mut file, &mut reader, store, disk, progress),
            Container::JsonTrace { events_at } => {
                reader.consume(events_at);
                TraceReader::new(self, disk).read_json(&mut file, &mut reader)
            }
            Container::PerfettoTrace => {
                TraceReader::new(self, disk).read_perfetto(&mut file, &mut reader)
            }
        };
        // Also after a failure, so that no half of a record runs into the next file.
        self.gc.finish_file(&mut file.warnings);
        self.counters.finish_file(&mut file.warnings);
        outcome?;

        if self.gc.records > gc_records_before {
            file.add_contents("GC statistics");
        }
        if self.counters.records > counter_records_before {
            file.add_contents("counters");
        }
        ensure!(!file.contents.is_empty(), UNRECOGNISED);
        if reader.was_cut() {
            file.warnings.add(CUT_COMPRESSION, 1);
        }
        Ok(file)
    }

    /// Each line goes to the first reader that takes it.
    fn read_lines(
        &mut self,
        file: &mut File,
        reader: &mut impl BufRead,
        store: Store,
        disk: &Disk,
        progress: &Progress,
    ) -> Result<()> {
        let mut log = LogReader::new(store);
        let mut has_records = false;
        for_each_line(reader, |line| {
            let warnings = &mut file.warnings;
            let is_taken = log.read(line)?
                || self.gc.read(line, warnings)
                || self.counters.read(line, warnings)
                || log.read_traced_deopt(line);
            if is_taken {
                has_records = true;
            } else {
                log.skip(line);
                ensure!(
                    has_records || line.offset < MOST_BYTES_BEFORE_A_RECORD,
                    UNRECOGNISED
                );
            }
            if line.number % LINES_PER_PROGRESS == 0 {
                progress.set_counts(if log.has_records() {
                    log.counts()
                } else {
                    plural(self.gc.collections(), "collection")
                });
            }
            Ok(())
        })?;
        let written_at = file.written_at();
        if let Some(contents) = log.finish(written_at, disk, &mut file.warnings) {
            file.add_contents(&contents.describe());
            file.log = Some(Arc::new(contents.log));
            file.profile = contents.profile.map(Arc::new);
        }
        Ok(())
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
