//! `--fail-on`: when it can be asked for, and what it objects to.

use anyhow::{Result, bail, ensure};

use crate::findings::Gate;
use crate::table::{Arrangement, Linked};
use crate::views::{Analysis, FINDINGS, LEAKS, Subject, View};

pub fn check_flags(gate: Gate, view: &View, has_baseline: bool) -> Result<()> {
    if view == &LEAKS {
        ensure!(
            gate == Gate::Any,
            "a leak is never new, since the baseline is part of its series; use --fail-on any"
        );
        return Ok(());
    }
    ensure!(
        view == &FINDINGS,
        "--fail-on is a gate on findings or leaks: v8scope report findings FILE --fail-on any"
    );
    ensure!(
        gate != Gate::New || has_baseline,
        "--fail-on new needs a --baseline to tell what is new"
    );
    Ok(())
}

/// A gate that has nothing to look at must not pass.
pub fn check_data(view: &View, analysis: &Analysis) -> Result<()> {
    for capture in analysis.loaded.captures() {
        if let Some(why) = capture.why_no_own_code() {
            bail!(why);
        }
        ensure!(capture.has(view.needs), view.hint(capture));
    }
    ensure!(
        view != &LEAKS || analysis.loaded.can_show_growth(),
        "the gate needs two whole samples of one process, since one cannot show growth; record with: v8scope record --heap --every 60 -- node app.js"
    );
    Ok(())
}

/// Where logging was cut, a finding that is there still counts, but none may be missed: in this run, or in the baseline
/// that tells what is new.
pub fn check_completeness(gate: Gate, view: &View, analysis: &Analysis, trips: bool) -> Result<()> {
    if view != &FINDINGS {
        return Ok(());
    }
    let loaded = &analysis.loaded;
    let in_doubt = match (trips, gate) {
        (false, _) => Some(&loaded.capture),
        (true, Gate::New) => loaded.baseline.as_ref(),
        (true, Gate::Any) => None,
    };
    if let Some(gap) = in_doubt.and_then(|capture| capture.gaps().into_iter().next()) {
        let whose = if trips {
            "the baseline"
        } else {
            "this recording"
        };
        bail!(
            "the gate cannot judge, since {whose} may lack findings: {}",
            gap.describe()
        );
    }
    Ok(())
}

/// It judges the findings that the search leaves, however few of them are printed.
pub fn objection(
    gate: Gate,
    rows: &dyn Linked<Subject>,
    arrangement: &Arrangement,
) -> Option<String> {
    let subjects = arrangement
        .children(None)
        .into_iter()
        .filter_map(|row| rows.subject(row));
    gate.objection(subjects.filter_map(|subject| match subject {
        Subject::Finding(finding) => Some(finding),
        _ => None,
    }))
}
