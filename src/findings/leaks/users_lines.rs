//! The user's own lines, for a holder that is inside a library's object.

use super::additions::without_idle;
use super::mention::Mention;
use super::sources::Sources;
use super::tracer::Trace;
use crate::findings::RelatedLine;
use crate::heap::NodeId;
use crate::source::{Location, Origin};

const MOST_CALLS_RELATED: usize = 3;

/// All are in the source that someone wrote.
#[derive(Default)]
pub struct UsersLines {
    /// The call that the piling callbacks are written in, or else the only call on an object that the user made.
    /// Unlike the library's lines, it is theirs to edit.
    pub call: Option<Location>,
    /// Where they keep the library's object, if that is no mere import.
    pub variable: Option<Location>,
    pub related: Vec<RelatedLine>,
}

impl UsersLines {
    /// `traces` has one for each of the holder's names. The calls are those on the object that is nearest to it.
    pub fn of(traces: &[Trace], callback: Option<NodeId>, sources: &mut Sources) -> Self {
        let is_own = |location: &Location| location.origin() == Origin::App;
        let declaration = traces[0].declaration.as_ref();
        let declared_at = declaration.map(Mention::location).filter(is_own);
        let own_calls = |trace: &Trace| {
            let mut calls = trace.uses.clone();
            calls.retain(|call| is_called(call) && !runs_once(call) && is_own(&call.location()));
            calls
        };
        let nearest = traces
            .iter()
            .rev()
            .map(own_calls)
            .find(|calls| !calls.is_empty());
        let mut calls: Vec<_> = without_idle(nearest.unwrap_or_default(), sources)
            .iter()
            .map(|call| call.location().original())
            .collect();
        calls.dedup_by_key(|call| call.without_column());

        let mut lines = Self::default();
        if let Some(call) = callback.and_then(|callback| call_around(callback, sources)) {
            lines.call = Some(call.original());
            calls.clear();
        } else if declared_at.is_some() && calls.len() == 1 {
            lines.call = calls.pop();
        }
        if calls.len() <= MOST_CALLS_RELATED {
            let calls = calls.into_iter();
            lines
                .related
                .extend(calls.map(|call| RelatedLine::new("your code calls it here", call)));
        }
        if let Some(location) = declared_at {
            let is_import = declaration.is_some_and(|name| name.syntax.is_import(name.token));
            lines.variable = (!is_import).then(|| location.original());
            lines.related.push(RelatedLine::new(
                "your variable is declared here",
                location.original(),
            ));
        }
        lines
    }
}

/// The call that has the function, or an object with it, written among its arguments.
fn call_around(callback: NodeId, sources: &mut Sources) -> Option<Location> {
    let (syntax, start) = sources.start_of(callback)?;
    let mut opener = syntax.opener(start)?;
    if syntax.text(opener) == "{" && matches!(syntax.text_before(opener, 1), "(" | ",") {
        opener = syntax.opener(opener)?;
    }
    let method = opener.checked_sub(1)?;
    let is_method_call = syntax.text(opener) == "(" && syntax.is_property(method);
    is_method_call.then(|| syntax.location(method))
}

/// Such a call sets the object up, and cannot be what adds again and again.
fn runs_once(Mention { syntax, token }: &Mention) -> bool {
    syntax.starts_top_level_statement(syntax.start_of_chain(*token))
}

/// `name(` or `name.method(`
fn is_called(Mention { syntax, token }: &Mention) -> bool {
    syntax.text(token + 1) == "(" || syntax.is_property(token + 2) && syntax.text(token + 3) == "("
}
