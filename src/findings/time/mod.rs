//! The account of time. Each tick is charged to a line, and `ledger` gives each charge one cause.

mod changes;
mod hot_lines;
mod kind;
mod ledger;
#[cfg(test)]
mod ledger_tests;
mod libraries;
mod library_names;
mod line;
mod line_cost;
mod loading;
mod occupation;
mod prices;
mod repeats;
mod scripts;
mod searches;
mod slot_findings;
mod slots;
mod stack_charges;
mod stalls;
#[cfg(test)]
mod tests;
mod waits;

use std::sync::Arc;

pub use self::changes::{TimeChange, time_changes};
pub use self::kind::CostKind;
pub use self::ledger::{LEAST_CAUSE_SHARE, TimeAccount, TimeRow};
pub use self::libraries::LibraryCause;
pub use self::line::HELPER_PREFIX;
pub use self::line_cost::CostCause;
use self::line_cost::LineCosts;
pub use self::loading::ModuleLoading;
pub use self::occupation::{CalleeKind, GarbageFigures, Occupation, StallFigures, WaitFigures};
pub use self::prices::Prices;
pub use self::repeats::{RatioInterval, mean};
pub use self::scripts::ParsedScripts;
use self::slots::{LineKey, line_key};
pub use self::stalls::StallReader;
pub use self::waits::WaitAccount;
use super::{Finding, FindingKind};
use crate::base::{HashMap, HashSet, group_in_order, sum_in_order};
use crate::profile::{LineTicks, Profile};
use crate::source::{Location, Scope};
use crate::v8log::{Accountant, Charge, Log, TickCharges, TickSum, Work};

pub struct Cost {
    pub finding: Arc<Finding>,
    pub sum: TickSum,
    /// Of the time of all ticks.
    pub share: f64,
    /// Where it ran, if a source map has moved it to another script.
    pub generated: Option<Location>,
}

/// One profile's ticks, charged to the lines of one scope.
#[derive(Default)]
pub struct CostAccount {
    /// Most time first.
    pub costs: Vec<Cost>,
    /// Indices of those.
    by_line: HashMap<LineKey, usize>,
    charges: TickCharges,
    /// The statements that search a list.
    searches: HashSet<Location>,
    /// With the ticks of the lines' own instructions.
    pub hot_lines: Vec<LineTicks>,
    /// The ticks in which V8 compiled for a call into a library. They are in none of the above.
    pub compiling_for_libraries: Vec<LineTicks>,
    /// All that the user's calls into libraries take, most time first. The costs of those libraries' lines are a part of it.
    pub library_calls: Vec<Cost>,
}

/// What the log with maps knows about the places that a profile charges.
pub struct Shapes<'a> {
    pub log: &'a Arc<Log>,
    pub findings: &'a [Arc<Finding>],
}

impl CostAccount {
    /// For a profile that has no addresses.
    pub(super) fn of_stacks(profile: &Profile, scripts: &ParsedScripts) -> Self {
        Self::of_charges(profile, stack_charges::charge(profile, scripts), scripts)
    }

    fn of_charges(profile: &Profile, mut charges: TickCharges, scripts: &ParsedScripts) -> Self {
        let calls = charges
            .parts
            .iter()
            .filter_map(|(charge, sum)| Some((charge.library_call.clone()?, *sum)));
        Self {
            library_calls: libraries::costs(profile, calls),
            searches: searches::gather(&mut charges.parts, profile, scripts),
            charges,
            ..Self::default()
        }
    }

    pub(super) fn new(
        log: &Log,
        profile: &Profile,
        shapes: &Shapes,
        scripts: &ParsedScripts,
        scope: Scope,
    ) -> Self {
        let mut accountant = Accountant::new(log, Some(shapes.log), scope);
        let account = Self::of_charges(profile, accountant.charge(profile), scripts);
        let charges = account.charges.sums();
        let (compiling, running): (Vec<_>, Vec<_>) = charges
            .iter()
            .partition(|(charge, _)| charge.work == Work::Compiling);
        let is_for_library = |(charge, _): &&(Charge, TickSum)| {
            let call = charge.library_call.as_ref();
            call.is_some_and(|call| call.caller == charge.function)
        };
        let engine = running
            .iter()
            .copied()
            .filter(|(charge, _)| charge.work != Work::JavaScript);
        let rows = group_in_order(engine.map(|entry| (line_key(&entry.0), entry))).into_iter();
        let mut lines = LineCosts::new(log, accountant, shapes, profile.whole());
        let mut costs: Vec<_> = rows
            .filter_map(|(key, charges)| {
                Some((lines.cost_of(&charges, account.has_search_at(&key))?, key))
            })
            .collect();
        costs.sort_by(|(a, _), (b, _)| b.sum.time.total_cmp(&a.sum.time));
        let (costs, keys): (Vec<_>, Vec<_>) = costs.into_iter().unzip();
        Self {
            costs,
            by_line: keys.into_iter().zip(0..).collect(),
            hot_lines: hot_lines(running),
            compiling_for_libraries: hot_lines(compiling.into_iter().filter(is_for_library)),
            ..account
        }
    }

    fn cost_at(&self, line: &LineKey) -> Option<&Cost> {
        Some(&self.costs[*self.by_line.get(line)?])
    }

    fn has_search_at(&self, (_, statement): &LineKey) -> bool {
        statement
            .as_ref()
            .is_some_and(|statement| self.searches.contains(statement))
    }

    /// Its callback may do something that costs more than the walk.
    fn is_search(&self, line: &LineKey) -> bool {
        let is_of_search = |cost: &Cost| cost.finding.kind() == FindingKind::Cost(CostKind::Search);
        self.has_search_at(line) && self.cost_at(line).is_none_or(is_of_search)
    }
}

/// Code with no positions has its ticks on the function's first line.
fn hot_lines<'a>(charges: impl IntoIterator<Item = &'a (Charge, TickSum)>) -> Vec<LineTicks> {
    let by_line = charges.into_iter().map(|(charge, sum)| {
        (
            (charge.function, charge.logged.original().without_column()),
            *sum,
        )
    });
    let lines = sum_in_order(by_line)
        .into_iter()
        .map(|((function, line), sum)| LineTicks {
            function,
            line,
            weight: sum.rounded(),
        });
    lines.filter(|line| line.weight.ticks > 0).collect()
}
