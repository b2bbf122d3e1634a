//! Finding the line of a call into a library, where the calling code has no positions.
//!
//! A function that calls a slow library seldom runs often enough to leave Sparkplug, so that is the common case.

use super::{Charge, Positions, TickSum, Work};
use crate::base::{HashMap, distinct, group_in_order};
use crate::profile::{FunctionId, Functions};
use crate::source::js::Operation;
use crate::source::{Basis, Clue, Location, Placement, choose};

/// Fewer ticks with a position may be those of a first call, which is slow on any line.
const LEAST_PLACED_TICKS: f64 = 10.0;
const LEAST_SHARE_OF_CHIEF_LINE: f64 = 0.85;

/// A caller and its callee.
type CallerAndCallee = (FunctionId, FunctionId);

/// Gives a line to each call whose caller names the callee on one line alone or, in its other tiers, pays for it on one.
pub fn infer(charges: &mut [(Charge, TickSum)], functions: &Functions, positions: &mut Positions) {
    let aliases = aliases(charges, positions);
    let chief_lines = chief_lines(charges);
    infer_outer_sites(charges, functions, positions);
    let mut inferred = HashMap::new();
    for (charge, _) in charges {
        let Some(call) = &mut charge.library_call else {
            continue;
        };
        if call.site.basis != Basis::Function {
            continue;
        }
        let pair = (call.caller, call.callee);
        let place = inferred.entry(pair).or_insert_with(|| {
            let own_name = [functions[call.callee].name_in_calls().to_owned()];
            let names = aliases.get(&pair).map_or(&own_name[..], Vec::as_slice);
            only_mention(call.caller, names, positions).or_else(|| chief_lines.get(&pair).cloned())
        });
        let Some(place) = place else {
            continue;
        };
        call.site = inferred_at(place.clone());
        if charge.function == call.caller && charge.basis == Basis::Function {
            charge.logged = place.clone();
            charge.basis = call.site.basis;
        }
    }
}

fn infer_outer_sites(
    charges: &mut [(Charge, TickSum)],
    functions: &Functions,
    positions: &mut Positions,
) {
    let mut inferred = HashMap::new();
    let calls = charges
        .iter_mut()
        .filter_map(|(charge, _)| charge.library_call.as_mut());
    for call in calls {
        if let Some((outer, site)) = &mut call.outer
            && site.basis == Basis::Function
        {
            let place = inferred.entry((*outer, call.caller)).or_insert_with(|| {
                only_mention(
                    *outer,
                    &[functions[call.caller].name_in_calls().to_owned()],
                    positions,
                )
            });
            if let Some(place) = place {
                *site = inferred_at(place.clone());
            }
        }
    }
}

/// What the callee is called where other tiers of its caller have a position. A minified library's own names say nothing.
fn aliases(
    charges: &[(Charge, TickSum)],
    positions: &mut Positions,
) -> HashMap<CallerAndCallee, Vec<String>> {
    let calls = charges
        .iter()
        .filter_map(|(charge, _)| charge.library_call.as_ref());
    let mut aliases = HashMap::<CallerAndCallee, Vec<String>>::new();
    for call in distinct(calls) {
        if call.site.basis == Basis::Logged
            && let Some(name) = name_at(call.caller, &call.site.location, positions)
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
fn chief_lines(charges: &[(Charge, TickSum)]) -> HashMap<CallerAndCallee, Location> {
    let placed = charges.iter().filter_map(|(charge, sum)| {
        let call = charge.library_call.as_ref()?;
        if charge.work == Work::Compiling {
            return None;
        }
        let place = call.site.line()?;
        Some(((call.caller, call.callee), (place, sum.ticks)))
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
        name_at(function, place, positions).is_some_and(|name| names.contains(&name))
    });
    choose(places, Location::clone, &[]).chosen().cloned()
}

/// The last name of what is called or read there. Reading calls a getter.
fn name_at(function: FunctionId, place: &Location, positions: &mut Positions) -> Option<String> {
    let mut operations = positions.operations_at(function, place).into_iter().rev();
    operations.find_map(|operation| match operation {
        Operation::Call(path) | Operation::Construct(path) | Operation::Read(path) => {
            Some(path.last().to_owned())
        }
        _ => None,
    })
}

fn inferred_at(location: Location) -> Placement {
    Placement {
        location,
        basis: Basis::Inferred(Clue::Callee),
    }
}
