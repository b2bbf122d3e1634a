//! From a file, a pipe or the demo to bytes, lines and trace events, with progress and warnings on the way.

mod archive;
mod blocks;
mod container;
mod cut;
mod disk;
mod envelopes;
mod foreign;
pub mod json;
mod line_ends;
mod lines;
mod local_files;
mod manifest;
mod progress;
mod provenance;
mod root;
mod samples;
mod secrets;
mod source;
mod stamp;
mod store;
mod timing;
pub mod trace;
mod warnings;
mod watcher;

pub use archive::{Member, unpack};
pub use blocks::Blocks;
pub use container::Container;
pub use cut::{Cut, CutCause, Records};
pub use disk::Disk;
pub use envelopes::Envelopes;
pub use lines::{Line, LineSplitter, MAX_RECORD_BYTES, for_each_line};
pub use manifest::{Header, IGNORE_FILE, Manifest, ManifestWriter, Process, UNFINISHED_ENDING};
pub use progress::{Progress, Status};
pub use provenance::{OutputKind, Provenance};
pub use samples::{
    DeathAtLimit, SAMPLING_INTERVAL, SNAPSHOT_MEMORY_PER_HEAP_BYTE, SampleRecord, VitalFigures,
};
pub use source::{Input, Source, Unreadable, read_on};
pub use stamp::FileStamp;
pub use store::{Check, Extent, Spool, Store};
pub use timing::{CallSite, LoopRecord, RunRecord, WaitRecord};
pub use warnings::{Warning, Warnings};
pub use watcher::Watcher;
