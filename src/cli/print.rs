//! The commands that print: tables, the list of tables, and the man page.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use anyhow::Result;
use clap::CommandFactory;
use clap_mangen::roff::{Roff, bold, roman};

use super::arguments::{Arguments, ReportArguments};
use super::{GATE_TRIPPED, gate, many_snapshots, tell};
use crate::load::{Data, Plan};
use crate::report::{OutputFormat, Report};
use crate::source::Scope;
use crate::table::{Arrangement, Column, Linked, List, Query};
use crate::tui;
use crate::views::Counting;
use crate::views::{Analysis, Context, Settings, StartingPoint, Subject, View, catalogue};

/// A terminal is no place for a million rows.
const ROWS_ON_A_TERMINAL: usize = 100;

/// A table's rows, and their order.
struct ArrangedTable {
    rows: Arc<dyn Linked<Subject>>,
    arrangement: Arrangement,
}

pub fn report(arguments: &ReportArguments) -> Result<u8> {
    let ReportArguments {
        format,
        limit,
        selection,
        ..
    } = arguments;
    let Some(view) = arguments.table else {
        write(
            "tables",
            &list_of_tables(selection.query()),
            *format,
            limit.or(Some(usize::MAX)),
        )?;
        return Ok(0);
    };
    if let Some(gate) = arguments.fail_on {
        gate::check_flags(gate, view, !selection.baseline.is_empty())?;
    }
    let plan = selection.plan(&arguments.files)?;
    if let Some(rows) = many_snapshots::rows(arguments, view, &plan)? {
        let query = selection.query();
        query.check(&*rows)?;
        write(view.name, &Arrangement::new(rows, query), *format, *limit)?;
        return Ok(0);
    }
    let analysis = read(plan, view)?;
    if arguments.fail_on.is_some() {
        gate::check_data(view, &analysis)?;
    }
    let settings = arguments.settings(view, &analysis.loaded.capture.gc)?;
    let table = arrange(view, &view.context(&analysis, settings), selection.query())?;
    let written = write(view.name, &table.arrangement, *format, *limit);
    let objection = arguments
        .fail_on
        .and_then(|gate| gate::objection(gate, &*table.rows, &table.arrangement));
    if let Some(gate) = arguments.fail_on {
        gate::check_completeness(gate, view, &analysis, objection.is_some())?;
    }
    // Freeing a large model takes longer than ending the process does.
    std::mem::forget((table, analysis));
    if let Some(objection) = objection {
        tell(objection);
        return Ok(GATE_TRIPPED);
    }
    written.map(|()| 0)
}

/// For when stdout is no terminal.
pub fn instead_of_explorer(
    plan: Plan,
    start: StartingPoint,
    settings: Settings,
    query: Query,
    out: impl Write,
) -> Result<()> {
    let settings = Settings {
        counting: Counting::default(),
        ..settings
    };
    let analysis = read(plan, start.table(None))?;
    let view = start.table(Some(&analysis.loaded));
    let table = arrange(view, &view.context(&analysis, settings), query)?;
    Report::new(view.name, &table.arrangement, usize::MAX).write(OutputFormat::Table, out)?;
    Ok(())
}

fn read(plan: Plan, view: &View) -> Result<Arc<Analysis>> {
    let plan = Plan {
        keeps_snapshots_apart: !view.reads_series,
        ..plan
    };
    Ok(Analysis::lazy(plan.read(&Arc::default())?))
}

/// Says on stderr why a table is empty.
fn arrange(view: &View, context: &Context, query: Query) -> Result<ArrangedTable> {
    let rows = view.report(context);
    // After the table, since a snapshot's warning takes a walk that most tables need too.
    warn_of_files(context);
    warn_of_unused_flags(view, context);
    let rows = rows?;
    query.check(&*rows)?;
    let mut arrangement = Arrangement::new(rows.clone(), query);
    if !view.has_data(context.loaded()) {
        tell(view.hint(&context.capture));
        // The rows of an empty model only stand in for the columns.
        arrangement.matches = Some(Default::default());
    } else if arrangement.is_empty() {
        tell(format!(
            "`{}` has no rows{}",
            view.name,
            narrowing(view, context, &arrangement.query)
        ));
    }
    Ok(ArrangedTable { rows, arrangement })
}

fn warn_of_files(context: &Context) {
    for warning in context.loaded().warnings() {
        tell(format!("warning: {}", warning.describe()));
    }
}

fn warn_of_unused_flags(view: &View, context: &Context) {
    let loaded = context.loaded();
    if let Some(baseline) = &loaded.baseline
        && view.has_data(loaded)
        && !baseline.has(view.needs)
    {
        tell(format!(
            "warning: nothing to compare with: {}",
            view.hint(baseline)
        ));
    }
    if context.settings.range.is_some() && !view.has_clock() {
        tell(format!(
            "warning: `{}` covers the whole run, so --range is ignored",
            view.name
        ));
    }
}

/// The flags that may have left a table empty.
fn narrowing(view: &View, context: &Context, query: &Query) -> String {
    let mut flags = Vec::new();
    // Findings are never in the runtime's code.
    let widest_useful = match view.needs {
        Data::Events | Data::Memory => Scope::Deps,
        _ => Scope::All,
    };
    if context.settings.scope < widest_useful {
        flags.push("--scope");
    }
    if context.settings.range.is_some() {
        flags.push("--range");
    }
    if !query.filter.is_empty() {
        flags.push("--filter");
    }
    if flags.is_empty() {
        String::new()
    } else {
        format!(" with this {}", flags.join(" and "))
    }
}

fn write(
    table: &str,
    arrangement: &Arrangement,
    format: OutputFormat,
    limit: Option<usize>,
) -> Result<()> {
    let is_capped = limit.is_none() && format == OutputFormat::Table && io::stdout().is_terminal();
    let default_limit = if is_capped {
        ROWS_ON_A_TERMINAL
    } else {
        usize::MAX
    };
    let report = Report::new(table, arrangement, limit.unwrap_or(default_limit));
    let written = report.write(format, io::stdout().lock())?;
    if is_capped && written == ROWS_ON_A_TERMINAL {
        tell(format!(
            "these are the first {ROWS_ON_A_TERMINAL} rows; --limit N or a pipe gives more"
        ));
    }
    Ok(())
}

fn list_of_tables(query: Query) -> Arrangement {
    let list = List::<_, _, ()>::new((), catalogue::tables())
        .column(Column::text("table"), |(), view| view.name.into())
        .column(Column::text("needs"), |(), view| view.requirement().into())
        .column(Column::text("about"), |(), view| view.about.into());
    Arrangement::new(Arc::new(list), query)
}

/// One page: the subcommands' options follow the program's own.
pub fn man_page() -> io::Result<()> {
    let command = Arguments::command();
    let mut out = io::stdout().lock();
    let page = clap_mangen::Man::new(command.clone());
    page.render_title(&mut out)?;
    page.render_name_section(&mut out)?;
    page.render_synopsis_section(&mut out)?;
    page.render_description_section(&mut out)?;
    page.render_options_section(&mut out)?;
    let commands = command
        .get_subcommands()
        .filter(|subcommand| !subcommand.is_hide_set());
    write_man_list(
        &mut out,
        "COMMANDS",
        commands.map(|own| {
            (
                own.get_name().to_owned(),
                own.get_about().unwrap_or_default().to_string(),
            )
        }),
    )?;
    let has_options = |subcommand: &&clap::Command| {
        !subcommand.is_hide_set() && subcommand.get_arguments().count() > 1
    };
    for subcommand in command.get_subcommands().filter(has_options) {
        let mut options = Vec::new();
        clap_mangen::Man::new(subcommand.clone()).render_options_section(&mut options)?;
        let heading = format!(
            ".SH \"OPTIONS OF {}\"",
            subcommand.get_name().to_uppercase()
        );
        let section = String::from_utf8_lossy(&options).replace(".SH OPTIONS", &heading);
        out.write_all(section.as_bytes())?;
    }
    write_man_list(&mut out, "KEYS", tui::keys_with_help())?;
    let examples = command.get_after_help().unwrap_or_default().to_string();
    let mut roff = Roff::new();
    roff.control("SH", ["EXAMPLES"]).control("nf", []);
    for line in examples.lines().skip(1) {
        roff.text([roman(line.trim_start())]);
    }
    roff.control("fi", []).to_writer(&mut out)
}

fn write_man_list(
    out: &mut impl Write,
    heading: &str,
    entries: impl Iterator<Item = (String, String)>,
) -> io::Result<()> {
    let mut roff = Roff::new();
    roff.control("SH", [heading]);
    for (term, meaning) in entries {
        roff.control("TP", [])
            .text([bold(term)])
            .text([roman(meaning)]);
    }
    roff.to_writer(out)
}
