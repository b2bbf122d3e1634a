//! The commands that print: tables, the list of tables, and the man page.

use std::io::{self, IsTerminal};
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::CommandFactory;

use super::arguments::{self, Arguments, Gate};
use super::{GATE_TRIPPED, tell};
use crate::base::units::plural;
use crate::load::{Loaded, Plan};
use crate::report::{Format, Report};
use crate::table::{Arrangement, Column, List, Query};
use crate::v8log::Scope;
use crate::views::{Context, Need, Settings, View, tables};

/// A terminal is no place for a million rows.
const ROWS_ON_A_TERMINAL: usize = 100;

pub fn report(arguments: &arguments::Report) -> Result<u8> {
    let arguments::Report {
        table,
        files,
        format,
        limit,
        chunks,
        fail_on,
        selection,
    } = arguments;
    let Some(view) = table else {
        return write(
            &catalogue(selection.query()),
            *format,
            limit.or(Some(usize::MAX)),
        )
        .map(|()| 0);
    };
    ensure!(
        fail_on.is_none() || *view == &tables::findings::VIEW,
        "--fail-on is a gate on findings: v8scope report findings FILE --fail-on any"
    );
    ensure!(
        *fail_on != Some(Gate::New) || !selection.baseline.is_empty(),
        "--fail-on new needs a --baseline to tell what is new"
    );
    let loaded = read(&super::plan(files, selection)?)?;
    if fail_on.is_some() {
        // A gate that has nothing to look at must not pass.
        for capture in loaded.captures() {
            ensure!(view.needs.is_met_by(capture), view.needs.hint(capture));
        }
    }
    let settings = Settings {
        chunks: *chunks as usize,
        ..super::settings(selection, view.report_scope)
    };
    let arrangement = arrange(view, loaded, settings, selection.query())?;
    let failing = fail_on.map_or(0, |gate| {
        tables::findings::count_failing(
            &*arrangement.rows,
            &arrangement.children(None),
            gate == Gate::New,
        )
    });
    let written = write(&arrangement, *format, *limit);
    // Freeing a large model takes longer than ending the process does.
    std::mem::forget(arrangement);
    if failing > 0 {
        tell(format!(
            "the gate fails on {}",
            plural(
                failing,
                if *fail_on == Some(Gate::New) {
                    "new finding"
                } else {
                    "finding"
                }
            )
        ));
        return Ok(GATE_TRIPPED);
    }
    written.map(|()| 0)
}

/// For when stdout is no terminal.
pub fn instead_of_explorer(
    plan: &Plan,
    view: Option<&'static View>,
    settings: Settings,
    query: Query,
) -> Result<()> {
    write(
        &arrange(
            view.unwrap_or(&tables::overview::VIEW),
            read(plan)?,
            settings,
            query,
        )?,
        Format::Table,
        None,
    )
}

fn read(plan: &Plan) -> Result<Loaded> {
    let loaded = plan.read(&Arc::default())?;
    for file in loaded.files() {
        file.warnings
            .iter()
            .for_each(|warning| tell(format!("warning: {}", warning.describe(&file.name))));
    }
    Ok(loaded)
}

fn arrange(
    view: &'static View,
    loaded: Loaded,
    settings: Settings,
    query: Query,
) -> Result<Arrangement> {
    let has_data = view.needs.is_met(&loaded);
    if let Some(baseline) = loaded
        .baseline
        .as_ref()
        .filter(|baseline| has_data && !view.needs.is_met_by(baseline))
    {
        tell(format!(
            "warning: nothing to compare with: {}",
            view.needs.hint(baseline)
        ));
    }
    if settings.range.is_some() && !view.needs.has_clock() {
        tell(format!(
            "warning: `{}` covers the whole run, so --range is ignored",
            view.name
        ));
    }
    let context = Context::new(loaded, settings, view.needs);
    let rows = view.report(&context)?;
    query.check(&*rows)?;
    let mut arrangement = Arrangement::new(rows, query, &|| false);
    if !has_data {
        tell(view.needs.hint(context.capture()));
        arrangement.matches = Some(Default::default());
    } else if arrangement
        .matches
        .as_ref()
        .map_or_else(|| arrangement.rows.roots().len(), |matches| matches.count())
        == 0
    {
        tell(format!(
            "`{}` has no rows{}",
            view.name,
            narrowing(&context, &arrangement.query)
        ));
    }
    std::mem::forget(context);
    Ok(arrangement)
}

fn narrowing(context: &Context, query: &Query) -> String {
    let Settings { scope, range, .. } = context.settings;
    let is_scoped = scope != Scope::All && context.needs != Need::Events;
    let flags = [
        is_scoped.then_some("--scope"),
        range.map(|_| "--range"),
        (!query.filter.is_empty()).then_some("--filter"),
    ];
    let flags: Vec<_> = flags.into_iter().flatten().collect();
    if flags.is_empty() {
        String::new()
    } else {
        format!(" with this {}", flags.join(" and "))
    }
}

fn write(arrangement: &Arrangement, format: Format, limit: Option<usize>) -> Result<()> {
    let is_capped = limit.is_none() && format == Format::Table && io::stdout().is_terminal();
    let report = Report::new(
        arrangement,
        limit.unwrap_or(if is_capped {
            ROWS_ON_A_TERMINAL
        } else {
            usize::MAX
        }),
    );
    report.write(format, io::stdout().lock())?;
    if is_capped && report.len() == ROWS_ON_A_TERMINAL {
        tell(format!(
            "these are the first {ROWS_ON_A_TERMINAL} rows; --limit N or a pipe gives more"
        ));
    }
    Ok(())
}

fn catalogue(query: Query) -> Arrangement {
    let list = List::<_, _, ()>::new((), tables::ALL)
        .column(Column::text("table"), |(), view| view.name.into())
        .column(Column::text("needs"), |(), view| view.needs.what().into())
        .column(Column::text("about"), |(), view| view.about.into());
    Arrangement::new(Arc::new(list), query, &|| false)
}

/// One page: the subcommands' options follow the program's own.
pub fn man_page() -> io::Result<()> {
    let (command, out) = (Arguments::command(), &mut io::stdout().lock());
    clap_mangen::Man::new(command.clone()).render(out)?;
    for subcommand in command
        .get_subcommands()
        .filter(|subcommand| subcommand.get_arguments().count() > 1)
    {
        let mut options = Vec::new();
        clap_mangen::Man::new(subcommand.clone()).render_options_section(&mut options)?;
        let heading = format!(
            ".SH \"OPTIONS OF {}\"",
            subcommand.get_name().to_uppercase()
        );
        io::Write::write_all(
            out,
            String::from_utf8_lossy(&options)
                .replace(".SH OPTIONS", &heading)
                .as_bytes(),
        )?;
    }
    Ok(())
}
