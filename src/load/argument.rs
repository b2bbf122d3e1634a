//! What each name on the command line stands for.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::recordings::Recordings;
use crate::base::HashSet;
use crate::input::{IGNORE_FILE, Manifest, Member, Source, UNFINISHED_ENDING};

pub struct Argument {
    pub source: Source,
    pub kind: ArgumentKind,
}

pub enum ArgumentKind {
    File,
    /// A followed folder stays one while it is gone.
    Folder,
    Archive(Vec<Member>),
    /// `v8scope FOLDER/*` names it along with the files that it is for.
    Manifest,
    /// It would double every total.
    Repeated,
}

impl Argument {
    pub fn all(sources: &[Source]) -> Vec<Self> {
        let real_path = |source: &Source| match source {
            Source::Path(path) => path.canonicalize().ok(),
            _ => None,
        };
        let folders: HashSet<_> = sources
            .iter()
            .filter(|source| source.is_folder())
            .filter_map(real_path)
            .collect();
        let mut seen = HashSet::new();
        let mut arguments = Vec::new();
        for source in sources {
            let path = real_path(source);
            let is_in_named_folder = !source.is_folder()
                && path
                    .as_deref()
                    .and_then(Path::parent)
                    .is_some_and(|parent| folders.contains(parent));
            let was_named = path.as_ref().is_some_and(|path| seen.contains(path));
            seen.extend(path);
            let kind = match source {
                Source::Path(path) if Manifest::is_named(path) && sources.len() > 1 => {
                    ArgumentKind::Manifest
                }
                _ if was_named || is_in_named_folder => ArgumentKind::Repeated,
                _ if source.is_folder() => ArgumentKind::Folder,
                _ => ArgumentKind::File,
            };
            arguments.push(Self {
                source: source.clone(),
                kind,
            });
        }
        arguments
    }

    /// As they are now. It also reads the manifests among them.
    pub fn files(&self, recordings: &mut Recordings) -> Result<Vec<Source>> {
        match (&self.kind, &self.source) {
            (ArgumentKind::File, source) => Ok(vec![source.clone()]),
            (ArgumentKind::Folder, Source::Path(folder)) if folder.is_dir() => {
                recordings.in_folder(folder)?;
                let paths = files_in(folder).with_context(|| self.source.name())?;
                Ok(paths.into_iter().map(Source::Path).collect())
            }
            (ArgumentKind::Archive(members), _) => {
                let mut files = Vec::new();
                for member in members {
                    let source = Source::Archived(member.clone());
                    if Manifest::is_named(Path::new(&member.name)) {
                        recordings.read_once(&source)?;
                    } else if may_be_output(Path::new(&member.name)) {
                        files.push(source);
                    }
                }
                Ok(files)
            }
            _ => Ok(Vec::new()),
        }
    }
}

/// False for what a recording holds besides V8's files, and for what it is still writing.
fn may_be_output(path: &Path) -> bool {
    let is_unfinished = path.to_string_lossy().ends_with(UNFINISHED_ENDING);
    !is_unfinished && !Manifest::is_named(path) && !path.ends_with(IGNORE_FILE)
}

/// Those that V8 may have written, by name.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.is_file() && may_be_output(path));
    paths.sort();
    Ok(paths)
}
