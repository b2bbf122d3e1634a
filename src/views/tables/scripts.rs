//! The scripts, and how much happened in each.

use anyhow::Result;

use crate::base::fold_in_order;
use crate::table::Column;
use crate::v8log::{Location, Origin};
use crate::views::shared::{Table, findings, marks};
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "scripts",
    Screen::Source,
    Need::Scripts,
    build,
    "The scripts, with the findings, deopts, mixed sites and maps in each",
);

const COUNTS: [&str; 5] = ["findings", "deopts", "mixed_sites", "maps", "functions"];

pub struct Script {
    pub name: String,
    counts: [u64; COUNTS.len()],
}

/// Busiest first, and how many the scope hides. With a source map these are the originals.
pub fn ranked(context: &Context) -> Result<(Vec<Script>, usize)> {
    let log = context.log();
    let mixed = log
        .sites
        .sites
        .entries()
        .filter(|&(site, _)| log.sites.worst_state(site).is_mixed());
    let found = log
        .findings()?
        .iter()
        .map(|finding| (findings::locate(log, finding.place), 0, 1));
    let events = found
        .chain(
            log.deopts
                .iter()
                .map(|deopt| (log.deopt_location(deopt), 1, 1)),
        )
        .chain(mixed.map(|(_, site)| (log.location(site.position), 2, 1)))
        .chain(
            marks::maps_by_location(log, log.maps.ids())
                .into_iter()
                .map(|(location, made)| (location, 3, made.count)),
        )
        .chain(
            log.functions
                .ids()
                .map(|function| (log.function_location(function), 4, 1)),
        );
    let by_script =
        events.filter_map(|(location, kind, count)| Some((location.script?, (kind, count))));
    let counted = fold_in_order(
        by_script,
        |counts: &mut [u64; COUNTS.len()], (kind, count)| counts[kind] += count,
    );
    let (mut scripts, hidden) = context.scoped(counted, |(name, _)| log.origin_of_name(name));
    scripts.sort_by_key(|(name, counts)| {
        (
            log.origin_of_name(name) == Origin::Runtime,
            std::cmp::Reverse(*counts),
        )
    });
    Ok((
        scripts
            .into_iter()
            .map(|(name, counts)| Script {
                name: name.into_owned(),
                counts,
            })
            .collect(),
        hidden,
    ))
}

fn build(context: &Context) -> Result<Sheet> {
    let (scripts, hidden) = ranked(context)?;
    let mut table = Table::new((), scripts)
        .column(Column::path("script").identity(), |(), script| {
            (&script.name).into()
        });
    for (index, key) in COUNTS.into_iter().enumerate() {
        table = table.column(Column::count(key).measure(), move |(), script| {
            script.counts[index].into()
        });
    }
    let table = table.about(|(), script| {
        Some(Subject::Place(Location {
            script: Some(script.name.clone().into()),
            spot: None,
        }))
    });
    Ok(Sheet::of(table).hiding(hidden))
}
