//! Finding a script's source map. It comes from the script's own text, a local file or the recording, never from a network.

use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result};
use data_url::DataUrl;

use super::directives::source_mapping_url;
use super::{Script, SourceMap, SourceText, comparison, paths};

/// `None` if there is none. An error names the map that is broken.
pub fn source_map_of(script: &Script) -> Result<Option<SourceMap>> {
    let tail = script.compiled_tail();
    match tail.as_deref().and_then(source_mapping_url) {
        Some(url) if url.starts_with("data:") => inline(script, url).map(Some),
        Some(url) => announced(script, &paths::resolve(script.name(), url)),
        None => unannounced(script),
    }
}

fn announced(script: &Script, location: &str) -> Result<Option<SourceMap>> {
    match paths::local_path(location) {
        Some(path) => external(script, &path),
        // A recording of a page keeps the map under its URL.
        None if script.parts().disk.is_sealed() => external(script, Path::new(location)),
        None => Ok(None),
    }
}

fn inline(script: &Script, url: &str) -> Result<SourceMap> {
    let decode = || {
        let (json, _fragment) = DataUrl::process(url)?.decode_to_vec()?;
        SourceMap::parse(&json, script.name(), script.parts())
    };
    decode().with_context(|| format!("the inline source map of {} is broken", script.name()))
}

fn external(script: &Script, path: &Path) -> Result<Option<SourceMap>> {
    let map = match SourceMap::read(path, script.parts()) {
        // Builds are often shipped without their maps. Lines are then those of the file that ran, which is true too.
        Err(error) if is_missing(&error) => return Ok(None),
        map => map.with_context(|| format!("the source map {} is broken", path.display()))?,
    };
    Ok((!was_rebuilt(script)).then_some(map))
}

/// Deno and webpack's development mode compile a file, and leave no comment. Other tools leave a map beside it.
fn unannounced(script: &Script) -> Result<Option<SourceMap>> {
    if paths::path_in_webpack_project(script.name()).is_some() {
        return Ok(SourceMap::by_alignment(script));
    }
    let Some(path) = paths::local_path(script.name()) else {
        return Ok(None);
    };
    if let Some(url) = emitted_by_deno(script, &path)
        .as_deref()
        .and_then(source_mapping_url)
    {
        return inline(script, url).map(Some);
    }
    let beside = format!("{}.map", path.display());
    external(script, Path::new(&beside))
}

/// Deno keeps the text with its inline map, and gives V8 the text without.
fn emitted_by_deno(script: &Script, path: &Path) -> Option<String> {
    if !script.name().starts_with("file:") || !script.has_recorded_text() {
        return None;
    }
    let disk = &script.parts().disk;
    let cached = format!(
        "{}/gen/file{}.js",
        disk.deno_dir()?.display(),
        path.display()
    );
    let emitted = disk.read_source(Path::new(&cached)).ok()?;
    let ran = script.recorded_text()?;
    emitted
        .starts_with(ran.whole().trim_end())
        .then_some(emitted)
}

/// Then the map on disk is that of the new build.
fn was_rebuilt(script: &Script) -> bool {
    let Some(ran) = script.recorded_text() else {
        return false;
    };
    let file = script.read_from_disk().map(SourceText::recorded);
    file.is_ok_and(|file| !comparison::has_same_columns(&ran, &file))
}

fn is_missing(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == ErrorKind::NotFound)
}
