//! Choosing the folder of a recording.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub fn claim_folder(output: Option<&Path>) -> Result<PathBuf> {
    match output {
        Some(folder) => claim_named_folder(folder),
        None => claim_numbered_folder(),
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

/// Refuses a folder that holds anything, so that no earlier recording is overwritten or mixed in.
fn claim_named_folder(folder: &Path) -> Result<PathBuf> {
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    ensure!(
        folder.read_dir()?.next().is_none(),
        "{} is not empty; name a new folder, so that no recording is overwritten",
        folder.display()
    );
    Ok(folder.to_owned())
}

/// Creates the first of `v8scope-1`, `v8scope-2` … that does not exist.
fn claim_numbered_folder() -> Result<PathBuf> {
    for number in 1..u32::MAX {
        let folder = PathBuf::from(format!("v8scope-{number}"));
        match std::fs::create_dir(&folder) {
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
