//! The rules about shapes, on a log's maps, inline caches and deopts. Each has a file, and its thresholds stand there.

mod class_per_call;
mod deopt_loop;
mod dictionary_mode;
mod elements_kind;
mod field_representation;
mod late_property;
mod object_as_map;
mod optional_property;
mod property_order;
mod shape;
mod survey;
#[cfg(test)]
mod tests;
mod wording;

use std::hash::Hash;
use std::sync::Arc;

use anyhow::Result;

use self::survey::Survey;
use super::Finding;
use crate::base::group_in_order;
use crate::v8log::Log;

/// All but `object_as_map`, which runs before the others.
const RULES: &[fn(&Survey) -> Vec<Finding>] = &[
    late_property::find,
    optional_property::find,
    property_order::find,
    class_per_call::find,
    dictionary_mode::find,
    field_representation::find,
    elements_kind::find,
    deopt_loop::find,
];

pub fn find(log: &Arc<Log>) -> Result<Vec<Finding>> {
    let mut survey = Survey::new(log);
    // What a store of data keys makes is no shape, so the other rules must know those stores.
    let (map_stores, mut findings) = object_as_map::find(&survey)
        .into_iter()
        .unzip::<_, _, _, Vec<_>>();
    survey.study_sites(map_stores);
    for rule in RULES {
        findings.extend(rule(&survey));
    }
    survey.finish()?;
    Ok(findings)
}

/// The step that most rules share: sightings of one cause are collected, and each cause is then judged once.
fn judge_each<Cause: Hash + Eq + Clone, Sighting>(
    sightings: impl IntoIterator<Item = (Cause, Sighting)>,
    judge: impl Fn(&Cause, &[Sighting]) -> Option<Finding>,
) -> Vec<Finding> {
    let causes = group_in_order(sightings);
    causes
        .iter()
        .filter_map(|(cause, sightings)| judge(cause, sightings))
        .collect()
}

/// Lets a count add to a score without swamping the number of sites.
fn damped(count: usize) -> f64 {
    2.0 * (count.max(1) as f64).log2()
}
