//! A property that some objects gain long after they were built, so that their users meet two shapes.

use super::ShapeProblem;
use super::constructors::Constructors;
use super::improvement::Improvement;
use super::judge_each;
use super::survey::mixed_site::MixedSite;
use super::survey::shape::Shape;
use super::survey::{RuleMatch, Survey};
use crate::base::{HashMap, Sym, distinct, group_in_order};
use crate::findings::{Blame, Finding, LineRole};
use crate::v8log::{Frame, MapId, Miss, SiteId};

/// A map with more branches is a stage in building several kinds of object, such as syntax nodes.
const MOST_BRANCHES: usize = 4;
const FEWEST_SITES: usize = 5;
const FEWEST_FUNCTIONS: usize = 2;

/// A site that saw objects with and without a property.
struct LateSighting<'a> {
    site: &'a MixedSite,
    name: Sym,
    store: &'a Frame,
    /// The shape without the property.
    before: MapId,
    /// The map that adds it.
    after: MapId,
}

/// The properties that were gained late, by the site that saw it and the root of the objects' maps.
type LateNames = HashMap<(SiteId, MapId), Vec<Sym>>;

pub fn find(survey: &Survey) -> Vec<Finding> {
    let mut sightings = Vec::new();
    for site in survey.mixed_sites() {
        sightings.extend(
            site.shapes
                .iter()
                .filter_map(|shape| sighting(survey, site, shape)),
        );
    }
    let late_names = late_names(survey, &sightings);
    let constructors = Constructors::new(survey);
    let by_cause = sightings.into_iter().map(|sighting| {
        let class = survey.class_of(sighting.after);
        ((&sighting.store.logged, sighting.name, class), sighting)
    });
    judge_each(by_cause, |(_, _, class), sightings| {
        judge(survey, &constructors, &late_names, class, sightings)
    })
}

fn late_names(survey: &Survey, sightings: &[LateSighting]) -> LateNames {
    let by_site = sightings
        .iter()
        .filter(|sighting| !survey.stores_several_keys(sighting.store))
        .map(|sighting| {
            let root = survey.log().maps.root(sighting.before);
            ((sighting.site.id, root), sighting.name)
        });
    group_in_order(by_site).into_iter().collect()
}

fn sighting<'a>(
    survey: &'a Survey,
    site: &'a MixedSite,
    shape: &Shape,
) -> Option<LateSighting<'a>> {
    let forest = &survey.log().maps;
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
    let store = survey.blame_for_map(survey.first_version_of(after))?;
    let is_the_store_itself = store.logged == site.frame.logged;
    let is_still_being_built = store.function == survey.maker_of(survey.first_version_of(before));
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
    let forest = &survey.log().maps;
    let mut branches = forest
        .children(map)
        .iter()
        .filter(|&&child| forest.is_transition(child) && !forest.is_deprecated(child));
    branches.nth(MOST_BRANCHES).is_some()
}

/// An edge has the frame of the first code that took it, which may be set-up, or a literal that merely starts alike.
/// So a warm store is blamed before a cold one, and neither a copy loop nor what is no store at all is blamed.
fn store_to_blame<'a>(survey: &'a Survey, sighting: &LateSighting<'a>) -> Option<&'a Frame> {
    let sites = &survey.log().sites;
    let sites_at_store = survey.sites_at(sighting.store);
    let is_ordinary_store =
        !sites_at_store.is_empty() && !survey.stores_several_keys(sighting.store);
    let is_warm = sites_at_store
        .iter()
        .any(|&site| sites.feedback_at(site).next().is_some());
    if is_ordinary_store && is_warm {
        return Some(sighting.store);
    }
    let takes_edge = |miss: &&Miss| miss.key == sighting.name && miss.map == Some(sighting.before);
    let mut warm_stores = sites
        .misses
        .iter()
        .filter(takes_edge)
        .filter(|miss| miss.has_feedback() && sites[miss.site].kind.is_store())
        .filter_map(|miss| survey.blame_for_site(miss.site));
    if let Some(warm) = warm_stores.find(|store| !survey.stores_several_keys(store)) {
        return Some(warm);
    }
    is_ordinary_store.then_some(sighting.store)
}

/// Where the property belongs. The log does not name a literal, so the last edge of its shape stands in for it.
fn builder(survey: &Survey, constructors: &Constructors, before: MapId) -> Option<Blame> {
    let root = survey.log().maps.root(before);
    let declaration = [constructors.own(root), constructors.base(root)]
        .into_iter()
        .find_map(|constructor| survey.blame_for_function(constructor?));
    match declaration {
        Some(declaration) => Some(Blame::at_frame(LineRole::Constructor, &declaration)),
        None => Some(Blame::at_frame(
            LineRole::FirstBuild,
            survey.blame_for_map(before)?,
        )),
    }
}

/// What the fix gains, and the other properties that it must set for that. Several late properties can each keep a site megamorphic. If so, the fix is to
/// set them all, which is one edit.
fn weigh_fix(
    survey: &Survey,
    late_names: &LateNames,
    sighting: &LateSighting,
    sites: &[SiteId],
) -> (Improvement, Vec<String>) {
    let setting = |names: &[Sym]| {
        Improvement::of(survey, sites, |map| {
            Some(survey.shape(map)?.layout_with(names))
        })
    };
    let root = survey.log().maps.root(sighting.before);
    let of_class = sites
        .iter()
        .filter_map(|&site| late_names.get(&(site, root)))
        .flatten()
        .copied();
    let all_names = distinct(std::iter::once(sighting.name).chain(of_class));

    let alone = setting(&[sighting.name]);
    let together = setting(&all_names);
    if together.score() > alone.score() {
        (together, survey.names(&all_names[1..]))
    } else {
        (alone, Vec::new())
    }
}

fn judge<'a>(
    survey: &'a Survey,
    constructors: &Constructors,
    late_names: &LateNames,
    class: &str,
    sightings: &[LateSighting<'a>],
) -> Option<Finding> {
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
    let (improvement, companions) = weigh_fix(survey, late_names, first, &sites);
    let maps = distinct(
        sightings
            .iter()
            .flat_map(|sighting| [sighting.before, sighting.after]),
    );
    Some(survey.finding(RuleMatch {
        blamed: store,
        related: Vec::from_iter(builder(survey, constructors, first.before)),
        sites: &sites,
        maps: &maps,
        score: improvement.score(),
        is_start_up: survey.sites_stop_early(&sites),
        problem: ShapeProblem::LateProperty {
            class: class.to_owned(),
            property: survey.name(first.name),
            functions: functions.len(),
            companions,
            improvement,
        },
    }))
}
