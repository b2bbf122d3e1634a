//! A function that adds some properties only sometimes, so that each combination is a shape.

use super::ShapeProblem;
use super::improvement::Improvement;
use super::judge_each;
use super::survey::mixed_site::MixedSite;
use super::survey::shape::Shape;
use super::survey::{RuleMatch, Survey};
use crate::base::{HashMap, HashSet, Sym, distinct, tally};
use crate::findings::{Blame, Finding, LineRole};
use crate::profile::FunctionId;
use crate::v8log::{Frame, MapId, SiteId};

/// One optional property gives two shapes, which V8 handles well. Two give four, which fill an inline cache.
const FEWEST_NAME_LISTS: u64 = 4;
/// The lists must differ in the optional names themselves, not in what other code added before or after.
const FEWEST_COMBINATIONS: usize = 3;

#[derive(Clone, Copy)]
struct OptionalEdge<'a> {
    function: FunctionId,
    name: Sym,
    frame: &'a Frame,
}

/// A site that saw a shape without the edge, and one with it.
struct OptionalSighting<'a> {
    site: SiteId,
    shapes: [&'a Shape; 2],
    edge: OptionalEdge<'a>,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    // Many sites see the same pair of shapes.
    let mut edges_by_pair = HashMap::new();
    let mut sightings = Vec::new();
    for site in survey.mixed_sites() {
        for [small, large] in small_and_large(site) {
            let edges = edges_by_pair
                .entry((small.map, large.map))
                .or_insert_with(|| optional_edges(survey, small, large));
            for &edge in edges
                .iter()
                .filter(|edge| site.frame.function != Some(edge.function))
            {
                sightings.push((
                    edge.function,
                    OptionalSighting {
                        site: site.id,
                        shapes: [small, large],
                        edge,
                    },
                ));
            }
        }
    }
    judge_each(sightings, |_, sightings| judge(survey, sightings))
}

/// The pairs of shapes with one root, of which the first has fewer properties.
fn small_and_large(site: &MixedSite) -> impl Iterator<Item = [&Shape; 2]> {
    let pairs = site
        .shapes
        .iter()
        .flat_map(|small| site.shapes.iter().map(move |large| [&**small, &**large]));
    pairs.filter(|[small, large]| {
        small.root() == large.root() && small.names.len() < large.names.len()
    })
}

/// The edges by which `large` has more than `small`, if the function that took them also built `small`.
fn optional_edges<'a>(survey: &'a Survey, small: &Shape, large: &Shape) -> Vec<OptionalEdge<'a>> {
    if !small.names.iter().all(|&name| large.has(name)) {
        return Vec::new();
    }
    let fork = small.shared_with(large) - 1;
    let builders: HashSet<_> = small.chain[fork..]
        .iter()
        .filter_map(|&map| survey.maker_of(map))
        .collect();
    let optional = |(&map, &name): (&MapId, &Sym)| {
        if small.has(name) || !survey.is_property(name) {
            return None;
        }
        let frame = survey.blame_for_map(map)?;
        if survey.stores_several_keys(frame) {
            return None;
        }
        let function = frame
            .function
            .filter(|function| builders.contains(function))?;
        Some(OptionalEdge {
            function,
            name,
            frame,
        })
    };
    large.chain[fork + 1..]
        .iter()
        .zip(&large.names[fork..])
        .filter_map(optional)
        .collect()
}

/// One for each name, in the order of the source.
fn first_edges<'a>(sightings: &[OptionalSighting<'a>]) -> Vec<OptionalEdge<'a>> {
    let mut edges: Vec<_> = sightings.iter().map(|sighting| sighting.edge).collect();
    edges.sort_by_cached_key(|edge| {
        (
            edge.frame.logged.line(),
            edge.frame.logged.column(),
            edge.name,
        )
    });
    let mut seen = HashSet::new();
    edges.retain(|edge| seen.insert(edge.name));
    edges
}

fn count_combinations(sightings: &[OptionalSighting], edges: &[OptionalEdge]) -> usize {
    let shapes = sightings.iter().flat_map(|sighting| sighting.shapes);
    let shapes: HashMap<_, _> = shapes.map(|shape| (shape.map, shape)).collect();
    let presence = |shape: &&Shape| {
        edges
            .iter()
            .map(|edge| shape.has(edge.name))
            .collect::<Vec<_>>()
    };
    shapes.values().map(presence).collect::<HashSet<_>>().len()
}

fn judge(survey: &Survey, sightings: &[OptionalSighting]) -> Option<Finding> {
    let name_lists = sightings
        .iter()
        .flat_map(|sighting| sighting.shapes.map(|shape| (sighting.site, &shape.names)));
    let lists_per_site = tally(distinct(name_lists).into_iter().map(|(site, _)| site));
    let most_lists = lists_per_site.iter().map(|&(_, lists)| lists).max()?;
    let edges = first_edges(sightings);
    if most_lists < FEWEST_NAME_LISTS || count_combinations(sightings, &edges) < FEWEST_COMBINATIONS
    {
        return None;
    }
    let blamed = edges.first()?.frame;
    let optional_names: Vec<_> = edges.iter().map(|edge| edge.name).collect();
    let class = survey.class_of(sightings.first()?.shapes[0].map);
    let sites: Vec<_> = lists_per_site.iter().map(|&(site, _)| site).collect();
    let maps = distinct(
        sightings
            .iter()
            .flat_map(|sighting| sighting.shapes.map(|shape| shape.map)),
    );
    let stores = edges
        .iter()
        .map(|edge| Blame::at_frame(LineRole::AddsProperty(survey.name(edge.name)), edge.frame));
    let improvement = Improvement::of(survey, &sites, |map| {
        Some(survey.shape(map)?.layout_with(&optional_names))
    });
    Some(survey.finding(RuleMatch {
        blamed,
        related: stores.collect(),
        sites: &sites,
        maps: &maps,
        score: improvement.score(),
        is_start_up: survey.sites_stop_early(&sites),
        problem: ShapeProblem::OptionalProperty {
            class,
            properties: survey.names(&optional_names),
            most_shapes: most_lists,
            improvement,
        },
    }))
}
