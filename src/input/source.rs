//! Opening a source as plain UTF-8, whatever compression and encoding it was saved with.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use niffler::send::compression::Format as Compression;

use super::blocks::{Blocks, Pacing};
use super::{FileStamp, Member, Progress, Spool, Store};

/// Compression and other encodings change a file from its first bytes on, so a short comparison shows them.
const BYTES_COMPARED: usize = 256;

#[derive(Clone, Debug)]
pub enum Source {
    /// A file, or a folder of files.
    Path(PathBuf),
    Stdin,
    Archived(Member),
    Memory {
        name: &'static str,
        bytes: Cow<'static, [u8]>,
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
            Self::Archived(member) => member.name.clone(),
            Self::Stdin => "standard input".to_owned(),
            Self::Memory { name, .. } => (*name).to_owned(),
        }
    }

    /// It can be read only once, and may keep its reader waiting.
    pub fn is_pipe(&self) -> bool {
        match self {
            Self::Path(path) => path
                .metadata()
                .is_ok_and(|found| !found.is_file() && !found.is_dir()),
            Self::Stdin => true,
            Self::Archived(_) | Self::Memory { .. } => false,
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Path(path) if path.is_dir())
    }

    /// `None` for anything but a regular file.
    pub fn stamp(&self) -> Option<FileStamp> {
        match self {
            Self::Path(path) => FileStamp::of(path),
            _ => None,
        }
    }

    /// Before decompression. `None` for a pipe.
    pub fn stored_bytes(&self) -> Option<u64> {
        match self {
            Self::Archived(member) => Some(member.len),
            Self::Memory { bytes, .. } => Some(bytes.len() as u64),
            Self::Path(_) | Self::Stdin => Some(self.stamp()?.len),
        }
    }

    pub fn modified(&self) -> Option<SystemTime> {
        match self {
            Self::Archived(member) => member.modified,
            _ => self.stamp()?.modified,
        }
    }

    /// The spool takes the text that is put aside, unless the file has it as it is.
    pub fn open(&self, progress: &Arc<Progress>, spool: &Spool) -> Result<Input> {
        let raw = self.open_raw()?;
        let stamp = self.stamp();
        progress.start_file(&self.name(), self.stored_bytes());

        let pacing = if self.is_pipe() {
            Pacing::AsItComes
        } else {
            Pacing::WhenFull
        };
        let mut reader = decode(raw, pacing, progress)?;
        if reader.fill_buf()?.is_empty() {
            ensure!(!reader.was_cut(), "the compressed data is cut short");
            bail!(EMPTY);
        }

        let head = reader.fill_buf()?;
        let in_place = stamp.as_ref().and_then(|stamp| {
            Some(Store::in_place(
                reopen_if_verbatim(&stamp.path, head)?,
                &stamp.path,
            ))
        });
        Ok(Input {
            reader,
            store: in_place.unwrap_or_else(|| Store::Spooled(spool.clone())),
            stamp,
        })
    }

    fn open_raw(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::Path(path) => Box::new(File::open(path)?),
            Self::Archived(member) => Box::new(member.clone()),
            Self::Stdin => Box::new(io::stdin()),
            Self::Memory { bytes, .. } => Box::new(io::Cursor::new(bytes.clone())),
        })
    }
}

/// Decompresses the bytes if need be, and turns them into UTF-8 with no byte order mark.
fn decode(raw: Box<dyn Read + Send>, pacing: Pacing, progress: &Arc<Progress>) -> Result<Blocks> {
    let metered = Box::new(Metered {
        raw,
        progress: progress.clone(),
    });
    let (plain, compression) = niffler::send::get_reader(metered)
        .map_err(|error| explain_sniffing_error(error, progress.status().bytes))?;
    let text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(plain);
    if compression == Compression::No && pacing == Pacing::WhenFull {
        Ok(Blocks::direct(Box::new(text)))
    } else {
        Ok(Blocks::reading_ahead(
            Box::new(text),
            pacing,
            progress.clone(),
        )?)
    }
}

fn explain_sniffing_error(error: niffler::Error, bytes_read: u64) -> anyhow::Error {
    let cause = match error {
        niffler::Error::IOError(error) => return error.into(),
        niffler::Error::FileTooShort if bytes_read == 0 => EMPTY,
        niffler::Error::FileTooShort => {
            Unreadable("the file is too short to be anything that V8 writes")
        }
        niffler::Error::FeatureDisabled => {
            Unreadable("only gzip and zstd are read directly; unpack this file first")
        }
    };
    anyhow!(cause)
}

/// The file, if it stores the text as it is, so that an offset in the text is an offset in the file.
fn reopen_if_verbatim(path: &Path, head: &[u8]) -> Option<File> {
    let mut file = File::open(path).ok()?;
    let mut stored = vec![0; head.len().min(BYTES_COMPARED)];
    file.rewind().ok()?;
    file.read_exact(&mut stored).ok()?;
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
        let bytes = self.raw.read(buffer)?;
        self.progress.add_bytes(bytes);
        Ok(bytes)
    }
}

/// Reads a file that stores its text as it is, from `offset` on. `None` unless `expected` comes just before that.
pub fn read_on(
    stamp: &FileStamp,
    offset: u64,
    expected: &[u8],
    progress: &Arc<Progress>,
) -> Option<Blocks> {
    let mut file = File::open(&stamp.path).ok()?;
    let mut found = vec![0; expected.len()];
    file.seek(SeekFrom::Start(offset.checked_sub(expected.len() as u64)?))
        .ok()?;
    file.read_exact(&mut found).ok()?;
    let metered = Metered {
        raw: Box::new(file),
        progress: progress.clone(),
    };
    (found == expected).then(|| Blocks::direct(Box::new(metered)))
}
