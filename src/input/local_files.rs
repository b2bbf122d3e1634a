//! Reading a file of this machine whose path comes from a recording, and so may be anything.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};

use super::MAX_RECORD_BYTES;

/// Of JavaScript, and of the languages and templates that are compiled to it. JSON is left out, since it holds settings.
const SOURCE_EXTENSIONS: &str = "js mjs cjs jsx es es6 ts mts cts tsx vue svelte astro marko mdx gjs gts html htm \
    coffee civet dart elm res re ml fs kt scala cljs cljc purs gleam hx";
const INTERPRETERS: [&str; 4] = ["node", "deno", "bun", "tsx"];
const NOT_SOURCE: &str = "it is not named like source code, so it is not read";

/// It never opens a device or a pipe, and never reads without end.
pub fn read_text(path: &Path) -> Result<String> {
    let metadata = path.metadata()?;
    let is_ordinary = metadata.is_file() && metadata.len() <= MAX_RECORD_BYTES as u64;
    ensure!(is_ordinary, "it is no regular file of a sensible size");
    let file = std::fs::File::open(path)?.take(metadata.len());
    let mut text = String::new();
    encoding_rs_io::DecodeReaderBytes::new(file).read_to_string(&mut text)?;
    Ok(text)
}

/// A link is judged by the file that it leads to. A file with no extension must start with a JavaScript runtime's `#!` line.
pub fn read_source_file(path: &Path) -> Result<String> {
    let Some(extension) = path.canonicalize()?.extension().map(ToOwned::to_owned) else {
        let text = read_text(path)?;
        let first_line = text.lines().next().unwrap_or_default();
        let names_runtime = INTERPRETERS.iter().any(|name| first_line.contains(name));
        ensure!(first_line.starts_with("#!") && names_runtime, NOT_SOURCE);
        return Ok(text);
    };
    let mut known = SOURCE_EXTENSIONS.split_whitespace();
    ensure!(
        known.any(|known| extension.eq_ignore_ascii_case(known)),
        NOT_SOURCE
    );
    read_text(path)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_source_is_read_whatever_a_link_is_called() {
        let folder = tempfile::tempdir().unwrap();
        let files = [
            ("app.tsx", "run()"),
            ("tool", "#!/usr/bin/env node\n"),
            ("deploy", "#!/bin/sh\n"),
            (".env", "KEY=1"),
            ("keys.json", "{}"),
        ];
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        std::os::unix::fs::symlink(".env", folder.path().join("link.js")).unwrap();
        let is_read = |name: &str| read_source_file(&folder.path().join(name)).is_ok();
        assert_eq!(
            files.map(|(name, _)| is_read(name)),
            [true, true, false, false, false]
        );
        assert!(!is_read("link.js"));
    }
}
