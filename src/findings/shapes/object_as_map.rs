//! An object whose keys are data, so that each new key makes a shape or sends it to dictionary mode.

use super::damped;
use super::improvement::weight_of;
use super::keyed_stores::KeyedStore;
use super::survey::Survey;
use crate::base::HashSet;
use crate::base::units::plural;
use crate::findings::{Finding, FindingKind};
use crate::v8log::MapId;

/// Fewer keys are probably a fixed set of options.
const FEWEST_KEYS: usize = 100;
const FEWEST_OVERFLOWS: usize = 10;
const MAPS_KEPT: usize = 1000;

pub fn find(survey: &Survey) -> Vec<Finding> {
    let stores = survey.keyed_stores().iter();
    stores
        .filter(|store| survey.is_map_store(&store.frame))
        .map(|store| describe(survey, store))
        .collect()
}

/// A fixed set of keys stops growing, however often it is copied. Data still brings a new key in the later half of the
/// store's maps, and in the later half of its overflows.
pub fn uses_object_as_map(survey: &Survey, store: &KeyedStore) -> bool {
    let overflows = &store.overflow_times;
    let overflows_often = overflows.len() >= FEWEST_OVERFLOWS;
    if !overflows_often && store.keys(survey).len() < FEWEST_KEYS {
        return false;
    }
    let Some(newest) = map_of_newest_data_key(survey, store) else {
        return false;
    };
    let grows_among_maps = newest >= store.maps[store.maps.len() / 2];
    let grows_among_overflows =
        !overflows_often || survey.log().maps.time(newest) > overflows[overflows.len() / 2];
    grows_among_maps && grows_among_overflows
}

/// A key that the source spells out somewhere is a field's name, not data.
fn map_of_newest_data_key(survey: &Survey, store: &KeyedStore) -> Option<MapId> {
    let mut seen = HashSet::new();
    let mut newest = None;
    for &map in &store.maps {
        let key = survey.log().maps.added_property(map)?;
        let is_new = seen.insert(key);
        if is_new && survey.maps_spelling_out(key).is_empty() {
            newest = Some(map);
        }
    }
    newest
}

fn describe(survey: &Survey, store: &KeyedStore) -> Finding {
    let KeyedStore {
        frame,
        maps,
        overflow_times,
        ..
    } = store;
    let keys = store.keys(survey);
    let sites = survey.sites_at(frame);
    let function = survey.function_of(frame);
    let map_count = plural(maps.len(), "map");
    let kept_maps = &maps[..maps.len().min(MAPS_KEPT)];
    // A Map does away with the store's sites, so all of them count.
    let site_weight: usize = sites.iter().map(|&site| weight_of(survey, site)).sum();
    let map_times = maps.iter().map(|&map| survey.log().maps.time(map));
    Finding {
        subject: survey.class_of(maps[0]),
        title: format!("{function} uses an object as a map"),
        explanation: format!(
            "{function} stores under keys that are data. V8 makes a shape for each new key, and \
             turns the object into a dictionary once it has too many."
        ),
        evidence: format!(
            "{} ({}) made {map_count} and {}",
            plural(keys.len(), "key"),
            survey.list(&keys),
            plural(overflow_times.len(), "normalization")
        ),
        fix: "Use a Map.",
        improves: format!("New keys would make no shapes, where this run made {map_count}."),
        score: site_weight as f64 + damped(maps.len() + overflow_times.len()),
        is_start_up: survey.stops_early(map_times.chain(overflow_times.iter().copied())),
        ..survey.finding(FindingKind::ObjectAsMap, frame, sites, kept_maps)
    }
}
