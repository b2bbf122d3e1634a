//! A class that is declared inside a function, so that every call makes a new class with new shapes.

use super::survey::Survey;
use super::{damped, judge_each};
use crate::base::{HashMap, distinct, group_in_order};
use crate::findings::{Finding, FindingKind};
use crate::profile::FunctionId;
use crate::source::Origin;
use crate::v8log::{MapEdgeKind, MapId, SiteId};

/// One more than an inline cache holds.
const FEWEST_ROOTS: usize = 5;

type FunctionsByName<'a> = HashMap<&'a str, Vec<FunctionId>>;

/// A site that saw several copies of one class.
struct Copies {
    site: SiteId,
    roots: Vec<MapId>,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    let own = survey
        .log
        .functions
        .entries()
        .filter(|(_, function)| function.origin() != Origin::Runtime);
    let named = own.map(|(id, function)| (&*function.name, id));
    let by_name: FunctionsByName = group_in_order(named).into_iter().collect();

    let mut sightings = Vec::new();
    for site in &survey.mixed {
        let roots = distinct(
            site.shapes
                .iter()
                .map(|shape| survey.log.maps.root(shape.map)),
        );
        if roots.len() < FEWEST_ROOTS {
            continue;
        }
        let classes = roots
            .into_iter()
            .filter_map(|root| Some((constructor(survey, &by_name, root)?, root)));
        for (class, roots) in group_in_order(classes) {
            if roots.len() >= FEWEST_ROOTS {
                sightings.push((
                    class,
                    Copies {
                        site: site.id,
                        roots,
                    },
                ));
            }
        }
    }
    judge_each(sightings, |&class, sightings| {
        judge(survey, class, sightings)
    })
}

fn constructor(survey: &Survey, by_name: &FunctionsByName, root: MapId) -> Option<FunctionId> {
    let log = survey.log;
    let edge = log
        .maps
        .edge(root)
        .filter(|edge| edge.kind == MapEdgeKind::InitialMap)?;
    let name = &log.strings[edge.name];
    // The details of a subclass's map name the base class, so the address only counts if the names agree.
    if let Some(constructor) = &survey.details(root).constructor
        && let Some(function) = log.function_at_address(constructor.function_address)
        && *log.functions[function].name == *name
    {
        return Some(function);
    }
    match by_name.get(name)?[..] {
        [only] if !name.is_empty() => Some(only),
        _ => None,
    }
}

fn judge(survey: &Survey, constructor: FunctionId, sightings: &[Copies]) -> Option<Finding> {
    let declaration = survey.blame_for_function(constructor)?;
    let class = survey.log.functions[constructor].label();
    let sites: Vec<_> = sightings.iter().map(|copies| copies.site).collect();
    let roots = distinct(
        sightings
            .iter()
            .flat_map(|copies| copies.roots.iter().copied()),
    );
    Some(Finding {
        subject: class.to_owned(),
        title: format!("class {class} is declared again on every call"),
        explanation: format!(
            "{class} is declared inside a function, so each call makes a new class. Instances look \
             alike, but V8 sees a new shape every time and its caches never settle."
        ),
        evidence: format!(
            "{} saw instances of at least {} copies of {class}",
            survey.count_sites(&sites),
            roots.len()
        ),
        fix: "Move the class out of the enclosing function.",
        score: survey.score(&sites) + damped(roots.len()),
        ..survey.finding(FindingKind::ClassPerCall, &declaration, &sites, &roots)
    })
}
