//! A line that keeps sending objects to dictionary mode.

use std::cell::LazyCell;

use super::ShapeProblem;
use super::improvement::Improvement;
use super::survey::keyed_stores::OVERFLOW_REASON;
use super::survey::{RuleMatch, Survey};
use super::{damped, judge_each};
use crate::base::{HashMap, Sym, distinct, group_in_order, tally};
use crate::findings::Finding;
use crate::source::Origin;
use crate::v8log::{Frame, MapId, Normalization, SiteId};

/// Fewer are probably set-up.
const FEWEST_RECORDS: usize = 10;

/// The first line at which objects of one map were normalized for one reason.
type KnownLines<'a> = HashMap<(Sym, Option<MapId>), &'a Frame>;
type SitesByMap = HashMap<MapId, Vec<SiteId>>;

pub fn find(survey: &Survey) -> Vec<Finding> {
    let records: Vec<_> = survey
        .log()
        .normalizations
        .iter()
        .filter(|record| is_ordinary(survey, record))
        .collect();
    let mut known_lines = KnownLines::new();
    for record in &records {
        if let Some(frame) = survey.blame(record.frame) {
            known_lines
                .entry((record.reason, record.from))
                .or_insert(frame);
        }
    }
    let mut sightings = Vec::new();
    for record in records {
        if let Some(frame) = blame(survey, record, &known_lines)
            && !survey.is_map_store(&frame)
        {
            sightings.push((frame.logged.clone(), (frame, record)));
        }
    }
    let sites_by_map = LazyCell::new(|| mixed_sites_by_map(survey));
    judge_each(sightings, |_, records| {
        let (frame, records) = without_prototypes(survey, records)?;
        Some(describe(survey, frame, &records, &sites_by_map))
    })
}

fn is_ordinary(survey: &Survey, record: &Normalization) -> bool {
    let log = survey.log();
    !log.is_prototype_set_up(record) && log.frames[record.frame].origin() != Origin::Runtime
}

/// A record that has lost its line takes that of one like it or, failing that, its function's.
fn blame(survey: &Survey, record: &Normalization, known_lines: &KnownLines) -> Option<Frame> {
    let frame = &survey.log().frames[record.frame];
    if !frame.has_lost_its_line(&survey.log().functions) {
        return survey.blame(record.frame).cloned();
    }
    if let Some(&known) = known_lines.get(&(record.reason, record.from)) {
        return Some(known.clone());
    }
    // Overflows belong to an object that is used as a map, and that needs the store's own line.
    if &survey.log().strings[record.reason] == OVERFLOW_REASON {
        return None;
    }
    survey.blame_for_function(frame.function?)
}

/// The line and its records, if enough remain. Reading details is slow, so they are also counted beforehand.
fn without_prototypes<'a>(
    survey: &Survey,
    records: &'a [(Frame, &Normalization)],
) -> Option<(&'a Frame, Vec<&'a Normalization>)> {
    if records.len() < FEWEST_RECORDS {
        return None;
    }
    let of_objects = records
        .iter()
        .filter(|(_, record)| !survey.is_prototype(record.from));
    let (frames, records): (Vec<_>, Vec<_>) =
        of_objects.map(|(frame, record)| (frame, *record)).unzip();
    (records.len() >= FEWEST_RECORDS).then(|| (frames[0], records))
}

fn mixed_sites_by_map(survey: &Survey) -> SitesByMap {
    let sightings = survey.mixed_sites().iter().flat_map(|site| {
        survey
            .log()
            .sites
            .maps_at(site.id)
            .map(|map| (map, site.id))
    });
    group_in_order(sightings).into_iter().collect()
}

fn describe(
    survey: &Survey,
    frame: &Frame,
    records: &[&Normalization],
    sites_by_map: &SitesByMap,
) -> Finding {
    let reasons = tally(records.iter().map(|record| record.reason));
    let commonest = reasons.iter().max_by_key(|(_, count)| *count);
    let reason = commonest.map_or("", |&(reason, _)| &survey.log().strings[reason]);
    let class = records[0]
        .from
        .map_or_else(|| "Object".to_owned(), |map| survey.class_of(map));
    let maps = distinct(records.iter().filter_map(|record| record.to));
    let mut sites = distinct(
        maps.iter()
            .filter_map(|map| sites_by_map.get(map))
            .flatten()
            .copied(),
    );
    sites.sort_unstable();
    let fast_maps: HashMap<_, _> = records
        .iter()
        .filter_map(|record| Some((record.to?, record.from?)))
        .collect();
    let improvement = Improvement::of(survey, &sites, |map| {
        Some(fast_maps.get(&map).copied().unwrap_or(map))
    });
    survey.finding(RuleMatch {
        problem: ShapeProblem::DictionaryMode {
            class,
            reason: reason.to_owned(),
            objects: records.len(),
        },
        blamed: frame,
        related: Vec::new(),
        sites: &sites,
        maps: &maps,
        score: improvement.score() + damped(records.len()),
        is_start_up: survey.stops_early(records.iter().map(|record| record.time)),
    })
}
