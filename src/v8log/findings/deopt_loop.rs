//! A function that is optimized and thrown away again and again, for the same reason.

use super::survey::{Survey, distinct};
use super::{Cause, Finding, Place};
use crate::base::text::list_some;
use crate::base::{HashSet, group_in_order};
use crate::v8log::{Deopt, FunctionId, Origin};

/// Distinct code objects, not records: V8 14.6 logs the exit from one on-stack-replacement code again and again.
const FEWEST_REPEATS: usize = 5;
const SCORE_PER_REPEAT: f64 = 3.0;
const FUNCTIONS_SHOWN: usize = 4;

struct Loop<'a> {
    function: FunctionId,
    repeats: Vec<&'a Deopt>,
    place: Place,
    is_caused_there: bool,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    let log = survey.log;
    let mut counted = HashSet::new();
    let faults = log.deopts.iter().filter(|deopt| {
        let is_routine =
            deopt.is_tier_up(&log.strings) || log.strings[deopt.reason].contains("weak objects");
        !is_routine && &log.strings[deopt.kind] != "lazy"
    });
    let keyed = faults.filter_map(|deopt| {
        let key = (
            log.code[deopt.code?].function,
            deopt.innermost(),
            deopt.kind,
            deopt.reason,
        );
        counted.insert((key, deopt.code)).then_some((key, deopt))
    });
    let repeated = group_in_order(keyed)
        .into_iter()
        .filter(|(_, repeats)| repeats.len() >= FEWEST_REPEATS);
    let loops = repeated.filter_map(|((function, ..), repeats)| blame(survey, function, repeats));
    group_in_order(loops.map(|found| (found.place.key(), found)))
        .iter()
        .map(|(_, loops)| finding(survey, loops))
        .collect()
}

/// The map change during which most repeats happened or, without one, the deopt's own location.
fn blame<'a>(survey: &Survey, function: FunctionId, repeats: Vec<&'a Deopt>) -> Option<Loop<'a>> {
    let causes = repeats
        .iter()
        .filter_map(|deopt| survey.place(deopt.during_map_change?));
    let causes = group_in_order(causes.map(|place| (place.key(), place)));
    let cause = causes
        .iter()
        .find(|(_, places)| places.len() * 2 > repeats.len())
        .map(|(_, places)| places[0]);
    let own_location = || {
        let (script, spot) = repeats[0].innermost();
        let script = script.filter(|_| survey.log.origin_of_script(script) != Origin::Runtime)?;
        Some(Place {
            script,
            spot: spot?,
            function: Some(function),
        })
    };
    Some(Loop {
        function,
        place: cause.or_else(own_location)?,
        is_caused_there: cause.is_some(),
        repeats,
    })
}

fn finding(survey: &Survey, loops: &[Loop]) -> Finding {
    let log = survey.log;
    let functions = distinct(loops.iter().map(|found| found.function));
    let names = list_some(
        functions
            .iter()
            .map(|&function| log.function_name(function)),
        FUNCTIONS_SHOWN,
    );
    let repeats: usize = loops.iter().map(|found| found.repeats.len()).sum();
    let reason = &log.strings[loops[0].repeats[0].reason];
    let cause = if loops[0].is_caused_there {
        "this line changes something that it relied on"
    } else {
        "the same assumption fails"
    };
    Finding {
        kind: Cause::DeoptLoop,
        place: loops[0].place,
        subject: String::new(),
        title: format!("{names}: optimized and deoptimized again and again"),
        explanation: format!(
            "V8 optimizes {names}, then {cause}, and the code is thrown away. This repeats."
        ),
        evidence: format!("{repeats} compiled versions of {names} were dropped ({reason})"),
        fix: "Make the change once, before the hot code runs.",
        related: functions
            .iter()
            .filter_map(|&id| {
                Some((
                    format!("{} is deoptimized", log.function_name(id)),
                    survey.start_of(id)?,
                ))
            })
            .collect(),
        sites: Vec::new(),
        maps: Vec::new(),
        score: SCORE_PER_REPEAT * repeats as f64,
    }
}
