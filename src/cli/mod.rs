//! From arguments to an exit status.

mod arguments;
#[cfg(not(fuzzing))]
mod memory;
mod print;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{CommandFactory, Parser};

use self::arguments::{Arguments, Command, Explorer, Record, Selection};
use crate::base::text::printable;
use crate::input::Source;
use crate::load::{Plan, files_in};
use crate::v8log::Scope;
use crate::views::Settings;
use crate::{demo, record, tui};

const GATE_TRIPPED: u8 = 1;
const ERROR: u8 = 2;

/// Runs the program with the process's own arguments.
pub fn run() -> ExitCode {
    let status = dispatch(Arguments::parse()).unwrap_or_else(|error| {
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return 0;
        }
        tell(format!("{error:#}"));
        ERROR
    });
    ExitCode::from(status)
}

fn dispatch(arguments: Arguments) -> Result<u8> {
    match arguments.command {
        None => explore(
            plan(&arguments.files, &arguments.explorer.selection)?,
            &arguments.explorer,
        )?,
        Some(Command::Demo(explorer)) => {
            let Selection {
                baseline,
                source_map,
                ..
            } = &explorer.selection;
            ensure!(
                baseline.is_empty() && source_map.is_empty(),
                "the demo brings its own files and baseline"
            );
            explore(demo::plan(), &explorer)?;
        }
        Some(Command::Report(report)) => return print::report(&report),
        Some(Command::Record(record)) => return record_and_explore(&record),
        Some(Command::Completions { shell }) => {
            // The generator panics on a closed pipe, so it is given a buffer.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "v8scope", &mut script);
            io::stdout().write_all(&script)?;
        }
        Some(Command::Man) => print::man_page()?,
    }
    Ok(0)
}

/// One line on stderr, whatever the message holds.
fn tell(message: impl AsRef<str>) {
    writeln!(io::stderr(), "v8scope: {}", printable(message.as_ref())).ok();
}

fn explore(plan: Plan, explorer: &Explorer) -> Result<()> {
    let (settings, query) = (
        settings(&explorer.selection, Scope::Deps),
        explorer.selection.query(),
    );
    if !io::stdout().is_terminal() {
        return print::instead_of_explorer(&plan, explorer.view, settings, query);
    }
    tui::run(
        plan,
        tui::Options {
            view: explorer.view,
            settings,
            query,
            is_ascii: explorer.ascii,
            takes_mouse: explorer.mouse,
        },
    )
}

/// The command's status is passed on even if it left nothing to explore.
fn record_and_explore(
    Record {
        kinds,
        output,
        command,
    }: &Record,
) -> Result<u8> {
    let recording = record::run(*kinds, output.as_deref(), command, &|message| tell(message))?;
    let plan = Plan {
        sources: vec![Source::Path(recording.folder)],
        ..Plan::default()
    };
    match explore(plan, &Explorer::default()) {
        Err(error) if recording.status != 0 => tell(format!("{error:#}")),
        outcome => outcome?,
    }
    Ok(recording.status)
}

fn settings(selection: &Selection, default_scope: Scope) -> Settings {
    Settings {
        scope: selection.scope.unwrap_or(default_scope),
        range: selection.range,
        id: selection.id,
        ..Settings::default()
    }
}

fn plan(files: &[PathBuf], selection: &Selection) -> Result<Plan> {
    let sources = |paths: &[PathBuf]| {
        paths
            .iter()
            .map(|path| Source::from_argument(path))
            .collect()
    };
    let plan = Plan {
        sources: sources(files),
        baseline: sources(&selection.baseline),
        source_maps: selection.source_map.clone(),
        ranks_logs: false,
    };
    let would_wait = plan.reads_stdin() && io::stdin().is_terminal();
    ensure!(
        !would_wait,
        "`-` reads a pipe, as in `zcat v8.log.gz | v8scope -`, but standard input is the terminal"
    );
    Ok(if files.is_empty() {
        Plan {
            sources: sources(&logs_here()?),
            ranks_logs: true,
            ..plan
        }
    } else {
        plan
    })
}

fn logs_here() -> Result<Vec<PathBuf>> {
    if Path::new("v8.log").exists() {
        return Ok(vec!["v8.log".into()]);
    }
    let is_log = |path: &PathBuf| {
        path.to_string_lossy().starts_with("isolate-")
            && path.extension().is_some_and(|extension| extension == "log")
    };
    let logs: Vec<_> = files_in(Path::new("."))?
        .iter()
        .filter_map(|path| path.file_name())
        .map(PathBuf::from)
        .filter(is_log)
        .collect();
    ensure!(
        !logs.is_empty(),
        "no v8.log or isolate-*.log here; name a file, or try `v8scope demo` or `v8scope record -- node app.js`"
    );
    Ok(logs)
}
