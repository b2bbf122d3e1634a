//! The shapes that a site has seen, as a tree that shows where they part.

use anyhow::Result;

use super::names::{chain_of_steps, class_of_map, step_to_map};
use super::selection::maps_seen_at;
use crate::base::{Owned, stable_hash};
use crate::table::{Column, Notation, Tone};
use crate::v8log::{Log, MapId, OwnedSite, Stretch};
use crate::views::{Context, Sheet, Subject, Table};

const ALL_LEVELS: u32 = u32::MAX;

pub fn sheet(context: &Context, site: &OwnedSite) -> Result<Sheet> {
    let log = &site.owner;
    let mut rows = Vec::new();
    for stretch in log.maps.forks(&maps_seen_at(context, log, site.id)) {
        context.cancellation.check()?;
        rows.push((stretch.parent, (label(log, &stretch)?, stretch)));
    }
    let table = Table::tree(log.clone(), rows)
        .with_chains()
        .column(
            Column::new("shape", Notation::Trail).toned(),
            |_, (label, _)| label.into(),
        )
        .column(Column::count("shapes").sorted(), |_, (_, stretch)| {
            stretch.chosen_maps.into()
        })
        .located("Parts at", |log, (_, stretch)| {
            log.location_of_map(stretch.first())
        })
        .toned(|_, (_, stretch)| {
            if stretch.ends_in_chosen {
                Tone::Strong
            } else {
                Tone::Plain
            }
        })
        .keyed(|log, (_, stretch)| stable_hash(log.maps.birth(stretch.first())))
        .about(|log, (_, stretch)| Some(Subject::Map(Owned::new(log, stretch.last()))));
    Ok(Sheet::of(table)
        .opened(ALL_LEVELS)
        .or_say("The site saw no shape in this range."))
}

/// Of the maps outside its own branch, the one that shares the most steps with this one.
pub fn nearest_relative(log: &Log, map: MapId, others: &[MapId]) -> Option<MapId> {
    let is_in_branch = |other: MapId, top: MapId| other == top || log.maps.is_below(other, top);
    let relatives = others
        .iter()
        .copied()
        .filter(|&other| !is_in_branch(other, map) && log.maps.root(other) == log.maps.root(map));
    relatives.min_by_key(|&other| {
        (
            log.maps
                .lineage(map)
                .position(|top| is_in_branch(other, top)),
            log.maps.depth(other),
        )
    })
}

fn label(log: &Log, stretch: &Stretch) -> Result<String> {
    let steps = |maps| chain_of_steps(maps, |map| step_to_map(log, map));
    let mut parts = match stretch.parent {
        Some(_) => vec![steps(&stretch.maps)],
        None => vec![
            class_of_map(log, stretch.first()),
            steps(&stretch.maps[1..]),
        ],
    };
    if stretch.ends_in_chosen {
        parts.extend(elements_kind(log, stretch.last())?);
    }
    if log.maps.is_deprecated(stretch.first()) {
        parts.push("(deprecated)".to_owned());
    }
    parts.retain(|part| !part.is_empty());
    Ok(parts.join(" "))
}

/// Arrays of different elements have different maps, and the same keys.
fn elements_kind(log: &Log, map: MapId) -> Result<Option<String>> {
    if !log
        .instance_type(map)
        .is_some_and(|name| name.contains("ARRAY"))
    {
        return Ok(None);
    }
    Ok(log.details(map)?.and_then(|details| details.elements_kind))
}
