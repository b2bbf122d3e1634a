//! A line that keeps sending objects to dictionary mode.

use super::object_as_map::OVERFLOW_REASON;
use super::survey::{Survey, distinct};
use super::{Cause, Finding, Place, damped};
use crate::base::units::plural;
use crate::base::{HashMap, group_in_order, tally};
use crate::v8log::{Normalization, Origin};

/// Fewer are probably set-up.
const FEWEST_RECORDS: usize = 10;

pub fn find(survey: &Survey) -> Vec<Finding> {
    let log = survey.log;
    let is_ordinary = |record: &&Normalization| {
        let reason = &log.strings[record.reason];
        let is_own = log.origin_at(record.position) != Origin::Runtime;
        is_own && !reason.contains("Prototype") && !reason.contains("ProtoMap")
    };
    let records = || log.normalizations.iter().filter(is_ordinary);
    let mut known_places = HashMap::new();
    for (record, place) in
        records().filter_map(|record| Some((record, survey.place(record.position)?)))
    {
        known_places
            .entry((record.reason, record.from))
            .or_insert(place);
    }
    let place_of_lost = |record: &Normalization| {
        let function = log.positions[record.position]
            .function
            .filter(|_| &log.strings[record.reason] != OVERFLOW_REASON);
        known_places
            .get(&(record.reason, record.from))
            .copied()
            .or_else(|| survey.start_of(function?))
    };
    let placed = records().filter_map(|record| {
        let place = if log.is_lost(record.position) {
            place_of_lost(record)
        } else {
            survey.place(record.position)
        }?;
        (!survey.is_map_store(place)).then_some((place.key(), (place, record)))
    });
    let frequent = group_in_order(placed)
        .into_iter()
        .filter(|(_, records)| records.len() >= FEWEST_RECORDS);
    frequent
        .filter_map(|(_, records)| finding(survey, records))
        .collect()
}

fn finding(survey: &Survey, mut records: Vec<(Place, &Normalization)>) -> Option<Finding> {
    records.retain(|(_, record)| {
        !record
            .from
            .is_some_and(|map| survey.details(map).is_prototype())
    });
    let &(place, first) = records
        .first()
        .filter(|_| records.len() >= FEWEST_RECORDS)?;
    let reasons = tally(records.iter().map(|(_, record)| record.reason));
    let reason = &survey.log.strings[reasons.iter().max_by_key(|(_, count)| *count)?.0];
    let (cause, fix) = match reason {
        "DeletingProperty" => (
            "Deleting a property",
            "Assign undefined instead, or build a new object without the property.",
        ),
        OVERFLOW_REASON => (
            "Adding this many properties one by one",
            "Build the object in one literal, or use a Map.",
        ),
        _ if reason.contains("Accessor") => (
            "Defining a getter or setter on the object itself",
            "Move the accessor to a class.",
        ),
        _ => (
            "This change",
            "Give the objects their final properties when they are built.",
        ),
    };
    let class = first
        .from
        .map_or_else(|| "Object".to_owned(), |map| survey.class_of(map));
    let maps = distinct(records.iter().filter_map(|(_, record)| record.to));
    let sites = survey.mixed_sites_seeing(&maps);
    Some(Finding {
        kind: Cause::DictionaryMode,
        place,
        title: format!(
            "{} turns each {class} into a dictionary",
            survey.function_of(place)
        ),
        explanation: format!(
            "{cause} makes V8 give up the object's fixed layout and keep its properties in a hash table. Every later \
             access to it is a look-up."
        ),
        evidence: format!(
            "{} of {class} ({reason})",
            plural(records.len(), "normalization")
        ),
        subject: class,
        fix,
        related: Vec::new(),
        score: survey.score(&sites) + damped(records.len()),
        maps,
        sites,
    })
}
