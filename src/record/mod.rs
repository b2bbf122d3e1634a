//! Running a program with the flags that make V8 write what was asked for.

mod child;
mod flags;
mod runtime;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use self::child::Child;
use self::flags::{EXIT_MARKER, Flags};
use self::runtime::Runtime;

/// What to record.
#[derive(Clone, Copy, Default, PartialEq, clap::Args)]
pub struct Kinds {
    /// Maps, inline caches, deopts and sources (the default)
    #[arg(long)]
    pub maps: bool,
    /// Profiler ticks. Record them in a run of their own: logging maps distorts them
    #[arg(long)]
    pub profile: bool,
    /// Object statistics at each full GC, and at exit
    #[arg(long)]
    pub gc_stats: bool,
    /// A heap snapshot at each SIGUSR2, and at exit
    #[arg(long)]
    pub heap: bool,
}

impl Kinds {
    fn or_maps(self) -> Self {
        let is_none_chosen = self == Self::default();
        Self {
            maps: self.maps || is_none_chosen,
            ..self
        }
    }

    /// These are taken by a script that the program preloads, `assets/hook.cjs`.
    fn needs_hook(self) -> bool {
        self.gc_stats || self.heap
    }
}

pub struct Recording {
    pub folder: PathBuf,
    /// As a shell would report it.
    pub status: u8,
}

/// Runs `command` to its end. `tell` shows a message to the user.
pub fn run(
    kinds: Kinds,
    output: Option<&Path>,
    command: &[OsString],
    tell: &dyn Fn(&str),
) -> Result<Recording> {
    let kinds = kinds.or_maps();
    let (program, arguments) = command
        .split_first()
        .context("name the command to run, as in: v8scope record -- node app.js")?;
    let runtime = Runtime::detect(program)?;
    runtime.check(kinds)?;

    let folder = match output {
        Some(folder) => claim_named_folder(folder)?,
        None => claim_numbered_folder()?,
    };
    let scratch = tempfile::tempdir()?;
    let flags = Flags::new(
        runtime,
        kinds,
        &std::path::absolute(&folder)?,
        scratch.path(),
    )?;
    for note in flags.notes {
        tell(note);
    }

    let mut command = Command::new(program);
    command
        .args(flags.arguments)
        .args(arguments)
        .envs(flags.environment);
    let child =
        Child::spawn(command).with_context(|| format!("cannot run {}", program.display()))?;
    if kinds.heap {
        let pid = child.id();
        tell(&format!("`kill -USR2 {pid}` takes a heap snapshot"));
    }
    let exit_marker = kinds.needs_hook().then(|| scratch.path().join(EXIT_MARKER));
    let status = child.wait(exit_marker)?;
    tell(&format!(
        "recorded into {0}; open it again with: v8scope {0}",
        folder.display()
    ));
    Ok(Recording { folder, status })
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
