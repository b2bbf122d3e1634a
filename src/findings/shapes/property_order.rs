//! Objects with the same properties in another order, which V8 treats as another shape.

use super::judge_each;
use super::shape::Shape;
use super::survey::{MixedSite, Survey};
use super::wording::related;
use crate::base::distinct;
use crate::findings::{Finding, FindingKind};
use crate::v8log::Frame;

const FEWEST_SITES: usize = 2;
/// What an inline cache holds.
const MOST_NAME_SETS: usize = 4;

/// A site that saw both orders.
struct TwoOrders<'a> {
    site: &'a MixedSite<'a>,
    older: &'a Shape,
    younger: &'a Shape,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    let mut sightings = Vec::new();
    for site in survey.mixed.iter().filter(|site| has_few_layouts(site)) {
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
    judge_each(sightings, |_, sightings| judge(survey, sightings))
}

/// A site that handles many kinds of object anyway, such as syntax nodes, meets equal names by chance, and one order
/// would not help it.
fn has_few_layouts(site: &MixedSite) -> bool {
    distinct(site.shapes.iter().map(|shape| &shape.sorted_names)).len() <= MOST_NAME_SETS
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

/// Where `shape` first leaves the other's path.
fn fork<'a>(survey: &Survey<'a>, shape: &Shape, other: &Shape) -> Option<&'a Frame> {
    let own_maps = &shape.chain[shape.shared_with(other).max(1)..];
    own_maps.iter().find_map(|&map| survey.blame_for_map(map))
}

/// `{…, y, x}`. Long shapes differ late, so the start that both have is left out.
fn order_of(survey: &Survey, shape: &Shape, other: &Shape) -> String {
    let common = shape
        .names
        .iter()
        .zip(&other.names)
        .take_while(|(a, b)| a == b)
        .count();
    let start = if common > 0 { "…, " } else { "" };
    format!("{{{start}{}}}", survey.list(&shape.names[common..]))
}

fn judge(survey: &Survey, sightings: &[TwoOrders]) -> Option<Finding> {
    let sites = distinct(sightings.iter().map(|sighting| sighting.site.id));
    if sites.len() < FEWEST_SITES {
        return None;
    }
    let &TwoOrders {
        site,
        older,
        younger,
    } = sightings.first()?;
    let (blamed, built) = match fork(survey, younger, older) {
        Some(builder) => (builder, "are built here"),
        None => (
            site.frame,
            "arrive here (a built-in such as Object.assign made them, so the log has no line for that)",
        ),
    };
    let this_order = order_of(survey, younger, older);
    let other_order = order_of(survey, older, younger);
    let other_builder = fork(survey, older, younger);
    let mut names: Vec<_> = younger
        .names
        .iter()
        .map(|&name| survey.name(name))
        .collect();
    names.sort_unstable();
    let maps = distinct(
        sightings
            .iter()
            .flat_map(|sighting| [sighting.younger.map, sighting.older.map]),
    );
    Some(Finding {
        subject: names.join(", "),
        title: format!("two orders of {this_order}"),
        explanation: format!(
            "Objects {built} as {this_order}, and elsewhere as {other_order}. To V8 each order is \
             another shape. Either side may be edited."
        ),
        evidence: format!(
            "{} saw both {this_order} and {other_order}",
            survey.count_sites(&sites)
        ),
        fix: "Use one order everywhere, or build the objects in one function.",
        related: Vec::from_iter(other_builder.map(|frame| related("the other order", frame))),
        ..survey.finding(FindingKind::PropertyOrder, blamed, &sites, &maps)
    })
}
