//! The findings of all files in one order, set against the baseline's.

use std::cmp::Ordering;
use std::sync::Arc;

use anyhow::Result;

use super::{Cost, Finding, FindingKind, Findings};
use crate::base::{Change, HashMap, HashSet};
use crate::load::{Capture, Data, File};
use crate::profile::Function;
use crate::source::{Location, Scope};

/// A finding with the file that it was found in. That is the baseline's for one that is gone.
#[derive(Clone)]
pub struct RankedFinding {
    pub file: Arc<File>,
    pub finding: Arc<Finding>,
    /// `None` without a baseline.
    pub change: Option<Change>,
    /// The share of the time that its line and its sites pay for. `None` without a profile.
    pub cost_share: Option<f64>,
}

/// Below this share a fix is lost in the noise of any measurement.
pub const LEAST_NOTABLE_SHARE: f64 = 0.003;

impl RankedFinding {
    pub fn unpriced(file: &Arc<File>, finding: Finding) -> Self {
        Self {
            file: file.clone(),
            finding: Arc::new(finding),
            change: None,
            cost_share: None,
        }
    }

    pub fn of_cost(file: &Arc<File>, cost: &Cost) -> Self {
        Self {
            file: file.clone(),
            finding: cost.finding.clone(),
            change: None,
            cost_share: Some(cost.share),
        }
    }

    /// Whether a profile shows that it costs next to nothing. What changed since the baseline is never negligible.
    pub fn is_negligible(&self) -> bool {
        let has_changed = matches!(self.change, Some(Change::New | Change::Gone));
        !has_changed
            && self
                .cost_share
                .is_some_and(|share| share < LEAST_NOTABLE_SHARE)
    }

    pub fn is_gone(&self) -> bool {
        self.change == Some(Change::Gone)
    }
}

impl PartialEq for RankedFinding {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.finding, &other.finding)
    }
}

pub struct Ranking {
    /// Worst first, with those that are gone last.
    pub findings: Vec<RankedFinding>,
    /// How many the scope leaves out.
    pub hidden: usize,
    pub has_baseline: bool,
}

impl Findings {
    pub fn ranking(&self, scope: Scope) -> Result<Ranking> {
        let is_in_scope = |ranked: &RankedFinding| scope.includes(ranked.finding.origin);
        let (mut findings, hidden): (Vec<_>, Vec<_>) = self
            .in_capture(&self.loaded.capture)?
            .into_iter()
            .partition(is_in_scope);
        let baseline = self.loaded.baseline_with(Data::Events);
        if let Some(baseline) = baseline {
            let mut old = self.in_capture(baseline)?;
            old.retain(is_in_scope);
            mark_changes(&mut findings, &old);
        }
        Ok(Ranking {
            findings,
            hidden: hidden.len(),
            has_baseline: baseline.is_some(),
        })
    }

    /// The file's findings, each with what it costs.
    fn priced(&self, file: &Arc<File>) -> Result<Vec<RankedFinding>> {
        // Neither needs the other, and on a large log they take about as long.
        let findings = std::thread::scope(|threads| {
            threads.spawn(|| self.prices(file));
            self.in_file(file)
        })?;
        let priced = findings.iter().map(|finding| RankedFinding {
            file: file.clone(),
            finding: finding.clone(),
            change: None,
            cost_share: self
                .prices(file)
                .map(|prices| prices.share_of_finding(finding)),
        });
        Ok(priced.collect())
    }

    /// The file's findings and leaks, and the notable costs of its thread in the program and its dependencies.
    pub fn all_in(&self, file: &Arc<File>) -> Result<Vec<RankedFinding>> {
        let mut all = self.priced(file)?;
        if let Some(ticks) = self.capture_of(file).logged_ticks_of(file) {
            all.extend(self.notable_costs(ticks, Scope::Deps)?);
        }
        if file.has(Data::JavaScriptHeap) || file.has(Data::Allocations) {
            all.extend(
                self.leaks()
                    .iter()
                    .filter(|leak| leak.file == *file)
                    .cloned(),
            );
        }
        Ok(all)
    }

    /// Most time first.
    fn notable_costs(&self, profile: &Arc<File>, scope: Scope) -> Result<Vec<RankedFinding>> {
        let account = self.cost_account(profile, scope)?;
        let mut costs: Vec<_> = account.costs.iter().chain(&account.library_calls).collect();
        costs.sort_by(|a, b| b.sum.time.total_cmp(&a.sum.time));
        let ranked = costs
            .into_iter()
            .map(|cost| RankedFinding::of_cost(profile, cost));
        Ok(ranked.filter(|cost| !cost.is_negligible()).collect())
    }

    /// Workers that run the same code have the same findings, which are listed once.
    fn in_capture(&self, capture: &Capture) -> Result<Vec<RankedFinding>> {
        let mut findings = Vec::new();
        for file in capture.ranked_files() {
            findings.extend(self.priced(file)?);
        }
        findings.sort_by(|a, b| by_cost(a, b).then_with(|| by_weight(&a.finding, &b.finding)));
        keep_one_for_each_cause(&mut findings, |ranked| &ranked.finding);
        Ok(findings)
    }
}

/// Marks each finding as new or the same, and appends those that are gone. Each old finding matches at most once.
fn mark_changes(findings: &mut Vec<RankedFinding>, old: &[RankedFinding]) {
    let current: Vec<_> = findings
        .iter()
        .map(|ranked| ranked.finding.clone())
        .collect();
    let mut unmatched: HashMap<_, usize> = HashMap::new();
    for ranked in old {
        *unmatched.entry(ranked.finding.identity()).or_default() += 1;
    }
    let mut take_match = |identity| match unmatched.get_mut(&identity) {
        Some(left @ 1..) => {
            *left -= 1;
            true
        }
        _ => false,
    };
    for (ranked, finding) in findings.iter_mut().zip(&current) {
        ranked.change = Some(if take_match(finding.identity()) {
            Change::Same
        } else {
            Change::New
        });
    }
    for ranked in old {
        if take_match(ranked.finding.identity()) {
            findings.push(RankedFinding {
                change: Some(Change::Gone),
                ..ranked.clone()
            });
        }
    }
}

fn by_cost(a: &RankedFinding, b: &RankedFinding) -> Ordering {
    b.cost_share
        .unwrap_or(0.0)
        .total_cmp(&a.cost_share.unwrap_or(0.0))
}

fn by_weight(a: &Finding, b: &Finding) -> Ordering {
    a.is_start_up()
        .cmp(&b.is_start_up())
        .then(b.score().total_cmp(&a.score()))
}

pub(super) fn worst_first(a: &Finding, b: &Finding) -> Ordering {
    fn tie_break(finding: &Finding) -> impl Ord {
        (
            finding.location().script_name(),
            finding.location().line(),
            finding.kind().name(),
        )
    }
    by_weight(a, b).then_with(|| tie_break(a).cmp(&tie_break(b)))
}

/// What makes two findings of one run the same. The line is the original one.
#[derive(Clone, PartialEq, Eq, Hash)]
struct KindAtLine {
    kind: FindingKind,
    statement: Location,
    /// Where its function starts, if that is on the same line, which may then hold several.
    function_column: Option<u32>,
}

impl KindAtLine {
    fn of(finding: &Finding) -> Self {
        let line = finding.location().without_column();
        let start = finding
            .function
            .as_ref()
            .map(Function::location)
            .filter(|start| start.without_column() == line);
        Self {
            kind: finding.kind(),
            statement: finding.location().statement(),
            function_column: start.and_then(|start| start.column()),
        }
    }
}

/// The first stays. Optimized code logs an inlined function's events as its own, so one place can have several functions.
pub(super) fn keep_one_for_each_cause<T>(items: &mut Vec<T>, finding_of: fn(&T) -> &Finding) {
    let mut causes = HashSet::new();
    let mut places = HashSet::new();
    items.retain(|item| {
        let finding = finding_of(item);
        causes.insert(KindAtLine::of(finding))
            && places.insert((finding.kind(), finding.location().clone()))
    });
}
