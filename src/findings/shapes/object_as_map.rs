//! An object whose keys are data, so that each new key makes a shape or sends it to dictionary mode.

use super::ShapeProblem;
use super::damped;
use super::improvement::weight_of;
use super::survey::keyed_stores::KeyedStore;
use super::survey::{RuleMatch, Survey};
use crate::findings::Finding;

const MAPS_KEPT: usize = 1000;

pub fn find(survey: &Survey) -> Vec<Finding> {
    let stores = survey.keyed_stores().iter();
    stores
        .filter(|store| survey.is_map_store(&store.frame))
        .map(|store| describe(survey, store))
        .collect()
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
    let kept_maps = &maps[..maps.len().min(MAPS_KEPT)];
    // A Map does away with the store's sites, so all of them count.
    let site_weight: usize = sites.iter().map(|&site| weight_of(survey, site)).sum();
    let map_times = maps.iter().map(|&map| survey.log().maps.time(map));
    survey.finding(RuleMatch {
        problem: ShapeProblem::ObjectAsMap {
            class: survey.class_of(maps[0]),
            keys: survey.names(&keys),
            maps: maps.len(),
            overflows: overflow_times.len(),
        },
        blamed: frame,
        related: Vec::new(),
        sites,
        maps: kept_maps,
        score: site_weight as f64 + damped(maps.len() + overflow_times.len()),
        is_start_up: survey.stops_early(map_times.chain(overflow_times.iter().copied())),
    })
}
