//! Objects with the same properties in another order, which V8 treats as another shape.

use super::improvement::{CACHE_CAPACITY, Improvement};
use super::order_origin::{OrderOrigin, origin_of_order};
use super::survey::mixed_site::MixedSite;
use super::survey::shape::Shape;
use super::survey::{RuleMatch, Survey};
use super::{OrderArrival, ShapeProblem};
use crate::base::{HashMap, HashSet, distinct, group_in_order, tally};
use crate::findings::{Blame, Finding, LineRole};
use crate::v8log::{Frame, SiteId};

const FEWEST_SITES: usize = 2;

/// A site that saw both orders.
struct TwoOrders<'a> {
    site: &'a MixedSite,
    older: &'a Shape,
    younger: &'a Shape,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    let mut sightings = Vec::new();
    for site in survey
        .mixed_sites()
        .iter()
        .filter(|site| has_few_layouts(site))
    {
        for younger in &site.shapes {
            let mut older_shapes = site.shapes.iter().filter(|shape| shape.map < younger.map);
            if let Some(older) = older_shapes.find(|older| is_reordered(survey, older, younger)) {
                sightings.push((
                    younger.map,
                    TwoOrders {
                        site,
                        older,
                        younger,
                    },
                ));
            }
        }
    }
    let by_younger_shape = group_in_order(sightings)
        .into_iter()
        .map(|(_, sightings)| sightings);
    let widespread = by_younger_shape.filter(|sightings| sightings.len() >= FEWEST_SITES);
    merge_by_sites(widespread)
        .iter()
        .filter_map(|sightings| describe(survey, sightings))
        .collect()
}

/// A group joins an earlier one if each shares most of its sites with the other. A group has each site once.
fn merge_by_sites<'a>(groups: impl Iterator<Item = Vec<TwoOrders<'a>>>) -> Vec<Vec<TwoOrders<'a>>> {
    let mut causes: Vec<Vec<TwoOrders>> = Vec::new();
    // Both are about the first group of each cause.
    let mut site_counts: Vec<usize> = Vec::new();
    let mut causes_by_site: HashMap<SiteId, Vec<usize>> = HashMap::new();
    for group in groups {
        let met = group
            .iter()
            .filter_map(|sighting| causes_by_site.get(&sighting.site.id));
        let shared_sites = tally(met.flatten().copied());
        let same_cause = shared_sites
            .into_iter()
            .find(|&(cause, shared)| shared as usize * 2 > group.len().max(site_counts[cause]));
        if let Some((cause, _)) = same_cause {
            causes[cause].extend(group);
            continue;
        }
        for sighting in &group {
            causes_by_site
                .entry(sighting.site.id)
                .or_default()
                .push(causes.len());
        }
        site_counts.push(group.len());
        causes.push(group);
    }
    causes
}

/// A site that handles many kinds of object anyway, such as syntax nodes, meets equal names by chance, and one order
/// would not help it.
fn has_few_layouts(site: &MixedSite) -> bool {
    distinct(site.shapes.iter().map(|shape| &shape.sorted_names)).len() <= CACHE_CAPACITY
}

fn is_reordered(survey: &Survey, a: &Shape, b: &Shape) -> bool {
    if a.sorted_names != b.sorted_names || a.names == b.names {
        return false;
    }
    // Literals of different sizes start from different maps.
    a.root() == b.root() || is_literal(survey, a) && is_literal(survey, b)
}

/// A start that has properties already hides their names, so it does not count.
fn is_literal(survey: &Survey, shape: &Shape) -> bool {
    survey.class_of(shape.map) == "Object" && survey.details(shape.root()).properties.is_empty()
}

/// The lines behind the orders, but for the blamed one.
fn other_orders(survey: &Survey, sightings: &[TwoOrders], blamed: &Frame) -> Vec<Blame> {
    let mut seen_shapes = HashSet::new();
    let mut seen_places: HashSet<_> = HashSet::from([&blamed.logged]);
    let mut lines = Vec::new();
    for &TwoOrders { older, younger, .. } in sightings {
        for (shape, other) in [(younger, older), (older, younger)] {
            if seen_shapes.insert(shape.map)
                && let Some(origin) = origin_of_order(survey, shape, other)
                && seen_places.insert(&origin.frame().logged)
            {
                lines.push(Blame::at_frame(LineRole::OtherOrder, origin.frame()));
            }
        }
    }
    lines
}

fn describe(survey: &Survey, sightings: &[TwoOrders]) -> Option<Finding> {
    let sites = distinct(sightings.iter().map(|sighting| sighting.site.id));
    let &TwoOrders {
        site,
        older,
        younger,
    } = sightings.first()?;
    let (blamed, arrival) = match origin_of_order(survey, younger, older) {
        Some(OrderOrigin::Built(frame)) => (frame, OrderArrival::Built),
        Some(OrderOrigin::Copied(frame)) => (frame, OrderArrival::Copied),
        None => (&site.frame, OrderArrival::Used),
    };
    // Long shapes differ late, so the start that both have is left out.
    let common = younger.common_names(older);
    let mut properties = survey.names(&younger.names);
    properties.sort_unstable();
    let maps = distinct(
        sightings
            .iter()
            .flat_map(|sighting| [sighting.younger.map, sighting.older.map]),
    );
    let name_sets: HashSet<_> = sightings
        .iter()
        .map(|sighting| &sighting.younger.sorted_names)
        .collect();
    let improvement = Improvement::of(survey, &sites, |map| {
        let names = *name_sets.get(&survey.shape(map)?.sorted_names)?;
        Some((survey.class_of(map), names))
    });
    Some(survey.finding(RuleMatch {
        blamed,
        related: other_orders(survey, sightings, blamed),
        sites: &sites,
        maps: &maps,
        score: improvement.score(),
        is_start_up: survey.sites_stop_early(&sites),
        problem: ShapeProblem::PropertyOrder {
            properties,
            has_common_start: common > 0,
            blamed_order: survey.names(&younger.names[common..]),
            other_order: survey.names(&older.names[common..]),
            arrival,
            improvement,
        },
    }))
}
