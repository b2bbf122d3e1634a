//! The manifests of the folders that files are in, and finishing a recording.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::files_in;
use super::slot::{FileSlot, ReadingTools};
use crate::base::text::file_name;
use crate::input::{Disk, FileStamp, Manifest, ManifestWriter, Source, Spool};

#[derive(Clone)]
pub struct Recording {
    /// Of the manifest.
    pub path: PathBuf,
    pub manifest: Arc<Manifest>,
    stamp: Option<FileStamp>,
}

/// Each is read once, whether its folder or a file in it was named.
#[derive(Default)]
pub struct Recordings(pub Vec<Recording>);

impl Recordings {
    pub fn in_folder(&mut self, folder: &Path) -> Result<Option<Arc<Manifest>>> {
        let Some(path) = Manifest::path_in(folder) else {
            return Ok(None);
        };
        self.read_once(&Source::Path(path)).map(Some)
    }

    pub fn read_once(&mut self, source: &Source) -> Result<Arc<Manifest>> {
        let path = PathBuf::from(source.name());
        if let Some(known) = self.0.iter().find(|known| known.path == path) {
            return Ok(known.manifest.clone());
        }
        let stamp = source.stamp();
        let manifest = Arc::new(Manifest::read(source).with_context(|| source.name())?);
        self.0.push(Recording {
            path,
            manifest: manifest.clone(),
            stamp,
        });
        Ok(manifest)
    }

    pub fn beside(&mut self, source: &Source) -> Result<Option<Arc<Manifest>>> {
        match source {
            Source::Path(path) => self.in_folder(path.parent().unwrap_or(path)),
            Source::Archived(member) => {
                let folder = Path::new(&member.name).parent();
                let recording = self.0.iter().find(|known| known.path.parent() == folder);
                Ok(recording.map(|recording| recording.manifest.clone()))
            }
            Source::Stdin | Source::Memory { .. } => Ok(None),
        }
    }

    /// What the scripts of that file read through.
    pub fn disk_for(&mut self, source: &Source) -> Result<Disk> {
        Ok(match self.beside(source)? {
            Some(manifest) => Disk::of_recording(&manifest, file_name(&source.name())),
            None => Disk::default(),
        })
    }

    /// They are read again when they are next needed. True if there was one.
    pub fn forget_changed(&mut self) -> bool {
        let count = self.0.len();
        self.0
            .retain(|known| known.stamp == FileStamp::of(&known.path));
        self.0.len() < count
    }
}

/// Copies into the manifest all that the folder's files need of this machine: sources, source maps and native names.
pub fn seal(folder: &Path) -> Result<()> {
    let manifest = Manifest::read(&Source::Path(ManifestWriter::path_in(folder)))?;
    let tools = ReadingTools {
        disk: Disk::copying(manifest, ManifestWriter::open(folder)?),
        spool: &Spool::default(),
        progress: &Arc::default(),
        follows: false,
    };
    let mut names = Vec::new();
    for path in files_in(folder)? {
        names.push(
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
        );
        // One that cannot be read needs nothing, and is a warning when the recording is opened.
        let mut slot = FileSlot::new(Source::Path(path), 0);
        slot.advance(None, &tools);
        if let Some(file) = slot.file_mut() {
            for script in file.all_scripts() {
                script.visit_files();
            }
        }
    }
    tools.disk.seal(names)
}
