//! Running a program with the flags that make V8 write what was asked for.

mod child;
mod flags;
mod runtime;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use self::child::Child;
use self::flags::{EXIT_MARKER, Flags};
use self::runtime::Runtime;

/// What a timer of Node's can wait for.
const TIMER_RANGE: RangeInclusive<Duration> =
    Duration::from_millis(1)..=Duration::from_secs(24 * 24 * 60 * 60);

/// What to record.
#[derive(Clone, Copy, Default, PartialEq, clap::Args)]
#[command(group = clap::ArgGroup::new("periodic").multiple(true))]
pub struct Kinds {
    /// Maps, inline caches, deopts and sources. The default is these and --profile, in one run
    #[arg(long)]
    pub maps: bool,
    /// Profiler ticks, with what it takes to charge them to lines
    #[arg(long)]
    pub profile: bool,
    /// Two runs: a clean profile, and then maps, whose logging can distort one
    #[arg(long)]
    pub twice: bool,
    /// A sampled heap profile at exit: which functions allocated what is still live
    #[arg(long)]
    pub allocations: bool,
    /// Object statistics at each full GC, and at exit
    #[arg(long, group = "periodic")]
    pub gc_stats: bool,
    /// A heap snapshot at each SIGUSR2, at exit, and just before the heap runs out
    #[arg(long, group = "periodic")]
    pub heap: bool,
    /// With --heap or --gc-stats: also take one this often
    #[arg(long, value_name = "SECONDS", requires = "periodic", value_parser = seconds)]
    pub every: Option<Duration>,
}

fn seconds(text: &str) -> Result<Duration> {
    let duration = Duration::try_from_secs_f64(text.parse()?)?;
    ensure!(
        TIMER_RANGE.contains(&duration),
        "it must be from 0.001 seconds to 24 days"
    );
    Ok(duration)
}

impl Kinds {
    /// What each run of the program records.
    fn runs(self) -> Vec<Self> {
        let profile = Self {
            profile: true,
            ..Self::default()
        };
        if self.twice {
            vec![
                Self {
                    twice: true,
                    ..profile
                },
                Self {
                    maps: true,
                    profile: false,
                    ..self
                },
            ]
        } else if self == Self::default() {
            vec![Self {
                maps: true,
                ..profile
            }]
        } else {
            vec![self]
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
    let runs = kinds.runs();
    let program = command
        .first()
        .context("name the command to run, as in: v8scope record -- node app.js")?;
    let runtime = Runtime::detect(program)?;
    runs.iter().try_for_each(|&kinds| runtime.check(kinds))?;

    let folder = match output {
        Some(folder) => claim_named_folder(folder)?,
        None => claim_numbered_folder()?,
    };
    let mut status = 0;
    for (index, &kinds) in runs.iter().enumerate() {
        if status != 0 {
            tell("the first run failed or was interrupted, so there is no second");
            break;
        }
        if kinds.twice {
            tell(&format!(
                "run {} of {}: {}",
                index + 1,
                runs.len(),
                if kinds.maps { "maps" } else { "profile" }
            ));
        }
        status = run_once(runtime, kinds, &folder, command, tell)?;
    }
    tell(&format!(
        "recorded into {0}; open it again with: v8scope {0}",
        folder.display()
    ));
    Ok(Recording { folder, status })
}

/// `words` starts with the program.
fn run_once(
    runtime: Runtime,
    kinds: Kinds,
    folder: &Path,
    words: &[OsString],
    tell: &dyn Fn(&str),
) -> Result<u8> {
    let scratch = tempfile::tempdir()?;
    let flags = Flags::new(
        runtime,
        kinds,
        &std::path::absolute(folder)?,
        scratch.path(),
    )?;
    for note in flags.notes {
        tell(note);
    }
    let mut command = Command::new(&words[0]);
    command
        .args(flags.arguments)
        .args(&words[1..])
        .envs(flags.environment);
    let child =
        Child::spawn(command).with_context(|| format!("cannot run {}", words[0].display()))?;
    if kinds.heap {
        let pid = child.id();
        tell(&format!("`kill -USR2 {pid}` takes a heap snapshot"));
    }
    Ok(child.wait(kinds.needs_hook().then(|| scratch.path().join(EXIT_MARKER)))?)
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
