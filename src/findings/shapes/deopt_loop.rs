//! A function that is optimized and thrown away again and again, for the same reason.

use super::judge_each;
use super::survey::Survey;
use super::wording::related;
use crate::base::text::list_some;
use crate::base::{HashSet, distinct, group_in_order};
use crate::findings::{Finding, FindingKind};
use crate::profile::FunctionId;
use crate::source::{Location, Origin};
use crate::v8log::{Deopt, DeoptKind, Frame};

/// Distinct code objects, not records: V8 14.6 logs the exit from one on-stack-replacement code again and again.
const FEWEST_REPEATS: usize = 5;
const SCORE_PER_REPEAT: f64 = 3.0;
const FUNCTIONS_SHOWN: usize = 4;

/// What the deopts of one loop have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Failure<'a> {
    function: FunctionId,
    location: Location,
    kind: &'a DeoptKind,
    reason: &'a str,
}

impl<'a> Failure<'a> {
    fn of(survey: &Survey, deopt: &'a Deopt) -> Option<Self> {
        Some(Self {
            function: survey.log().deoptimized_function(deopt)?,
            location: deopt.innermost(),
            kind: &deopt.kind,
            reason: &deopt.reason,
        })
    }
}

struct DeoptLoop<'a> {
    function: FunctionId,
    repeats: Vec<&'a Deopt>,
    blamed: Frame,
    /// Otherwise the blamed line is only where the code was left.
    is_blamed_for_map_change: bool,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    let deopts = survey
        .log()
        .deopts
        .iter()
        .filter(|deopt| !is_routine(deopt));
    let failures = deopts.filter_map(|deopt| Some((Failure::of(survey, deopt)?, deopt)));
    let mut loops = Vec::new();
    for (failure, deopts) in group_in_order(failures) {
        let repeats = first_of_each_code(deopts);
        if repeats.len() >= FEWEST_REPEATS {
            loops.extend(blame(survey, failure.function, repeats));
        }
    }
    let by_place = loops
        .into_iter()
        .map(|found| (found.blamed.logged.clone(), found));
    judge_each(by_place, |_, loops| judge(survey, loops))
}

fn first_of_each_code(mut deopts: Vec<&Deopt>) -> Vec<&Deopt> {
    let mut seen = HashSet::new();
    deopts.retain(|deopt| seen.insert(deopt.code));
    deopts
}

fn is_routine(deopt: &Deopt) -> bool {
    deopt.is_tier_up() || deopt.kind == DeoptKind::Lazy || deopt.reason.contains("weak objects")
}

/// The map change during which most repeats happened or, without one, the deopt's own location.
fn blame<'a>(
    survey: &Survey,
    function: FunctionId,
    repeats: Vec<&'a Deopt>,
) -> Option<DeoptLoop<'a>> {
    let changes = repeats
        .iter()
        .filter_map(|deopt| survey.blame(deopt.during_map_change?));
    let changes = group_in_order(changes.map(|frame| (&frame.logged, frame)));
    let majority = changes
        .iter()
        .find(|(_, frames)| frames.len() * 2 > repeats.len());
    let blamed = match majority {
        Some((_, frames)) => frames[0].clone(),
        None => Frame {
            function: Some(function),
            tier: None,
            logged: repeats[0].innermost(),
        },
    };
    if blamed.origin() == Origin::Runtime {
        return None;
    }
    Some(DeoptLoop {
        function,
        blamed,
        is_blamed_for_map_change: majority.is_some(),
        repeats,
    })
}

fn judge(survey: &Survey, loops: &[DeoptLoop]) -> Option<Finding> {
    let first = loops.first()?;
    let name_of = |function: FunctionId| survey.log().functions[function].label();
    let functions = distinct(loops.iter().map(|found| found.function));
    let names = list_some(functions.iter().copied().map(name_of), FUNCTIONS_SHOWN);
    let repeats: usize = loops.iter().map(|found| found.repeats.len()).sum();
    let reason = &first.repeats[0].reason;
    let cause = if first.is_blamed_for_map_change {
        "this line changes something that it relied on"
    } else {
        "the same assumption fails"
    };
    let victims = functions.iter().filter_map(|&function| {
        let start = survey.blame_for_function(function)?;
        Some(related(
            format!("{} is deoptimized", name_of(function)),
            &start,
        ))
    });
    let deopts = loops.iter().flat_map(|found| &found.repeats);
    Some(Finding {
        title: format!("{names}: optimized and deoptimized again and again"),
        explanation: format!(
            "V8 optimizes {names}, then {cause}, and the code is thrown away. This repeats."
        ),
        evidence: format!("{repeats} compiled versions of {names} were dropped ({reason})"),
        fix: "Make the change once, before the hot code runs.",
        related: victims.collect(),
        improves: format!(
            "V8 could keep the optimized code of {names}, which it dropped {repeats} times."
        ),
        score: SCORE_PER_REPEAT * repeats as f64,
        is_start_up: survey.stops_early(deopts.map(|deopt| deopt.time)),
        ..survey.finding(FindingKind::DeoptLoop, &first.blamed, &[], &[])
    })
}
