//! The manifests of the folders that files are in, and finishing a recording.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::files_in;
use super::readers::Readers;
use crate::input::{Disk, Manifest, ManifestWriter, Source};

pub struct Recording {
    /// Of the manifest.
    pub path: PathBuf,
    pub manifest: Arc<Manifest>,
}

/// Each is read once, whether its folder or a file in it was named.
#[derive(Default)]
pub struct Recordings(pub Vec<Recording>);

impl Recordings {
    pub fn in_folder(&mut self, folder: &Path) -> Result<Option<Arc<Manifest>>> {
        let Some(path) = Manifest::path_in(folder) else {
            return Ok(None);
        };
        if let Some(known) = self.0.iter().find(|known| known.path == path) {
            return Ok(Some(known.manifest.clone()));
        }
        let manifest = Arc::new(Manifest::read(&path).with_context(|| path.display().to_string())?);
        self.0.push(Recording {
            path,
            manifest: manifest.clone(),
        });
        Ok(Some(manifest))
    }

    pub fn beside(&mut self, source: &Source) -> Result<Option<Arc<Manifest>>> {
        match source {
            Source::Path(path) => self.in_folder(path.parent().unwrap_or(path)),
            Source::Stdin | Source::Memory { .. } => Ok(None),
        }
    }
}

/// Copies into the manifest all that the folder's files need of this machine: sources, source maps and native names.
pub fn seal(folder: &Path) -> Result<()> {
    let manifest = Manifest::read(&ManifestWriter::path_in(folder))?;
    let disk = Disk::copying(manifest, ManifestWriter::open(folder)?);
    let mut names = Vec::new();
    for path in files_in(folder)? {
        names.push(
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
        );
        // One that cannot be read needs nothing, and is a warning when the recording is opened.
        if let Ok(file) = Readers::default().read(&Source::Path(path), &disk, &Arc::default()) {
            for script in file.all_scripts() {
                script.visit_files();
            }
        }
    }
    disk.seal(names)
}
