//! The folder of a recording: choosing it, keeping it private, and how much room it has.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::base::private;
use crate::input::{IGNORE_FILE, ManifestWriter};

/// The named folder holds something, which may be an earlier recording.
#[derive(Debug)]
pub struct FolderInUse(PathBuf);

impl std::fmt::Display for FolderInUse {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "{} is not empty; name a new folder, so that no recording is overwritten",
            self.0.display()
        )
    }
}

/// The folder is its owner's alone, and git ignores it.
pub fn claim_folder(output: Option<&Path>) -> Result<PathBuf> {
    let folder = match output {
        Some(folder) => claim_named_folder(folder)?,
        None => claim_numbered_folder()?,
    };
    let ignore_all = private::file_options().open(folder.join(IGNORE_FILE));
    ignore_all
        .and_then(|mut file| file.write_all(b"*\n"))
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    Ok(folder)
}

/// Takes out what was written to a claimed folder before any sample was.
pub fn remove_unused_folder(folder: &Path, was_created: bool) {
    std::fs::remove_file(ManifestWriter::path_in(folder)).ok();
    std::fs::remove_file(folder.join(IGNORE_FILE)).ok();
    if was_created {
        std::fs::remove_dir(folder).ok();
    }
}

/// Says where the recording is, with the command that opens it as a shell needs it.
pub fn announcement(folder: &Path) -> String {
    let mut name = folder.display().to_string();
    if name.starts_with('-') {
        name.insert_str(0, "./");
    }
    format!(
        "recorded into {}; open it again with: v8scope {}",
        folder.display(),
        shlex::try_quote(&name).unwrap_or_default()
    )
}

pub fn is_writable(folder: &Path) -> bool {
    tempfile::tempfile_in(folder).is_ok()
}

/// On the folder's disk. `None` if that cannot be told.
#[cfg(unix)]
pub fn free_bytes(folder: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(folder).ok()?;
    (disk.f_blocks > 0).then(|| disk.f_bavail.saturating_mul(disk.f_frsize))
}

#[cfg(not(unix))]
pub fn free_bytes(_folder: &Path) -> Option<u64> {
    None
}

fn claim_named_folder(folder: &Path) -> Result<PathBuf> {
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    ensure!(
        folder.read_dir()?.next().is_none(),
        FolderInUse(folder.to_owned())
    );
    // A volume that is mounted into a container may have another owner. Its files are still made private.
    private::set_mode(folder, private::FOLDER_MODE).ok();
    Ok(folder.to_owned())
}

/// Creates the first of `v8scope-1`, `v8scope-2` … that does not exist.
fn claim_numbered_folder() -> Result<PathBuf> {
    for number in 1..u32::MAX {
        let folder = PathBuf::from(format!("v8scope-{number}"));
        match private::create_folder(&folder) {
            Ok(()) => return Ok(folder),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => {
                return Err(error)
                    .context("cannot create a folder here; name another with --output");
            }
        }
    }
    bail!("no folder name is free; name one with --output")
}
