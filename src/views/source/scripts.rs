//! The scripts, and how much happened in each.

use anyhow::Result;

use crate::base::Owned;
use crate::load::Data;
use crate::source::{Location, Script};
use crate::table::Column;
use crate::v8log::ScriptActivity;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static SCRIPTS: View = View::new(
    "scripts",
    Data::Scripts,
    build,
    "The scripts, with the findings, deopts, mixed sites and maps in each",
);

/// Busiest first, and how many the scope hides.
pub fn ranked(context: &Context) -> Result<(Vec<(Script, ScriptActivity)>, usize)> {
    let findings = context.analysis.findings.in_file(&context.file)?;
    let scripts = context
        .log()
        .activity_by_script(findings.iter().map(|finding| finding.location.clone()));
    Ok(context.scoped(scripts, |(script, _)| script.origin()))
}

fn build(context: &Context) -> Result<Sheet> {
    let (scripts, hidden) = ranked(context)?;
    let count = |key| Column::count(key).measure();
    let table = Table::new(context.file.clone(), scripts)
        .column(Column::path("script").identity(), |_, (script, _)| {
            script.name().into()
        })
        .column(count("findings"), |_, (_, own)| own.findings.into())
        .column(count("deopts"), |_, (_, own)| own.deopts.into())
        .column(count("mixed_sites"), |_, (_, own)| own.mixed_sites.into())
        .column(count("maps"), |_, (_, own)| own.maps.into())
        .column(count("functions"), |_, (_, own)| own.functions.into())
        .about(|file, (script, _)| {
            let location = Location::of_script(script.clone());
            Some(Subject::Place(Owned::new(file, location)))
        });
    Ok(Sheet::of(table).hiding(hidden))
}
