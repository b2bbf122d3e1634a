//! What a recording holds besides V8's own files. `docs/manifest.md` defines the format.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::secrets::without_secrets;
use super::{
    Check, Cut, DeathAtLimit, Extent, Line, LoopRecord, MAX_RECORD_BYTES, Provenance, RunRecord,
    SampleRecord, Source, Spool, Store, Warnings, for_each_line,
};
use crate::base::{HashMap, private};

const FILE_NAME: &str = "v8scope.jsonl";
/// It keeps git away from the recording.
pub const IGNORE_FILE: &str = ".gitignore";
const COMPRESSED_ENDINGS: [&str; 3] = ["", ".gz", ".zst"];
/// Of a file in a recording that is still being written, and will be renamed.
pub const UNFINISHED_ENDING: &str = ".partial";
const VERSION: u64 = 2;
/// Earlier ones do not say what each file is.
const FIRST_VERSION_WITH_PROVENANCE: u64 = 2;
const DAMAGED: &str = "damaged line of the manifest, skipped";
const UNFINISHED: &str = "the recording was not finished, so sources and source maps are read from this machine as it is now";

/// The first line.
#[derive(Default, Deserialize, Serialize)]
pub struct Header {
    /// The writer fills it in.
    pub version: u64,
    pub command: Vec<String>,
    pub deno_dir: Option<PathBuf>,
    /// The process was running before the recording began.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub attached: bool,
    /// Maps and inline caches were logged only as far as a budget allowed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub budgeted: bool,
}

/// All that every version's header has in common.
#[derive(Deserialize)]
struct VersionedHeader {
    version: u64,
}

/// Every other line. A reader that only indexes them ignores the `Text`.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entry<Text> {
    Process(Process),
    Output {
        name: String,
        #[serde(flatten)]
        provenance: Provenance,
    },
    Cut(Cut),
    Sample(Box<SampleRecord>),
    Death(DeathAtLimit),
    Run(RunRecord),
    Loop(LoopRecord),
    Script {
        name: String,
        text: Text,
    },
    File {
        path: PathBuf,
        text: Text,
    },
    Symbols {
        library: PathBuf,
        names: Vec<(u64, String)>,
    },
    End {
        files: Vec<String>,
    },
}

#[derive(Deserialize, Serialize)]
pub struct Process {
    pub pid: u32,
    /// The script, and its arguments.
    pub arguments: Vec<String>,
}

/// Texts stay in the file until they are asked for.
pub struct Manifest {
    pub header: Header,
    pub processes: BTreeMap<u32, Process>,
    pub cuts: Vec<Cut>,
    /// Those of one thread are in order of time.
    pub samples: Vec<SampleRecord>,
    pub deaths: Vec<DeathAtLimit>,
    pub runs: Vec<RunRecord>,
    pub loops: Vec<LoopRecord>,
    pub warnings: Warnings,
    /// By file name.
    outputs: HashMap<String, Provenance>,
    pub(super) scripts: HashMap<String, Extent>,
    pub(super) files: HashMap<PathBuf, Extent>,
    /// For each library, the function at each offset.
    pub(super) symbols: HashMap<PathBuf, HashMap<u64, String>>,
    /// The names of V8's files whose needs it holds. `None` until the recording is finished.
    covered: Option<Vec<String>>,
    store: Store,
}

impl Manifest {
    pub fn is_named(path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.strip_prefix(FILE_NAME)
            .is_some_and(|ending| COMPRESSED_ENDINGS.contains(&ending))
    }

    /// Where the folder's manifest is, if it has one.
    pub fn path_in(folder: &Path) -> Option<PathBuf> {
        let paths = COMPRESSED_ENDINGS.map(|ending| folder.join(format!("{FILE_NAME}{ending}")));
        paths.into_iter().find(|path| path.is_file())
    }

    pub fn read(source: &Source) -> Result<Self> {
        let mut input = source.open(&Arc::default(), &Spool::default())?;
        let mut manifest = Self {
            header: Header::default(),
            processes: BTreeMap::new(),
            cuts: Vec::new(),
            samples: Vec::new(),
            deaths: Vec::new(),
            runs: Vec::new(),
            loops: Vec::new(),
            warnings: Warnings::default(),
            outputs: HashMap::new(),
            scripts: HashMap::new(),
            files: HashMap::new(),
            symbols: HashMap::new(),
            covered: None,
            store: input.store,
        };
        for_each_line(&mut input.reader, |line| manifest.take(line))?;
        manifest
            .warnings
            .add(UNFINISHED, manifest.covered.is_none().into());
        Ok(manifest)
    }

    fn take(&mut self, line: Line) -> Result<()> {
        if line.number == 1 {
            self.header = read_header(line.bytes)?;
            return Ok(());
        }
        let mut keep = || self.store.keep(line.offset, line.bytes, Check::Whole);
        match serde_json::from_slice::<Entry<IgnoredAny>>(line.bytes) {
            Ok(Entry::Process(process)) => {
                self.processes.insert(process.pid, process);
            }
            Ok(Entry::Output { name, provenance }) => {
                self.outputs.insert(name, provenance);
            }
            Ok(Entry::Cut(cut)) => self.cuts.push(cut),
            Ok(Entry::Sample(sample)) => self.samples.push(*sample),
            Ok(Entry::Death(death)) => self.deaths.push(death),
            Ok(Entry::Run(run)) => self.runs.push(run),
            Ok(Entry::Loop(seen)) => self.loops.push(seen),
            Ok(Entry::Script { name, .. }) => {
                self.scripts.insert(name, keep()?);
            }
            Ok(Entry::File { path, .. }) => {
                self.files.insert(path, keep()?);
            }
            Ok(Entry::Symbols { library, names }) => {
                self.symbols.entry(library).or_default().extend(names)
            }
            Ok(Entry::End { files }) => self.covered = Some(files),
            Err(_) => self.warnings.at_line(DAMAGED, line.number),
        }
        Ok(())
    }

    /// Which process and thread wrote this file of the recording. The file may have been compressed since.
    pub fn provenance_of(&self, file_name: &str) -> Option<Provenance> {
        if self.header.version < FIRST_VERSION_WITH_PROVENANCE {
            return Provenance::in_any_name(file_name);
        }
        let mut names = COMPRESSED_ENDINGS
            .iter()
            .filter_map(|ending| file_name.strip_suffix(ending));
        let stated = names.find_map(|name| self.outputs.get(name).copied());
        stated.or_else(|| Provenance::in_runtime_name(file_name))
    }

    /// The sample that this file belongs to. The file may have been compressed since.
    pub fn sample_of(&self, file_name: &str) -> Option<&SampleRecord> {
        let has_file =
            |sample: &&SampleRecord| sample.files.iter().any(|own| file_name.starts_with(own));
        self.samples.iter().rfind(has_file)
    }

    /// Whether it holds all that this file of the recording needs. The file may have been compressed since.
    pub(super) fn covers(&self, file_name: &str) -> bool {
        let mut covered = self.covered.iter().flatten();
        covered.any(|own| file_name.starts_with(own))
    }

    pub(super) fn text_at(&self, extent: Extent) -> Result<String> {
        match serde_json::from_slice(&self.store.read(extent)?)? {
            Entry::Script { text, .. } | Entry::File { text, .. } => Ok(text),
            _ => bail!("the manifest has no text there"),
        }
    }
}

fn read_header(line: &[u8]) -> Result<Header> {
    const BROKEN: &str =
        "its first line is damaged; move it out of the folder to open V8's files alone";
    let VersionedHeader { version } = serde_json::from_slice(line).context(BROKEN)?;
    ensure!(
        version <= VERSION,
        "this recording has format version {version}, and this v8scope reads up to {VERSION}; install a newer v8scope"
    );
    serde_json::from_slice(line).context(BROKEN)
}

/// Each line is one write, so a recording that is cut off loses one line at most.
pub struct ManifestWriter(File);

impl ManifestWriter {
    pub fn path_in(folder: &Path) -> PathBuf {
        folder.join(FILE_NAME)
    }

    pub fn open(folder: &Path) -> io::Result<Self> {
        let mut options = private::file_options();
        Ok(Self(options.append(true).open(Self::path_in(folder))?))
    }

    pub fn begin(&self, header: Header) -> Result<()> {
        self.write_line(&Header {
            version: VERSION,
            command: without_secrets(header.command),
            ..header
        })
    }

    pub fn add_process(&self, process: Process) -> Result<()> {
        self.add(Entry::Process(Process {
            arguments: without_secrets(process.arguments),
            ..process
        }))
    }

    pub fn add_output(&self, name: &str, provenance: Provenance) -> Result<()> {
        let name = name.to_owned();
        self.add(Entry::Output { name, provenance })
    }

    pub fn add_cut(&self, cut: Cut) -> Result<()> {
        self.add(Entry::Cut(cut))
    }

    pub fn add_sample(&self, sample: SampleRecord) -> Result<()> {
        self.add(Entry::Sample(Box::new(sample)))
    }

    pub fn add_death(&self, death: DeathAtLimit) -> Result<()> {
        self.add(Entry::Death(death))
    }

    pub fn add_run(&self, run: RunRecord) -> Result<()> {
        self.add(Entry::Run(run))
    }

    pub fn add_loop(&self, seen: LoopRecord) -> Result<()> {
        self.add(Entry::Loop(seen))
    }

    pub fn add_script(&self, name: String, text: &str) -> Result<()> {
        self.add(Entry::Script { name, text })
    }

    pub(super) fn add(&self, entry: Entry<&str>) -> Result<()> {
        self.write_line(&entry)
    }

    /// An entry that is too long to be read again is left out.
    fn write_line(&self, line: &impl Serialize) -> Result<()> {
        let mut bytes = serde_json::to_vec(line)?;
        bytes.push(b'\n');
        if bytes.len() < MAX_RECORD_BYTES {
            (&self.0).write_all(&bytes)?;
        }
        Ok(())
    }
}
