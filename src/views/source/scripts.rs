//! The scripts, and how much happened in each.

use std::cmp::Reverse;

use anyhow::Result;

use super::heat::Heat;
use crate::base::{Owned, tally};
use crate::load::Data;
use crate::profile::Profile;
use crate::source::{Location, Origin, Script};
use crate::table::Column;
use crate::v8log::ScriptActivity;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static SCRIPTS: View = View::new(
    "scripts",
    Data::Scripts,
    build,
    "The scripts, with the findings, deopts, mixed sites and maps in each",
);

/// Merely loading a script can take fewer.
const FEWEST_TELLING_TICKS: u64 = 20;

/// Busiest first, and how many the scope hides. Ticks say that best, if there are enough.
pub fn ranked(context: &Context) -> Result<(Vec<(Script, ScriptActivity)>, usize)> {
    let findings = context.analysis.findings.in_file(&context.file)?;
    let mut scripts = match &context.file.log {
        Some(log) => {
            log.activity_by_script(findings.iter().map(|finding| finding.location().clone()))
        }
        None => functions_by_script(context.profile()),
    };
    let heat = Heat::of(context)?;
    scripts.sort_by_cached_key(|(script, _)| {
        let ticks = heat.ticks_in(script);
        let telling_ticks = (ticks >= FEWEST_TELLING_TICKS).then_some(ticks);
        (script.origin() == Origin::Runtime, Reverse(telling_ticks))
    });
    Ok(context.scoped(scripts, |(script, _)| script.origin()))
}

fn functions_by_script(profile: &Profile) -> Vec<(Script, ScriptActivity)> {
    let scripts = tally(
        profile
            .functions
            .iter()
            .filter_map(|function| function.location().script),
    );
    scripts
        .into_iter()
        .map(|(script, functions)| {
            (
                script,
                ScriptActivity {
                    functions,
                    ..ScriptActivity::default()
                },
            )
        })
        .collect()
}

fn build(context: &Context) -> Result<Sheet> {
    let (scripts, hidden) = ranked(context)?;
    let heat = Heat::of(context)?;
    let ticks = Column::count("ticks");
    let ticks = if heat.is_known() {
        ticks
    } else {
        ticks.data_only()
    };
    let count = |key| Column::count(key).measure();
    let table = Table::new(context.file.clone(), scripts)
        .column(Column::path("script").identity(), |_, (script, _)| {
            script.name().into()
        })
        .column(ticks, move |_, (script, _)| {
            heat.is_known().then(|| heat.ticks_in(script)).into()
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
