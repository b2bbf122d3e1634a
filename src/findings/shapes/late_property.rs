//! A property that some objects gain long after they were built, so that their users meet two shapes.

use super::judge_each;
use super::shape::Shape;
use super::survey::{MixedSite, Survey};
use super::wording::related;
use crate::base::units::plural;
use crate::base::{Sym, distinct};
use crate::findings::{Finding, FindingKind};
use crate::v8log::{Frame, MapId, Miss};

/// A map with more branches is a stage in building several kinds of object, such as syntax nodes.
const MOST_BRANCHES: usize = 4;
const FEWEST_SITES: usize = 5;
const FEWEST_FUNCTIONS: usize = 2;

/// A site that saw objects with and without a property.
struct LateSighting<'a> {
    site: &'a MixedSite<'a>,
    name: Sym,
    store: &'a Frame,
    /// The shape without the property.
    before: MapId,
    /// The map that adds it.
    after: MapId,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    let mut sightings = Vec::new();
    for site in &survey.mixed {
        for sighting in site
            .shapes
            .iter()
            .filter_map(|shape| sighting(survey, site, shape))
        {
            let cause = (
                &sighting.store.logged,
                sighting.name,
                survey.class_of(sighting.after),
            );
            sightings.push((cause, sighting));
        }
    }
    judge_each(sightings, |(_, _, class), sightings| {
        judge(survey, class, sightings)
    })
}

fn sighting<'a>(
    survey: &Survey<'a>,
    site: &'a MixedSite,
    shape: &Shape,
) -> Option<LateSighting<'a>> {
    let forest = &survey.log.maps;
    let ancestors = site
        .shapes
        .iter()
        .filter(|other| other.root() == shape.root() && forest.is_below(shape.map, other.map));
    let nearest = ancestors.max_by_key(|ancestor| ancestor.chain.len())?;
    let before = nearest.map;
    let after = *shape.chain.get(nearest.chain.len())?;
    let name = forest
        .added_property(after)
        .filter(|&name| survey.is_property(name))?;
    let store = survey.blame_for_map(after)?;
    let is_the_store_itself = store.logged == site.frame.logged;
    let is_still_being_built = survey.maker_of(after) == survey.maker_of(before);
    if is_the_store_itself || is_still_being_built || is_a_stage(survey, before) {
        return None;
    }
    Some(LateSighting {
        site,
        name,
        store,
        before,
        after,
    })
}

fn is_a_stage(survey: &Survey, map: MapId) -> bool {
    let forest = &survey.log.maps;
    let mut branches = forest
        .children(map)
        .iter()
        .filter(|&&child| forest.is_transition(child) && !forest.is_deprecated(child));
    branches.nth(MOST_BRANCHES).is_some()
}

/// An edge has the frame of the first code that took it, which may be set-up, or a literal that merely starts alike.
/// So a warm store is blamed before a cold one, and what is no store at all is not blamed.
fn store_to_blame<'a>(survey: &Survey<'a>, sighting: &LateSighting<'a>) -> Option<&'a Frame> {
    let sites = &survey.log.sites;
    let sites_at_store = survey.sites_at(sighting.store);
    let is_warm = sites_at_store
        .iter()
        .any(|&site| sites.feedback_at(site).next().is_some());
    if is_warm {
        return Some(sighting.store);
    }
    let takes_edge = |miss: &&Miss| miss.key == sighting.name && miss.map == Some(sighting.before);
    let mut warm_stores = sites
        .misses
        .iter()
        .filter(takes_edge)
        .filter(|miss| miss.has_feedback() && sites[miss.site].kind.is_store());
    if let Some(warm) = warm_stores.find_map(|miss| survey.blame_for_site(miss.site)) {
        return Some(warm);
    }
    (!sites_at_store.is_empty()).then_some(sighting.store)
}

fn judge<'a>(survey: &Survey<'a>, class: &str, sightings: &[LateSighting<'a>]) -> Option<Finding> {
    let sites = distinct(sightings.iter().map(|sighting| sighting.site.id));
    let functions = distinct(
        sightings
            .iter()
            .map(|sighting| sighting.site.frame.function),
    );
    if sites.len() < FEWEST_SITES || functions.len() < FEWEST_FUNCTIONS {
        return None;
    }
    let first = sightings.first()?;
    let store = store_to_blame(survey, first)?;
    let name = survey.name(first.name);
    let objects = if class == "Object" {
        "plain objects".to_owned()
    } else {
        format!("{class} objects")
    };
    let finished_at = survey.blame_for_map(first.before);
    let maps = distinct(
        sightings
            .iter()
            .flat_map(|sighting| [sighting.before, sighting.after]),
    );
    Some(Finding {
        subject: format!("{class}.{name}"),
        title: format!("{objects} gain `{name}` late"),
        explanation: format!(
            "{} adds `{name}` to {objects} that are already in use. That gives them a second shape, \
             and all code that handles them must check for both.",
            survey.function_of(store)
        ),
        evidence: format!(
            "{} in {} saw {class} with and without `{name}`",
            survey.count_sites(&sites),
            plural(functions.len(), "function")
        ),
        fix: "Set the property in the constructor or literal, to a neutral value.",
        related: Vec::from_iter(
            finished_at.map(|frame| related("the shape is finished here", frame)),
        ),
        ..survey.finding(FindingKind::LateProperty, store, &sites, &maps)
    })
}
