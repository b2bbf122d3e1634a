//! A map, or a set of them.

use anyhow::Result;

use super::Detail;
use crate::base::text::list_some;
use crate::base::units::{count, moment, plural};
use crate::base::{HashMap, tally};
use crate::table::{Column, Tone};
use crate::v8log::{Log, MapDetails, MapId};
use crate::views::shared::{Table, maps, marks};
use crate::views::subject::MapSet;
use crate::views::{Context, Sheet, Subject};

const CRUMBS_KEPT: usize = 24;
const SOURCES_SHOWN: usize = 6;

pub fn describe(detail: &mut Detail, context: &Context, map: MapId) -> Result<()> {
    let (log, forest) = (context.log(), &context.log().maps);
    detail.title = maps::shape_name(log, map);
    detail.time = Some(forest.time(map));
    detail.crumbs = forest
        .lineage(map)
        .take(CRUMBS_KEPT)
        .map(|map| maps::step(log, map).trim_start_matches('+').to_owned())
        .collect();
    detail.crumbs.extend(
        (forest.depth(map) as usize >= CRUMBS_KEPT)
            .then(|| ["…".to_owned(), maps::class_name(log, map).to_owned()])
            .into_iter()
            .flatten(),
    );
    detail.crumbs.reverse();
    let position = forest.edge(map).map(|edge| edge.position);
    position
        .into_iter()
        .for_each(|position| detail.code(log, &log.location(position)));
    let maker = position.and_then(|position| {
        Some(format!(
            " by {} ({})",
            log.function_name_at(position)?,
            log.positions[position].tier?.name()
        ))
    });
    detail.say(
        format!(
            "Made at {}{}",
            moment(forest.time(map)),
            maker.unwrap_or_default()
        ),
        Tone::Plain,
    );
    if forest.is_deprecated(map) {
        detail.say(
            "Deprecated: a field changed its representation, and a new branch replaced this one.",
            Tone::Warning,
        );
    }
    let details = log.details(map)?;
    detail.blank();
    properties(detail, log, map, details.as_ref());
    detail.relate(sites(context, map));
    detail.blank();
    let MapDetails {
        instance_size,
        elements_kind,
        constructor,
        flags,
        ..
    } = details.unwrap_or_default();
    let size = instance_size.map(|size| {
        if size == "variable" {
            "variable size".to_owned()
        } else {
            size + " B"
        }
    });
    let instance_type = forest
        .instance_type(map)
        .map(|name| log.strings[name].to_owned());
    let constructor = constructor
        .filter(|constructor| !constructor.name.is_empty())
        .map(|constructor| format!("constructor {}", constructor.name));
    detail.facts(
        [instance_type, size, elements_kind, constructor]
            .into_iter()
            .chain(flags.into_iter().map(Some)),
    );
    let reason = forest
        .edge(map)
        .map(|edge| log.strings[edge.reason].to_owned())
        .filter(|reason| !reason.is_empty());
    detail.facts([
        Some(log.edge_type(map).to_owned()),
        reason,
        Some(format!("depth {}", forest.depth(map))),
        Some(format!("{:#x}", forest.address(map))),
    ]);
    Ok(())
}

/// The details know every property and its representation; the edges know the lines.
fn properties(detail: &mut Detail, log: &Log, map: MapId, details: Option<&MapDetails>) {
    let added = maps::additions(log, map);
    let name_of = |name| maps::property_name(&log.strings[name]);
    let added_by: HashMap<_, _> = added
        .iter()
        .map(|&(name, map)| (name_of(name), map))
        .collect();
    let listed: Vec<_> = match details {
        Some(details) => details
            .properties
            .iter()
            .map(|property| {
                (
                    property.name.as_str().into(),
                    property.representation.name(),
                )
            })
            .collect(),
        None => added.iter().map(|&(name, _)| (name_of(name), "")).collect(),
    };
    detail.grid(listed.into_iter().map(|(name, representation)| {
        let line = added_by
            .get(&name)
            .and_then(|&map| log.maps.edge(map))
            .map(|edge| log.location(edge.position).short());
        [
            (name.into_owned(), Tone::Plain),
            (representation.to_owned(), Tone::Dim),
            (line.unwrap_or_default(), Tone::Link),
        ]
    }));
}

fn sites(context: &Context, map: MapId) -> Option<Sheet> {
    let log = context.log();
    let mut sites: Vec<_> = log
        .sites
        .that_saw(map)
        .into_iter()
        .map(|site| (site, log.sites.worst_state(site)))
        .collect();
    sites.sort_by_key(|&(_, state)| std::cmp::Reverse(state));
    let title = match (
        sites.len(),
        sites
            .iter()
            .filter(|(_, state)| state.is_megamorphic())
            .count(),
    ) {
        (0, _) => return None,
        (all, 0) => format!("Seen at {}", plural(all, "site")),
        (all, megamorphic) => format!("Seen at {}, {megamorphic} megamorphic", plural(all, "site")),
    };
    let table = Table::new(log.clone(), sites)
        .column(Column::text("access"), |log, &(site, _)| {
            marks::access(log, site).into()
        })
        .column(Column::text("state").toned(), |_, (_, state)| {
            state.name().into()
        })
        .located("At", |log, &(site, _)| {
            log.location(log.sites[site].position)
        })
        .toned(|_, &(_, state)| marks::tone_of_state(state))
        .about(|_, &(site, _)| Some(Subject::Site(site)));
    Some(Sheet::of(table).noting(title))
}

pub fn describe_set(detail: &mut Detail, context: &Context, set: &MapSet) {
    let log = context.log();
    detail.title = set.describe(log);
    let (members, _) = maps::chosen(&context.clone().focused(Some(Subject::Maps(set.clone()))));
    let mut sources = marks::maps_by_location(log, members.iter().copied());
    sources.sort_by_key(|(_, made)| std::cmp::Reverse(made.count));
    let mut names = tally(
        members
            .iter()
            .filter_map(|&map| log.maps.added_property(map)),
    );
    names.sort_by_key(|&(_, maps)| std::cmp::Reverse(maps));
    for (location, made) in sources
        .iter()
        .filter(|(location, _)| location.spot.is_some())
        .take(SOURCES_SHOWN)
    {
        detail.code(log, location);
        detail.lines.last_mut().into_iter().for_each(|line| {
            line.spans
                .push((format!("  ×{}", count(made.count)), Tone::Dim))
        });
    }
    if !names.is_empty() && !matches!(set, MapSet::Adding(_)) {
        detail.blank();
        detail.labelled(
            "Adds",
            list_some(
                names
                    .iter()
                    .map(|&(name, _)| maps::property_name(&log.strings[name])),
                12,
            ),
        );
    }
}
