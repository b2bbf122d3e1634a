//! Running any command so that each Node in it writes what was asked for, and behaves as it does without us.
//!
//! Node refuses V8's log flags in `NODE_OPTIONS`, so each Node is started through the `launcher`, which adds them. Three
//! ways lead there: a `node` that comes first on `PATH`; the hook in `assets/hook`, when one Node starts another; and
//! the same hook, preloaded by `NODE_OPTIONS`, which starts a Node again that came by neither way.
//!
//! Each recorded process connects to the `monitor`, which decides when logging ends and whether a snapshot may be
//! taken. The `supervisor` waits for the command, and passes signals on.

mod channel;
mod flags;
mod folder;
mod headroom;
mod kinds;
mod launcher;
#[cfg(target_os = "linux")]
mod memory_limits;
mod monitor;
mod node_arguments;
mod runtime;
mod stage;
mod stopwatch;
mod supervisor;
mod versions;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use self::folder::FolderInUse;
pub use self::folder::{announcement, claim_folder, free_bytes, remove_unused_folder};
use self::headroom::resident_bytes;
pub use self::headroom::{Room, SnapshotCost};
use self::kinds::RecordedRun;
pub use self::kinds::{RecordOptions, seconds};
pub use self::launcher::run_if_launcher;
use self::monitor::Monitor;
pub use self::monitor::disk_reserve;
use self::runtime::UsersCommand;
use self::stage::Stage;
use self::stopwatch::Stopwatch;
use self::supervisor::Ending;
pub use self::supervisor::Supervisor;
use crate::base::units::span;
use crate::input::{Disk, Header, ManifestWriter};
use crate::load;

/// Shows a message to the user.
type Tell<'a> = &'a (dyn Fn(&str) + Sync);

pub struct RecordOutcome {
    /// `None` if the command had to run without being recorded.
    pub folder: Option<PathBuf>,
    /// As a shell would report it.
    pub status: u8,
}

/// Runs `command` to its end. It fails only if the command cannot run, or would overwrite a recording.
pub fn run(
    options: &RecordOptions,
    command: &[OsString],
    supervisor: &Supervisor,
    tell: Tell,
) -> Result<RecordOutcome> {
    let program = UsersCommand::find(command)?;
    let runs = options.kinds.runs().repeat(options.repeat.into());
    let folder = match begin_recording(options.output.as_deref(), command, &runs) {
        Ok(folder) => folder,
        Err(error) if error.is::<FolderInUse>() => return Err(error),
        Err(error) => {
            return Ok(RecordOutcome {
                folder: None,
                status: run_unrecorded(&program, &error, supervisor, tell)?.status,
            });
        }
    };
    let recorder = Recorder {
        options,
        program,
        folder: std::path::absolute(&folder)?,
        supervisor,
        tell,
    };
    let status = recorder.record_runs(&runs)?;
    tell(&announcement(&folder));
    if let Err(error) = load::seal(&folder) {
        tell(&format!(
            "warning: cannot copy the sources into the recording: {error:#}"
        ));
    }
    Ok(RecordOutcome {
        folder: Some(folder),
        status,
    })
}

fn begin_recording(
    output: Option<&Path>,
    command: &[OsString],
    runs: &[RecordedRun],
) -> Result<PathBuf> {
    let folder = claim_folder(output)?;
    let words = command.iter().map(|word| word.display().to_string());
    ManifestWriter::open(&folder)?.begin(Header {
        command: words.collect(),
        deno_dir: Disk::default().deno_dir(),
        budgeted: runs.iter().all(|run| run.is_budgeted),
        ..Header::default()
    })?;
    Ok(folder)
}

fn run_unrecorded(
    program: &UsersCommand,
    why: &anyhow::Error,
    supervisor: &Supervisor,
    tell: Tell,
) -> Result<Ending> {
    tell(&format!("the command runs without being recorded: {why:#}"));
    supervise(program.command(), supervisor, None)
}

fn supervise(
    command: Command,
    supervisor: &Supervisor,
    take_snapshots: Option<&dyn Fn()>,
) -> Result<Ending> {
    let name = command.get_program().display().to_string();
    supervisor
        .run(command, take_snapshots)
        .with_context(|| format!("cannot run {name}"))
}

struct Recorder<'a> {
    options: &'a RecordOptions,
    program: UsersCommand,
    /// It is absolute, since the command's processes work in other folders.
    folder: PathBuf,
    supervisor: &'a Supervisor,
    tell: Tell<'a>,
}

impl Recorder<'_> {
    /// Returns the status of the last run that took place.
    fn record_runs(&self, runs: &[RecordedRun]) -> Result<u8> {
        let mut status = 0;
        for (number, &run) in (1..).zip(runs) {
            if runs.len() > 1 {
                let subject = match (self.options.kinds.twice, run.maps) {
                    (false, _) => "",
                    (true, true) => ": maps",
                    (true, false) => ": profile",
                };
                (self.tell)(&format!("run {number} of {}{subject}", runs.len()));
            }
            let ending = self.record_run(run)?;
            status = ending.status;
            if number < runs.len() && (status != 0 || ending.was_asked_to_stop) {
                (self.tell)(&format!(
                    "run {number} failed or was interrupted, so there is no next"
                ));
                break;
            }
        }
        Ok(status)
    }

    fn record_run(&self, run: RecordedRun) -> Result<Ending> {
        let unrecorded = |error| run_unrecorded(&self.program, &error, self.supervisor, self.tell);
        let stage = match Stage::new(run, &self.folder) {
            Ok(stage) => stage,
            Err(error) => return unrecorded(error),
        };
        let monitor = match Monitor::new(stage.settings(), self.options, self.tell) {
            Ok(monitor) => monitor,
            Err(error) => return unrecorded(error),
        };
        self.announce_samples(run);
        monitor.watch_during(|take_snapshots| {
            let command = self.program.recorded_command(stage.settings(), self.tell);
            let stopwatch = Stopwatch::start();
            let ending = supervise(command, self.supervisor, run.heap.then_some(take_snapshots))?;
            // The second of two runs is slow on purpose.
            if !(self.options.kinds.twice && run.maps)
                && let Ok(manifest) = ManifestWriter::open(&self.folder)
            {
                manifest.add_run(stopwatch.read()).ok();
            }
            Ok(ending)
        })
    }

    fn announce_samples(&self, run: RecordedRun) {
        if run.heap && cfg!(unix) {
            let pid = std::process::id();
            (self.tell)(&format!("`kill -USR2 {pid}` takes a heap snapshot"));
        }
        if let Some(every) = self.options.kinds.every
            && run.every_ms > 0
        {
            let sample = if run.heap { "snapshot" } else { "sample" };
            (self.tell)(&format!(
                "a {sample} is taken every {}; growth shows well from the third on",
                span(every)
            ));
        }
    }
}
