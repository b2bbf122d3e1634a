//! A field that changes representation after its objects are in use, which deprecates their maps.

use super::ShapeProblem;
use super::survey::{RuleMatch, Survey};
use super::{damped, judge_each};
use crate::base::{HashMap, distinct, group_in_order};
use crate::findings::{Blame, Finding, LineRole};
use crate::v8log::{Deprecation, FieldChange, Frame, Representation, SiteId};

/// With fewer, the change came before the objects were really used.
const FEWEST_SITES: usize = 3;

struct ChangingStore<'a> {
    frame: &'a Frame,
    deprecation: &'a Deprecation,
    change: FieldChange,
    sites: Vec<SiteId>,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    let stores = sites_by_deprecation(survey)
        .into_iter()
        .filter_map(|(index, sites)| {
            let deprecation = &survey.log().deprecations[index];
            let frame = survey.blame(deprecation.frame)?;
            let change = survey.checked(survey.log().field_change(deprecation))?;
            let cause = (
                &frame.logged,
                survey.class_of(change.first_added),
                change.field,
            );
            Some((
                cause,
                ChangingStore {
                    frame,
                    deprecation,
                    change,
                    sites,
                },
            ))
        });
    judge_each(stores, |(_, class, _), stores| judge(survey, class, stores))
}

/// The index of each deprecation, with the sites that had seen one of its maps by then.
fn sites_by_deprecation(survey: &Survey) -> Vec<(usize, Vec<SiteId>)> {
    let log = survey.log();
    let mut deprecated_by = HashMap::new();
    for (index, deprecation) in log.deprecations.iter().enumerate() {
        if survey.blame(deprecation.frame).is_some() {
            deprecated_by.extend(deprecation.maps.iter().map(|&map| (map, index)));
        }
    }
    let mut sightings = Vec::new();
    for (order, miss) in log.sites.misses.iter().enumerate() {
        let Some(&index) = miss.map.and_then(|map| deprecated_by.get(&map)) else {
            continue;
        };
        let came_before = order < log.deprecations[index].misses_before;
        if came_before && miss.has_feedback() && survey.blame_for_site(miss.site).is_some() {
            sightings.push((index, miss.site));
        }
    }
    group_in_order(sightings)
}

/// A literal's field is logged as `none` until its first store, which changes it in place and leaves no record. Only a
/// small integer then widens to a double.
fn old_representation(change: &FieldChange) -> Option<Representation> {
    match (change.from, change.to) {
        (Representation::NoneYet, Representation::Double) => Some(Representation::Smi),
        (Representation::NoneYet, _) => None,
        (logged, _) => Some(logged),
    }
}

fn judge(survey: &Survey, class: &str, stores: &[ChangingStore]) -> Option<Finding> {
    let sites = distinct(stores.iter().flat_map(|store| store.sites.iter().copied()));
    if sites.len() < FEWEST_SITES {
        return None;
    }
    let ChangingStore { frame, change, .. } = stores.first()?;
    let first_store = survey.blame_for_map(change.first_added);
    let maps = distinct(
        stores
            .iter()
            .flat_map(|store| store.deprecation.maps.iter().copied()),
    );
    let first_role = LineRole::FirstStore {
        field: survey.name(change.field),
        representation: old_representation(change),
    };
    Some(survey.finding(RuleMatch {
        problem: ShapeProblem::FieldRepresentation {
            class: class.to_owned(),
            field: survey.name(change.field),
            from: old_representation(change),
            to: change.to,
        },
        blamed: frame,
        related: Vec::from_iter(first_store.map(|frame| Blame::at_frame(first_role, frame))),
        sites: &sites,
        maps: &maps,
        score: damped(sites.len()),
        is_start_up: survey.stops_early(stores.iter().map(|store| store.deprecation.time)),
    }))
}
