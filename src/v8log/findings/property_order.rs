//! Objects with the same properties in another order, which V8 treats as another shape.

use super::survey::{MixedSite, Shape, Survey, distinct};
use super::{Cause, Finding, Place};
use crate::base::group_in_order;

const FEWEST_SITES: usize = 2;
/// What an inline cache holds.
const MOST_NAME_SETS: usize = 4;

struct Sighting<'a> {
    site: &'a MixedSite,
    older: &'a Shape,
    younger: &'a Shape,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    let sightings = survey
        .mixed
        .iter()
        .filter(|site| has_few_layouts(site))
        .flat_map(|site| {
            site.shapes.iter().filter_map(move |younger| {
                let older = site.shapes.iter().find(|older| {
                    older.map < younger.map && is_reordered(survey, older, younger)
                })?;
                Some((
                    younger.map,
                    Sighting {
                        site,
                        older,
                        younger,
                    },
                ))
            })
        });
    group_in_order(sightings)
        .iter()
        .filter_map(|(_, sightings)| finding(survey, sightings))
        .collect()
}

/// A site that handles many kinds of object anyway, such as syntax nodes, meets equal names by chance, and one order
/// would not help it.
fn has_few_layouts(site: &MixedSite) -> bool {
    distinct(site.shapes.iter().map(|shape| &shape.sorted_names)).len() <= MOST_NAME_SETS
}

fn is_reordered(survey: &Survey, a: &Shape, b: &Shape) -> bool {
    // Literals of different sizes start from different maps. A start that has properties already hides their names.
    let is_literal = |shape: &Shape| {
        survey.class_of(shape.map) == "Object" && survey.details(shape.root()).properties.is_empty()
    };
    a.sorted_names == b.sorted_names
        && a.names != b.names
        && (a.root() == b.root() || is_literal(a) && is_literal(b))
}

/// Where `shape` first leaves the other's path.
fn fork(survey: &Survey, shape: &Shape, other: &Shape) -> Option<Place> {
    shape.chain[shape.shared_with(other).max(1)..]
        .iter()
        .find_map(|&map| survey.place_of_map(map))
}

fn finding(survey: &Survey, sightings: &[Sighting]) -> Option<Finding> {
    let sites = distinct(sightings.iter().map(|sighting| sighting.site.id));
    let &Sighting {
        site,
        older,
        younger,
    } = sightings.first().filter(|_| sites.len() >= FEWEST_SITES)?;
    let builder = fork(survey, younger, older);
    let mut sorted: Vec<_> = younger
        .names
        .iter()
        .map(|&name| survey.name(name))
        .collect();
    sorted.sort_unstable();
    // Long shapes differ late, so the common start is left out.
    let same = older
        .names
        .iter()
        .zip(&younger.names)
        .take_while(|(a, b)| a == b)
        .count();
    let order = |shape: &Shape| {
        format!(
            "{{{}{}}}",
            if same > 0 { "…, " } else { "" },
            survey.list(&shape.names[same..])
        )
    };
    let (this_order, other_order) = (order(younger), order(older));
    let built = match builder {
        Some(_) => "are built here",
        None => {
            "arrive here (a built-in such as Object.assign made them, so the log has no line for that)"
        }
    };
    Some(Finding {
        kind: Cause::PropertyOrder,
        place: builder.unwrap_or(site.place),
        subject: sorted.join(", "),
        title: format!("two orders of {this_order}"),
        explanation: format!(
            "Objects {built} as {this_order}, and elsewhere as {other_order}. To V8 each order is another shape. Either \
             side may be edited."
        ),
        evidence: format!(
            "{} saw both {this_order} and {other_order}",
            survey.count_sites(&sites)
        ),
        fix: "Use one order everywhere, or build the objects in one function.",
        related: fork(survey, older, younger)
            .map(|place| ("the other order".to_owned(), place))
            .into_iter()
            .collect(),
        maps: distinct(
            sightings
                .iter()
                .flat_map(|sighting| [sighting.younger.map, sighting.older.map]),
        ),
        score: survey.score(&sites),
        sites,
    })
}
