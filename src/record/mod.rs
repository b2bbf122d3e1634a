//! Running any command so that each Node in it writes what was asked for.
//!
//! Node refuses V8's log flags in `NODE_OPTIONS`. So a shim named `node` comes first on `PATH` and adds them, and a
//! preloaded hook points `process.execPath` at that shim too.

mod flags;
mod folder;
mod kinds;
mod markers;
mod notices;
mod runtime;
mod shim;
mod stage;
mod supervisor;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use self::folder::{announcement, claim_folder};
pub use self::kinds::{Kinds, seconds};
use self::runtime::Runtimes;
#[cfg(unix)]
pub use self::shim::run_if_shim;
use self::stage::Stage;
pub use self::supervisor::Supervisor;
use crate::base::units::span;
use crate::input::{Disk, ManifestWriter};
use crate::load;

/// Shows a message to the user.
type Tell<'a> = &'a (dyn Fn(&str) + Sync);

pub struct Recording {
    pub folder: PathBuf,
    /// As a shell would report it.
    pub status: u8,
}

/// Runs `command` to its end.
pub fn run(
    kinds: Kinds,
    output: Option<&Path>,
    command: &[OsString],
    supervisor: &Supervisor,
    tell: Tell,
) -> Result<Recording> {
    let runs = kinds.runs();
    let runtimes = Runtimes::find(command, &runs)?;
    let folder = claim_folder(output)?;
    let words = command.iter().map(|word| word.display().to_string());
    ManifestWriter::open(&folder)?.begin(words.collect(), Disk::default().deno_dir())?;

    let mut status = 0;
    for (index, &kinds) in runs.iter().enumerate() {
        if status != 0 {
            tell("the first run failed or was interrupted, so there is no second");
            break;
        }
        if kinds.twice {
            let subject = if kinds.maps { "maps" } else { "profile" };
            tell(&format!("run {} of {}: {subject}", index + 1, runs.len()));
        }
        status = run_once(&runtimes, kinds, &folder, supervisor, tell)?;
    }
    tell(&announcement(&folder));
    if let Err(error) = load::seal(&folder) {
        tell(&format!(
            "warning: cannot copy the sources into the recording: {error:#}"
        ));
    }
    Ok(Recording { folder, status })
}

fn run_once(
    runtimes: &Runtimes,
    kinds: Kinds,
    folder: &Path,
    supervisor: &Supervisor,
    tell: Tell,
) -> Result<u8> {
    let stage = Stage::new(kinds, std::path::absolute(folder)?)
        .context("cannot make a temporary folder; set TMPDIR")?;
    let command = stage.command(runtimes)?;
    if kinds.maps && runtimes.runs_maglev_without_positions() {
        tell("adding --no-maglev: with Maglev this V8 logs no true positions");
    }
    if kinds.heap {
        tell(&format!(
            "`kill -USR2 {}` takes a heap snapshot",
            std::process::id()
        ));
    }
    if let Some(every) = kinds.every {
        let sample = if kinds.heap { "snapshot" } else { "sample" };
        tell(&format!(
            "a {sample} is taken every {}; growth shows well from the third on",
            span(every)
        ));
    }
    let program = command.get_program().display().to_string();
    let run = || supervisor.run(command, &stage.markers(), kinds);
    let status = notices::give_during(folder, kinds, tell, run)
        .with_context(|| format!("cannot run {program}"))?;
    if !stage.markers().of_live_processes().is_empty() {
        // They would fail to start a child without the shim.
        let kept = stage.keep();
        tell(&format!(
            "some recorded processes are still running and writing; delete {} once they have ended",
            kept.display()
        ));
    }
    Ok(status)
}
