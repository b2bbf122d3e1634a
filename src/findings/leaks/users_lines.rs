//! The user's own lines, for a holder that is inside a library's object.

use super::additions::without_idle;
use super::callbacks::call_given;
use super::mention::{MOST_ALIASES, Mention, unquoted};
use super::sources::{ScriptText, Sources};
use super::tracer::Trace;
use crate::findings::RelatedLine;
use crate::heap::NodeId;
use crate::source::{Location, Origin, Script, Syntax, TokenIndex};

const MOST_CALLS_RELATED: usize = 3;
const ADDING_VERBS: [&str; 5] = ["add", "set", "register", "subscribe", "create"];
const ONLY_CALL: &str =
    "your line is a guess: it is your only call into this package that can repeat";
const ONLY_ADDING_CALL: &str =
    "your line is a guess: of your calls into this package, only its name speaks of adding";
const NO_CALL: &str = "for a lead, `record --allocations` with --scope app lists your functions that made what is live";

/// All are in the source that someone wrote.
#[derive(Default)]
pub struct UsersLines {
    /// The call that is given the piling callbacks, or else the only call on an object that the user made.
    /// Unlike the library's lines, it is theirs to edit.
    pub call: Option<Location>,
    /// Where they keep the library's object, if that is no mere import.
    pub variable: Option<Location>,
    pub related: Vec<RelatedLine>,
    pub doubt: Option<&'static str>,
}

impl UsersLines {
    /// `traces` has one for each of the holder's names, and `in_library` is its own line.
    pub fn of(
        traces: &[Trace],
        callback: Option<NodeId>,
        in_library: &Location,
        sources: &mut Sources,
    ) -> Self {
        let lines = Self::on_the_way(traces, callback, sources);
        let found_none = lines.call.is_none() && lines.related.is_empty();
        match in_library.script.as_ref().and_then(Script::package) {
            Some(package) if found_none => Self::into_package(package, sources),
            _ => lines,
        }
    }

    /// The calls are those on the object that is nearest to the holder.
    fn on_the_way(traces: &[Trace], callback: Option<NodeId>, sources: &mut Sources) -> Self {
        let declaration = traces[0].declaration.as_ref();
        let declared_at = declaration.map(Mention::location).filter(is_own);
        let own_calls = |trace: &Trace| repeated_calls(trace.uses.clone());
        let nearest = traces
            .iter()
            .rev()
            .map(own_calls)
            .find(|calls| !calls.is_empty());
        let mut calls = lines_of(nearest.unwrap_or_default(), sources);

        let mut lines = Self::default();
        if let Some(call) = callback.and_then(|callback| call_given(callback, sources)) {
            lines.call = Some(call.original());
            calls.clear();
        } else if declared_at.is_some() && calls.len() == 1 {
            lines.call = calls.pop();
        }
        lines.relate_calls(calls);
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

    /// For a holder that no variable of the user's leads to: their calls of what they import from its package.
    fn into_package(package: &str, sources: &mut Sources) -> Self {
        let mut uses = Vec::new();
        for script in sources.own_scripts() {
            if let ScriptText::Known(syntax) = sources.text_of(script) {
                uses.extend(Mention::all(&syntax, uses_of_imports(&syntax, package)));
            }
        }
        let calls = repeated_calls(uses);
        let adding = calls.iter().filter(|call| sounds_like_adding(call));
        let adding = lines_of(adding.cloned().collect(), sources);
        let calls = lines_of(calls, sources);
        let (call, doubt) = match (&calls[..], &adding[..]) {
            ([only], _) => (Some(only.clone()), Some(ONLY_CALL)),
            (_, [only]) => (Some(only.clone()), Some(ONLY_ADDING_CALL)),
            _ if (1..=MOST_CALLS_RELATED).contains(&calls.len()) => (None, None),
            _ => (None, Some(NO_CALL)),
        };
        let mut lines = Self {
            call,
            doubt,
            ..Self::default()
        };
        lines.relate_calls(calls);
        lines
    }

    fn relate_calls(&mut self, calls: Vec<Location>) {
        if calls.len() <= MOST_CALLS_RELATED {
            let related = |call| RelatedLine::new("your code calls it here", call);
            self.related.extend(calls.into_iter().map(related));
        }
    }
}

fn is_own(location: &Location) -> bool {
    location.origin() == Origin::App
}

fn uses_of_imports(syntax: &Syntax, package: &str) -> Vec<TokenIndex> {
    let is_in_package = |module: &str| {
        let rest = module.strip_prefix(package);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let modules = syntax
        .everything()
        .filter(|&token| unquoted(syntax.text(token)).is_some_and(is_in_package));
    let variables = modules.flat_map(|module| syntax.variables_importing(module));
    variables
        .take(MOST_ALIASES)
        .flat_map(|variable| syntax.uses(&variable))
        .collect()
}

/// Those that are the user's own calls, and can run again and again.
fn repeated_calls(mut uses: Vec<Mention>) -> Vec<Mention> {
    uses.retain(|call| is_called(call) && !runs_once(call) && is_own(&call.location()));
    uses
}

fn lines_of(calls: Vec<Mention>, sources: &Sources) -> Vec<Location> {
    let active = without_idle(calls, sources).into_iter();
    let mut lines: Vec<_> = active.map(|call| call.location().original()).collect();
    lines.dedup_by_key(|line| line.without_column());
    lines
}

/// Such a call sets the object up, and cannot be what adds again and again.
fn runs_once(Mention { syntax, token }: &Mention) -> bool {
    syntax.is_at_top_level(*token)
}

/// `new Name(`, or `name.addBundle(` and its like.
fn sounds_like_adding(Mention { syntax, token }: &Mention) -> bool {
    let name = if syntax.is_property(token + 2) {
        syntax.text(token + 2)
    } else {
        syntax.text(*token)
    };
    syntax.text_before(*token, 1) == "new" || ADDING_VERBS.iter().any(|verb| name.starts_with(verb))
}

/// `name(` or `name.method(`
fn is_called(Mention { syntax, token }: &Mention) -> bool {
    syntax.text(token + 1) == "(" || syntax.is_property(token + 2) && syntax.text(token + 3) == "("
}
