//! Running a program with the flags that make V8 write what was asked for.

mod child;
mod runtime;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use self::runtime::{Flags, Runtime};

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

pub struct Recording {
    pub folder: PathBuf,
    /// As a shell would report it.
    pub status: u8,
}

pub fn run(
    kinds: Kinds,
    output: Option<&Path>,
    command: &[OsString],
    tell: &dyn Fn(&str),
) -> Result<Recording> {
    let kinds = Kinds {
        maps: kinds.maps || kinds == Kinds::default(),
        ..kinds
    };
    let (program, arguments) = command
        .split_first()
        .context("name the command to run, as in: v8scope record -- node app.js")?;
    let runtime = Runtime::ask(program)?;
    runtime.check(kinds)?;
    let (folder, scratch) = (claim_folder(output)?, tempfile::tempdir()?);
    let absolute = std::path::absolute(&folder)?;
    let Flags {
        arguments: flags,
        environment,
        notes,
    } = runtime.flags(kinds, &absolute, scratch.path())?;
    notes.iter().for_each(|note| tell(note));
    let mut command = Command::new(program);
    command.args(flags).args(arguments).envs(environment);
    let child = child::Child::spawn(command)
        .with_context(|| format!("cannot run {}", program.display()))?;
    if kinds.heap {
        tell(&format!(
            "`kill -USR2 {}` takes a heap snapshot",
            child.id()
        ));
    }
    let exit_marker =
        (kinds.heap || kinds.gc_stats).then(|| scratch.path().join(runtime::EXIT_MARKER));
    let status = child.wait(exit_marker)?;
    tell(&format!(
        "recorded into {0}; open it again with: v8scope {0}",
        folder.display()
    ));
    Ok(Recording { folder, status })
}

/// Never a folder that holds anything, so that no earlier recording is overwritten or mixed in.
fn claim_folder(output: Option<&Path>) -> Result<PathBuf> {
    if let Some(folder) = output {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        ensure!(
            folder.read_dir()?.next().is_none(),
            "{} is not empty; name a new folder, so that no recording is overwritten",
            folder.display()
        );
        return Ok(folder.to_owned());
    }
    for folder in (1..u32::MAX).map(|number| PathBuf::from(format!("v8scope-{number}"))) {
        match std::fs::create_dir(&folder) {
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
            created => {
                return created
                    .map(|()| folder)
                    .context("cannot create a folder here; name another with --output");
            }
        }
    }
    bail!("no folder name is free; name one with --output")
}
