//! From what each file gave to one capture.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, bail};

use super::ranking::rank;
use super::reading::{PooledReaders, Reading};
use super::recordings::Recording;
use super::slot::{Failure, FailureKind, Outcome};
use super::warnings::why_nothing_was_recorded;
use super::{Capture, File, FileWarning, labels, series};
use crate::base::text::{file_name, list_some};
use crate::input::Manifest;

const BROKEN_SNAPSHOT: &str = "the snapshot is cut short or damaged, and was left out; its process may have been killed while writing it, as test runners do to their workers";
const STRANGERS_NAMED: usize = 3;

pub struct GatheredFile {
    pub name: String,
    pub manifest: Option<Arc<Manifest>>,
    pub outcome: Outcome,
}

#[derive(Default)]
pub struct CaptureBuilder {
    files: Vec<File>,
    /// How many of `files` only stand in for a broken snapshot.
    stand_ins: usize,
    statistics: PooledReaders,
    left_out: Vec<FileWarning>,
    ranking: Vec<usize>,
    /// Why the first file that was left out could not be read.
    first_failure: Option<anyhow::Error>,
}

impl CaptureBuilder {
    pub fn add_file(&mut self, gathered: GatheredFile) {
        let GatheredFile {
            name,
            manifest,
            outcome,
        } = gathered;
        let file = match outcome {
            Ok(reading) => {
                let Reading { file, statistics } = *reading;
                self.statistics.append(statistics);
                file
            }
            Err(failure) if failure.kind == FailureKind::BrokenSnapshot => {
                self.stand_in(name, &failure)
            }
            Err(failure) => return self.leave_out(name, &failure.message),
        };
        self.ranking.push(self.files.len());
        self.files.push(File { manifest, ..file });
    }

    /// A process that dies while it writes a snapshot leaves it cut short, and the others are worth reading still.
    fn stand_in(&mut self, name: String, failure: &Failure) -> File {
        self.first_failure.get_or_insert(failure.of_file(&name));
        let mut file = File {
            name,
            contents: failure.message.clone(),
            ..File::default()
        };
        file.warnings.add(BROKEN_SNAPSHOT, 1);
        self.stand_ins += 1;
        file
    }

    pub fn leave_out(&mut self, name: String, cause: &str) {
        self.first_failure.get_or_insert(anyhow!("{name}: {cause}"));
        self.left_out
            .push(FileWarning::new(name, format!("left out: {cause}"), 1));
    }

    pub fn note_repetition(&mut self, name: String) {
        let cause = "it was named twice, and is read once".to_owned();
        self.left_out.push(FileWarning::new(name, cause, 1));
    }

    /// A file that cannot be read is a warning, unless no other can be either.
    pub fn add_folder(
        &mut self,
        name: String,
        manifest: Option<&Manifest>,
        files: Vec<GatheredFile>,
    ) -> Result<()> {
        let first = self.files.len();
        self.note_missing_samples(&name, manifest, &files);
        let mut strangers = Vec::new();
        let mut first_failure = None;
        for file in files {
            match &file.outcome {
                Err(failure) if failure.kind == FailureKind::Stranger => {
                    strangers.push(file_name(&file.name).to_owned());
                    continue;
                }
                Err(failure) => {
                    first_failure.get_or_insert(failure.of_file(&file.name));
                }
                Ok(_) => {}
            }
            self.add_file(file);
        }
        if self.files.len() == first {
            match (first_failure, manifest) {
                (Some(failure), _) => return Err(failure),
                (None, Some(manifest)) => bail!("{name}: {}", why_nothing_was_recorded(manifest)),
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
        rank(&mut self.ranking[first..], &self.files);
        Ok(())
    }

    fn note_missing_samples(
        &mut self,
        folder: &str,
        manifest: Option<&Manifest>,
        files: &[GatheredFile],
    ) {
        let stated = manifest
            .iter()
            .flat_map(|manifest| &manifest.samples)
            .flat_map(|sample| &sample.files);
        let is_missing = |name: &&String| {
            !files
                .iter()
                .any(|file| file_name(&file.name).starts_with(*name))
        };
        let missing: Vec<_> = stated.filter(is_missing).collect();
        if !missing.is_empty() {
            let cause = format!(
                "files of the recording are missing, and the rest is judged: {}",
                list_some(&missing, STRANGERS_NAMED)
            );
            self.left_out.push(FileWarning::new(
                folder.to_owned(),
                cause,
                missing.len() as u64,
            ));
        }
    }

    pub fn join_lone_snapshots(&mut self) {
        series::join_lone_snapshots(&mut self.files);
    }

    pub fn rank_all(&mut self) {
        rank(&mut self.ranking, &self.files);
    }

    pub fn finish(mut self, recordings: Vec<Recording>) -> Result<Capture> {
        if self.stand_ins == self.files.len() {
            let only_manifests = || anyhow!("name the recording's folder, and not its manifest");
            return Err(self.first_failure.unwrap_or_else(only_manifests));
        }
        labels::label_all(&mut self.files);
        Ok(Capture {
            joined_maps: self.files.iter().map(|_| OnceLock::new()).collect(),
            files: self.files.into_iter().map(Arc::new).collect(),
            gc: Arc::new(self.statistics.gc.finish()),
            counters: Arc::new(self.statistics.counters.finish()),
            ranking: self.ranking,
            clean_profiles: OnceLock::new(),
            recordings,
            left_out: self.left_out,
            warnings: OnceLock::new(),
        })
    }
}
