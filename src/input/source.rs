//! Opening a source as plain UTF-8, whatever compression and encoding it was saved with.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::blocks::Blocks;
use super::{Progress, Store};

#[derive(Clone, Debug)]
pub enum Source {
    /// A file, or a folder of files.
    Path(PathBuf),
    Stdin,
    Memory {
        name: &'static str,
        bytes: std::borrow::Cow<'static, [u8]>,
    },
}

/// The file is nothing that can be explored, as opposed to a damaged one. In a folder it is passed over.
#[derive(Debug)]
pub struct Unreadable(pub &'static str);

impl std::fmt::Display for Unreadable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.0)
    }
}

const EMPTY: Unreadable = Unreadable("the file is empty");

/// An open source.
pub struct Input {
    pub reader: Blocks,
    /// Where parts of the text can be put aside, to be read again later.
    pub store: Store,
    pub stamp: Option<FileStamp>,
}

impl Source {
    pub fn from_argument(path: &Path) -> Self {
        if path == Path::new("-") {
            Self::Stdin
        } else {
            Self::Path(path.to_owned())
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Stdin => "standard input".to_owned(),
            Self::Memory { name, .. } => (*name).to_owned(),
        }
    }

    pub fn open(&self, progress: &Arc<Progress>) -> Result<Input> {
        let (raw, stamp): (Box<dyn Read + Send>, _) = match self {
            Self::Path(path) => (Box::new(File::open(path)?), FileStamp::of(path)),
            Self::Stdin => (Box::new(io::stdin()), None),
            Self::Memory { bytes, .. } => (Box::new(io::Cursor::new(bytes.clone())), None),
        };
        progress.start_file(&self.name(), stamp.as_ref().map(|stamp| stamp.len));
        let metered = Box::new(Metered {
            raw,
            progress: progress.clone(),
        });
        let (plain, compression) =
            niffler::send::get_reader(metered).map_err(|error| match error {
                niffler::Error::FileTooShort if progress.status().bytes == 0 => anyhow!(EMPTY),
                niffler::Error::FileTooShort => anyhow!(Unreadable(
                    "the file is too short to be anything that V8 writes"
                )),
                niffler::Error::FeatureDisabled => {
                    anyhow!(Unreadable(
                        "only gzip and zstd are read directly; unpack this file first"
                    ))
                }
                niffler::Error::IOError(error) => error.into(),
            })?;
        let text = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(plain);
        let mut reader = Blocks::new(
            Box::new(text),
            compression != niffler::send::compression::Format::No,
        )?;
        let is_empty = reader.fill_buf()?.is_empty();
        ensure!(
            !is_empty || !reader.was_cut(),
            "the compressed data is cut short"
        );
        ensure!(!is_empty, EMPTY);
        let head = reader.fill_buf()?;
        let store = stamp
            .as_ref()
            .and_then(|stamp| reopen_if_verbatim(&stamp.path, head));
        Ok(Input {
            reader,
            store: store.map_or_else(Store::spooled, Store::in_place),
            stamp,
        })
    }
}

/// The file, if it stores the text as it is, so that an offset in the text is an offset in the file.
fn reopen_if_verbatim(path: &Path, head: &[u8]) -> Option<File> {
    let mut file = File::open(path).ok()?;
    let mut stored = vec![0; head.len().min(256)];
    file.rewind()
        .and_then(|()| file.read_exact(&mut stored))
        .ok()?;
    head.starts_with(&stored).then_some(file)
}

/// Reports the bytes read, and stops when the load is cancelled.
struct Metered {
    raw: Box<dyn Read + Send>,
    progress: Arc<Progress>,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.progress.is_cancelled() {
            return Err(io::Error::other("cancelled"));
        }
        self.raw
            .read(buffer)
            .inspect(|&bytes| self.progress.add_bytes(bytes))
    }
}

/// A regular file as it was when it was opened.
#[derive(Clone, PartialEq)]
pub struct FileStamp {
    path: PathBuf,
    len: u64,
    modified: Option<SystemTime>,
}

impl FileStamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(Metadata::is_file)?;
        Some(Self {
            path: path.to_owned(),
            len: metadata.len(),
            modified: metadata.modified().ok(),
        })
    }

    /// What has happened to the file since, if anything.
    pub fn change(&self) -> Option<&'static str> {
        match Self::of(&self.path) {
            None => Some("was deleted"),
            Some(now) => (now != *self).then_some("has changed"),
        }
    }
}
