//! From a file, a pipe or the demo to bytes, lines and trace events, with progress and warnings on the way.

mod blocks;
mod container;
mod disk;
pub mod json;
mod lines;
mod manifest;
mod progress;
mod source;
mod store;
pub mod trace;
mod warnings;

pub use container::Container;
pub use disk::Disk;
pub use lines::{Line, MAX_RECORD_BYTES, for_each_line};
pub use manifest::{Manifest, ManifestWriter, Process};
pub use progress::{Progress, Status};
pub use source::{FileStamp, Input, Source, Unreadable};
pub use store::{Check, Extent, Spool, Store};
pub use warnings::{Warning, Warnings};
