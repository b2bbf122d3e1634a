//! Text that is too bulky to keep in memory, and is read again on demand.

use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};

/// Where a piece of text lies. The checksum shows when the file has been written over.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    offset: u64,
    len: u32,
    checksum: Checksum,
}

/// How much of a text its checksum covers.
#[derive(Clone, Copy)]
pub enum Check {
    Whole = 0,
    /// For bulky text that starts with what no other run repeats, such as addresses.
    Start = 1,
}

const START_BYTES: usize = 1024;

/// The input file itself or, for a pipe or a compressed file, an unnamed temporary file.
#[derive(Clone)]
pub enum Store {
    /// It outlasts the file's deletion.
    Open(Arc<OpenFile>),
    /// Opened for each read, since a folder can hold more files than a process may keep open.
    Closed(PathBuf),
    Spooled(Spool),
}

pub struct OpenFile(Mutex<File>);

static OPEN_FILES: AtomicUsize = AtomicUsize::new(0);
const MOST_OPEN_FILES: usize = 16;

/// A temporary file that kept text is appended to. Its clones share it.
#[derive(Clone, Default)]
pub struct Spool(Arc<Mutex<SpoolFile>>);

#[derive(Default)]
struct SpoolFile {
    /// Made when the first text is kept.
    writer: Option<BufWriter<File>>,
    len: u64,
}

/// Most kept texts are short, and this joins many into one write.
const SPOOL_BUFFER_BYTES: usize = 256 << 10;
const CHANGED: &str = "the file has changed since it was read; reload it";

impl Extent {
    /// The same for equal texts, and all but surely different for others.
    pub fn fingerprint(self) -> u64 {
        u64::from(self.len) << 32 | u64::from(self.checksum.0)
    }
}

impl Store {
    pub(super) fn in_place(file: File, path: &Path) -> Self {
        if OPEN_FILES.load(Relaxed) >= MOST_OPEN_FILES {
            return Self::Closed(path.to_owned());
        }
        OPEN_FILES.fetch_add(1, Relaxed);
        Self::Open(Arc::new(OpenFile(Mutex::new(file))))
    }

    /// Whether an offset in the text is an offset in the input file.
    pub fn is_in_place(&self) -> bool {
        !matches!(self, Self::Spooled(_))
    }

    /// Remembers `bytes`, which lie at `offset` of the input's text.
    pub fn keep(&mut self, offset: u64, bytes: &[u8], check: Check) -> Result<Extent> {
        let offset = match self {
            Self::Open(_) | Self::Closed(_) => offset,
            Self::Spooled(Spool(spool)) => lock(spool)
                .append(bytes)
                .context("cannot write a temporary file; set TMPDIR to a folder with room")?,
        };
        Ok(Extent {
            offset,
            len: bytes.len().try_into()?,
            checksum: Checksum::of(bytes, check),
        })
    }

    pub fn read(&self, extent: Extent) -> Result<Vec<u8>> {
        match self {
            Self::Open(file) => read_extent(&mut lock(&file.0), extent),
            Self::Closed(path) => {
                ensure!(path.is_file(), CHANGED);
                read_extent(&mut File::open(path)?, extent)
            }
            Self::Spooled(Spool(spool)) => lock(spool).read(extent),
        }
    }
}

impl Default for Store {
    fn default() -> Self {
        Self::Spooled(Spool::default())
    }
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        OPEN_FILES.fetch_sub(1, Relaxed);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn read_extent(file: &mut File, extent: Extent) -> Result<Vec<u8>> {
    let mut bytes = vec![0; extent.len as usize];
    let read = file
        .seek(SeekFrom::Start(extent.offset))
        .and_then(|_| file.read_exact(&mut bytes));
    let is_intact = read.is_ok() && extent.checksum.matches(&bytes);
    ensure!(is_intact, CHANGED);
    Ok(bytes)
}

impl SpoolFile {
    /// Returns the offset at which the bytes were put.
    fn append(&mut self, bytes: &[u8]) -> io::Result<u64> {
        let writer = match &mut self.writer {
            Some(writer) => writer,
            None => {
                let file = tempfile::tempfile()?;
                self.writer
                    .insert(BufWriter::with_capacity(SPOOL_BUFFER_BYTES, file))
            }
        };
        writer.write_all(bytes)?;
        let offset = self.len;
        self.len += bytes.len() as u64;
        Ok(offset)
    }

    fn read(&mut self, extent: Extent) -> Result<Vec<u8>> {
        let writer = self.writer.as_mut().context(CHANGED)?;
        writer.flush().context("cannot write a temporary file")?;
        let bytes = read_extent(writer.get_mut(), extent);
        // More may be appended.
        writer.seek(SeekFrom::End(0))?;
        bytes
    }
}

/// The lowest bit says whether it covers the start alone.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Checksum(u32);

impl Checksum {
    fn of(bytes: &[u8], check: Check) -> Self {
        let checked = match check {
            Check::Whole => bytes,
            Check::Start => &bytes[..bytes.len().min(START_BYTES)],
        };
        let hash = foldhash::fast::FixedState::default().hash_one(checked) as u32;
        Self(hash << 1 | check as u32)
    }

    fn matches(self, bytes: &[u8]) -> bool {
        let check = if self.0 & 1 == 0 {
            Check::Whole
        } else {
            Check::Start
        };
        self == Self::of(bytes, check)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_was_cut_or_written_over_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "first second").unwrap();
        let mut store = Store::in_place(file.reopen().unwrap(), file.path());
        let extent = store.keep(6, b"second", Check::Whole).unwrap();
        assert_eq!(store.read(extent).unwrap(), b"second");
        for other in ["first sekond", "first"] {
            std::fs::write(&file, other).unwrap();
            assert_eq!(store.read(extent).unwrap_err().to_string(), CHANGED);
        }
    }
}
