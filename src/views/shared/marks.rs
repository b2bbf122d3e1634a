//! What happened at each place of a script.

use anyhow::Result;

use super::findings;
use crate::base::units::plural;
use crate::base::{fold_in_order, group_in_order};
use crate::table::Tone;
use crate::v8log::{IcState, Location, Log, MapId, SiteId, Spot};
use crate::views::subject::{FindingRef, MapSet, Mark};
use crate::views::{Context, Subject};

pub const LEGEND: &str = "! finding  D deopt  M megamorphic  P polymorphic  + maps";

pub fn tone_of_state(state: IcState) -> Tone {
    match state {
        _ if state.is_megamorphic() => Tone::Bad,
        _ if state.is_mixed() => Tone::Warning,
        IcState::NoFeedback => Tone::Dim,
        _ => Tone::Plain,
    }
}

/// `.price`, `[…] =`: the access as it reads in source.
pub fn access(log: &Log, site: SiteId) -> String {
    let kind = &log.strings[log.sites[site].kind];
    let key = log
        .sites
        .misses_at(site)
        .next_back()
        .map_or("", |miss| &log.strings[miss.key]);
    let target = match super::maps::property_name(key) {
        _ if kind.contains("Keyed") || kind.contains("ArrayLiteral") => "[…]".to_owned(),
        name if kind.contains("Global") => name.into_owned(),
        name => format!(".{name}"),
    };
    if kind.contains("Load") {
        target
    } else {
        target + " ="
    }
}

/// Most important first.
pub fn in_script(context: &Context, script: &str) -> Result<Vec<(Spot, Mark)>> {
    let log = context.log();
    let mut marks = Vec::new();
    let mut add = |location: Location, symbol, tone, describe: &dyn Fn() -> (String, Subject)| {
        if let Some(spot) = location
            .spot
            .filter(|_| location.script.as_deref() == Some(script))
        {
            let (text, subject) = describe();
            marks.push((
                spot,
                Mark {
                    symbol,
                    tone,
                    column: spot.column,
                    text,
                    subject,
                },
            ));
        }
    };
    for (index, finding) in log.findings()?.iter().enumerate() {
        let subject = Subject::Finding(FindingRef {
            is_gone: false,
            log: context.log_index(),
            index,
        });
        add(
            findings::locate(log, finding.place),
            '!',
            Tone::Bad,
            &|| (finding.title.clone(), subject.clone()),
        );
    }
    let faults = log
        .deopts
        .iter()
        .enumerate()
        .filter(|(_, deopt)| !deopt.is_tier_up(&log.strings));
    for (((script, spot), reason), deopts) in
        group_in_order(faults.map(|(index, deopt)| ((deopt.innermost(), deopt.reason), index)))
    {
        let text = || {
            format!(
                "{}: {}",
                plural(deopts.len(), "deopt"),
                &log.strings[reason]
            )
        };
        add(log.locate(script, spot), 'D', Tone::Warning, &|| {
            (text(), Subject::Deopt(deopts[0]))
        });
    }
    let mut mixed: Vec<_> = log
        .sites
        .sites
        .ids()
        .map(|site| (log.sites.worst_state(site), site))
        .filter(|(state, _)| state.is_mixed())
        .collect();
    mixed.sort_by_key(|&(state, _)| std::cmp::Reverse(state));
    for (state, site) in mixed {
        let describe = || {
            (
                format!("{} is {}", access(log, site), state.name()),
                Subject::Site(site),
            )
        };
        add(
            log.location(log.sites[site].position),
            if state.is_megamorphic() { 'M' } else { 'P' },
            tone_of_state(state),
            &describe,
        );
    }
    for (location, maps) in maps_by_location(log, log.maps.ids()) {
        let describe = || {
            (
                format!("{} made", plural(maps.count, "map")),
                Subject::Maps(MapSet::MadeAt(location.clone().into_owned())),
            )
        };
        add(location.clone(), '+', Tone::Dim, &describe);
    }
    Ok(marks)
}

#[derive(Default)]
pub struct MapsMade {
    pub count: u64,
    pub first: Option<MapId>,
}

/// Counts by position first, so that each is only located once.
pub fn maps_by_location(
    log: &Log,
    maps: impl Iterator<Item = MapId>,
) -> Vec<(Location<'_>, MapsMade)> {
    let add = |made: &mut MapsMade, more: MapsMade| {
        *made = MapsMade {
            count: made.count + more.count,
            first: made.first.or(more.first),
        }
    };
    let each = maps.map(|map| {
        (
            log.maps.edge(map).map(|edge| edge.position),
            MapsMade {
                count: 1,
                first: Some(map),
            },
        )
    });
    let located = fold_in_order(each, add)
        .into_iter()
        .map(|(position, made)| {
            (
                position.map(|at| log.location(at)).unwrap_or_default(),
                made,
            )
        });
    fold_in_order(located, add)
}
