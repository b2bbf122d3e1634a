//! What the user's calls into libraries cost, with all that runs for them.

use std::sync::Arc;

use super::Cost;
use super::library_names::LibraryNames;
use super::line::{NAMES_SHOWN, heaviest_first};
use crate::base::{group_in_order, sum_in_order};
use crate::findings::{Blame, Cause, Finding, LineRole};
use crate::profile::{Function, Functions, LibraryCall, Profile};
use crate::source::{Basis, Clue, Location};
use crate::v8log::TickSum;

/// A callee with less is noise beside it.
const LEAST_SHARE_OF_CHIEF_CALLEE: f64 = 0.02;

pub struct LibraryCause {
    /// The package, as the user would call it.
    pub library: String,
    /// Most of the time is in the top level of its modules.
    pub is_loading: bool,
    /// The functions through which it is entered, each with its share of the ticks.
    pub callees: Vec<(Function, f64)>,
    /// The share of the ticks that come through the finding's outer call, if it has one.
    pub outer_share: Option<f64>,
}

/// Most time first, with one for each line and package.
pub fn costs(profile: &Profile, calls: impl Iterator<Item = (LibraryCall, TickSum)>) -> Vec<Cost> {
    let mut calls = sum_in_order(calls);
    calls.sort_by(|a, b| b.1.time.total_cmp(&a.1.time));
    let times = |calls: &[(LibraryCall, TickSum)]| {
        calls
            .iter()
            .map(|(call, sum)| (call.clone(), sum.time))
            .collect::<Vec<_>>()
    };
    let names = LibraryNames::new(&profile.functions, &times(&calls));
    let by_row = calls.into_iter().map(|(call, sum)| {
        let line = call.site.line().map(Location::original_statement);
        ((call.caller, line, names.of(&call)), (call, sum))
    });
    let rows = group_in_order(by_row).into_iter();
    let mut costs: Vec<_> = rows
        .map(|((_, _, library), calls)| {
            let sum: TickSum = calls.iter().map(|&(_, sum)| sum).sum();
            Cost {
                finding: Arc::new(finding(
                    &profile.functions,
                    library,
                    &times(&calls),
                    sum.time,
                )),
                sum,
                share: sum.time / profile.whole().max(1) as f64,
                generated: None,
            }
        })
        .collect();
    costs.sort_by(|a, b| b.sum.time.total_cmp(&a.sum.time));
    costs
}

/// `calls` are those of one line, heaviest first, and `all` is the sum of their times.
fn finding(
    functions: &Functions,
    library: String,
    calls: &[(LibraryCall, f64)],
    all: f64,
) -> Finding {
    let (chief, _) = &calls[0];
    let caller = &functions[chief.caller];
    let logged = calls
        .iter()
        .filter(|(call, _)| call.site.basis == Basis::Logged);
    let basis = match chief.site.basis {
        Basis::Function => Basis::Function,
        _ if logged.map(|(_, ticks)| ticks).sum::<f64>() > all / 2.0 => Basis::Logged,
        _ => Basis::Inferred(Clue::Callee),
    };
    let location = chief.site.line().unwrap_or(&caller.start).original();
    let (outer, outer_share) = outer_call(&location, calls, all).unzip();
    Finding {
        blame: Blame::logged(LineRole::Cost, location).with_basis(basis),
        cause: Cause::LibraryCall(LibraryCause {
            library,
            is_loading: functions[chief.callee].is_top_level(),
            callees: chief_callees(functions, calls, all),
            outer_share,
        }),
        origin: caller.origin(),
        function: Some(caller.clone()),
        related: Vec::from_iter(outer),
    }
}

/// A helper that only passes its input on cannot call less often, but its caller can. Also returns that call's share.
fn outer_call(own: &Location, calls: &[(LibraryCall, f64)], all: f64) -> Option<(Blame, f64)> {
    let lines = calls.iter().filter_map(|(call, ticks)| {
        let (_, site) = call.outer.as_ref()?;
        Some((site.line()?.original_statement(), *ticks))
    });
    let (line, ticks) = heaviest_first(lines).into_iter().next()?;
    (ticks > all / 2.0 && line != own.statement())
        .then(|| (Blame::logged(LineRole::OuterCall, line), ticks / all))
}

fn chief_callees(
    functions: &Functions,
    calls: &[(LibraryCall, f64)],
    all: f64,
) -> Vec<(Function, f64)> {
    let callees = heaviest_first(calls.iter().map(|(call, ticks)| (call.callee, *ticks)));
    let least_ticks = callees[0].1 * LEAST_SHARE_OF_CHIEF_CALLEE;
    let shown = callees.into_iter().take(NAMES_SHOWN);
    shown
        .filter(|&(_, ticks)| ticks >= least_ticks)
        .map(|(callee, ticks)| (functions[callee].clone(), ticks / all))
        .collect()
}
