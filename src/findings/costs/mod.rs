//! What each line costs: the ticks that V8's built-ins and native code spend on its behalf.

mod kind;
mod libraries;
mod library_names;
mod line;
mod prices;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use self::kind::CostKind;
use self::line::{Judge, heaviest_first, sum_of};
pub use self::prices::Prices;
use super::{Finding, FindingKind, RelatedLine};
use crate::base::{HashMap, Owned, distinct, group_in_order, sum_in_order};
use crate::profile::{LineTicks, Profile};
use crate::source::{Location, Origin, Scope};
use crate::v8log::{Accountant, Charge, Log, OwnedSite, Precision, Work};

const MOST_MAPS_LINKED: usize = 32;
const NO_LINE: &str = " The ticks name only the function, so the line is its first, and the cost may be on any of them.";
const INFERRED_LINE: &str = " Most ticks name only the function. The line is inferred from its text and from the other ticks.";

pub struct Cost {
    pub finding: Arc<Finding>,
    /// Ticks that are split or moved in proportion make fractions.
    pub ticks: f64,
    /// Of all ticks.
    pub share: f64,
    /// False if the line is only the function's start, or has its ticks by an even split.
    pub is_exact: bool,
    /// Where it ran, if a source map has moved it to another script.
    pub generated: Option<Location>,
}

/// One profile's ticks, charged to the lines of one scope.
#[derive(Default)]
pub struct Bill {
    /// Most ticks first.
    pub costs: Vec<Cost>,
    /// With the ticks of the lines' own instructions.
    pub hot_lines: Vec<LineTicks>,
    /// With those alone. They leave out what a library's code that is out of scope takes, which its call shows.
    pub javascript_lines: Vec<LineTicks>,
    /// The ticks in which V8 compiled for a line. They are in none of the above.
    pub compiling_lines: Vec<LineTicks>,
    /// The part of those that is for a call into a library.
    pub compiling_for_libraries: Vec<LineTicks>,
    /// All that the user's calls into libraries take, most ticks first. The costs of those libraries' lines are a part of it.
    pub library_calls: Vec<Cost>,
}

/// What the log with maps knows about the places that a profile charges.
pub struct Shapes<'a> {
    pub log: &'a Arc<Log>,
    pub findings: &'a [Arc<Finding>],
}

impl Bill {
    /// For a profile that has no addresses.
    pub(super) fn of_stacks(profile: &Profile) -> Self {
        let samples = profile.library_calls().zip(&profile.samples);
        let calls = samples.filter_map(|(call, sample)| Some((call?, sample.weight.ticks as f64)));
        let all_ticks = profile.total().ticks as f64;
        Self {
            library_calls: libraries::costs(&profile.functions, calls, all_ticks),
            ..Self::default()
        }
    }

    pub(super) fn new(log: &Log, profile: &Profile, shapes: &Shapes, scope: Scope) -> Self {
        let mut accountant = Accountant::new(log, Some(shapes.log), scope);
        let charges = accountant.charge(profile);
        let all_ticks = profile.total().ticks as f64;
        let calls = charges
            .iter()
            .filter_map(|(charge, ticks)| Some((charge.library_call.clone()?, *ticks)));
        let (compiling, running): (Vec<_>, Vec<_>) = charges
            .iter()
            .partition(|(charge, _)| charge.work == Work::Compiling);
        let (javascript, engine): (Vec<_>, Vec<_>) = running
            .iter()
            .copied()
            .partition(|(charge, _)| charge.work == Work::JavaScript);

        let is_for_library = |(charge, _): &&(Charge, f64)| {
            let call = charge.library_call.as_ref();
            call.is_some_and(|call| call.caller == charge.function)
        };

        let mut bill = Self {
            hot_lines: hot_lines(running),
            javascript_lines: hot_lines(
                javascript
                    .into_iter()
                    .filter(|entry| !is_for_library(entry)),
            ),
            compiling_for_libraries: hot_lines(compiling.iter().copied().filter(is_for_library)),
            compiling_lines: hot_lines(compiling),
            library_calls: libraries::costs(&log.functions, calls, all_ticks),
            costs: Vec::new(),
        };
        let mut judge = Judge::new(&log.functions);
        let sites = mixed_sites_by_place(shapes.log);
        let row_of = |charge: &Charge| {
            (
                charge.function,
                charge.logged.original_statement(),
                charge.precision == Precision::Function,
            )
        };
        let by_row = engine.into_iter().map(|entry| (row_of(&entry.0), entry));
        for (_, charges) in group_in_order(by_row) {
            let Some((chief, _)) = charges.iter().max_by(|a, b| a.1.total_cmp(&b.1)) else {
                continue;
            };
            let has_line = chief.precision != Precision::Function;
            let code = has_line
                .then(|| accountant.code_around(&chief.logged))
                .flatten();
            let kind = judge.kind(&charges, code.as_deref());
            let title = title(&judge, kind, &charges, || {
                has_line
                    .then(|| accountant.call_at(&chief.logged))
                    .flatten()
            });
            let mut finding = describe(log, kind, chief, title, judge.evidence(&charges));
            name_users_call(&mut finding, &charges);
            let places = distinct(charges.iter().map(|(charge, _)| &charge.logged));
            link(
                &mut finding,
                places
                    .into_iter()
                    .filter_map(|place| sites.get(place))
                    .flatten(),
                shapes.findings,
            );

            let ticks = sum_of(&charges);
            let exact = charges
                .iter()
                .filter(|(charge, _)| charge.precision == Precision::Exact);
            let is_exact = exact.map(|(_, ticks)| ticks).sum::<f64>() > ticks / 2.0;
            bill.costs.push(Cost {
                finding: Arc::new(finding),
                ticks,
                share: ticks / all_ticks,
                is_exact,
                generated: generated(chief),
            });
        }
        bill.costs.sort_by(|a, b| b.ticks.total_cmp(&a.ticks));
        bill
    }
}

fn generated(charge: &Charge) -> Option<Location> {
    (charge.logged.original().script != charge.logged.script).then(|| charge.logged.clone())
}

/// Code with no positions has its ticks on the function's first line.
fn hot_lines<'a>(charges: impl IntoIterator<Item = &'a (Charge, f64)>) -> Vec<LineTicks> {
    let by_line = charges.into_iter().map(|(charge, ticks)| {
        (
            (charge.function, charge.logged.original().without_column()),
            *ticks,
        )
    });
    let sums = sum_in_order(by_line);
    let lines = sums.into_iter().map(|((function, line), ticks)| LineTicks {
        function,
        line,
        ticks: ticks.round() as u64,
    });
    lines.filter(|line| line.ticks > 0).collect()
}

fn mixed_sites_by_place(log: &Arc<Log>) -> HashMap<Location, Vec<OwnedSite>> {
    let sites = log.sites.mixed().map(|site| {
        (
            log.frame_of_site(site).logged.clone(),
            Owned::new(log, site),
        )
    });
    group_in_order(sites).into_iter().collect()
}

/// With no known kind, the call in the source says more than any of the helpers that it runs.
fn title(
    judge: &Judge,
    kind: CostKind,
    charges: &[&(Charge, f64)],
    call_in_source: impl FnOnce() -> Option<String>,
) -> String {
    match (kind, judge.chief_pattern(charges)) {
        (CostKind::Other, _) => match call_in_source() {
            Some(call) => format!("time inside {call}()"),
            None => match judge.chief_callee(charges) {
                Some(callee) => format!("time inside {callee}"),
                None => "various built-ins".to_owned(),
            },
        },
        (CostKind::RegExp, Some(pattern)) => format!("regular expression {}", judge.name(pattern)),
        _ => kind.wording().title.to_owned(),
    }
}

fn describe(
    log: &Log,
    kind: CostKind,
    chief: &Charge,
    mut title: String,
    evidence: String,
) -> Finding {
    let wording = kind.wording();
    let function = &log.functions[chief.function];
    if chief.precision == Precision::Function {
        title += &format!(", somewhere in {}", function.label());
    }
    let location = chief.logged.original();
    let generated =
        generated(chief).map(|location| RelatedLine::new("the generated code that ran", location));
    let doubt = match chief.precision {
        Precision::Exact => "",
        Precision::Split => {
            " The function has several such sites, and its ticks are split evenly among them."
        }
        Precision::Inferred => INFERRED_LINE,
        Precision::Function => NO_LINE,
    };
    Finding {
        title,
        explanation: format!("{}{doubt}", wording.explanation),
        evidence,
        fix: wording.fix,
        related: generated.into_iter().collect(),
        ..Finding::in_function(FindingKind::Cost(kind), location, function)
    }
}

/// A library's line is not the user's to edit, but the call that leads to it is.
fn name_users_call(cost: &mut Finding, charges: &[&(Charge, f64)]) {
    if cost.origin != Origin::Dependency {
        return;
    }
    let lines = charges.iter().filter_map(|(charge, ticks)| {
        let call = charge.library_call.as_ref()?;
        Some((call.site.location()?.original_statement(), *ticks))
    });
    let Some((line, ticks)) = heaviest_first(lines).into_iter().next() else {
        return;
    };
    if ticks > sum_of(charges) / 2.0 {
        let lead = format!("It runs mostly for your call at {}. ", line.short());
        cost.explanation.insert_str(0, &lead);
        cost.related.push(RelatedLine::new("your call", line));
    }
}

/// Adds the sites at the line, the shapes that they saw, and the findings that explain those.
fn link<'a>(
    cost: &mut Finding,
    sites: impl Iterator<Item = &'a OwnedSite>,
    findings: &[Arc<Finding>],
) {
    cost.sites = sites.cloned().collect();
    let Some(first) = cost.sites.first() else {
        return;
    };
    let maps = distinct(
        cost.sites
            .iter()
            .flat_map(|site| site.owner.sites.maps_at(site.id).take(MOST_MAPS_LINKED)),
    );
    cost.maps = maps
        .into_iter()
        .take(MOST_MAPS_LINKED)
        .map(|map| first.sibling(map))
        .collect();
    let causes = findings
        .iter()
        .filter(|finding| finding.sites.iter().any(|site| cost.sites.contains(site)));
    let causes = causes.map(|cause| RelatedLine {
        role: format!("a cause of its shapes: {}", cause.title),
        location: cause.location.clone(),
    });
    cost.related.extend(causes);
}
