//! Files in, a capture out.

mod capture;
mod file;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

pub use capture::{Capture, FileInfo, Loaded};

use self::file::Readers;
use crate::input::{Progress, Source, Unreadable};
use crate::v8log::{Log, SourceMap};

const OTHER_PROCESS: &str = "the baseline seems to be from another process, so object ids do not match; compare two snapshots of one run";
const UNUSED_SOURCE_MAP: &str = "the source map fits no script in this log, and was not used";

/// What to open.
#[derive(Clone, Default)]
pub struct Plan {
    pub sources: Vec<Source>,
    pub baseline: Vec<Source>,
    pub source_maps: Vec<PathBuf>,
    /// The files were found, not named, so the main isolate is put first as it is in a folder.
    pub ranks_logs: bool,
}

impl Plan {
    /// Reads the files. Analyses run when a table first needs them.
    pub fn read(&self, progress: &Arc<Progress>) -> Result<Loaded> {
        let mut capture = read_all(&self.sources, progress)?;
        if self.ranks_logs {
            put_main_isolate_first(&mut capture.logs);
        }
        let baseline = (!self.baseline.is_empty())
            .then(|| read_all(&self.baseline, progress))
            .transpose()?;
        for path in &self.source_maps {
            let map = Arc::new(SourceMap::read(path).with_context(|| path.display().to_string())?);
            let logs = capture
                .logs
                .iter()
                .chain(baseline.iter().flat_map(|baseline| &baseline.logs));
            if logs.filter(|log| log.apply_source_map(&map)).count() == 0 {
                capture.files[0].warnings.add(UNUSED_SOURCE_MAP, 1);
            }
        }
        if let Some(old) = baseline
            .as_ref()
            .and_then(|baseline| baseline.heaps.first())
        {
            for heap in capture
                .heaps
                .iter()
                .filter(|heap| !heap.graph.is_dart && !heap.seems_same_process_as(old))
            {
                capture
                    .files
                    .iter_mut()
                    .filter(|file| file.name == heap.file)
                    .for_each(|file| file.warnings.add(OTHER_PROCESS, 1));
            }
        }
        Ok(Loaded {
            capture: Arc::new(capture),
            baseline: baseline.map(Arc::new),
        })
    }

    /// Also runs every analysis, so that no screen has to wait for one.
    pub fn read_and_analyse(&self, progress: &Arc<Progress>) -> Result<Loaded> {
        let loaded = self.read(progress)?;
        for log in loaded.captures().flat_map(|capture| &capture.logs) {
            progress.stage("Reading source maps")?;
            log.find_source_maps();
            progress.stage("Building the map tree")?;
            log.root_names();
            progress.stage("Looking for findings")?;
            log.findings()?;
        }
        loaded
            .capture
            .heaps
            .iter()
            .try_for_each(|heap| heap.analyse(progress))?;
        Ok(loaded)
    }

    pub fn reads_stdin(&self) -> bool {
        self.sources
            .iter()
            .chain(&self.baseline)
            .any(|source| matches!(source, Source::Stdin))
    }
}

fn read_all(sources: &[Source], progress: &Arc<Progress>) -> Result<Capture> {
    let mut readers = Readers::default();
    for source in sources {
        match source {
            Source::Path(folder) if folder.is_dir() => read_folder(folder, &mut readers, progress)?,
            _ => readers
                .read(source, progress)
                .with_context(|| source.name())?,
        }
    }
    Ok(readers.finish())
}

/// Files that are nothing of V8's are passed over. The main isolate and the last snapshot come first.
fn read_folder(folder: &Path, readers: &mut Readers, progress: &Arc<Progress>) -> Result<()> {
    let (files, logs, heaps) = (readers.files.len(), readers.logs.len(), readers.heaps.len());
    for path in files_in(folder).with_context(|| folder.display().to_string())? {
        let source = Source::Path(path);
        if let Err(error) = readers.read(&source, progress) {
            ensure!(error.is::<Unreadable>(), "{}: {error:#}", source.name());
        }
    }
    ensure!(
        readers.files.len() > files,
        "{}: the folder holds no file that V8 wrote",
        folder.display()
    );
    put_main_isolate_first(&mut readers.logs[logs..]);
    readers.heaps[heaps..].reverse();
    Ok(())
}

/// In Chromium that is the page's: the one that names scripts of its own.
fn put_main_isolate_first(logs: &mut [Arc<Log>]) {
    logs.sort_by_cached_key(|log| {
        (
            log.is_worker(),
            log.maps.is_empty(),
            !log.has_own_code(),
            std::cmp::Reverse(log.end_time),
        )
    });
}

/// By name.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = folder
        .read_dir()?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.is_file());
    paths.sort();
    Ok(paths)
}
