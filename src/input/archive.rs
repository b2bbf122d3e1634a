//! The files of a tar archive. They are copied end to end into one unnamed temporary file, so no name in the archive
//! is ever a path on this machine.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};

const MOST_BYTES: u64 = 16 << 30;
const MOST_FILES: usize = 10_000;
/// A long name is part of its entry's header, and is read into memory whole.
const MOST_HEADER_BYTES: u64 = 1 << 20;
const NO_ROOM: &str = "cannot copy the archive's files; it is damaged, or TMPDIR has no room";

/// Reading a clone leaves the original at its start.
#[derive(Clone, Debug)]
pub struct Member {
    /// The archive's name, and then the path in it.
    pub name: String,
    pub modified: Option<SystemTime>,
    copies: Arc<Mutex<File>>,
    offset: u64,
    pub len: u64,
}

/// The regular files at any depth, by name.
pub fn unpack(archive_name: &str, reader: impl Read) -> Result<Vec<Member>> {
    let mut file = tempfile::tempfile().context(NO_ROOM)?;
    let copies = Arc::new(Mutex::new(file.try_clone()?));
    let mut members = Vec::new();
    let mut offset = 0_u64;
    let header_room = Cell::new(u64::MAX);
    let mut archive = tar::Archive::new(LimitedReader {
        // Skipped entries are read too, and a small compressed file can hold any amount of them.
        reader: reader.take(2 * MOST_BYTES),
        room: &header_room,
    });
    let mut entries = archive.entries()?;
    loop {
        header_room.set(MOST_HEADER_BYTES);
        let Some(entry) = entries.next() else { break };
        header_room.set(u64::MAX);
        let mut entry = entry.context("the archive is damaged or cut short")?;
        if !entry.header().entry_type().is_file() {
            io::copy(&mut entry, &mut io::sink())?;
            continue;
        }
        ensure!(
            offset.saturating_add(entry.size()) <= MOST_BYTES && members.len() < MOST_FILES,
            "the archive holds more than {} GiB or {MOST_FILES} files; unpack it, and open the folder",
            MOST_BYTES >> 30
        );
        let len = io::copy(&mut entry, &mut file).context(NO_ROOM)?;
        ensure!(len == entry.size(), "the archive is cut short");
        let seconds = entry.header().mtime().unwrap_or(0);
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        members.push(Member {
            name: format!("{archive_name}/{}", path.trim_start_matches("./")),
            modified: SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds)),
            copies: copies.clone(),
            offset,
            len,
        });
        offset += len;
    }
    members.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(members)
}

/// Fails once it has read more than `room`, which its owner can change meanwhile.
struct LimitedReader<'a, Reader> {
    reader: Reader,
    room: &'a Cell<u64>,
}

impl<Reader: Read> Read for LimitedReader<'_, Reader> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.reader.read(buffer)?;
        let left = self.room.get().checked_sub(read as u64);
        self.room
            .set(left.ok_or_else(|| io::Error::other("a header in it is over 1 MiB long"))?);
        Ok(read)
    }
}

impl Read for Member {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut copies = self.copies.lock().unwrap_or_else(PoisonError::into_inner);
        copies.seek(SeekFrom::Start(self.offset))?;
        let read = (&*copies).take(self.len).read(buffer)?;
        self.offset += read as u64;
        self.len -= read as u64;
        Ok(read)
    }
}
