//! A field that changes representation after its objects are in use, which deprecates their maps.

use super::survey::{Survey, distinct};
use super::{Cause, Finding, Place, damped};
use crate::base::{HashMap, Sym, group_in_order};
use crate::v8log::{Deprecation, FieldChange, IcState, SiteId};

/// With fewer, the change came before the objects were really used.
const FEWEST_SITES: usize = 3;

struct Change<'a> {
    place: Place,
    deprecation: &'a Deprecation,
    field: FieldChange,
    sites: Vec<SiteId>,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    let changes = sites_by_deprecation(survey)
        .into_iter()
        .filter_map(|(index, sites)| {
            let deprecation = &survey.log.deprecations[index];
            let (place, field) = (
                survey.place(deprecation.position)?,
                survey.checked(survey.log.field_change(deprecation))?,
            );
            Some((
                (place.key(), survey.class_of(field.first_added), field.field),
                Change {
                    place,
                    deprecation,
                    field,
                    sites,
                },
            ))
        });
    let groups = group_in_order(changes);
    groups
        .iter()
        .filter_map(|((_, class, field), changes)| finding(survey, class, *field, changes))
        .collect()
}

/// The sites that had seen one of a deprecation's maps by then.
fn sites_by_deprecation(survey: &Survey) -> Vec<(usize, Vec<SiteId>)> {
    let log = survey.log;
    let blameable = log
        .deprecations
        .iter()
        .enumerate()
        .filter(|(_, deprecation)| survey.place(deprecation.position).is_some());
    let deprecated_by: HashMap<_, _> = blameable
        .flat_map(|(index, deprecation)| deprecation.maps.iter().map(move |&map| (map, index)))
        .collect();
    group_in_order(
        log.sites
            .misses
            .iter()
            .enumerate()
            .filter_map(|(order, miss)| {
                let index =
                    *deprecated_by.get(&miss.map.filter(|&map| log.maps.is_deprecated(map))?)?;
                let counts = miss.new_state != IcState::NoFeedback
                    && order < log.deprecations[index].misses_before;
                (counts && survey.place(log.sites[miss.site].position).is_some())
                    .then_some((index, miss.site))
            }),
    )
}

fn finding(survey: &Survey, class: &str, field: Sym, changes: &[Change]) -> Option<Finding> {
    let sites = distinct(
        changes
            .iter()
            .flat_map(|change| change.sites.iter().copied()),
    );
    let first = changes.first().filter(|_| sites.len() >= FEWEST_SITES)?;
    let (field, from, to) = (
        survey.name(field),
        first.field.from.name(),
        first.field.to.name(),
    );
    let added_at = survey.place_of_map(first.field.first_added);
    Some(Finding {
        kind: Cause::FieldRepresentation,
        place: first.place,
        subject: format!("{class}.{field}"),
        title: format!("{class}.{field} changes from {from} to {to}"),
        explanation: format!(
            "`{field}` was laid out as {from}, and this store needs {to}. V8 replaces the shape, moves every {class} \
             over and drops the code that relied on the old one. The cost is paid once."
        ),
        evidence: format!(
            "{} had seen {class} before `{field}` went from {from} to {to}",
            survey.count_sites(&sites)
        ),
        fix: "Start the field with a value of its final kind, such as NaN for a double.",
        related: added_at
            .map(|place| (format!("`{field}` starts as {from}"), place))
            .into_iter()
            .collect(),
        maps: distinct(
            changes
                .iter()
                .flat_map(|change| change.deprecation.maps.iter().copied()),
        ),
        score: damped(sites.len()),
        sites,
    })
}
