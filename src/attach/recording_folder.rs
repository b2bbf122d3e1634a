//! The recording's folder. It is whole after every sample, so it can be opened at any time and outlasts a kill.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::SampleKind;
use super::inspector::Isolate;
use super::program::Program;
use crate::base::HashMap;
use crate::input::{Disk, ManifestWriter, Process, UNFINISHED_ENDING};
use crate::record::claim_folder;

/// A folder that got no sample is removed again when this is dropped.
pub struct RecordingFolder {
    folder: PathBuf,
    is_folder_ours: bool,
    pid: u32,
    /// Copies into the manifest whatever is read through it.
    pub disk: Disk,
    /// The hash of the text that the manifest has for each script's URL.
    pub script_hashes: HashMap<String, String>,
    sample_counts: HashMap<SampleKind, usize>,
    files: Vec<String>,
}

/// A file that no reader sees until it is committed. Dropping it deletes it.
pub struct Draft {
    writer: BufWriter<File>,
    path: PathBuf,
    final_name: String,
}

impl RecordingFolder {
    pub fn claim(output: Option<&Path>) -> Result<Self> {
        Ok(Self {
            is_folder_ours: !output.is_some_and(Path::exists),
            folder: claim_folder(output)?,
            pid: 0,
            disk: Disk::default(),
            script_hashes: HashMap::new(),
            sample_counts: HashMap::new(),
            files: Vec::new(),
        })
    }

    /// `root` is where the program's own `/` is, if it runs in a container.
    pub fn begin(&mut self, program: &Program, root: Option<PathBuf>) -> Result<()> {
        self.pid = program.pid;
        let writer = ManifestWriter::open(&self.folder).with_context(|| self.cannot_write())?;
        let process = Process {
            pid: program.pid,
            arguments: program.arguments.clone(),
        };
        writer.begin_attached(process, Disk::default().deno_dir())?;
        self.disk = Disk::copying_from(root.as_deref(), writer)?;
        Ok(())
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn has_samples(&self) -> bool {
        !self.files.is_empty()
    }

    /// Counts from 1. All the threads of one sample share its number.
    pub fn next_number(&mut self, kind: SampleKind) -> usize {
        let count = self.sample_counts.entry(kind).or_default();
        *count += 1;
        *count
    }

    /// `load/file_names.rs` reads these names.
    pub fn name(&self, kind: SampleKind, number: usize, isolate: Isolate) -> String {
        let pid = self.pid;
        let worker = match isolate {
            Isolate::Main => String::new(),
            Isolate::Worker(worker) => format!("-worker{worker}"),
        };
        match kind {
            SampleKind::Profile => format!("cpu-{pid}-{number:03}{worker}.cpuprofile"),
            SampleKind::Allocations => format!("allocations-{pid}-{number:03}{worker}.heapprofile"),
            SampleKind::Snapshot => format!("heap-{pid}-{number:03}{worker}.heapsnapshot"),
            // One file, since the collections of two files would be taken for two processes.
            SampleKind::ObjectStats => format!("gc-{pid}.json"),
        }
    }

    pub fn draft(&self, name: String) -> Result<Draft> {
        let path = self.folder.join(format!("{name}{UNFINISHED_ENDING}"));
        let file = File::create(&path).with_context(|| self.cannot_write())?;
        Ok(Draft {
            writer: BufWriter::new(file),
            path,
            final_name: name,
        })
    }

    /// It replaces an earlier file of its name. Returns its path.
    pub fn commit(&mut self, mut draft: Draft) -> Result<PathBuf> {
        draft.flush().with_context(|| self.cannot_write())?;
        if !self.files.contains(&draft.final_name) {
            self.files.push(draft.final_name.clone());
            self.disk
                .seal(self.files.clone())
                .with_context(|| self.cannot_write())?;
        }
        let path = self.folder.join(&draft.final_name);
        std::fs::rename(&draft.path, &path).with_context(|| self.cannot_write())?;
        Ok(path)
    }

    pub fn save(&mut self, name: String, bytes: &[u8]) -> Result<PathBuf> {
        let mut draft = self.draft(name)?;
        draft
            .write_all(bytes)
            .with_context(|| self.cannot_write())?;
        self.commit(draft)
    }

    pub fn cannot_write(&self) -> String {
        format!(
            "cannot write to {}; name another folder with --output",
            self.folder.display()
        )
    }
}

impl Drop for RecordingFolder {
    fn drop(&mut self) {
        if self.has_samples() {
            return;
        }
        std::fs::remove_file(ManifestWriter::path_in(&self.folder)).ok();
        if self.is_folder_ours {
            std::fs::remove_dir(&self.folder).ok();
        }
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        std::fs::remove_file(&self.path).ok();
    }
}
