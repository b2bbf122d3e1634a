//! Files in, a capture out.

mod capture;
mod data;
mod file;
mod gathering;
mod labels;
mod pairing;
mod readers;
mod recordings;
mod series;
#[cfg(test)]
mod tests;
mod threads;
mod traces;
mod warnings;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

pub use capture::{Capture, Loaded};
pub use data::Data;
pub use file::File;
pub use gathering::files_in;
pub use recordings::seal;
pub use series::Series;
pub use threads::{Thread, Threads};
pub use warnings::FileWarning;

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
}

impl Plan {
    /// Reads the files. Analyses run when a table first needs them.
    pub fn read(&self, progress: &Arc<Progress>) -> Result<Loaded> {
        let mut capture = Gathering::new(self).read(&self.sources, self.ranks_files, progress)?;
        let mut baseline = None;
        if !self.baseline.is_empty() {
            baseline = Some(Gathering::new(self).read(&self.baseline, false, progress)?);
        }
        for path in &self.source_maps {
            let map = SourceMap::open(path).with_context(|| path.display().to_string())?;
            if !apply_source_map(&Arc::new(map), std::iter::once(&capture).chain(&baseline)) {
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
        Ok(Loaded {
            capture: Arc::new(capture),
            baseline: baseline.map(Arc::new),
            partners: Arc::new(partners),
        })
    }

    pub fn reads_stdin(&self) -> bool {
        self.sources
            .iter()
            .chain(&self.baseline)
            .any(|source| matches!(source, Source::Stdin))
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
