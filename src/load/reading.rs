//! What has been read from one file.

use anyhow::{Result, ensure};

use super::File;
use crate::counters::CounterReader;
use crate::gc::GcReader;
use crate::input::Unreadable;

const CUT_COMPRESSION: &str = "the compressed data is cut short; what came before was kept";

pub(super) const UNRECOGNISED: Unreadable = Unreadable(
    "not a V8 log, profile, trace, heap snapshot, or output with GC or runtime call statistics \
     (Node 16 and later have runtime call statistics compiled out)",
);

/// What is pooled over all the files that are opened together.
#[derive(Clone, Default)]
pub struct PooledReaders {
    pub gc: GcReader,
    pub counters: CounterReader,
}

impl PooledReaders {
    pub fn append(&mut self, file: Self) {
        self.gc.append(file.gc);
        self.counters.append(file.counters);
    }
}

/// All that one file gave.
#[derive(Clone)]
pub struct Reading {
    pub file: File,
    pub statistics: PooledReaders,
}

impl Reading {
    /// Fails if the file held nothing of V8's.
    pub fn new(
        mut file: File,
        mut statistics: PooledReaders,
        is_compression_cut: bool,
    ) -> Result<Self> {
        statistics.gc.finish_file(&mut file.warnings);
        statistics.counters.finish_file(&mut file.warnings);
        file.isolate_addresses = statistics.gc.isolate_addresses();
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
