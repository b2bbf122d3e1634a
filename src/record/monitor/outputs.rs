//! The files in the recording's folder: noticing new ones, keeping them private, and cutting them back.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::base::private;
use crate::input::{Provenance, UNFINISHED_ENDING};

/// Longer than nearly every record. A log is cut back to the end of a line within this.
const LINE_SEARCH_BYTES: u64 = 1 << 20;

pub struct Outputs {
    folder: PathBuf,
    /// By name, as of the last look.
    sizes: BTreeMap<String, u64>,
    /// Once the recording has ended: the size that each growing file is held at.
    caps: BTreeMap<String, u64>,
}

impl Outputs {
    /// The files of an earlier run count toward the size, and are not reported as new.
    pub fn new(folder: &Path) -> io::Result<Self> {
        let mut outputs = Self {
            folder: folder.to_owned(),
            sizes: BTreeMap::new(),
            caps: BTreeMap::new(),
        };
        outputs.look()?;
        Ok(outputs)
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Returns the new files that V8 or Node has named, oldest first.
    pub fn look(&mut self) -> io::Result<Vec<(String, Provenance)>> {
        let mut sizes = BTreeMap::new();
        let mut new = Vec::new();
        for entry in self.folder.read_dir()?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let Ok(metadata) = entry.metadata() else {
                continue;
            };
            if is_log_of_watcher(&name) {
                fs::remove_file(entry.path()).ok();
                continue;
            }
            if metadata.is_file() && !self.sizes.contains_key(&name) {
                private::set_mode(&entry.path(), private::FILE_MODE).ok();
                let is_finished = !name.ends_with(UNFINISHED_ENDING);
                if is_finished && let Some(provenance) = Provenance::in_runtime_name(&name) {
                    new.push((name.clone(), provenance));
                }
            }
            sizes.insert(name, metadata.len());
        }
        self.sizes = sizes;
        new.sort_by_key(|(_, provenance)| provenance.started);
        Ok(new)
    }

    pub fn total_bytes(&self) -> u64 {
        self.sizes.values().sum()
    }

    pub fn largest_growing_file(&self) -> u64 {
        self.growing().map(|(_, size)| size).max().unwrap_or(0)
    }

    /// The sizes of the snapshots.
    pub fn snapshots(&self) -> impl Iterator<Item = u64> {
        let snapshots = self
            .sizes
            .iter()
            .filter(|(name, _)| name.ends_with(".heapsnapshot"));
        snapshots.map(|(_, &size)| size)
    }

    /// Logs and traces, which V8 and Node append to for as long as they run.
    fn growing(&self) -> impl Iterator<Item = (&String, u64)> {
        let growing = self
            .sizes
            .iter()
            .filter(|(name, _)| name.ends_with(".log") || name.ends_with(".json"));
        growing.map(|(name, &size)| (name, size))
    }

    /// From now on no file grows, and the largest give up what the folder has above `most_bytes`.
    pub fn freeze(&mut self, most_bytes: u64) {
        let mut excess = self.total_bytes().saturating_sub(most_bytes);
        let mut growing: Vec<_> = self
            .growing()
            .map(|(name, size)| (size, name.clone()))
            .collect();
        growing.sort();
        for (size, name) in growing.into_iter().rev() {
            let removed = excess.min(size);
            excess -= removed;
            let cap = end_of_line_before(&self.path_of(&name), size - removed);
            self.caps.insert(name, cap.unwrap_or(size - removed));
        }
    }

    /// A writer that cannot be stopped goes on at its own offset. That leaves a hole, which takes no room.
    pub fn cut_back(&self) {
        for (name, size) in self.growing() {
            let cap = self.caps.get(name).copied().unwrap_or(0);
            if size > cap
                && let Ok(file) = File::options().write(true).open(self.path_of(name))
            {
                file.set_len(cap).ok();
            }
        }
    }
}

/// `assets/hook/link.cjs` sees to it that the log of our own thread lacks the usual `isolate-` in front of its time.
fn is_log_of_watcher(name: &str) -> bool {
    let time = name
        .strip_suffix("-v8.log")
        .or(name.strip_suffix("-profile.log"));
    time.is_some_and(|time| time.parse::<u64>().is_ok())
}

fn end_of_line_before(path: &Path, offset: u64) -> Option<u64> {
    let start = offset.saturating_sub(LINE_SEARCH_BYTES);
    let mut file = File::open(path).ok()?;
    file.seek(SeekFrom::Start(start)).ok()?;
    let mut text = Vec::new();
    file.take(offset - start).read_to_end(&mut text).ok()?;
    Some(start + memchr::memrchr(b'\n', &text)? as u64 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_log_gives_way_at_the_end_of_a_line_and_then_stays() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
        let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
        write("a.log", "1\n22\n333\n4444\n");
        write("b.log", "1\n");
        let mut outputs = Outputs::new(folder.path()).unwrap();
        outputs.freeze(9);
        write("b.log", "1\nlater\n");
        outputs.look().unwrap();
        outputs.cut_back();
        assert_eq!([read("a.log"), read("b.log")], ["1\n22\n", "1\n"]);
    }
}
