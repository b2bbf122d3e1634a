//! From arguments to an exit status.

mod arguments;
mod attach;
mod gate;
mod many_snapshots;
#[cfg(not(fuzzing))]
mod memory;
mod print;
mod selection;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{CommandFactory, Parser};

use self::arguments::{Arguments, ExplorerArguments, RecordArguments, Subcommand};
use crate::base::text::printable;
use crate::input::Source;
use crate::load::{Plan, Refresh};
use crate::source::Scope;
use crate::table::Query;
use crate::views::StartingPoint;
use crate::{demo, record, tui};

const GATE_TRIPPED: u8 = 1;
const ERROR: u8 = 2;

/// Runs the program with the process's own arguments.
pub fn run() -> ExitCode {
    match start() {
        Ok(status) => ExitCode::from(status),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            tell(format!("{error:#}"));
            ExitCode::from(ERROR)
        }
    }
}

fn start() -> Result<u8> {
    record::run_if_launcher()?;
    dispatch(Arguments::parse())
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

fn dispatch(arguments: Arguments) -> Result<u8> {
    match arguments.command {
        None => {
            let mut plan = arguments.explorer.selection.plan(&arguments.files)?;
            if arguments.follow {
                ensure!(
                    can_explore(),
                    "--follow needs the explorer, and so a terminal"
                );
                plan.refresh = Refresh::OnChange;
            }
            explore(plan, &arguments.explorer)?;
        }
        Some(Subcommand::Demo(explorer)) => {
            let selection = &explorer.selection;
            let names_files = !selection.baseline.is_empty() || !selection.source_map.is_empty();
            ensure!(!names_files, "the demo brings its own files and baseline");
            explore(demo::plan(), &explorer)?;
        }
        Some(Subcommand::Report(report)) => return print::report(&report),
        Some(Subcommand::Record(record)) => return record_and_explore(&record),
        Some(Subcommand::Attach(arguments)) => return attach::run(arguments),
        Some(Subcommand::Guard { pid }) => crate::attach::keep_guard(pid)?,
        Some(Subcommand::Hold) => crate::attach::hold_connection()?,
        Some(Subcommand::Completions { shell }) => {
            // The generator panics on a closed pipe, so it is given a buffer.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "v8scope", &mut script);
            io::stdout().write_all(&script)?;
        }
        Some(Subcommand::Man) => print::man_page()?,
    }
    Ok(0)
}

/// One line on stderr, whatever the message holds.
fn tell(message: impl AsRef<str>) {
    writeln!(io::stderr(), "v8scope: {}", printable(message.as_ref())).ok();
}

/// Whether stdout is a terminal that can move its cursor.
fn can_explore() -> bool {
    io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

fn explore(plan: Plan, explorer: &ExplorerArguments) -> Result<()> {
    let settings = explorer.selection.settings(Scope::Deps);
    let query = explorer.selection.query();
    if !can_explore() {
        return print::instead_of_explorer(
            plan,
            explorer.view.unwrap_or_default(),
            settings,
            query,
            io::stdout(),
        );
    }
    let options = tui::ExplorerOptions {
        start: explorer.view.unwrap_or_default(),
        settings,
        query,
        ..explorer.display.options()
    };
    tui::run(plan, options)
}

/// The command's status is passed on even if it left nothing to explore.
fn record_and_explore(arguments: &RecordArguments) -> Result<u8> {
    let RecordArguments { options, command } = arguments;
    let supervisor = record::Supervisor::new()?;
    let recording = record::run(options, command, &supervisor, &|message| tell(message))?;
    let Some(folder) = recording.folder else {
        return Ok(recording.status);
    };
    let plan = Plan {
        sources: vec![Source::Path(folder)],
        ..Plan::default()
    };
    let explorer = ExplorerArguments::default();
    let shown = if can_explore() {
        supervisor.leave_signals_to_explorer();
        explore(plan, &explorer)
    } else {
        // Standard output holds the command's output alone.
        let settings = explorer.selection.settings(Scope::Deps);
        print::instead_of_explorer(
            plan,
            StartingPoint::default(),
            settings,
            Query::default(),
            io::stderr(),
        )
    };
    match shown {
        Err(error) if !is_closed_pipe(&error) => tell(format!("{error:#}")),
        _ => {}
    }
    Ok(recording.status)
}
