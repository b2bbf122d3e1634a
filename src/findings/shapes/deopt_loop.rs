//! A function that is optimized and thrown away again and again, for the same reason.

use super::ShapeProblem;
use super::judge_each;
use super::survey::{RuleMatch, Survey};
use crate::base::{HashSet, distinct, group_in_order};
use crate::findings::{Blame, Finding, LineRole};
use crate::profile::FunctionId;
use crate::source::{Location, Origin};
use crate::v8log::{Deopt, DeoptKind, Frame};

/// Distinct code objects, not records: V8 14.6 logs the exit from one on-stack-replacement code again and again.
const FEWEST_REPEATS: usize = 5;
const SCORE_PER_REPEAT: f64 = 3.0;

/// What the deopts of one loop have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
struct DeoptCause<'a> {
    function: FunctionId,
    location: Location,
    kind: &'a DeoptKind,
    reason: &'a str,
}

impl<'a> DeoptCause<'a> {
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
    let failures = deopts.filter_map(|deopt| Some((DeoptCause::of(survey, deopt)?, deopt)));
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
    let name_of = |function: FunctionId| survey.log().functions[function].label().to_owned();
    let functions = distinct(loops.iter().map(|found| found.function));
    let repeats: usize = loops.iter().map(|found| found.repeats.len()).sum();
    let victims = functions.iter().filter_map(|&id| {
        let role = LineRole::Deoptimized {
            function: name_of(id),
        };
        Some(Blame::at_frame(role, &survey.blame_for_function(id)?))
    });
    let deopts = loops.iter().flat_map(|found| &found.repeats);
    Some(survey.finding(RuleMatch {
        problem: ShapeProblem::DeoptLoop {
            functions: functions.iter().copied().map(name_of).collect(),
            repeats,
            reason: first.repeats[0].reason.to_string(),
            is_map_change: first.is_blamed_for_map_change,
        },
        blamed: &first.blamed,
        related: victims.collect(),
        sites: &[],
        maps: &[],
        score: SCORE_PER_REPEAT * repeats as f64,
        is_start_up: survey.stops_early(deopts.map(|deopt| deopt.time)),
    }))
}
