//! Files in, a capture out.

mod argument;
mod assembly;
mod capture;
mod data;
mod file;
mod gaps;
mod gathering;
mod growing;
#[cfg(test)]
mod growth_tests;
mod joined_maps;
mod labels;
mod opening;
mod pace;
mod pairing;
mod provenance;
mod ranking;
mod reading;
mod recordings;
mod same_isolate;
mod samples;
mod series;
mod side_by_side;
mod slot;
#[cfg(test)]
mod tests;
mod text;
mod threads;
mod timing;
mod traces;
mod warnings;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

pub use argument::files_in;
pub use capture::{Capture, Loaded};
pub use data::Data;
pub use file::File;
pub use growing::{Completeness, Refresh, Update};
pub use joined_maps::JoinedMaps;
pub use recordings::seal;
pub use samples::SampledThread;
pub use series::Series;
pub use threads::Thread;
pub use warnings::{FileWarning, LATE_PROFILE};

use self::gathering::Gathering;
use self::pairing::Partners;
use crate::input::{Progress, Source};
use crate::source::{Scripts, SourceMap};

const UNUSED_SOURCE_MAP: &str = "the source map fits no script in this log, and was not used";

/// What to open.
#[derive(Clone, Default)]
pub struct Plan {
    pub sources: Vec<Source>,
    pub baseline: Vec<Source>,
    pub source_maps: Vec<PathBuf>,
    /// The files were found, not named, so they are ranked as those of a folder are.
    pub ranks_files: bool,
    /// Each snapshot keeps its graph, so that it can have rows of its own. They then form no series.
    pub keeps_snapshots_apart: bool,
    pub refresh: Refresh,
}

impl Plan {
    /// Reads the files. Analyses run when a table first needs them.
    pub fn read(&self, progress: &Arc<Progress>) -> Result<Loaded> {
        let capture = Gathering::of_sources(self)?.read(progress)?;
        let baseline = self.read_baseline(progress)?;
        Ok(self.pair(capture, baseline, &self.open_source_maps()?))
    }

    fn read_baseline(&self, progress: &Arc<Progress>) -> Result<Option<Arc<Capture>>> {
        if self.baseline.is_empty() {
            return Ok(None);
        }
        Ok(Some(Arc::new(
            Gathering::new(self, &self.baseline)?.read(progress)?,
        )))
    }

    fn open_source_maps(&self) -> Result<Vec<Arc<SourceMap>>> {
        let open =
            |path: &PathBuf| SourceMap::open(path).with_context(|| path.display().to_string());
        self.source_maps
            .iter()
            .map(|path| open(path).map(Arc::new))
            .collect()
    }

    fn pair(
        &self,
        mut capture: Capture,
        baseline: Option<Arc<Capture>>,
        source_maps: &[Arc<SourceMap>],
    ) -> Loaded {
        for map in source_maps {
            if !apply_source_map(map, std::iter::once(&capture).chain(baseline.as_deref())) {
                warn(&mut capture, 0, UNUSED_SOURCE_MAP);
            }
        }
        let partners = baseline
            .as_ref()
            .map(|baseline| Partners::between(&capture, baseline))
            .unwrap_or_default();
        for &(index, doubt) in &partners.doubts {
            warn(&mut capture, index, doubt);
        }
        if !self.keeps_snapshots_apart {
            for index in series::strangers(&capture, &partners) {
                warn(&mut capture, index, series::KEPT_APART);
            }
        }
        Loaded {
            capture: Arc::new(capture),
            baseline,
            partners: Arc::new(partners),
        }
    }

    /// The sources, with the files of each folder in its place.
    pub fn files(&self) -> Result<Vec<Source>> {
        let mut files = Vec::new();
        for argument in argument::Argument::all(&self.sources) {
            files.extend(argument.files(&mut Default::default())?);
        }
        Ok(files)
    }

    pub fn reads_stdin(&self) -> bool {
        self.all_sources()
            .any(|source| matches!(source, Source::Stdin))
    }

    pub fn reads_pipe(&self) -> bool {
        self.all_sources().any(Source::is_pipe)
    }

    fn all_sources(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().chain(&self.baseline)
    }
}

/// False if no script took the map.
fn apply_source_map<'a>(map: &Arc<SourceMap>, captures: impl Iterator<Item = &'a Capture>) -> bool {
    let mut is_used = false;
    for file in captures.flat_map(|capture| &capture.files) {
        let scripts: Scripts = file.all_scripts().cloned().collect();
        is_used |= scripts.apply_source_map(map);
    }
    is_used
}

fn warn(capture: &mut Capture, index: usize, cause: &'static str) {
    let file = Arc::get_mut(&mut capture.files[index])
        .expect("files are only shared once they are loaded");
    file.warnings.add(cause, 1);
}
