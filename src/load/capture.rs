//! Everything that was read from a set of files.

use std::sync::Arc;

use crate::base::text::file_name;
use crate::counters::Counters;
use crate::gc::GcStats;
use crate::heap::Heap;
use crate::input::{FileStamp, Warnings};
use crate::v8log::Log;

/// Immutable once the loader has handed it over.
pub struct Capture {
    /// Never empty.
    pub files: Vec<FileInfo>,
    /// One for each isolate.
    pub logs: Vec<Arc<Log>>,
    pub gc: Arc<GcStats>,
    pub counters: Counters,
    pub heaps: Vec<Arc<Heap>>,
}

pub struct FileInfo {
    pub name: String,
    /// What the file holds, in words.
    pub contents: String,
    pub warnings: Warnings,
    pub stamp: Option<FileStamp>,
}

#[derive(Clone)]
pub struct Loaded {
    pub capture: Arc<Capture>,
    pub baseline: Option<Arc<Capture>>,
}

impl Loaded {
    pub fn captures(&self) -> impl Iterator<Item = &Arc<Capture>> {
        std::iter::once(&self.capture).chain(&self.baseline)
    }

    pub fn files(&self) -> impl Iterator<Item = &FileInfo> {
        self.captures().flat_map(|capture| &capture.files)
    }

    /// Says so if a file is no longer what was read.
    pub fn change_on_disk(&self) -> Option<String> {
        self.files().find_map(|file| {
            Some(format!(
                "{} {}",
                file_name(&file.name),
                file.stamp.as_ref()?.change()?
            ))
        })
    }
}
