//! What the user's calls into libraries cost, with all that runs for them.

use std::sync::Arc;

use super::library_names::LibraryNames;
use super::line::{NAMES_SHOWN, heaviest_first};
use super::{Cost, INFERRED_LINE, NO_LINE};
use crate::base::group_in_order;
use crate::base::units::percent;
use crate::findings::{Finding, FindingKind, RelatedLine};
use crate::profile::{CallSite, Functions, LibraryCall};
use crate::source::Location;

/// A callee with less is noise beside it.
const LEAST_SHARE_OF_CHIEF_CALLEE: f64 = 0.02;

/// Most ticks first, with one for each line and package.
pub fn costs(
    functions: &Functions,
    calls: impl Iterator<Item = (LibraryCall, f64)>,
    all_ticks: f64,
) -> Vec<Cost> {
    let calls = heaviest_first(calls);
    let names = LibraryNames::new(functions, &calls);
    let by_row = calls.into_iter().map(|(call, ticks)| {
        let line = call.site.location().map(Location::original_statement);
        let row = (call.caller, line, names.of(&call));
        (row, (call, ticks))
    });
    let rows = group_in_order(by_row).into_iter();
    let mut costs: Vec<_> = rows
        .map(|((_, _, library), calls)| {
            let ticks = calls.iter().map(|(_, ticks)| ticks).sum();
            let logged = calls
                .iter()
                .filter(|(call, _)| matches!(call.site, CallSite::Logged(_)));
            let is_exact = logged.map(|(_, ticks)| ticks).sum::<f64>() > ticks / 2.0;
            let evidence = evidence(functions, &calls, ticks);
            let mut finding = describe(functions, &calls[0].0, library, is_exact, evidence);
            name_outer_call(&mut finding, &calls, ticks);
            Cost {
                finding: Arc::new(finding),
                ticks,
                share: ticks / all_ticks,
                is_exact,
                generated: None,
            }
        })
        .collect();
    costs.sort_by(|a, b| b.ticks.total_cmp(&a.ticks));
    costs
}

/// A helper that only passes its input on cannot call less often, but its caller can.
fn name_outer_call(finding: &mut Finding, calls: &[(LibraryCall, f64)], all: f64) {
    let lines = calls.iter().filter_map(|(call, ticks)| {
        let (_, site) = call.outer.as_ref()?;
        Some((site.location()?.original_statement(), *ticks))
    });
    let chief = heaviest_first(lines).into_iter().next();
    if let Some((line, ticks)) = chief
        && ticks > all / 2.0
        && line != finding.location.statement()
    {
        finding.explanation += &format!(
            " If {} has to stay, look at {}, its caller for at least {} of that.",
            finding.location.short(),
            line.short(),
            percent(ticks / all)
        );
        finding
            .related
            .push(RelatedLine::new("the call that leads here", line));
    }
}

/// `Of that, 96.0% through compile (ajv/…/core.ts:378)`
fn evidence(functions: &Functions, calls: &[(LibraryCall, f64)], all: f64) -> String {
    let callees = heaviest_first(calls.iter().map(|(call, ticks)| (call.callee, *ticks)));
    let least_ticks = callees[0].1 * LEAST_SHARE_OF_CHIEF_CALLEE;
    let parts: Vec<_> = callees
        .into_iter()
        .take(NAMES_SHOWN)
        .filter(|&(_, ticks)| ticks >= least_ticks)
        .map(|(callee, ticks)| {
            let callee = &functions[callee];
            let place = callee.location().short();
            let share = percent(ticks / all);
            format!("{share} through {} ({place})", callee.label())
        })
        .collect();
    format!("Of that, {}", parts.join(", "))
}

fn describe(
    functions: &Functions,
    call: &LibraryCall,
    library: String,
    is_exact: bool,
    evidence: String,
) -> Finding {
    let caller = &functions[call.caller];
    let callee = &functions[call.callee];
    let (verb, fix) = if callee.is_top_level() {
        (
            "loaded",
            "Load it only when it is needed, or load a smaller part of it.",
        )
    } else {
        (
            "called",
            "Call it less often, or with less data. Keep results for inputs that recur, and make its objects once: their first use is often slow.",
        )
    };
    let (preposition, doubt) = match call.site {
        CallSite::Unknown => ("somewhere in", NO_LINE),
        _ if is_exact => ("by", ""),
        _ => ("by", INFERRED_LINE),
    };
    let is_anonymous = caller.name.is_empty() && !caller.is_top_level();
    let caller_name = if is_anonymous {
        "a callback"
    } else {
        caller.label()
    };
    let logged = call.site.location().unwrap_or(&caller.start);
    Finding {
        title: format!("{library}, {verb} {preposition} {caller_name}"),
        explanation: format!(
            "The time is in {library}, and includes any rows for its own lines.{doubt}"
        ),
        evidence,
        fix,
        subject: library,
        ..Finding::in_function(FindingKind::LibraryCall, logged.original(), caller)
    }
}
