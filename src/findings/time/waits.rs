//! Idle time, by the `await` that it ended.

use std::cmp::Reverse;

use super::occupation::{Occupation, WaitFigures};
use crate::base::{TimeRange, group_in_order};
use crate::findings::{Blame, Finding, LineRole};
use crate::input::{CallSite, Disk, WaitRecord};
use crate::load::File;
use crate::profile::{Activity, Function, FunctionKind, Profile};
use crate::source::{Basis, Location, Origin, Script, without_file_scheme};

/// One thread's idle time, all of which is in the waits.
pub struct WaitAccount {
    /// Longest first. One stands for the time that no await ended.
    pub waits: Vec<(Finding, u64)>,
    /// With the work, but without our own logging.
    pub whole_us: u64,
}

impl WaitAccount {
    pub fn of(file: &File, profile: &Profile, range: Option<TimeRange>) -> Self {
        let is_in_range = |time| range.is_none_or(|range| range.contains(time));
        let samples =
            profile
                .samples
                .iter()
                .zip(profile.activities())
                .filter(|(sample, activity)| {
                    is_in_range(sample.time) && *activity != Activity::Logging
                });
        let gaps = file.time_in_gaps(range);
        let mut idle_us = gaps;
        let mut whole_us = gaps;
        for (sample, activity) in samples {
            whole_us = whole_us.saturating_add(sample.weight.amount);
            if activity == Activity::Idle {
                idle_us = idle_us.saturating_add(sample.weight.amount);
            }
        }
        Self {
            whole_us,
            waits: divide(idle_us, file, profile, range),
        }
    }
}

/// The hook and the ticks measure apart, so the waits shrink in proportion where the hook saw more.
pub fn divide(
    idle_us: u64,
    file: &File,
    profile: &Profile,
    range: Option<TimeRange>,
) -> Vec<(Finding, u64)> {
    let records = file
        .waits()
        .filter(|&(time, _)| range.is_none_or(|range| range.contains(time)));
    let by_site = group_in_order(records.map(|(_, wait)| (&wait.at, wait)));
    let seen_us: f64 = by_site
        .iter()
        .flat_map(|(_, waits)| waits)
        .map(|wait| wait.waited_us as f64)
        .sum();
    let scale = (idle_us as f64 / seen_us).min(1.0);
    let mut waits: Vec<_> = by_site
        .iter()
        .map(|(site, waits)| finding(profile, site, waits, scale))
        .collect();

    let unexplained_us = waits
        .iter()
        .fold(idle_us, |left, &(_, micros)| left.saturating_sub(micros));
    waits.push((Occupation::Idle.without_place(), unexplained_us));
    waits.retain(|&(_, micros)| micros > 0);
    waits.sort_by_key(|&(_, micros)| Reverse(micros));
    waits
}

fn finding(
    profile: &Profile,
    site: &CallSite,
    waits: &[&WaitRecord],
    scale: f64,
) -> (Finding, u64) {
    let sum = |waits: &[&WaitRecord], figure: fn(&WaitRecord) -> u64| {
        waits
            .iter()
            .map(|wait| figure(wait))
            .fold(0, u64::saturating_add)
    };
    let waited_us = sum(waits, |wait| wait.waited_us);
    let micros = (waited_us as f64 * scale) as u64;
    let figures = WaitFigures {
        count: sum(waits, |wait| wait.count),
        in_turn: sum(waits, |wait| wait.in_turn),
        micros,
    };
    let place = place_of(profile, site);
    let function = Function {
        name: site.function.as_str().into(),
        kind: FunctionKind::JavaScript,
        start: place.clone(),
    };
    let mut finding = Occupation::Wait(figures).at(place, Basis::Logged, Some(&function));
    let by_outer = group_in_order(
        waits
            .iter()
            .filter_map(|&wait| Some((wait.outer.as_ref()?, wait))),
    );
    let chief = by_outer
        .iter()
        .find(|(_, waits)| sum(waits, |wait| wait.waited_us) > waited_us / 2);
    finding.related.extend(
        chief.map(|(outer, _)| {
            Blame::logged(LineRole::OuterCall, place_of(profile, outer).original())
        }),
    );
    (finding, micros)
}

/// A script in which no sample fell is unknown to a CPU profile.
fn place_of(profile: &Profile, site: &CallSite) -> Location {
    let name = without_file_scheme(&site.script);
    let known = profile
        .scripts
        .get(&site.script)
        .or_else(|| profile.scripts.get(&name));
    let script = known
        .cloned()
        .unwrap_or_else(|| Script::named(&name, Origin::App, &Disk::default()));
    Location::new(Some(script), site.line, site.column)
}
