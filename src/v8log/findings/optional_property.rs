//! A function that adds some properties only sometimes, so that each combination is a shape.

use super::survey::{Shape, Survey, distinct};
use super::{Cause, Finding, Place};
use crate::base::{HashMap, HashSet, Sym, group_in_order, tally};
use crate::v8log::{FunctionId, MapId, SiteId};

/// One optional property gives two shapes, which V8 handles well. Two give four, which fill an inline cache.
const FEWEST_NAME_LISTS: usize = 4;
/// The lists must differ in the optional names themselves, not in what other code added before or after.
const FEWEST_COMBINATIONS: usize = 3;

#[derive(Clone, Copy)]
struct OptionalEdge {
    function: FunctionId,
    name: Sym,
    place: Place,
}

struct Sighting<'a> {
    site: SiteId,
    shapes: [&'a Shape; 2],
    edge: OptionalEdge,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    let mut by_pair = HashMap::new();
    let mut sightings = Vec::new();
    for site in &survey.mixed {
        let pairs = site
            .shapes
            .iter()
            .flat_map(|small| site.shapes.iter().map(move |large| (small, large)));
        for (small, large) in pairs.filter(|(small, large)| {
            small.root() == large.root() && small.names.len() < large.names.len()
        }) {
            let edges: &Vec<_> = by_pair
                .entry((small.map, large.map))
                .or_insert_with(|| optional_edges(survey, small, large));
            let outside = edges
                .iter()
                .filter(|edge| site.place.function != Some(edge.function));
            sightings.extend(outside.map(|&edge| {
                (
                    edge.function,
                    Sighting {
                        site: site.id,
                        shapes: [small, large],
                        edge,
                    },
                )
            }));
        }
    }
    group_in_order(sightings)
        .iter()
        .filter_map(|(_, sightings)| finding(survey, sightings))
        .collect()
}

/// The edges by which `large` has more than `small`, if the function that took them also built `small`.
fn optional_edges(survey: &Survey, small: &Shape, large: &Shape) -> Vec<OptionalEdge> {
    if !small.names.iter().all(|&name| large.has(name)) {
        return Vec::new();
    }
    let shared = small.shared_with(large);
    let builders: HashSet<_> = small.chain[shared - 1..]
        .iter()
        .filter_map(|&map| survey.maker_of(map))
        .collect();
    let optional = |(&map, &name): (&MapId, &Sym)| {
        let place = survey
            .place_of_map(map)
            .filter(|_| !small.has(name) && survey.is_property(name))?;
        Some(OptionalEdge {
            function: place
                .function
                .filter(|function| builders.contains(function))?,
            name,
            place,
        })
    };
    large.chain[shared..]
        .iter()
        .zip(&large.names[shared - 1..])
        .filter_map(optional)
        .collect()
}

fn finding(survey: &Survey, sightings: &[Sighting]) -> Option<Finding> {
    let name_lists = distinct(
        sightings
            .iter()
            .flat_map(|sighting| sighting.shapes.map(|shape| (sighting.site, &shape.names))),
    );
    let lists_per_site = tally(name_lists.iter().map(|(site, _)| *site));
    let most_lists = lists_per_site
        .iter()
        .map(|&(_, lists)| lists)
        .max()
        .filter(|&lists| lists >= FEWEST_NAME_LISTS as u64)?;
    let mut edges: Vec<_> = sightings.iter().map(|sighting| sighting.edge).collect();
    edges.sort_by_key(|edge| (edge.place.spot, edge.name));
    let edges: Vec<_> = group_in_order(edges.into_iter().map(|edge| (edge.name, edge)))
        .iter()
        .map(|(_, same)| same[0])
        .collect();
    let pattern = |shape: &Shape| {
        edges
            .iter()
            .map(|edge| shape.has(edge.name))
            .collect::<Vec<_>>()
    };
    let shapes = group_in_order(
        sightings
            .iter()
            .flat_map(|sighting| sighting.shapes)
            .map(|shape| (shape.map, shape)),
    );
    if shapes
        .iter()
        .map(|(_, same)| pattern(same[0]))
        .collect::<HashSet<_>>()
        .len()
        < FEWEST_COMBINATIONS
    {
        return None;
    }
    let names = survey.list(&edges.iter().map(|edge| edge.name).collect::<Vec<_>>());
    let (place, class) = (edges[0].place, survey.class_of(sightings[0].shapes[0].map));
    let sites: Vec<_> = lists_per_site.iter().map(|&(site, _)| site).collect();
    Some(Finding {
        kind: Cause::OptionalProperty,
        place,
        subject: format!("{class} {{{names}}}"),
        title: format!("{} only sometimes sets {names}", survey.function_of(place)),
        explanation: format!(
            "{} gives its objects {names} only on some paths. Each combination of present and absent properties is a \
             shape of its own, and all code that handles the objects meets them all.",
            survey.function_of(place)
        ),
        evidence: format!(
            "{} saw up to {most_lists} shapes that differ in {names}",
            survey.count_sites(&sites)
        ),
        fix: "Always create the properties, with a neutral value such as null, false or 0.",
        related: edges
            .iter()
            .map(|edge| (format!("adds `{}`", survey.name(edge.name)), edge.place))
            .collect(),
        maps: distinct(
            sightings
                .iter()
                .flat_map(|sighting| sighting.shapes.map(|shape| shape.map)),
        ),
        score: survey.score(&sites),
        sites,
    })
}
