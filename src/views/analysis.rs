//! The loaded files together with what is worked out across them.

use std::sync::Arc;

use anyhow::Result;

use crate::findings::Findings;
use crate::input::Progress;
use crate::load::Loaded;

pub struct Analysis {
    pub loaded: Loaded,
    pub findings: Findings,
}

impl Analysis {
    /// Each analysis runs when a table first needs it.
    pub fn lazy(loaded: Loaded) -> Arc<Self> {
        Arc::new(Self {
            findings: Findings::new(&loaded),
            loaded,
        })
    }

    /// A table that needs these before they are done waits for them on its worker.
    pub fn index_heaps_meanwhile(&self) {
        let heaps: Vec<_> = self
            .loaded
            .capture
            .files
            .iter()
            .filter_map(|file| file.heap.clone())
            .collect();
        if !heaps.is_empty() {
            std::thread::spawn(move || heaps.iter().for_each(|heap| heap.analyse()));
        }
    }

    /// Runs every analysis now, but for a snapshot's dominators and retainers, which the Overview does not need.
    pub fn for_first_screen(loaded: Loaded, progress: &Progress) -> Result<Arc<Self>> {
        let analysis = Self::lazy(loaded);
        for file in analysis.loaded.files() {
            if let Some(scripts) = file.scripts() {
                progress.stage("Reading source maps")?;
                scripts.find_source_maps();
            }
            if let Some(log) = &file.log {
                progress.stage("Building the map tree")?;
                log.start_details();
                progress.stage("Looking for findings")?;
                analysis.findings.all_in(file)?;
            }
        }
        progress.stage("Looking for leaks")?;
        analysis.findings.leaks();
        progress.stage("Comparing scripts with their files")?;
        analysis.loaded.warnings().count();
        Ok(analysis)
    }
}
