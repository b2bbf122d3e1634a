//! Reading the files that scripts name. The names come from a recording, so they are not trusted.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::input::MAX_RECORD_BYTES;

/// The file that a script's name stands for, if it is an absolute path or a `file:` URL on this machine.
pub fn local_path(script: &str) -> Option<PathBuf> {
    let path = if script.starts_with("file:") {
        url::Url::parse(script).ok()?.to_file_path().ok()?
    } else {
        PathBuf::from(script)
    };
    let is_network_share = path.to_string_lossy().starts_with(r"\\");
    (path.is_absolute() && !is_network_share).then_some(path)
}

/// The decoded path of a `file:` URL, and any other name as it is.
pub fn without_file_scheme(name: &str) -> String {
    let path = name
        .starts_with("file:///")
        .then(|| local_path(name))
        .flatten();
    match path {
        // A query tells two instances of one module apart.
        Some(path) if !name.contains(['?', '#']) => path.to_string_lossy().into_owned(),
        _ => name.to_owned(),
    }
}

/// Never opens a device or a pipe, and never reads without end.
pub fn read_text(path: &Path) -> Result<String> {
    let metadata = path.metadata()?;
    let is_ordinary = metadata.is_file() && metadata.len() <= MAX_RECORD_BYTES as u64;
    ensure!(is_ordinary, "it is no regular file of a sensible size");
    let file = std::fs::File::open(path)?.take(metadata.len());
    let mut text = String::new();
    encoding_rs_io::DecodeReaderBytes::new(file).read_to_string(&mut text)?;
    Ok(text)
}
