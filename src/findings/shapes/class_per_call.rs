//! A class that is declared inside a function, so that every call makes a new class with new shapes.

use super::ShapeProblem;
use super::constructors::Constructors;
use super::improvement::{CACHE_CAPACITY, Improvement};
use super::survey::{RuleMatch, Survey};
use super::{damped, judge_each};
use crate::base::{distinct, group_in_order};
use crate::findings::Finding;
use crate::profile::FunctionId;
use crate::v8log::{MapId, SiteId};

const FEWEST_ROOTS: usize = CACHE_CAPACITY + 1;

/// A site that saw several copies of one class.
struct Copies {
    site: SiteId,
    roots: Vec<MapId>,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    let constructors = Constructors::new(survey);
    let mut sightings = Vec::new();
    for site in survey.mixed_sites() {
        let roots = distinct(
            site.shapes
                .iter()
                .map(|shape| survey.log().maps.root(shape.map)),
        );
        if roots.len() < FEWEST_ROOTS {
            continue;
        }
        let classes = roots
            .into_iter()
            .filter_map(|root| Some((constructors.own(root)?, root)));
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
        judge(survey, &constructors, class, sightings)
    })
}

fn judge(
    survey: &Survey,
    constructors: &Constructors,
    constructor: FunctionId,
    sightings: &[Copies],
) -> Option<Finding> {
    let declaration = survey.blame_for_function(constructor)?;
    let class = survey.log().functions[constructor].label();
    let sites: Vec<_> = sightings.iter().map(|copies| copies.site).collect();
    let roots = distinct(
        sightings
            .iter()
            .flat_map(|copies| copies.roots.iter().copied()),
    );
    let forest = &survey.log().maps;
    let improvement = Improvement::of(survey, &sites, |map| {
        if constructors.own(forest.root(map)) != Some(constructor) {
            return None;
        }
        Some(survey.shape(map)?.names.clone())
    });
    Some(survey.finding(RuleMatch {
        blamed: &declaration,
        related: Vec::new(),
        sites: &sites,
        maps: &roots,
        score: improvement.score() + damped(roots.len()),
        is_start_up: survey.sites_stop_early(&sites),
        problem: ShapeProblem::ClassPerCall {
            class: class.to_owned(),
            copies: roots.len(),
            improvement,
        },
    }))
}
