//! A class that is declared inside a function, so that every call makes a new class with new shapes.

use super::survey::{Survey, distinct};
use super::{Cause, Finding, damped};
use crate::base::{HashMap, Sym, group_in_order};
use crate::v8log::{EdgeKind, FunctionId, MapId, Origin, SiteId};

/// One more than an inline cache holds.
const FEWEST_ROOTS: usize = 5;

pub fn find(survey: &Survey) -> Vec<Finding> {
    let own = survey
        .log
        .functions
        .entries()
        .filter(|(_, function)| function.origin != Origin::Runtime);
    let by_name: HashMap<_, _> = group_in_order(own.map(|(id, function)| (function.name, id)))
        .into_iter()
        .collect();
    let sightings = survey.mixed.iter().flat_map(|site| {
        let roots = distinct(
            site.shapes
                .iter()
                .map(|shape| survey.log.maps.root(shape.map)),
        );
        let enough = roots.len() >= FEWEST_ROOTS;
        let classes = roots
            .into_iter()
            .filter(|_| enough)
            .filter_map(|root| Some((constructor(survey, &by_name, root)?, root)));
        let repeated = group_in_order(classes)
            .into_iter()
            .filter(|(_, roots)| roots.len() >= FEWEST_ROOTS);
        repeated.map(|(function, roots)| (function, (site.id, roots)))
    });
    group_in_order(sightings)
        .iter()
        .filter_map(|(function, sightings)| finding(survey, *function, sightings))
        .collect()
}

/// The details of a subclass's map name the base class, so the address only counts if the names agree.
fn constructor(
    survey: &Survey,
    by_name: &HashMap<Sym, Vec<FunctionId>>,
    root: MapId,
) -> Option<FunctionId> {
    let name = survey
        .log
        .maps
        .edge(root)
        .filter(|edge| edge.kind == EdgeKind::InitialMap)?
        .name;
    let address = survey
        .details(root)
        .constructor
        .as_ref()
        .map(|constructor| constructor.function_address);
    let by_address =
        address.and_then(|address| survey.log.function_addresses.get(&address).copied());
    by_address
        .filter(|&function| survey.log.functions[function].name == name)
        .or_else(|| match by_name.get(&name)?[..] {
            [only] if name != Sym::EMPTY => Some(only),
            _ => None,
        })
}

fn finding(
    survey: &Survey,
    function: FunctionId,
    sightings: &[(SiteId, Vec<MapId>)],
) -> Option<Finding> {
    let place = survey.start_of(function)?;
    let class = survey.log.function_name(function);
    let sites: Vec<_> = sightings.iter().map(|(site, _)| *site).collect();
    let roots = distinct(
        sightings
            .iter()
            .flat_map(|(_, roots)| roots.iter().copied()),
    );
    Some(Finding {
        kind: Cause::ClassPerCall,
        place,
        subject: class.to_owned(),
        title: format!("class {class} is declared again on every call"),
        explanation: format!(
            "{class} is declared inside a function, so each call makes a new class. Instances look alike, but V8 sees a \
             new shape every time and its caches never settle."
        ),
        evidence: format!(
            "{} saw instances of at least {} copies of {class}",
            survey.count_sites(&sites),
            roots.len()
        ),
        fix: "Move the class out of the enclosing function.",
        related: Vec::new(),
        score: survey.score(&sites) + damped(roots.len()),
        maps: roots,
        sites,
    })
}
