//! Reading files and folders into one capture.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail, ensure};

use super::readers::{BrokenSnapshot, Readers};
use super::recordings::Recordings;
use super::warnings::why_nothing_was_recorded;
use super::{Capture, File, FileWarning, Plan, labels, series};
use crate::base::text::{file_name, list_some};
use crate::input::{Disk, Manifest, Progress, Source, Unreadable};
use crate::source::{Scope, Script};

const BROKEN_SNAPSHOT: &str = "the snapshot is cut short or damaged, and was left out; its process may have been killed while writing it, as test runners do to their workers";
const STRANGERS_NAMED: usize = 3;

#[derive(Default)]
pub struct Gathering {
    readers: Readers,
    recordings: Recordings,
    files: Vec<File>,
    left_out: Vec<FileWarning>,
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
                // `v8scope FOLDER/*` names it along with the files that it is for.
                Source::Path(path) if Manifest::is_named(path) && sources.len() > 1 => {}
                _ => self
                    .read_file(source, self.forms_series, progress)
                    .with_context(|| source.name())?,
            }
        }
        ensure!(
            !self.files.is_empty(),
            "name the recording's folder, and not its manifest"
        );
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
        labels::label_all(&mut self.files);
        Ok(Capture {
            files: self.files.into_iter().map(Arc::new).collect(),
            gc: Arc::new(self.readers.gc.finish()),
            counters: Arc::new(self.readers.counters.finish()),
            ranking: self.ranking,
            clean_profiles: OnceLock::new(),
            recordings: self.recordings.0,
            left_out: self.left_out,
            warnings: OnceLock::new(),
        })
    }

    /// A process that dies while it writes a snapshot leaves it cut short, and the others are worth reading still.
    fn read_file(
        &mut self,
        source: &Source,
        survives_broken_snapshot: bool,
        progress: &Arc<Progress>,
    ) -> Result<()> {
        let manifest = self.recordings.beside(source)?;
        let disk = match &manifest {
            Some(manifest) => Disk::of_recording(manifest, file_name(&source.name())),
            None => Disk::default(),
        };
        let file = match self.readers.read(source, &disk, progress) {
            Err(error) if survives_broken_snapshot && is_of_broken_snapshot(&error, source) => {
                self.stand_in(source, error)
            }
            file => file?,
        };
        self.ranking.push(self.files.len());
        self.files.push(File { manifest, ..file });
        if self.forms_series {
            series::join_last(&mut self.files);
        }
        Ok(())
    }

    fn stand_in(&mut self, source: &Source, error: anyhow::Error) -> File {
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

    /// A file that cannot be read is a warning, unless no other can be either.
    fn read_folder(&mut self, folder: &Path, progress: &Arc<Progress>) -> Result<()> {
        let name = folder.display().to_string();
        let manifest = self.recordings.in_folder(folder)?;
        let first = self.files.len();
        let mut strangers = Vec::new();
        let mut first_failure = None;
        for path in files_in(folder).context(name.clone())? {
            let source = Source::Path(path);
            match self.read_file(&source, true, progress) {
                Ok(()) => {}
                Err(error) if progress.is_cancelled() => return Err(error),
                Err(error) if error.is::<Unreadable>() => {
                    strangers.push(file_name(&source.name()).to_owned())
                }
                Err(error) => {
                    self.left_out.push(FileWarning::new(
                        source.name(),
                        format!("left out: {error:#}"),
                        1,
                    ));
                    first_failure.get_or_insert(error.context(source.name()));
                }
            }
        }
        if self.files.len() == first {
            match (first_failure, manifest) {
                (Some(failure), _) => return Err(failure),
                (None, Some(manifest)) => bail!("{name}: {}", why_nothing_was_recorded(&manifest)),
                (None, None) => bail!("{name}: the folder holds no file that V8 wrote"),
            }
        }
        if !strangers.is_empty() {
            let cause = format!(
                "empty or nothing of V8's, left out: {}",
                list_some(&strangers, STRANGERS_NAMED)
            );
            self.left_out
                .push(FileWarning::new(name, cause, strangers.len() as u64));
        }
        self.rank_from(first);
        Ok(())
    }

    /// Puts first the thread that ran the user's code, and among the heaps the last snapshot.
    fn rank_from(&mut self, first: usize) {
        if self.ranking.len() - first < 2 {
            return;
        }
        self.ranking[first..].sort_by_cached_key(|&index| {
            let file = &self.files[index];
            let is_bystander = !file.ran_own_code();
            let snapshot_rank = file.heap.as_ref().map(|heap| {
                // Among a recording's tools, the largest is the likeliest to have run the tests.
                let size_of_tool =
                    (is_bystander && file.manifest.is_some()).then(|| heap.graph.node_count());
                (
                    is_bystander,
                    heap.is_of_worker(),
                    Reverse(size_of_tool),
                    Reverse(index),
                )
            });
            let has_no_maps = file.log.as_ref().map(|log| log.maps.is_empty());
            // In a recording the main thread may be no more than a launcher.
            let own_work = file.manifest.is_some().then(|| own_work(file));
            (
                snapshot_rank,
                is_bystander,
                has_no_maps,
                Reverse(own_work),
                file.is_worker(),
                isolate_rank(file),
            )
        });
    }
}

/// The ticks in and below the user's functions, and then the number of those.
fn own_work(file: &File) -> (usize, usize) {
    let ticks = file
        .profile
        .iter()
        .flat_map(|profile| profile.payers(Scope::App))
        .flatten();
    let functions = file.log.iter().flat_map(|log| log.functions.iter());
    (
        ticks.count(),
        functions
            .filter(|function| {
                function
                    .start
                    .script
                    .as_ref()
                    .is_some_and(Script::is_own_file)
            })
            .count(),
    )
}

/// One that was cut within its first bytes can only be told by its name.
fn is_of_broken_snapshot(error: &anyhow::Error, source: &Source) -> bool {
    error.is::<BrokenSnapshot>()
        || error.is::<Unreadable>() && source.name().ends_with(".heapsnapshot")
}

/// Lowest for the main isolate. In Chromium that is the page's: the one that names scripts of its own.
fn isolate_rank(file: &File) -> Option<impl Ord + use<>> {
    let log = file.log.as_ref()?;
    Some((!log.has_own_code(), Reverse(log.end_time)))
}

/// By name, and without a manifest.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.is_file() && !Manifest::is_named(path));
    paths.sort();
    Ok(paths)
}
