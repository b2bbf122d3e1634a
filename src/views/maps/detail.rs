//! What the detail pane says about a map, or a set of them.

use std::borrow::Cow;
use std::cmp::Reverse;

use anyhow::Result;

use super::selection::shown_among;
use crate::base::text::list_some;
use crate::base::units::{count, moment, plural};
use crate::base::{HashMap, Owned, tally};
use crate::table::{Column, Tone};
use crate::v8log::{Log, MapDetails, MapId, MapSet, OwnedMap};
use crate::views::detail::Detail;
use crate::views::sites::tone_of_state;
use crate::views::{Context, Sheet, Subject, Table};

const CRUMBS_KEPT: usize = 24;
const SOURCES_SHOWN: usize = 6;
const NAMES_SHOWN: usize = 12;
const DEPRECATED: &str =
    "Deprecated: a field changed its representation, and a new branch replaced this one.";

pub fn describe_map(detail: &mut Detail, owned: &OwnedMap) -> Result<()> {
    let &Owned {
        owner: ref log,
        id: map,
    } = owned;
    detail.title = log.shape_name(map);
    detail.time = Some(log.maps.time(map));
    detail.crumbs = crumbs(log, map);
    detail.code(&log.location_of_map(map));
    detail.say(making(log, map), Tone::Plain);
    if log.maps.is_deprecated(map) {
        detail.say(DEPRECATED, Tone::Warning);
    }
    let details = log.details(map)?;
    detail.blank();
    properties(detail, log, map, details.as_ref());
    detail.relate(sites(owned));
    detail.blank();
    detail.facts(layout_facts(log, map, details.unwrap_or_default()));
    detail.facts(edge_facts(log, map));
    Ok(())
}

/// From the constructor down to the map.
fn crumbs(log: &Log, map: MapId) -> Vec<String> {
    let steps = log.maps.lineage(map).take(CRUMBS_KEPT);
    let mut crumbs: Vec<_> = steps
        .map(|map| log.step_name(map).trim_start_matches('+').to_owned())
        .collect();
    if log.maps.depth(map) as usize >= CRUMBS_KEPT {
        crumbs.push("…".to_owned());
        crumbs.push(log.class_name(map).to_owned());
    }
    crumbs.reverse();
    crumbs
}

fn making(log: &Log, map: MapId) -> String {
    let mut text = format!("Made at {}", moment(log.maps.time(map)));
    if let Some(frame) = log.frame_of_map(map)
        && let Some(function) = log.function_name_in(frame)
        && let Some(tier) = frame.tier
    {
        text += &format!(" by {function} ({})", tier.name());
    }
    text
}

fn layout_facts(log: &Log, map: MapId, details: MapDetails) -> Vec<String> {
    let size = match details.instance_size.as_deref() {
        Some("variable") => "variable size".to_owned(),
        Some(bytes) => format!("{bytes} B"),
        None => String::new(),
    };
    let instance_type = log.instance_type(map).unwrap_or_default().to_owned();
    let mut facts = vec![
        instance_type,
        size,
        details.elements_kind.unwrap_or_default(),
    ];
    if let Some(constructor) = details
        .constructor
        .filter(|constructor| !constructor.name.is_empty())
    {
        facts.push(format!("constructor {}", constructor.name));
    }
    facts.extend(details.flags);
    facts
}

fn edge_facts(log: &Log, map: MapId) -> [String; 4] {
    let reason = log
        .maps
        .edge(map)
        .map_or("", |edge| &log.strings[edge.reason]);
    [
        log.edge_type(map).to_owned(),
        reason.to_owned(),
        format!("depth {}", log.maps.depth(map)),
        format!("{:#x}", log.maps.address(map)),
    ]
}

/// The details know every property and its representation; the edges know the lines.
fn properties(detail: &mut Detail, log: &Log, map: MapId, details: Option<&MapDetails>) {
    let additions = log.additions(map);
    let added_by: HashMap<_, _> = additions
        .iter()
        .map(|added| (log.property_name(added.name), added.map))
        .collect();
    let row = |name: Cow<str>, representation: &str| {
        let line = added_by
            .get(&*name)
            .map(|&map| log.location_of_map(map).short());
        [
            (name.into_owned(), Tone::Plain),
            (representation.to_owned(), Tone::Dim),
            (line.unwrap_or_default(), Tone::Link),
        ]
    };
    match details {
        Some(details) => detail.grid(
            details
                .properties
                .iter()
                .map(|property| row(Cow::from(&property.name), property.representation.name())),
        ),
        None => detail.grid(
            additions
                .iter()
                .map(|added| row(log.property_name(added.name), "")),
        ),
    }
}

fn sites(map: &OwnedMap) -> Option<Sheet> {
    let log = &map.owner;
    let mut sites = log.sites_that_saw(map.id);
    if sites.is_empty() {
        return None;
    }
    log.sites.sort_by_state(&mut sites);
    let rows: Vec<_> = sites
        .into_iter()
        .map(|site| (site, log.sites.worst_state(site)))
        .collect();
    let mut title = format!("Seen at {}", plural(rows.len(), "site"));
    let megamorphic = rows
        .iter()
        .filter(|(_, state)| state.is_megamorphic())
        .count();
    if megamorphic > 0 {
        title += &format!(", {megamorphic} megamorphic");
    }
    let table = Table::new(log.clone(), rows)
        .column(Column::text("access"), |log, &(site, _)| {
            log.access_name(site).into()
        })
        .column(Column::text("state").toned(), |_, (_, state)| {
            state.name().into()
        })
        .located("At", |log, &(site, _)| log.frame_of_site(site).location())
        .toned(|_, &(_, state)| tone_of_state(state))
        .about(|log, &(site, _)| Some(Subject::Site(Owned::new(log, site))));
    Some(Sheet::of(table).noting(title))
}

pub fn describe_set(
    detail: &mut Detail,
    context: &Context,
    Owned {
        owner: log,
        id: set,
    }: &Owned<Log, MapSet>,
) {
    detail.title = set.describe(log);
    let (members, _hidden) = shown_among(context, log, set.members(log));

    let mut sources = log.map_sources(members.iter().copied());
    sources.retain(|source| source.location.is_known());
    sources.sort_by_cached_key(|source| Reverse(source.maps));
    for source in sources.iter().take(SOURCES_SHOWN) {
        detail.code_between("", &source.location, &format!("  ×{}", count(source.maps)));
    }

    let mut names = tally(
        members
            .iter()
            .filter_map(|&map| log.maps.added_property(map)),
    );
    names.sort_by_cached_key(|&(_, maps)| Reverse(maps));
    if !names.is_empty() && !matches!(set, MapSet::Adding(_)) {
        detail.blank();
        detail.labelled(
            "Adds",
            list_some(
                names.iter().map(|&(name, _)| log.property_name(name)),
                NAMES_SHOWN,
            ),
        );
    }
}
