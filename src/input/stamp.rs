//! Telling whether a file has changed.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A regular file as it was at one moment.
#[derive(Clone, PartialEq)]
pub struct FileStamp {
    pub(super) path: PathBuf,
    pub(super) len: u64,
    pub(super) modified: Option<SystemTime>,
    /// Tells it from another file that takes its name.
    inode: u64,
}

impl FileStamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(Metadata::is_file)?;
        Some(Self {
            path: path.to_owned(),
            len: metadata.len(),
            modified: metadata.modified().ok(),
            inode: inode_of(&metadata),
        })
    }

    /// What has happened to the file since, if anything.
    pub fn change(&self) -> Option<&'static str> {
        match Self::of(&self.path) {
            None => Some("was deleted"),
            Some(now) if now != *self => Some("has changed"),
            Some(_) => None,
        }
    }

    pub fn is_of_same_file_as(&self, other: &Self) -> bool {
        self.inode == other.inode
    }
}

#[cfg(unix)]
fn inode_of(metadata: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(metadata)
}

/// The standard library gives no id here, so the time of creation stands in.
#[cfg(not(unix))]
fn inode_of(metadata: &Metadata) -> u64 {
    crate::base::stable_hash(metadata.created().ok())
}
