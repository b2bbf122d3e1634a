//! The account of time. Its core is the ticks that V8's built-ins and native code spend on each line's behalf.

mod busiest;
mod changes;
mod hot_lines;
mod kind;
mod libraries;
mod library_names;
mod line;
mod line_cost;
mod prices;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use self::busiest::{LEAST_CAUSE_SHARE, Occupation, logging_share};
pub use self::changes::{Spender, TimeChange, TimedRun};
pub use self::kind::CostKind;
pub use self::libraries::LibraryCause;
pub use self::line::HELPER_PREFIX;
pub use self::line_cost::CostCause;
use self::line_cost::LineCosts;
pub use self::prices::Prices;
use super::Finding;
use crate::base::{group_in_order, sum_in_order};
use crate::profile::{LineTicks, Profile};
use crate::source::{Basis, Location, Scope};
use crate::v8log::{Accountant, Charge, Log, Work};

pub struct Cost {
    pub finding: Arc<Finding>,
    /// Ticks that are split or moved in proportion make fractions.
    pub ticks: f64,
    /// Of all ticks.
    pub share: f64,
    /// Where it ran, if a source map has moved it to another script.
    pub generated: Option<Location>,
}

/// One profile's ticks, charged to the lines of one scope.
#[derive(Default)]
pub struct CostAccount {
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

impl CostAccount {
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

        let by_row = engine.into_iter().map(|entry @ (charge, _)| {
            let has_line = charge.basis != Basis::Function;
            (
                (
                    charge.function,
                    charge.logged.original_statement(),
                    has_line,
                ),
                entry,
            )
        });
        let mut lines = LineCosts::new(log, accountant, shapes, all_ticks);
        let rows = group_in_order(by_row).into_iter();
        let mut costs: Vec<_> = rows
            .filter_map(|(_, charges)| lines.cost_of(&charges))
            .collect();
        costs.sort_by(|a, b| b.ticks.total_cmp(&a.ticks));
        Self {
            costs,
            hot_lines: hot_lines(running),
            javascript_lines: hot_lines(
                javascript
                    .into_iter()
                    .filter(|entry| !is_for_library(entry)),
            ),
            compiling_for_libraries: hot_lines(compiling.iter().copied().filter(is_for_library)),
            compiling_lines: hot_lines(compiling),
            library_calls: libraries::costs(&log.functions, calls, all_ticks),
        }
    }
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
