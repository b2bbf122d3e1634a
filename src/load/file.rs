//! Handing one file to the readers that its content calls for.

use std::io::BufRead;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{Capture, FileInfo};
use crate::base::units::plural;
use crate::counters::CounterReader;
use crate::gc::{GcReader, Liveness};
use crate::heap::Heap;
use crate::input::trace::{Payload, read_json, read_perfetto};
use crate::input::{Format, Input, Progress, Source, Store, Unreadable, Warnings, for_each_line};
use crate::v8log::{Log, LogReader};

/// A text with no record this far in is given up on, so that an endless pipe ends.
const MOST_BYTES_BEFORE_A_RECORD: u64 = 256 << 20;
const LINES_PER_PROGRESS: u64 = 1 << 14;
const CUT_COMPRESSION: &str = "the compressed data is cut short; what came before was kept";
const UNRECOGNISED: Unreadable = Unreadable(
    "not a V8 log, trace, heap snapshot, or output with GC or runtime call statistics \
     (Node 16 and later have runtime call statistics compiled out)",
);

#[derive(Default)]
pub struct Readers {
    pub files: Vec<FileInfo>,
    pub logs: Vec<Arc<Log>>,
    pub heaps: Vec<Arc<Heap>>,
    gc: GcReader,
    counters: CounterReader,
}

impl Readers {
    pub fn read(&mut self, source: &Source, progress: &Arc<Progress>) -> Result<()> {
        let Input {
            mut reader,
            store,
            stamp,
        } = source.open(progress)?;
        let mut file = FileInfo {
            name: source.name(),
            contents: String::new(),
            warnings: Warnings::default(),
            stamp,
        };
        let records_before = (self.gc.records, self.counters.records);
        let mut contents = Vec::from_iter(match Format::of(reader.fill_buf()?) {
            Format::HeapSnapshot => Some(self.read_heap(&file.name, &mut reader, progress)?),
            Format::Lines => self.read_lines(&mut file, &mut reader, store, progress)?,
            format => Some(self.read_trace(format, &mut reader, &mut file.warnings)?),
        });
        for (records, before, kind) in [
            (self.gc.records, records_before.0, "GC statistics"),
            (self.counters.records, records_before.1, "counters"),
        ] {
            contents.extend((records > before).then(|| kind.to_owned()));
        }
        self.gc.finish_file(&mut file.warnings);
        self.counters.finish_file(&mut file.warnings);
        ensure!(!contents.is_empty(), UNRECOGNISED);
        file.warnings.add(CUT_COMPRESSION, reader.was_cut().into());
        self.files.push(FileInfo {
            contents: contents.join(", "),
            ..file
        });
        Ok(())
    }

    fn read_heap(
        &mut self,
        name: &str,
        reader: &mut impl BufRead,
        progress: &Progress,
    ) -> Result<String> {
        let heap = Heap::read(name.to_owned(), reader, progress)?;
        // Only the end of a compressed file shows whether its checksum holds.
        std::io::copy(reader, &mut std::io::sink())?;
        let kind = match &heap.graph {
            graph if graph.is_dart => "Dart size profile",
            graph if graph.has_allocation_trace() => "allocation timeline",
            _ => "heap snapshot",
        };
        let contents = format!("{kind}, {}", plural(heap.graph.node_count(), "node"));
        self.heaps.push(Arc::new(heap));
        Ok(contents)
    }

    /// Each line goes to the first reader that takes it. Describes the log, if there was one.
    fn read_lines(
        &mut self,
        file: &mut FileInfo,
        reader: &mut impl BufRead,
        store: Store,
        progress: &Progress,
    ) -> Result<Option<String>> {
        let mut log = LogReader::new(file.name.clone(), store);
        let mut has_records = false;
        for_each_line(reader, |line| {
            if log.read(line)?
                || self.gc.read(line, &mut file.warnings)
                || self.counters.read(line, &mut file.warnings)
            {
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
        let log = log.finish(&mut file.warnings).map(Arc::new);
        self.logs.extend(log.clone());
        Ok(log.map(|log| log.describe()))
    }

    /// Threads flush their events in any order, so object statistics are put aside until all can be sorted by time.
    fn read_trace(
        &mut self,
        format: Format,
        reader: &mut impl BufRead,
        warnings: &mut Warnings,
    ) -> Result<String> {
        let (mut spool, mut censuses, mut found) =
            (Store::spooled(), Vec::new(), Warnings::default());
        let visit = |payload: Payload| match payload {
            Payload::ObjectStats {
                timestamp,
                live,
                dead,
            } => {
                let sets = [(Liveness::Live, live), (Liveness::Dead, dead)].into_iter();
                censuses.extend(sets.filter_map(|(liveness, json)| {
                    Some((timestamp, liveness, spool.keep(0, json?.as_bytes())))
                }));
            }
            Payload::ZoneStats(json) => self.gc.read_traced_zones(json, &mut found),
            Payload::RuntimeCalls { process, table } => {
                self.counters.read_traced_calls(process, table, &mut found)
            }
        };
        if let Format::JsonTrace { events_at } = format {
            reader.consume(events_at);
            read_json(reader, warnings, visit)?;
        } else {
            read_perfetto(reader, warnings, visit)?;
        }
        censuses.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, liveness, extent) in censuses {
            self.gc.read_traced_census(
                str::from_utf8(&spool.read(extent?)?)?,
                liveness,
                &mut found,
            );
        }
        warnings.append(found);
        Ok("trace".to_owned())
    }

    pub fn finish(self) -> Capture {
        let Self {
            files,
            logs,
            heaps,
            gc,
            counters,
        } = self;
        Capture {
            files,
            logs,
            gc: Arc::new(gc.finish()),
            counters: counters.finish(),
            heaps,
        }
    }
}
