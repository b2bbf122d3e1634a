//! Gathering the ticks of a search at its call. V8 spreads them over the callback, a built-in and the function around it.

use super::scripts::ParsedScripts;
use crate::base::{HashSet, group_in_order};
use crate::profile::{FunctionId, Profile};
use crate::source::js::{ListSearch, SyntaxNode};
use crate::source::{Basis, Clue, Location, Origin};
use crate::v8log::{Charge, TickSum, Work};

/// A function with less is not worth parsing its script for.
const LEAST_SHARE: f64 = 0.01;

/// Moves the charges of each search to its call, and returns the statements of those calls.
pub fn gather(
    parts: &mut [(Charge, TickSum)],
    profile: &Profile,
    scripts: &ParsedScripts,
) -> HashSet<Location> {
    let own = parts.iter_mut().filter(|(charge, _)| {
        profile.functions[charge.function].origin() == Origin::App
            && charge.library_call.is_none()
            && charge.work != Work::Compiling
    });
    let mut statements = HashSet::new();
    for (id, charges) in group_in_order(own.map(|part| (part.0.function, part))) {
        let time: f64 = charges.iter().map(|(_, sum)| sum.time).sum();
        let start = &profile.functions[id].start;
        if time < LEAST_SHARE * profile.whole() as f64 {
            continue;
        }
        let parsed = start
            .script
            .as_ref()
            .and_then(|script| scripts.get(profile, script));
        let Some(function) = parsed.as_ref().and_then(|parsed| parsed.function_at(start)) else {
            continue;
        };
        let searches = Searches::of(function, profile);
        for (charge, _) in charges {
            if let Some((call, holder)) = searches.call_for(charge, profile) {
                if charge.basis == Basis::Function || charge.logged.line() != call.line() {
                    charge.basis = Basis::Inferred(Clue::Callee);
                }
                statements.insert(call.original_statement());
                charge.function = holder.unwrap_or(id);
                charge.logged = call;
            }
        }
    }
    statements
}

/// Those that one function has a part in.
struct Searches<'a> {
    /// The search whose callback it is, and the function that has that call.
    served: Option<(SyntaxNode<'a>, Option<FunctionId>)>,
    own: Vec<(SyntaxNode<'a>, ListSearch)>,
    has_loop: bool,
}

impl<'a> Searches<'a> {
    fn of(function: SyntaxNode<'a>, profile: &Profile) -> Self {
        let own: Vec<_> = function
            .own_code()
            .filter_map(|node| Some((node, node.as_search()?)))
            .collect();
        let served = function
            .call_given_it()
            .filter(|call| call.as_search() == Some(ListSearch::WithCallback));
        let holder = |call: SyntaxNode| {
            let start = call.enclosing_function()?.start_of_function();
            profile
                .functions
                .entries()
                .find(|(_, function)| function.start == start)
                .map(|(id, _)| id)
        };
        Self {
            served: served.map(|call| (call, holder(call))),
            own,
            has_loop: function.own_code().any(SyntaxNode::is_loop),
        }
    }

    fn call_for(
        &self,
        charge: &Charge,
        profile: &Profile,
    ) -> Option<(Location, Option<FunctionId>)> {
        let builtin = match charge.work {
            Work::Engine { leaf, entry, .. } => &*profile.functions[entry.unwrap_or(leaf)].name,
            _ => "",
        };
        let compares_elements = builtin.starts_with("Array")
            && (builtin.contains("Includes") || builtin.contains("IndexOf"));
        let wanted = if compares_elements {
            ListSearch::ByValue
        } else {
            ListSearch::WithCallback
        };
        // Optimized code puts the loop of an inlined built-in at the start of the function.
        let has_no_line = charge.basis == Basis::Function
            || charge.logged == profile.functions[charge.function].start;
        let fits = |(call, kind): &&(SyntaxNode, ListSearch)| {
            *kind == wanted
                && if has_no_line {
                    compares_elements || !self.has_loop
                } else {
                    call.location().line() == charge.logged.line()
                }
        };
        match self.own.iter().filter(fits).collect::<Vec<_>>()[..] {
            [(call, _)] => Some((call.location(), None)),
            _ => self.served.map(|(call, holder)| (call.location(), holder)),
        }
    }
}
