//! The recording's folder. It is whole after every sample, so it can be opened at any time and outlasts a kill.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::SampleKind;
use super::inspector::TargetThread;
use super::program::Program;
use crate::base::units::bytes;
use crate::base::{HashMap, private};
use crate::input::{
    Disk, Header, LoopRecord, ManifestWriter, OutputKind, Process, Provenance, SampleRecord,
    UNFINISHED_ENDING,
};
use crate::record::{claim_folder, disk_reserve, free_bytes, remove_unused_folder};

/// A folder that got no sample is removed again when this is dropped.
pub struct RecordingFolder {
    folder: PathBuf,
    is_folder_ours: bool,
    /// What is left free on its disk.
    reserve: u64,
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
    name: SampleName,
}

pub struct SampleName {
    pub file_name: String,
    provenance: Provenance,
}

impl SampleName {
    pub fn started_at(mut self, time: Option<u64>) -> Self {
        self.provenance.started = time;
        self
    }
}

impl RecordingFolder {
    pub fn claim(output: Option<&Path>) -> Result<Self> {
        let is_folder_ours = !output.is_some_and(Path::exists);
        let folder = claim_folder(output)?;
        Ok(Self {
            is_folder_ours,
            reserve: free_bytes(&folder).map_or(0, disk_reserve),
            folder,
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
        writer.begin(Header {
            command: program.arguments.clone(),
            deno_dir: Disk::default().deno_dir(),
            attached: true,
            ..Header::default()
        })?;
        writer.add_process(Process {
            pid: program.pid,
            arguments: program.arguments.clone(),
        })?;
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

    pub fn name(&self, kind: SampleKind, number: usize, isolate: TargetThread) -> SampleName {
        let pid = self.pid;
        let of_thread = |kind| {
            let (file_name, provenance) = Provenance::numbered(kind, pid, isolate.number(), number);
            SampleName {
                file_name,
                provenance,
            }
        };
        match kind {
            SampleKind::Profile => of_thread(OutputKind::CpuProfile),
            SampleKind::Allocations | SampleKind::AllocationStep => {
                of_thread(OutputKind::Allocations)
            }
            SampleKind::Snapshot => of_thread(OutputKind::Snapshot),
            // One file, since the collections of two files would be taken for two processes.
            SampleKind::ObjectStats => SampleName {
                file_name: format!("gc-{pid}.json"),
                provenance: Provenance::new(OutputKind::ObjectStats, pid),
            },
        }
    }

    pub fn check_room_for(&self, file_bytes: u64) -> Result<()> {
        let free = free_bytes(&self.folder).unwrap_or(u64::MAX);
        ensure!(
            free.saturating_sub(self.reserve) >= file_bytes,
            "the sample may take {}, and the disk has only {} free; name another folder with --output",
            bytes(file_bytes),
            bytes(free)
        );
        Ok(())
    }

    pub fn draft(&self, name: SampleName) -> Result<Draft> {
        let path = self
            .folder
            .join(format!("{}{UNFINISHED_ENDING}", name.file_name));
        let file = private::file_options().truncate(true).open(&path);
        Ok(Draft {
            writer: BufWriter::new(file.with_context(|| self.cannot_write())?),
            path,
            name,
        })
    }

    /// It replaces an earlier file of its name. Returns its path.
    pub fn commit(&mut self, mut draft: Draft) -> Result<PathBuf> {
        draft.flush().with_context(|| self.cannot_write())?;
        let SampleName {
            file_name,
            provenance,
        } = &draft.name;
        if !self.files.contains(file_name) {
            self.files.push(file_name.clone());
            ManifestWriter::open(&self.folder)
                .map_err(anyhow::Error::from)
                .and_then(|manifest| manifest.add_output(file_name, *provenance))
                .and_then(|()| self.disk.seal(self.files.clone()))
                .with_context(|| self.cannot_write())?;
        }
        let path = self.folder.join(file_name);
        std::fs::rename(&draft.path, &path).with_context(|| self.cannot_write())?;
        Ok(path)
    }

    pub fn save(&mut self, name: SampleName, bytes: &[u8]) -> Result<PathBuf> {
        self.check_room_for(bytes.len() as u64)?;
        let mut draft = self.draft(name)?;
        draft
            .write_all(bytes)
            .with_context(|| self.cannot_write())?;
        self.commit(draft)
    }

    pub fn add_loop(&self, seen: LoopRecord) -> Result<()> {
        ManifestWriter::open(&self.folder)?.add_loop(LoopRecord {
            pid: self.pid,
            ..seen
        })
    }

    pub fn add_sample(&self, sample: SampleRecord) -> Result<()> {
        let sample = SampleRecord {
            pid: self.pid,
            ..sample
        };
        let manifest = ManifestWriter::open(&self.folder).with_context(|| self.cannot_write())?;
        manifest
            .add_sample(sample)
            .with_context(|| self.cannot_write())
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
        if !self.has_samples() {
            remove_unused_folder(&self.folder, self.is_folder_ours);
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
