//! Reading files and folders into one capture.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};

use super::readers::Readers;
use super::{Capture, Data, File};
use crate::input::{Progress, Source, Unreadable};

#[derive(Default)]
pub struct Gathering {
    readers: Readers,
    files: Vec<File>,
    ranking: Vec<usize>,
}

impl Gathering {
    pub fn read(
        sources: &[Source],
        ranks_files: bool,
        progress: &Arc<Progress>,
    ) -> Result<Capture> {
        let mut gathering = Self::default();
        for source in sources {
            match source {
                Source::Path(folder) if folder.is_dir() => {
                    gathering.read_folder(folder, progress)?
                }
                _ => gathering
                    .read_file(source, progress)
                    .with_context(|| source.name())?,
            }
        }
        if ranks_files {
            gathering.rank_from(0);
        }
        Ok(Capture {
            files: gathering.files.into_iter().map(Arc::new).collect(),
            gc: Arc::new(gathering.readers.gc.finish()),
            counters: Arc::new(gathering.readers.counters.finish()),
            ranking: gathering.ranking,
            clean_profiles: OnceLock::new(),
        })
    }

    fn read_file(&mut self, source: &Source, progress: &Arc<Progress>) -> Result<()> {
        let file = self.readers.read(source, progress)?;
        self.ranking.push(self.files.len());
        self.files.push(file);
        Ok(())
    }

    /// Files that are nothing of V8's are passed over.
    fn read_folder(&mut self, folder: &Path, progress: &Arc<Progress>) -> Result<()> {
        let first = self.files.len();
        for path in files_in(folder).with_context(|| folder.display().to_string())? {
            let source = Source::Path(path);
            if let Err(error) = self.read_file(&source, progress) {
                ensure!(error.is::<Unreadable>(), "{}: {error:#}", source.name());
            }
        }
        ensure!(
            self.files.len() > first,
            "{}: the folder holds no file that V8 wrote",
            folder.display()
        );
        self.rank_from(first);
        Ok(())
    }

    /// Puts the main isolate first among the logs, and the last snapshot first among the heaps.
    fn rank_from(&mut self, first: usize) {
        self.ranking[first..].sort_by_cached_key(|&index| {
            let file = &self.files[index];
            let snapshot_rank = file.has(Data::Heap).then_some(Reverse(index));
            (snapshot_rank, file.is_worker(), isolate_rank(file))
        });
    }
}

/// Lowest for the main isolate. In Chromium that is the page's: the one that names scripts of its own.
fn isolate_rank(file: &File) -> Option<impl Ord + use<>> {
    let log = file.log.as_ref()?;
    Some((
        log.maps.is_empty(),
        !log.has_own_code(),
        Reverse(log.end_time),
    ))
}

/// By name.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.is_file());
    paths.sort();
    Ok(paths)
}
