//! The call by which the user hands a callback to a library.

use super::sources::Sources;
use crate::heap::NodeId;
use crate::source::{Location, Syntax, TokenIndex};

/// As in `name = async function (`.
const MOST_TOKENS_FROM_NAME: TokenIndex = 4;
const REMOVING_VERBS: [&str; 5] = ["un", "off", "remove", "clear", "delete"];

/// The call that the function is written in, or else the only one that is given it by name.
pub fn call_given(callback: NodeId, sources: &mut Sources) -> Option<Location> {
    let (syntax, start) = sources.start_of(callback)?;
    let name = sources.name_of(callback);
    let callee = callee_given(&syntax, start).or_else(|| callee_given_name(&syntax, name, start));
    Some(syntax.location(callee?))
}

fn callee_given_name(syntax: &Syntax, name: &str, start: TokenIndex) -> Option<TokenIndex> {
    let variable = syntax.visible_variables(name, start).into_iter().next()?;
    if start.checked_sub(variable.token)? > MOST_TOKENS_FROM_NAME {
        return None;
    }
    let is_passed = |&token: &TokenIndex| matches!(syntax.text(token + 1), "," | ")" | "]" | "}");
    let removes = |callee| {
        let name = syntax.text(callee);
        REMOVING_VERBS.iter().any(|verb| name.starts_with(verb))
    };
    let uses = syntax.uses(&variable).into_iter().filter(is_passed);
    let mut callees = uses
        .filter_map(|token| callee_given(syntax, token))
        .filter(|&callee| !removes(callee));
    let first = callees.next()?;
    callees.next().is_none().then_some(first)
}

/// The name of the call that has the token among its arguments, or in an object or array that is written there.
fn callee_given(syntax: &Syntax, token: TokenIndex) -> Option<TokenIndex> {
    let is_literal = |&opener: &TokenIndex| {
        matches!(syntax.text(opener), "{" | "[")
            && matches!(syntax.text_before(opener, 1), "(" | "," | ":" | "[")
    };
    let mut openers = std::iter::successors(syntax.opener(token), |&inner| syntax.opener(inner));
    let opener = openers.find(|opener| !is_literal(opener))?;
    let is_call = syntax.text(opener) == "(" && syntax.is_call(opener);
    is_call.then(|| opener - 1)
}
