//! An object whose keys are data, so that each new key makes a shape or sends it to dictionary mode.

use super::survey::{Survey, distinct};
use super::{Cause, Finding, Place, damped};
use crate::base::units::plural;
use crate::base::{HashMap, IdVec};
use crate::v8log::{EdgeKind, MapId, PositionId};

/// Fewer keys are probably a fixed set of options.
const FEWEST_KEYS: usize = 100;
const FEWEST_OVERFLOWS: usize = 10;
pub const OVERFLOW_REASON: &str = "TooManyFastProperties";
const MAPS_KEPT: usize = 1000;

struct Store {
    place: Place,
    maps: Vec<MapId>,
    overflows: usize,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    let log = survey.log;
    let (mut stores, mut by_place) = (Vec::new(), HashMap::new());
    let store_at = |position| {
        let is_keyed = |place: &Place| {
            survey
                .sites_at(*place)
                .iter()
                .any(|&site| survey.kind_of(site) == "KeyedStoreIC")
        };
        let place = survey.place(position).filter(is_keyed)?;
        Some(*by_place.entry(place.key()).or_insert_with(|| {
            stores.push(Store {
                place,
                maps: Vec::new(),
                overflows: 0,
            });
            stores.len() - 1
        }))
    };
    let store_of: IdVec<PositionId, Option<usize>> = log.positions.ids().map(store_at).collect();
    for map in log
        .maps
        .ids()
        .filter(|&map| log.maps.added_property(map).is_some())
    {
        if let Some(store) = log.maps.edge(map).and_then(|edge| store_of[edge.position]) {
            stores[store].maps.push(map);
        }
    }
    for overflow in log
        .normalizations
        .iter()
        .filter(|record| &log.strings[record.reason] == OVERFLOW_REASON)
    {
        if let Some(store) = store_of[overflow.position] {
            stores[store].overflows += usize::from(
                !overflow
                    .from
                    .is_some_and(|map| survey.details(map).is_prototype()),
            );
        }
    }
    stores
        .into_iter()
        .filter_map(|store| finding(survey, store))
        .collect()
}

fn finding(
    survey: &Survey,
    Store {
        place,
        mut maps,
        overflows,
    }: Store,
) -> Option<Finding> {
    let forest = &survey.log.maps;
    // A prototype's maps are copies, never transitions, which spares reading the details of all the others.
    maps.retain(|&map| {
        forest.kind(map) == Some(EdgeKind::Transition) || !survey.details(map).is_prototype()
    });
    let keys = distinct(maps.iter().filter_map(|&map| forest.added_property(map)));
    if keys.len() < FEWEST_KEYS && overflows < FEWEST_OVERFLOWS {
        return None;
    }
    let sites = survey.sites_at(place).to_vec();
    let (function, made) = (survey.function_of(place), maps.len());
    maps.truncate(MAPS_KEPT);
    Some(Finding {
        kind: Cause::ObjectAsMap,
        place,
        subject: maps
            .first()
            .map_or_else(String::new, |&map| survey.class_of(map)),
        title: format!("{function} uses an object as a map"),
        explanation: format!(
            "{function} stores under keys that are data. V8 makes a shape for each new key, and turns the object into a \
             dictionary once it has too many."
        ),
        evidence: match keys.len() {
            0 => format!(
                "{} for too many properties",
                plural(overflows, "normalization")
            ),
            count => format!(
                "{} ({}) made {} and {}",
                plural(count, "key"),
                survey.list(&keys),
                plural(made, "map"),
                plural(overflows, "normalization")
            ),
        },
        fix: "Use a Map.",
        related: Vec::new(),
        score: survey.score(&sites) + damped(made + overflows),
        maps,
        sites,
    })
}
