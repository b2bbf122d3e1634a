//! A property that some objects gain long after they were built, so that their users meet two shapes.

use super::survey::{MixedSite, Shape, Survey, distinct};
use super::{Cause, Finding, Place};
use crate::base::units::plural;
use crate::base::{Sym, group_in_order};
use crate::v8log::{EdgeKind, IcState, MapId, Miss};

/// A map with more branches is a stage in building several kinds of object, such as syntax nodes.
const MOST_BRANCHES: usize = 4;
const FEWEST_SITES: usize = 5;
const FEWEST_FUNCTIONS: usize = 2;

struct Sighting<'a> {
    site: &'a MixedSite,
    store: Place,
    /// The shape without the property, and the map that adds it.
    before: MapId,
    after: MapId,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    let sightings = survey.mixed.iter().flat_map(|site| {
        site.shapes
            .iter()
            .filter_map(move |shape| sighting(survey, site, shape))
    });
    let keyed = sightings.filter_map(|sighting| {
        let name = survey
            .log
            .maps
            .added_property(sighting.after)
            .filter(|&name| survey.is_property(name))?;
        Some((
            (sighting.store.key(), name, survey.class_of(sighting.after)),
            sighting,
        ))
    });
    let groups = group_in_order(keyed).into_iter();
    groups
        .filter_map(|((_, name, class), sightings)| finding(survey, name, &class, &sightings))
        .collect()
}

fn sighting<'a>(survey: &Survey, site: &'a MixedSite, shape: &Shape) -> Option<Sighting<'a>> {
    let maps = &survey.log.maps;
    let ancestors = site
        .shapes
        .iter()
        .filter(|other| other.root() == shape.root() && maps.is_below(shape.map, other.map));
    let nearest = ancestors.max_by_key(|ancestor| ancestor.chain.len())?;
    let (before, after) = (nearest.map, *shape.chain.get(nearest.chain.len())?);
    let store = survey
        .place_of_map(after)
        .filter(|store| store.key() != site.place.key())?;
    let is_branch = |&&child: &&MapId| {
        maps.kind(child) == Some(EdgeKind::Transition) && !maps.is_deprecated(child)
    };
    let is_a_stage = || {
        maps.children(before)
            .iter()
            .filter(is_branch)
            .nth(MOST_BRANCHES)
            .is_some()
    };
    (survey.maker_of(after) != survey.maker_of(before) && !is_a_stage()).then_some(Sighting {
        site,
        store,
        before,
        after,
    })
}

/// An edge has the position of the first code that took it, which may be set-up, or a literal that merely starts alike.
/// So a warm store is blamed before a cold one, and what is no store at all is not blamed.
fn store_to_blame(survey: &Survey, name: Sym, first: &Sighting) -> Option<Place> {
    let (sites, own) = (&survey.log.sites, survey.sites_at(first.store));
    let takes_edge = |miss: &&Miss| {
        let is_warm_store =
            || miss.new_state != IcState::NoFeedback && survey.kind_of(miss.site).contains("Store");
        miss.key == name && miss.map == Some(first.before) && is_warm_store()
    };
    if own
        .iter()
        .any(|&site| sites.feedback_at(site).next().is_some())
    {
        return Some(first.store);
    }
    let warm = sites
        .misses
        .iter()
        .filter(takes_edge)
        .find_map(|miss| survey.place(sites[miss.site].position));
    warm.or((!own.is_empty()).then_some(first.store))
}

fn finding(survey: &Survey, name: Sym, class: &str, sightings: &[Sighting]) -> Option<Finding> {
    let sites = distinct(sightings.iter().map(|sighting| sighting.site.id));
    let functions = distinct(
        sightings
            .iter()
            .map(|sighting| sighting.site.place.function),
    )
    .len();
    let first = sightings
        .first()
        .filter(|_| sites.len() >= FEWEST_SITES && functions >= FEWEST_FUNCTIONS)?;
    let (store, before) = (store_to_blame(survey, name, first)?, first.before);
    let name = survey.name(name);
    let objects = format!(
        "{} objects",
        if class == "Object" { "plain" } else { class }
    );
    Some(Finding {
        kind: Cause::LateProperty,
        place: store,
        subject: format!("{class}.{name}"),
        title: format!("{objects} gain `{name}` late"),
        explanation: format!(
            "{} adds `{name}` to {objects} that are already in use. That gives them a second shape, and all code \
             that handles them must check for both.",
            survey.function_of(store)
        ),
        evidence: format!(
            "{} in {} saw {class} with and without `{name}`",
            survey.count_sites(&sites),
            plural(functions, "function")
        ),
        fix: "Set the property in the constructor or literal, to a neutral value.",
        related: survey
            .place_of_map(before)
            .map(|place| ("the shape is finished here".to_owned(), place))
            .into_iter()
            .collect(),
        maps: distinct(
            sightings
                .iter()
                .flat_map(|sighting| [sighting.before, sighting.after]),
        ),
        score: survey.score(&sites),
        sites,
    })
}
