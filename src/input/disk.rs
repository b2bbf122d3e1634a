//! The files that a program's scripts and libraries name: on this machine, or as a recording has kept them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::local_files::{read_source_file, read_text};
use super::manifest::{Entry, Manifest, ManifestWriter};
use super::root::ProcessRoot;
use crate::base::{HashMap, HashSet};

/// The default is this machine's disk, with no recording.
#[derive(Clone, Default)]
pub struct Disk {
    manifest: Option<Arc<Manifest>>,
    access: Access,
    /// Given if the program's paths are those of a container.
    root: Option<Arc<ProcessRoot>>,
    /// The texts that a trace carries, by their scripts' names.
    carried: Arc<HashMap<String, String>>,
}

#[derive(Clone, Default)]
enum Access {
    #[default]
    Live,
    /// The same, and all that is read goes into the manifest.
    Copying(Arc<Mutex<Copier>>),
    /// The manifest's copies alone, so that nothing which has changed since can pass for what ran.
    Sealed,
}

struct Copier {
    writer: ManifestWriter,
    copied: HashSet<PathBuf>,
    failure: Option<anyhow::Error>,
}

impl Copier {
    fn new(writer: ManifestWriter) -> Arc<Mutex<Self>> {
        Arc::new(Mutex::new(Self {
            writer,
            copied: HashSet::new(),
            failure: None,
        }))
    }

    fn write(&mut self, entry: Entry<&str>) {
        if let Err(error) = self.writer.add(entry) {
            self.failure = Some(error);
        }
    }
}

impl Disk {
    /// For the file of that name in the manifest's folder.
    pub fn of_recording(manifest: &Arc<Manifest>, file_name: &str) -> Self {
        Self {
            manifest: Some(manifest.clone()),
            access: if manifest.covers(file_name) {
                Access::Sealed
            } else {
                Access::Live
            },
            ..Self::default()
        }
    }

    pub fn copying(manifest: Manifest, writer: ManifestWriter) -> Self {
        Self {
            manifest: Some(Arc::new(manifest)),
            access: Access::Copying(Copier::new(writer)),
            ..Self::default()
        }
    }

    /// For a recording that has only begun. `root` is the program's `/`, if that is not ours.
    pub fn copying_from(root: Option<&Path>, writer: ManifestWriter) -> io::Result<Self> {
        Ok(Self {
            manifest: None,
            access: Access::Copying(Copier::new(writer)),
            root: root.map(ProcessRoot::open).transpose()?.map(Arc::new),
            ..Self::default()
        })
    }

    pub fn with_scripts(&self, texts: HashMap<String, String>) -> Self {
        Self {
            carried: Arc::new(texts),
            ..self.clone()
        }
    }

    pub fn manifest(&self) -> Option<&Arc<Manifest>> {
        self.manifest.as_ref()
    }

    pub fn is_sealed(&self) -> bool {
        matches!(self.access, Access::Sealed)
    }

    /// A script can name any path, and may come from someone else. So a local file is only read if it is source.
    pub fn read_source(&self, path: &Path) -> Result<String> {
        let text = self.read(path, read_source_file)?;
        self.keep_file(path, &text);
        Ok(text)
    }

    /// A recording keeps an empty text for a file that fails `is_valid`, so that it is still reported as broken.
    pub fn read_source_map(&self, path: &Path, is_valid: fn(&str) -> bool) -> Result<String> {
        let text = self.read(path, read_text)?;
        if matches!(self.access, Access::Copying(_)) {
            self.keep_file(path, if is_valid(&text) { &text } else { "" });
        }
        Ok(text)
    }

    fn read(&self, path: &Path, read_local: fn(&Path) -> Result<String>) -> Result<String> {
        if let Some(manifest) = self.sealed_manifest() {
            let extent = manifest
                .files
                .get(path)
                .ok_or(io::Error::from(io::ErrorKind::NotFound))?;
            return manifest.text_at(*extent);
        }
        match &self.root {
            Some(root) => root.with_path(path, read_local),
            None => read_local(path),
        }
    }

    /// While copying. The first text that is given for a path stays.
    pub fn keep_file(&self, path: &Path, text: &str) {
        // JSON cannot name a path that is no Unicode, and neither can a script.
        if let Some(mut copier) = self.copier()
            && path.to_str().is_some()
            && copier.copied.insert(path.to_owned())
        {
            copier.write(Entry::File {
                path: path.to_owned(),
                text,
            });
        }
    }

    /// While copying.
    pub fn keep_script(&self, name: &str, text: &str) {
        if let Some(mut copier) = self.copier() {
            copier.write(Entry::Script {
                name: name.to_owned(),
                text,
            });
        }
    }

    pub fn has_script(&self, name: &str) -> bool {
        self.carried.contains_key(name)
            || self
                .manifest
                .as_ref()
                .is_some_and(|manifest| manifest.scripts.contains_key(name))
    }

    /// The text that ran under this name, where a loader compiled it and V8's file does not hold it.
    pub fn script(&self, name: &str) -> Option<String> {
        if let Some(text) = self.carried.get(name) {
            return Some(text.clone());
        }
        let manifest = self.manifest.as_ref()?;
        manifest.text_at(*manifest.scripts.get(name)?).ok()
    }

    /// The function at an offset into a library, as the recording has kept it.
    pub fn symbol(&self, library: &Path, offset: u64) -> Option<&str> {
        Some(self.sealed_manifest()?.symbols.get(library)?.get(&offset)?)
    }

    pub fn keep_symbols(&self, library: &Path, names: impl Iterator<Item = (u64, String)>) {
        if let Some(mut copier) = self.copier() {
            copier.write(Entry::Symbols {
                library: library.to_owned(),
                names: names.collect(),
            });
        }
    }

    /// From now on these files of the recording use the copies.
    pub fn seal(&self, files: Vec<String>) -> Result<()> {
        let Some(mut copier) = self.copier() else {
            return Ok(());
        };
        match copier.failure.take() {
            Some(failure) => Err(failure),
            None => copier.writer.add(Entry::End { files }),
        }
    }

    /// Where Deno keeps what it has compiled.
    pub fn deno_dir(&self) -> Option<PathBuf> {
        if let Some(manifest) = &self.manifest {
            return manifest.header.deno_dir.clone();
        }
        let variable = |name| std::env::var_os(name).map(PathBuf::from);
        let caches =
            variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let folder = variable("DENO_DIR").or_else(|| Some(caches?.join("deno")))?;
        std::path::absolute(folder).ok()
    }

    fn sealed_manifest(&self) -> Option<&Manifest> {
        match self.access {
            Access::Sealed => self.manifest.as_deref(),
            _ => None,
        }
    }

    fn copier(&self) -> Option<MutexGuard<'_, Copier>> {
        match &self.access {
            Access::Copying(copier) => Some(copier.lock().unwrap_or_else(PoisonError::into_inner)),
            _ => None,
        }
    }
}
