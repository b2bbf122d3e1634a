//! Finding the line of a call into a library, where the calling code has no positions.
//!
//! A function that calls a slow library seldom runs often enough to leave Sparkplug, so that is the common case.

use super::{Charge, Positions, Precision, Work};
use crate::base::{HashMap, distinct, group_in_order};
use crate::profile::{CallSite, Function, FunctionId, Functions};
use crate::source::Location;

/// Fewer ticks with a position may be those of a first call, which is slow on any line.
const LEAST_PLACED_TICKS: f64 = 10.0;
const LEAST_SHARE_OF_CHIEF_LINE: f64 = 0.85;

/// A caller and its callee.
type Call = (FunctionId, FunctionId);

/// Gives a line to each call whose caller names the callee on one line alone or, in its other tiers, pays for it on one.
pub fn infer(charges: &mut [(Charge, f64)], functions: &Functions, positions: &mut Positions) {
    let aliases = aliases(charges, positions);
    let chief_lines = chief_lines(charges);
    infer_outer_sites(charges, functions, positions);
    let mut inferred = HashMap::new();
    for (charge, _) in charges {
        let Some(call) = &mut charge.library_call else {
            continue;
        };
        if call.site != CallSite::Unknown {
            continue;
        }
        let pair = (call.caller, call.callee);
        let place = inferred.entry(pair).or_insert_with(|| {
            let own_name = [name_in_calls(&functions[call.callee])];
            let names = aliases.get(&pair).map_or(&own_name[..], Vec::as_slice);
            only_mention(call.caller, names, positions).or_else(|| chief_lines.get(&pair).cloned())
        });
        let Some(place) = place else {
            continue;
        };
        call.site = CallSite::Inferred(place.clone());
        if charge.function == call.caller && charge.precision == Precision::Function {
            charge.logged = place.clone();
            charge.precision = Precision::Inferred;
        }
    }
}

fn infer_outer_sites(
    charges: &mut [(Charge, f64)],
    functions: &Functions,
    positions: &mut Positions,
) {
    let mut inferred = HashMap::new();
    let calls = charges
        .iter_mut()
        .filter_map(|(charge, _)| charge.library_call.as_mut());
    for call in calls {
        if let Some((outer, site @ CallSite::Unknown)) = &mut call.outer {
            let place = inferred.entry((*outer, call.caller)).or_insert_with(|| {
                only_mention(*outer, &[name_in_calls(&functions[call.caller])], positions)
            });
            *site = place.clone().map_or(CallSite::Unknown, CallSite::Inferred);
        }
    }
}

/// V8 names a method `Class.method` or `get name`.
fn name_in_calls(function: &Function) -> String {
    let last_word = function.name.rsplit(['.', ' ']).next();
    last_word.unwrap_or_default().to_owned()
}

/// What the callee is called where other tiers of its caller have a position. A minified library's own names say nothing.
fn aliases(charges: &[(Charge, f64)], positions: &mut Positions) -> HashMap<Call, Vec<String>> {
    let calls = charges
        .iter()
        .filter_map(|(charge, _)| charge.library_call.as_ref());
    let mut aliases = HashMap::<Call, Vec<String>>::new();
    for call in distinct(calls) {
        if let CallSite::Logged(place) = &call.site
            && let Some(name) = positions.name_at(place)
        {
            aliases
                .entry((call.caller, call.callee))
                .or_default()
                .push(name);
        }
    }
    aliases
}

/// For each call, the line that has nearly all of its ticks with a position.
fn chief_lines(charges: &[(Charge, f64)]) -> HashMap<Call, Location> {
    let placed = charges.iter().filter_map(|(charge, ticks)| {
        let call = charge.library_call.as_ref()?;
        if charge.work == Work::Compiling {
            return None;
        }
        let place = call.site.location()?;
        Some(((call.caller, call.callee), (place, *ticks)))
    });
    let by_call = group_in_order(placed).into_iter();
    by_call
        .filter_map(|(call, places)| Some((call, chief_place(&places)?.clone())))
        .collect()
}

fn chief_place<'a>(places: &[(&'a Location, f64)]) -> Option<&'a Location> {
    let sum_of = |places: &[(&Location, f64)]| places.iter().map(|(_, ticks)| ticks).sum::<f64>();
    let least_ticks = LEAST_PLACED_TICKS.max(LEAST_SHARE_OF_CHIEF_LINE * sum_of(places));
    let by_line = group_in_order(
        places
            .iter()
            .map(|&entry| (entry.0.original_statement(), entry)),
    );
    let (_, chief) = by_line
        .iter()
        .find(|(_, places)| sum_of(places) >= least_ticks)?;
    Some(chief[0].0)
}

fn only_mention(
    function: FunctionId,
    names: &[String],
    positions: &mut Positions,
) -> Option<Location> {
    let mut places = positions.all_of(function);
    places.retain(|place| {
        positions
            .name_at(place)
            .is_some_and(|name| names.contains(&name))
    });
    let first = places.first()?;
    let is_on_one_line = places
        .iter()
        .all(|place| place.original_statement() == first.original_statement());
    is_on_one_line.then(|| first.clone())
}
