//! What takes more or less time than in the baseline.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;

use crate::base::text::file_name;
use crate::base::{Owned, group_in_order};
use crate::findings::{FindingKind, Findings, LEAST_NOTABLE_SHARE, RankedFinding};
use crate::load::File;
use crate::profile::{FunctionId, FunctionKind, FunctionWeight, Profile};
use crate::source::{Location, Origin, Scope};

/// One side of the comparison.
pub struct TimedRun<'a> {
    pub file: &'a Arc<File>,
    pub profile: &'a Arc<Profile>,
    pub functions: Vec<FunctionWeight>,
}

pub enum Spender {
    /// A costly line of the user's, or their call into a library.
    Line(RankedFinding),
    /// For its own ticks.
    Function(Owned<Profile, FunctionId>),
}

pub struct TimeChange {
    /// Of the run in which it has more ticks.
    pub spender: Spender,
    pub ticks: i128,
}

/// What makes two runs' spenders the same. Lines and folders differ between builds, so neither is a part of it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct SpenderKey {
    function: Option<String>,
    file: Option<String>,
    cost: Option<(FindingKind, Vec<String>)>,
}

impl Findings {
    /// The notable ones, largest first.
    pub fn time_changes(
        &self,
        old: &TimedRun,
        new: &TimedRun,
        scope: Scope,
    ) -> Result<Vec<TimeChange>> {
        let mut both = self.expenses(old, scope)?;
        for expense in &mut both {
            expense.ticks = -expense.ticks;
        }
        both.extend(self.expenses(new, scope)?);
        let alike = group_in_order(
            both.into_iter()
                .map(|expense| (expense.spender.key(), expense)),
        );
        let mut changes: Vec<_> = alike.into_iter().filter_map(|(_, all)| net(all)).collect();
        let least_ticks = LEAST_NOTABLE_SHARE * old.profile.total().ticks as f64;
        changes.retain(|change| change.ticks.abs() as f64 > least_ticks);
        changes.sort_by_key(|change| Reverse(change.ticks.abs()));
        Ok(changes)
    }

    /// As changes from a run with no ticks.
    fn expenses(&self, run: &TimedRun, scope: Scope) -> Result<Vec<TimeChange>> {
        let account = self.cost_account(run.file, scope)?;
        let costs = account.library_calls.iter().chain(&account.costs);
        let own_costs = costs.filter(|cost| cost.finding.origin == Origin::App);
        let of_lines = own_costs.map(|cost| TimeChange {
            spender: Spender::Line(RankedFinding::of_cost(run.file, cost)),
            ticks: cost.ticks.round() as i128,
        });
        let is_shown = |weight: &&FunctionWeight| {
            run.profile.functions[weight.function].kind != FunctionKind::OutOfScope
        };
        let of_functions = run
            .functions
            .iter()
            .filter(is_shown)
            .map(|weight| TimeChange {
                spender: Spender::Function(Owned::new(run.profile, weight.function)),
                ticks: weight.own.ticks.into(),
            });
        Ok(of_lines.chain(of_functions).collect())
    }
}

impl Spender {
    fn key(&self) -> SpenderKey {
        let file_of =
            |location: &Location| location.script_name().map(file_name).map(str::to_owned);
        match self {
            Self::Line(RankedFinding { finding, .. }) => SpenderKey {
                function: finding.function_name().map(str::to_owned),
                file: file_of(finding.location()),
                cost: Some((
                    finding.kind(),
                    finding
                        .stable_names()
                        .into_iter()
                        .map(str::to_owned)
                        .collect(),
                )),
            },
            Self::Function(Owned { owner, id }) => SpenderKey {
                function: Some(owner.functions[*id].label().to_owned()),
                file: file_of(&owner.functions[*id].location()),
                cost: None,
            },
        }
    }
}

fn net(alike: Vec<TimeChange>) -> Option<TimeChange> {
    let ticks = alike.iter().map(|expense| expense.ticks).sum();
    let largest = alike
        .into_iter()
        .max_by_key(|expense| expense.ticks.abs())?;
    Some(TimeChange { ticks, ..largest })
}
