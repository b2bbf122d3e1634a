//! The findings of all files in one order, set against the baseline's.

use std::cmp::Ordering;
use std::sync::Arc;

use anyhow::Result;

use super::{Finding, Findings};
use crate::base::{Change, HashMap, HashSet};
use crate::load::{Capture, Data, File};
use crate::source::Scope;

/// A finding with the file that it was found in. That is the baseline's for one that is gone.
#[derive(Clone)]
pub struct RankedFinding {
    pub file: Arc<File>,
    pub finding: Arc<Finding>,
    /// `None` without a baseline.
    pub change: Option<Change>,
}

impl RankedFinding {
    pub fn new(file: &Arc<File>, finding: &Arc<Finding>) -> Self {
        Self {
            file: file.clone(),
            finding: finding.clone(),
            change: None,
        }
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

    /// Workers that run the same code have the same findings, which are listed once.
    fn in_capture(&self, capture: &Capture) -> Result<Vec<RankedFinding>> {
        let mut findings = Vec::new();
        for file in capture.ranked_files() {
            findings.extend(
                self.in_file(file)?
                    .iter()
                    .map(|finding| RankedFinding::new(file, finding)),
            );
        }
        findings.sort_by(|a, b| by_weight(&a.finding, &b.finding));
        keep_one_for_each_line(&mut findings, |ranked| &ranked.finding);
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

fn by_weight(a: &Finding, b: &Finding) -> Ordering {
    b.score.total_cmp(&a.score)
}

pub(super) fn worst_first(a: &Finding, b: &Finding) -> Ordering {
    fn tie_break(finding: &Finding) -> impl Ord {
        (
            finding.location.script_name(),
            finding.location.line(),
            finding.kind.name(),
        )
    }
    by_weight(a, b).then_with(|| tie_break(a).cmp(&tie_break(b)))
}

/// The first of each kind stays. The line is the original one, so a source map keeps a one-line bundle's findings apart.
pub(super) fn keep_one_for_each_line<T>(items: &mut Vec<T>, finding_of: fn(&T) -> &Finding) {
    let mut seen = HashSet::new();
    items.retain(|item| {
        let finding = finding_of(item);
        seen.insert((finding.kind, finding.location.without_column()))
    });
}
