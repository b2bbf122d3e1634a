//! A script, which knows its own text and source map.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};

use super::{CompiledText, Origin, SourceMap, SourceText, disk};
use crate::base::stable_hash;

/// The text that a recording holds. It can be megabytes long, so it may stay in the file until it is needed.
pub trait RecordedText: Send + Sync {
    fn read(&self) -> Result<String>;

    /// The text from the last `marker` on, or nothing. The marker is plain ASCII.
    fn read_from_last(&self, marker: &str) -> Result<String> {
        Ok(from_last(self.read()?, marker))
    }
}

impl RecordedText for String {
    fn read(&self) -> Result<String> {
        Ok(self.clone())
    }
}

fn from_last(mut text: String, marker: &str) -> String {
    text.split_off(text.rfind(marker).unwrap_or(text.len()))
}

/// A handle that is cheap to clone and to hash. Scripts of one name or path are equal, so that files can be joined by location.
#[derive(Clone)]
pub struct Script(Arc<SharedScript>);

struct SharedScript {
    name: String,
    /// A log names a module by its `file:` URL, and a profile by its path.
    path: String,
    path_hash: u64,
    origin: Origin,
    recorded: Option<Box<dyn RecordedText>>,
    text: OnceLock<Arc<SourceText>>,
    source_map: OnceLock<Option<Arc<SourceMap>>>,
}

impl Script {
    pub fn new(name: &str, origin: Origin, recorded: Option<Box<dyn RecordedText>>) -> Self {
        let path = disk::without_file_scheme(name);
        Self(Arc::new(SharedScript {
            name: name.to_owned(),
            path_hash: stable_hash(&path),
            path,
            origin,
            recorded,
            text: OnceLock::new(),
            source_map: OnceLock::new(),
        }))
    }

    /// For a file that gives a script's name alone.
    pub fn named(name: &str) -> Self {
        Self::new(name, Origin::of(name), None)
    }

    /// The same, under its path if the name is a `file:` URL.
    pub fn at_url(url: &str) -> Self {
        Self::named(&disk::without_file_scheme(url))
    }

    /// One of the sources of a source map. It is never mapped again.
    pub(super) fn original(name: &str, recorded: Option<Box<dyn RecordedText>>) -> Self {
        let script = Self::new(name, Origin::of(name), recorded);
        script.0.source_map.get_or_init(|| None);
        script
    }

    /// The same name with nothing read yet, so that its text comes from disk as it is now.
    pub fn unread(&self) -> Self {
        Self::new(self.name(), self.origin(), None)
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn origin(&self) -> Origin {
        self.0.origin
    }

    /// Whether it is the script with which Node starts a worker thread.
    pub fn starts_worker(&self) -> bool {
        self.name().contains("internal/main/worker_thread")
    }

    pub fn local_path(&self) -> Option<PathBuf> {
        disk::local_path(self.name())
    }

    pub fn has_recorded_text(&self) -> bool {
        self.0.recorded.is_some()
    }

    /// From the recording or, failing that, from disk.
    pub fn text(&self) -> Result<Arc<SourceText>> {
        if let Some(text) = self.0.text.get() {
            return Ok(text.clone());
        }
        let text = Arc::new(self.read_text()?);
        Ok(self.0.text.get_or_init(|| text).clone())
    }

    /// The text that V8 compiled, if the recording holds it. It is read afresh and not kept.
    pub fn compiled_text(&self) -> Option<CompiledText> {
        let text = self.0.recorded.as_ref()?.read().ok()?;
        Some(CompiledText::new(self.clone(), SourceText::recorded(text)))
    }

    fn read_text(&self) -> Result<SourceText> {
        // A loader such as tsx logs compiled text under the original's name, so a source map's copy comes first.
        let namesake = self
            .source_map()
            .and_then(|map| map.original_named(self.name()));
        let embedded = namesake.and_then(|original| original.0.recorded.as_ref());
        if let Some(recorded) = embedded.or(self.0.recorded.as_ref()) {
            return Ok(SourceText::recorded(recorded.read()?));
        }
        let text = self
            .read_from_disk()
            .context("the recording does not hold this script's text")?;
        Ok(SourceText::from_disk(text))
    }

    pub fn read_from_disk(&self) -> Result<String> {
        disk::read_text(&self.local_path().context("it is no local file")?)
    }

    /// The end of the text that V8 compiled, from the last `marker` on. It is read afresh and not kept.
    pub(super) fn generated_text_from_last(&self, marker: &str) -> Option<String> {
        let recorded = self
            .0
            .recorded
            .as_ref()
            .and_then(|recorded| recorded.read_from_last(marker).ok());
        recorded.or_else(|| Some(from_last(self.read_from_disk().ok()?, marker)))
    }

    /// The first call looks for it, which reads files.
    pub(super) fn source_map(&self) -> Option<&SourceMap> {
        if self.origin() == Origin::Runtime {
            return None;
        }
        self.0
            .source_map
            .get_or_init(|| SourceMap::discover(self).map(Arc::new))
            .as_deref()
    }

    /// False if the script has a source map already.
    pub(super) fn adopt_source_map(&self, map: &Arc<SourceMap>) -> bool {
        self.0.source_map.set(Some(map.clone())).is_ok()
    }
}

impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || self.0.path_hash == other.0.path_hash && self.0.path == other.0.path
    }
}

impl Eq for Script {}

impl Hash for Script {
    fn hash<State: Hasher>(&self, state: &mut State) {
        state.write_u64(self.0.path_hash);
    }
}

impl std::fmt::Debug for Script {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}
