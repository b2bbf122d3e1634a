//! The user's own lines, for a holder that is inside a library's object.

use super::sources::Sources;
use super::stacks::HolderMeasures;
use super::tracer::Trace;
use crate::findings::{Blame, LineRole};
use crate::heap::NodeId;
use crate::source::js::{AccessEffect, SyntaxNode};
use crate::source::{Basis, Choice, Clue, Location, Origin, Script, choose, imported_package};

/// A longer list of calls is no lead.
const MOST_CALLS_RELATED: usize = 3;

#[derive(Default)]
pub struct UsersLines {
    /// The call that makes the library add. Unlike the library's lines, it is the user's to edit.
    pub call: Option<Blame>,
    /// The calls among which nothing decides, if they are few.
    pub rivals: Vec<Blame>,
    /// Where the user declares the variable that leads to the holder.
    pub variable: Option<Blame>,
    /// Whether that variable keeps an object that the user made, and is no mere import.
    pub keeps_object: bool,
}

impl UsersLines {
    /// `traces` has one for each of the holder's names, and `in_library` is the holder's own line.
    pub fn of(
        sources: &Sources,
        traces: &[Trace],
        callback: Option<NodeId>,
        in_library: &Location,
    ) -> Self {
        let lines = Self::on_the_way(sources, traces, callback);
        match in_library.script.as_ref().and_then(Script::package) {
            Some(package) if lines.is_empty() => Self::into_package(sources, package),
            _ => lines,
        }
    }

    /// Of several calls, the one in the function that was measured to make the entries hands them over.
    pub fn choose_by_allocator(&mut self, sources: &Sources, measures: &HolderMeasures) {
        let rivals_in = |function: SyntaxNode| {
            let is_inside = |rival: &&Blame| {
                function
                    .own_code()
                    .any(|node| node.location().original() == rival.location)
            };
            self.rivals.iter().filter(is_inside).collect::<Vec<_>>()
        };
        let functions = measures
            .own_allocators()
            .filter_map(|function| sources.function_starting_at(&function.start));
        let nearest = functions.map(rivals_in).find(|rivals| !rivals.is_empty());
        if let Some([only]) = nearest.as_deref()
            && self.call.is_none()
        {
            self.call = Some(Blame {
                role: LineRole::AddingCall,
                basis: Basis::Measured,
                ..(*only).clone()
            });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.call.is_none() && self.rivals.is_empty() && self.variable.is_none()
    }

    /// The call that is given the piling callbacks, or else the only call on the object that is nearest to the holder.
    fn on_the_way(sources: &Sources, traces: &[Trace], callback: Option<NodeId>) -> Self {
        let declaration = traces[0].declaration.filter(|node| is_own(*node));
        let mut nearest_first = traces
            .iter()
            .rev()
            .map(|trace| repeated_call(sources, &trace.uses));
        let on_object = nearest_first.find(Choice::had_candidates);
        let given_callback = callback.and_then(|callback| call_given(sources, callback));
        let (call, rivals) = match (given_callback, on_object) {
            (Some(call), _) => (Some(call), Vec::new()),
            (None, Some(Choice::One(call))) if declaration.is_some() => (Some(call), Vec::new()),
            (None, Some(Choice::One(call))) => (None, vec![call]),
            (None, Some(Choice::Declined(calls))) => (None, calls),
            (None, None) => (None, Vec::new()),
        };
        let variable = declaration.and_then(SyntaxNode::variable);
        Self {
            call: call.map(|call| Blame::resolved(LineRole::AddingCall, &call.location())),
            rivals: as_rivals(&rivals),
            variable: declaration
                .map(|name| Blame::resolved(LineRole::UsersVariable, &name.location())),
            keeps_object: variable.is_some_and(|variable| !variable.is_import()),
        }
    }

    /// For a holder that no variable of the user's leads to: their calls of what they import from its package.
    fn into_package(sources: &Sources, package: &str) -> Self {
        let choice = repeated_call(sources, &uses_of_package(sources, package));
        let guess = |call: &SyntaxNode| {
            Blame::resolved(LineRole::AddingCall, &call.location())
                .with_basis(Basis::Inferred(Clue::OnlyCall))
        };
        Self {
            call: choice.chosen().map(guess),
            rivals: as_rivals(choice.rivals()),
            ..Self::default()
        }
    }
}

pub fn uses_of_package<'a>(sources: &'a Sources, package: &str) -> Vec<SyntaxNode<'a>> {
    let imports = sources.own_scripts().flat_map(|script| script.imports());
    let of_package = imports.filter(|import| imported_package(import.module) == Some(package));
    let variables = of_package.flat_map(|import| import.variables());
    variables.flat_map(|variable| variable.reads()).collect()
}

/// The user's only call of a package, for one that adds with no code of theirs on the stack, as middleware does.
pub fn set_up_call(sources: &Sources, package: &str) -> Option<Blame> {
    let calls = uses_of_package(sources, package)
        .into_iter()
        .filter_map(SyntaxNode::call_on_it);
    let call = *choose_active(sources, calls.filter(|&call| is_own(call)).collect()).chosen()?;
    Some(
        Blame::resolved(LineRole::SetUpCall, &call.location())
            .with_basis(Basis::Inferred(Clue::SetUp)),
    )
}

fn is_own(node: SyntaxNode) -> bool {
    node.location().origin() == Origin::App
}

fn as_rivals(calls: &[SyntaxNode]) -> Vec<Blame> {
    if calls.len() > MOST_CALLS_RELATED {
        return Vec::new();
    }
    let blame = |call: &SyntaxNode| Blame::resolved(LineRole::OneOfCalls, &call.location());
    calls.iter().map(blame).collect()
}

/// The user's call on one of these values. A call that runs once sets the object up, and cannot be what keeps adding.
fn repeated_call<'a>(sources: &Sources, values: &[SyntaxNode<'a>]) -> Choice<SyntaxNode<'a>> {
    let calls = values.iter().filter_map(|value| value.call_on_it());
    let repeated = calls.filter(|&call| !call.runs_once() && is_own(call));
    choose_active(sources, repeated.collect())
}

/// The call by which the user hands a callback to the library.
fn call_given<'a>(sources: &'a Sources, callback: NodeId) -> Option<SyntaxNode<'a>> {
    let mut calls = sources.function_of(callback)?.calls_given_function();
    calls.retain(|call| call.effect_of_method() != AccessEffect::Removes);
    choose_active(sources, calls).chosen().copied()
}

fn choose_active<'a>(sources: &Sources, calls: Vec<SyntaxNode<'a>>) -> Choice<SyntaxNode<'a>> {
    choose(
        calls,
        |call| call.location(),
        &[&|call| !sources.is_idle(*call)],
    )
}
