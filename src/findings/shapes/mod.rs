//! The rules about shapes, on a log's maps, inline caches and deopts. Each has a file, and its thresholds stand there.

mod cause;
mod class_per_call;
mod constructors;
mod deopt_loop;
mod dictionary_mode;
mod elements_kind;
mod field_representation;
mod improvement;
mod late_property;
mod names;
mod object_as_map;
mod one_cause;
mod optional_property;
mod order_origin;
mod property_order;
mod survey;
#[cfg(test)]
mod tests;

use std::hash::Hash;
use std::sync::Arc;

use anyhow::Result;

pub use self::cause::{KindStores, OrderArrival, ShapeCause, ShapeKind, ShapeProblem};
pub use self::elements_kind::ElementsKind;
pub use self::improvement::Improvement;
use self::survey::Survey;
pub use self::survey::keyed_stores::OVERFLOW_REASON;
use super::Finding;
use crate::base::group_in_order;
use crate::v8log::Log;

const RULES: &[fn(&Survey) -> Vec<Finding>] = &[
    late_property::find,
    optional_property::find,
    property_order::find,
    class_per_call::find,
    object_as_map::find,
    dictionary_mode::find,
    field_representation::find,
    elements_kind::find,
    deopt_loop::find,
];

pub fn find(log: &Arc<Log>) -> Result<Vec<Finding>> {
    let survey = Survey::new(log);
    let mut findings: Vec<_> = RULES.iter().flat_map(|rule| rule(&survey)).collect();
    survey.finish()?;
    findings.retain(|finding| finding.score() > 0.0);
    one_cause::drop_orders_of_late_properties(&mut findings);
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
