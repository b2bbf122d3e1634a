//! A script, which knows its own text and source map.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow};

use super::js::{ParseFailure, ParsedScript};
use super::package::{extension_of, package_of};
use super::{CompiledText, Origin, SourceMap, SourceText, TextStart, comparison, discovery, paths};
use crate::base::stable_hash;
use crate::base::text::file_name;
use crate::input::Disk;

/// The text that a recording holds. It can be megabytes long, so it may stay in the file until it is needed.
pub trait RecordedText: Send + Sync {
    fn read(&self) -> Result<String>;

    /// An end of the text that holds its last `sourceMappingURL` comment, if it has any.
    fn read_tail(&self) -> Result<String> {
        self.read()
    }
}

impl RecordedText for String {
    fn read(&self) -> Result<String> {
        Ok(self.clone())
    }
}

/// What a file says about a script.
#[derive(Default)]
pub struct ScriptParts {
    pub name: String,
    pub origin: Origin,
    /// Tells apart the texts that ran under one name. The first has 0, as has a script whose text is unknown.
    pub variant: u64,
    /// One of the sources of a source map. It is never mapped again.
    pub is_original: bool,
    pub recorded: Option<Box<dyn RecordedText>>,
    pub start: TextStart,
    /// The bundle or source map that gave it its name.
    pub named_in: Option<PathBuf>,
    /// That of the script whose source map gave it, since its own name may be a URL or a path of another machine.
    pub package: Option<String>,
    pub disk: Disk,
}

/// A handle that is cheap to clone and to hash. Scripts of one path and variant are equal, so that files can be joined by location.
#[derive(Clone)]
pub struct Script(Arc<SharedScript>);

struct SharedScript {
    parts: ScriptParts,
    /// A log names a module by its `file:` URL, and a profile by its path.
    path: String,
    identity_hash: u64,
    package: OnceLock<Option<String>>,
    /// How many of its folders tell it from other scripts of its name.
    telling_folders: AtomicUsize,
    text: OnceLock<Arc<SourceText>>,
    /// An error is kept as text.
    source_map: OnceLock<Result<Option<Arc<SourceMap>>, String>>,
}

impl Script {
    pub fn new(parts: ScriptParts) -> Self {
        let path = paths::without_file_scheme(&parts.name);
        Self(Arc::new(SharedScript {
            identity_hash: stable_hash((&path, parts.variant)),
            parts,
            path,
            package: OnceLock::new(),
            telling_folders: AtomicUsize::new(0),
            text: OnceLock::new(),
            source_map: OnceLock::new(),
        }))
    }

    /// For a file that gives a script's name alone.
    pub fn named(name: &str, origin: Origin, disk: &Disk) -> Self {
        Self::new(ScriptParts {
            name: name.to_owned(),
            origin,
            disk: disk.clone(),
            ..ScriptParts::default()
        })
    }

    /// The same name with nothing read yet, so that its text comes from disk as it is now.
    pub fn unread(&self) -> Self {
        Self::named(self.name(), self.origin(), &self.parts().disk)
    }

    pub fn with_text(&self, text: String) -> Self {
        Self::new(ScriptParts {
            name: self.name().to_owned(),
            origin: self.origin(),
            recorded: Some(Box::new(text)),
            disk: self.parts().disk.clone(),
            ..ScriptParts::default()
        })
    }

    /// Makes the scripts that share a file name and a package show enough of their paths to differ.
    pub(super) fn tell_apart<'a>(scripts: impl Iterator<Item = &'a Self>) {
        let scripts: Vec<_> = scripts.collect();
        let paths: Vec<_> = scripts
            .iter()
            .map(|script| (script.package(), script.path()))
            .collect();
        for (script, folders) in scripts.iter().zip(paths::telling_folders(&paths)) {
            script.show_folders(folders);
        }
    }

    fn show_folders(&self, folders: usize) {
        self.0.telling_folders.fetch_max(folders, Ordering::Relaxed);
    }

    pub(super) fn telling_folders(&self) -> usize {
        self.0.telling_folders.load(Ordering::Relaxed)
    }

    pub(super) fn parts(&self) -> &ScriptParts {
        &self.0.parts
    }

    pub fn name(&self) -> &str {
        &self.parts().name
    }

    /// The name, but for a `file:` URL.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    pub fn origin(&self) -> Origin {
        self.parts().origin
    }

    /// The package of a dependency's script.
    pub fn package(&self) -> Option<&str> {
        let find = || {
            let named = match self.origin() {
                Origin::Dependency => package_of(self.name()),
                Origin::App => extension_of(self.name()),
                Origin::Runtime => None,
            };
            // In a path of Windows, a scope ends in a backslash.
            Some(
                named
                    .or(self.parts().package.as_deref())?
                    .replace('\\', "/"),
            )
        };
        self.0.package.get_or_init(find).as_deref()
    }

    /// Whether it is the user's code, as opposed to a tool's settings, or what a tool has generated or evaluated.
    pub fn is_own_file(&self) -> bool {
        let name = self.name();
        let is_virtual = !name.contains(['/', '\\']) || name.starts_with("/@");
        self.origin() == Origin::App && !is_virtual && !file_name(name).contains(".config.")
    }

    /// Whether it is the script with which Node starts a worker thread.
    pub fn starts_worker(&self) -> bool {
        self.name().contains("internal/main/worker_thread")
    }

    /// Whether it is the first script of the hook that `record` preloads.
    pub fn starts_hook(&self) -> bool {
        self.origin() == Origin::Runtime && file_name(self.name()) == "hook.cjs"
    }

    /// Whether it is our watch on the event loop or our taking of samples, which run beside the program under `record`
    /// and `attach`. The rest of the hook wraps Node's functions, and what runs below those is the program's.
    pub fn observes_program(&self) -> bool {
        const OBSERVERS: [&str; 4] = ["loop.cjs", "schedule.cjs", "samples.cjs", "node:v8scope"];
        self.origin() == Origin::Runtime && OBSERVERS.contains(&file_name(self.name()))
    }

    /// Where its file may be, likeliest first.
    pub fn local_paths(&self) -> Vec<PathBuf> {
        paths::candidates(self.name(), self.parts().named_in.as_deref())
    }

    pub fn is_typescript(&self) -> bool {
        comparison::is_typescript(self.name())
    }

    pub fn has_recorded_text(&self) -> bool {
        self.parts().recorded.is_some() || self.is_kept_in_manifest()
    }

    /// The text that its lines count in: from the recording or, failing that, from disk.
    pub fn text(&self) -> Result<Arc<SourceText>> {
        if let Some(namesake) = self.source_map().and_then(|map| map.namesake_of(self)) {
            return namesake.text();
        }
        if let Some(text) = self.0.text.get() {
            return Ok(text.clone());
        }
        let text = Arc::new(self.read_text()?);
        Ok(self.0.text.get_or_init(|| text).clone())
    }

    fn read_text(&self) -> Result<SourceText> {
        if let Some(text) = self.read_recorded() {
            return Ok(SourceText::recorded(self.parts().start.place(text?).0));
        }
        let text = self
            .read_from_disk()
            .context("the recording does not hold this script's text")?;
        Ok(if self.parts().disk.is_sealed() {
            SourceText::recorded(text)
        } else {
            SourceText::from_disk(text)
        })
    }

    /// The text that V8 compiled, if the recording holds it. It is read afresh and not kept.
    pub fn compiled_text(&self) -> Option<CompiledText> {
        let (text, shift) = self.parts().start.place(self.read_recorded()?.ok()?);
        Some(CompiledText::new(
            self.clone(),
            SourceText::recorded(text),
            shift,
        ))
    }

    /// The same, by line.
    pub(super) fn recorded_text(&self) -> Option<SourceText> {
        self.has_recorded_text().then(|| self.read_text().ok())?
    }

    /// An original has the name of what a loader made of it, but not its text.
    fn is_kept_in_manifest(&self) -> bool {
        !self.parts().is_original && self.parts().disk.has_script(self.path())
    }

    fn read_recorded(&self) -> Option<Result<String>> {
        match &self.parts().recorded {
            Some(recorded) => Some(recorded.read()),
            None if self.is_kept_in_manifest() => self.parts().disk.script(self.path()).map(Ok),
            None => None,
        }
    }

    /// What ran, as far as anything tells: the recording's text, or else the file's.
    pub fn read_generated(&self) -> Result<String> {
        self.read_recorded()
            .unwrap_or_else(|| self.read_from_disk())
    }

    /// The same, parsed. `None` if there is no text.
    pub fn parse_generated(&self) -> Option<Result<ParsedScript, ParseFailure>> {
        let text = SourceText::recorded(self.read_generated().ok()?);
        Some(ParsedScript::of_script(self.clone(), Arc::new(text)))
    }

    pub(super) fn read_from_disk(&self) -> Result<String> {
        Ok(self.find_on_disk()?.1)
    }

    pub(super) fn find_on_disk(&self) -> Result<(PathBuf, String)> {
        let mut failure = anyhow!("it is no local file");
        for path in self.local_paths() {
            match self.parts().disk.read_source(&path) {
                Ok(text) => return Ok((path, text)),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    /// An end of what ran that holds its last `sourceMappingURL` comment, if it has any.
    pub(super) fn compiled_tail(&self) -> Option<String> {
        match &self.parts().recorded {
            Some(recorded) => recorded.read_tail().ok(),
            None => self.read_generated().ok(),
        }
    }

    /// The first call looks for it, which reads files.
    pub(super) fn source_map(&self) -> Option<&SourceMap> {
        self.search_for_source_map().ok()?
    }

    fn search_for_source_map(&self) -> Result<Option<&SourceMap>, &String> {
        if self.origin() == Origin::Runtime || self.parts().is_original {
            return Ok(None);
        }
        let found = self
            .0
            .source_map
            .get_or_init(|| match discovery::source_map_of(self) {
                Ok(map) => {
                    // A compiler that writes a file for each source keeps their folders.
                    if let Some([only]) = map.as_ref().map(SourceMap::originals) {
                        only.show_folders(self.telling_folders());
                    }
                    Ok(map.map(Arc::new))
                }
                Err(error) => Err(format!("{error:#}")),
            });
        found.as_ref().map(Option::as_deref)
    }

    /// False if the script has another source map already.
    pub(super) fn adopt_source_map(&self, map: &Arc<SourceMap>) -> bool {
        let own = self.0.source_map.get_or_init(|| Ok(Some(map.clone())));
        matches!(own, Ok(Some(own)) if Arc::ptr_eq(own, map))
    }

    /// Why its lines may not be those of the file that the user edits.
    pub fn doubt(&self) -> Option<String> {
        match self.search_for_source_map() {
            Err(broken) => Some(format!("{broken}; lines are those of the text that ran")),
            Ok(Some(_)) => None,
            Ok(None) => self.differs_from_disk().then(|| {
                format!("the text that ran as {} differs from that file, and no source map explains it; lines are those of the text that ran", self.path())
            }),
        }
    }

    fn differs_from_disk(&self) -> bool {
        if !self.has_recorded_text() {
            return false;
        }
        let Ok(file) = self.read_from_disk().map(SourceText::recorded) else {
            return false;
        };
        self.recorded_text()
            .is_some_and(|ran| !comparison::has_same_lines(&ran, &file, self.name()))
    }

    /// Whether the file on this machine has the line that the recording shows under this number.
    pub fn has_line_in(&self, path: &Path, line: u32) -> bool {
        let (Ok(shown), Ok(file)) = (self.text(), Disk::default().read_source(path)) else {
            return true;
        };
        comparison::is_same_line(&shown, &SourceText::recorded(file), line, self.name())
    }

    /// Reads each file that any table could ask this script for, and keeps nothing.
    pub fn visit_files(&self) {
        if self.origin() == Origin::App {
            self.read_from_disk().ok();
        }
        let originals = self.source_map().into_iter().flat_map(SourceMap::originals);
        for script in originals.chain([self]) {
            if script.origin() != Origin::Runtime && !script.has_recorded_text() {
                script.read_from_disk().ok();
            }
        }
    }
}

impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || self.0.identity_hash == other.0.identity_hash && self.path() == other.path()
    }
}

impl Eq for Script {}

impl Hash for Script {
    fn hash<State: Hasher>(&self, state: &mut State) {
        state.write_u64(self.0.identity_hash);
    }
}

impl std::fmt::Debug for Script {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}
