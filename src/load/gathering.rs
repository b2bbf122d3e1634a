//! Reading files and folders into one capture.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};

use super::readers::{BrokenSnapshot, Readers};
use super::{Capture, File, Plan, series};
use crate::input::{Progress, Source, Unreadable};

const BROKEN_SNAPSHOT: &str = "the snapshot is cut short or damaged, and was left out";

#[derive(Default)]
pub struct Gathering {
    readers: Readers,
    files: Vec<File>,
    ranking: Vec<usize>,
    forms_series: bool,
    /// Why the first snapshot that was left out could not be read.
    first_failure: Option<anyhow::Error>,
}

impl Gathering {
    pub fn new(plan: &Plan) -> Self {
        Self {
            forms_series: !plan.keeps_snapshots_apart,
            ..Self::default()
        }
    }

    pub fn read(
        mut self,
        sources: &[Source],
        ranks_files: bool,
        progress: &Arc<Progress>,
    ) -> Result<Capture> {
        for source in sources {
            match source {
                Source::Path(folder) if folder.is_dir() => self.read_folder(folder, progress)?,
                _ => self
                    .read_file(source, self.forms_series, progress)
                    .with_context(|| source.name())?,
            }
        }
        if let Some(failure) = self.first_failure.take()
            && self
                .files
                .iter()
                .all(|file| file.warnings.has(BROKEN_SNAPSHOT))
        {
            return Err(failure);
        }
        if self.forms_series {
            series::join_lone_snapshots(&mut self.files);
        }
        if ranks_files {
            self.rank_from(0);
        }
        Ok(Capture {
            files: self.files.into_iter().map(Arc::new).collect(),
            gc: Arc::new(self.readers.gc.finish()),
            counters: Arc::new(self.readers.counters.finish()),
            ranking: self.ranking,
            clean_profiles: OnceLock::new(),
        })
    }

    /// A process that dies while it writes a snapshot leaves it cut short, and the others are worth reading still.
    fn read_file(
        &mut self,
        source: &Source,
        survives_broken_snapshot: bool,
        progress: &Arc<Progress>,
    ) -> Result<()> {
        let file = match self.readers.read(source, progress) {
            Err(error) if survives_broken_snapshot && is_of_broken_snapshot(&error, source) => {
                self.left_out(source, error)
            }
            file => file?,
        };
        self.ranking.push(self.files.len());
        self.files.push(file);
        if self.forms_series {
            series::join_last(&mut self.files);
        }
        Ok(())
    }

    fn left_out(&mut self, source: &Source, error: anyhow::Error) -> File {
        let mut file = File {
            name: source.name(),
            contents: format!("{error:#}"),
            ..File::default()
        };
        file.warnings.add(BROKEN_SNAPSHOT, 1);
        self.first_failure
            .get_or_insert(error.context(source.name()));
        file
    }

    /// Files that are nothing of V8's are passed over.
    fn read_folder(&mut self, folder: &Path, progress: &Arc<Progress>) -> Result<()> {
        let first = self.files.len();
        for path in files_in(folder).with_context(|| folder.display().to_string())? {
            let source = Source::Path(path);
            if let Err(error) = self.read_file(&source, true, progress) {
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
            let snapshot_rank = file
                .heap
                .as_ref()
                .map(|heap| (heap.is_of_worker(), Reverse(index)));
            (snapshot_rank, file.is_worker(), isolate_rank(file))
        });
    }
}

/// One that was cut within its first bytes can only be told by its name.
fn is_of_broken_snapshot(error: &anyhow::Error, source: &Source) -> bool {
    error.is::<BrokenSnapshot>()
        || error.is::<Unreadable>() && source.name().ends_with(".heapsnapshot")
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
