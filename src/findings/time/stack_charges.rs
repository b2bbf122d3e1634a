//! The charges of a profile that has stacks, but no addresses.

use super::scripts::ParsedScripts;
use crate::base::HashMap;
use crate::profile::{Activity, FunctionId, FunctionKind, LibraryCall, Profile, StackId};
use crate::source::{Basis, Clue, Origin, Placement};
use crate::v8log::{Charge, TickCharges, Work};

/// Each sample goes to its innermost function that is not the runtime's.
pub fn charge(profile: &Profile, scripts: &ParsedScripts) -> TickCharges {
    let samples = profile
        .samples
        .iter()
        .zip(profile.activities())
        .zip(profile.library_calls());
    let kinds = samples.map(|((sample, activity), call)| {
        (activity != Activity::Idle).then_some((sample.stack, call))
    });
    let mut sites = HashMap::<(FunctionId, FunctionId), Placement>::new();
    TickCharges::new(profile, kinds, |(stack, call)| {
        let call = call.clone().map(|call| LibraryCall {
            site: sites
                .entry((call.caller, call.callee))
                .or_insert_with(|| site_of(profile, scripts, &call))
                .clone(),
            ..call
        });
        Vec::from_iter(charge_of(profile, *stack, call).map(|charge| (charge, 1.0)))
    })
}

fn charge_of(
    profile: &Profile,
    stack: StackId,
    library_call: Option<LibraryCall>,
) -> Option<Charge> {
    let functions = &profile.functions;
    let leaf = profile.stacks.function(stack);
    let payer = profile
        .stacks
        .frames(stack)
        .find(|&function| functions[function].owner() != Origin::Runtime)?;
    Some(Charge {
        function: payer,
        logged: functions[payer].start.clone(),
        basis: Basis::Function,
        work: match functions[leaf].kind {
            FunctionKind::JavaScript => Work::JavaScript,
            _ => Work::Engine {
                leaf,
                entry: None,
                hidden_caller: None,
            },
        },
        library_call,
    })
}

fn site_of(profile: &Profile, scripts: &ParsedScripts, call: &LibraryCall) -> Placement {
    let written = scripts.call_of(
        profile,
        &profile.functions[call.caller],
        &profile.functions[call.callee],
        None,
    );
    match written {
        Some(written) => Placement {
            location: written.location,
            basis: Basis::Inferred(Clue::Callee),
        },
        None => Placement::of_logged(None),
    }
}
