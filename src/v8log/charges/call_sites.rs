//! Finding the line of a call into a library, where the calling code has no positions.
//!
//! A function that calls a slow library seldom runs often enough to leave Sparkplug, so that is the common case.

use super::{Charge, Positions, Precision};
use crate::base::{HashMap, distinct};
use crate::profile::{CallSite, FunctionId, Functions};
use crate::source::Location;

/// A caller and its callee.
type Call = (FunctionId, FunctionId);

/// Gives a line to each call whose caller names the callee on one line alone.
pub fn infer(charges: &mut [(Charge, f64)], functions: &Functions, positions: &mut Positions) {
    let aliases = aliases(charges, positions);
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
            let own_name = functions[call.callee].name.rsplit(['.', ' ']).next()?;
            let own_name = [own_name.to_owned()];
            let names = aliases.get(&pair).map_or(&own_name[..], Vec::as_slice);
            only_mention(call.caller, names, positions)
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
    let line_of = |place: &Location| place.original().statement();
    let is_on_one_line = places.iter().all(|place| line_of(place) == line_of(first));
    is_on_one_line.then(|| first.clone())
}
