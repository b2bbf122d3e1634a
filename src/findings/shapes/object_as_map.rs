//! An object whose keys are data, so that each new key makes a shape or sends it to dictionary mode.

use super::damped;
use super::survey::Survey;
use crate::base::units::plural;
use crate::base::{HashMap, IdVec, distinct};
use crate::findings::{Finding, FindingKind};
use crate::source::Location;
use crate::v8log::{Frame, FrameId, IcKind, MapId};

/// Fewer keys are probably a fixed set of options.
const FEWEST_KEYS: usize = 100;
const FEWEST_OVERFLOWS: usize = 10;
const MAPS_KEPT: usize = 1000;
pub const OVERFLOW_REASON: &str = "TooManyFastProperties";

struct KeyedStore<'a> {
    frame: &'a Frame,
    maps: Vec<MapId>,
    overflows: usize,
}

/// Each finding comes with its store, as logged.
pub fn find<'a>(survey: &Survey<'a>) -> Vec<(&'a Location, Finding)> {
    let log = survey.log;
    let (mut stores, store_of_frame) = keyed_stores(survey);
    for map in log
        .maps
        .ids()
        .filter(|&map| log.maps.added_property(map).is_some())
    {
        if let Some(store) = log
            .maps
            .edge(map)
            .and_then(|edge| store_of_frame[edge.frame])
        {
            stores[store].maps.push(map);
        }
    }
    for record in log
        .normalizations
        .iter()
        .filter(|record| &log.strings[record.reason] == OVERFLOW_REASON)
    {
        if let Some(store) = store_of_frame[record.frame]
            && !survey.is_prototype(record.from)
        {
            stores[store].overflows += 1;
        }
    }
    stores
        .into_iter()
        .filter_map(|store| Some((&store.frame.logged, judge(survey, store)?)))
        .collect()
}

/// The keyed stores, and which of them each frame is. A log has millions of maps but few frames.
fn keyed_stores<'a>(survey: &Survey<'a>) -> (Vec<KeyedStore<'a>>, IdVec<FrameId, Option<usize>>) {
    let is_keyed_store = |frame: &&Frame| {
        survey
            .sites_at(frame)
            .iter()
            .any(|&site| survey.log.sites[site].kind == IcKind::KeyedStore)
    };
    let mut stores = Vec::new();
    let mut by_place = HashMap::new();
    let mut store_of_frame = IdVec::filled(None, survey.log.frames.len());
    for id in survey.log.frames.ids() {
        let Some(frame) = survey.blame(id).filter(is_keyed_store) else {
            continue;
        };
        let store = *by_place.entry(&frame.logged).or_insert(stores.len());
        if store == stores.len() {
            stores.push(KeyedStore {
                frame,
                maps: Vec::new(),
                overflows: 0,
            });
        }
        store_of_frame[id] = Some(store);
    }
    (stores, store_of_frame)
}

fn judge(
    survey: &Survey,
    KeyedStore {
        frame,
        mut maps,
        overflows,
    }: KeyedStore,
) -> Option<Finding> {
    let forest = &survey.log.maps;
    // A prototype's maps are copies, never transitions, which spares reading the details of all the others.
    maps.retain(|&map| forest.is_transition(map) || !survey.details(map).is_prototype());
    let keys = distinct(maps.iter().filter_map(|&map| forest.added_property(map)));
    if keys.len() < FEWEST_KEYS && overflows < FEWEST_OVERFLOWS {
        return None;
    }
    let normalizations = plural(overflows, "normalization");
    let evidence = if keys.is_empty() {
        format!("{normalizations} for too many properties")
    } else {
        format!(
            "{} ({}) made {} and {normalizations}",
            plural(keys.len(), "key"),
            survey.list(&keys),
            plural(maps.len(), "map")
        )
    };
    let sites = survey.sites_at(frame);
    let function = survey.function_of(frame);
    let kept_maps = &maps[..maps.len().min(MAPS_KEPT)];
    Some(Finding {
        subject: maps
            .first()
            .map(|&map| survey.class_of(map))
            .unwrap_or_default(),
        title: format!("{function} uses an object as a map"),
        explanation: format!(
            "{function} stores under keys that are data. V8 makes a shape for each new key, and \
             turns the object into a dictionary once it has too many."
        ),
        evidence,
        fix: "Use a Map.",
        score: survey.score(sites) + damped(maps.len() + overflows),
        ..survey.finding(FindingKind::ObjectAsMap, frame, sites, kept_maps)
    })
}
