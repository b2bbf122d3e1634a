//! The line that adds to a holder.

use super::idiom::{Idiom, LeakKind};
use super::sources::Sources;
use crate::heap::NodeKind;
use crate::source::js::{AccessEffect, SyntaxNode};
use crate::source::{Choice, choose};

/// Of several lines, those that have run are preferred, and then those that name the class of the entries.
pub fn find<'a>(
    sources: &'a Sources,
    idiom: &Idiom,
    declaration: Option<SyntaxNode<'a>>,
    uses: &[SyntaxNode<'a>],
) -> Choice<SyntaxNode<'a>> {
    let mut candidates = match idiom.kind {
        LeakKind::Timers | LeakKind::Listeners => calls_given_culprit(sources, idiom),
        LeakKind::Chain => links_made(idiom, declaration),
        _ => Vec::new(),
    };
    if candidates.is_empty() {
        candidates.extend(
            uses.iter()
                .filter(|&&node| adds(node, idiom) && Some(node) != declaration),
        );
    }
    let has_run = |node: &SyntaxNode| !sources.is_idle(*node);
    let names_class = |node: &SyntaxNode| {
        idiom
            .entry_class
            .as_ref()
            .is_some_and(|class| node.is_used_with(class))
    };
    choose(
        candidates,
        |node| node.location(),
        &[&has_run, &names_class],
    )
}

/// For a promise whose handlers pile up: the handler, if it is written right in the call that waits.
pub fn waiting_handler<'a>(sources: &'a Sources, idiom: &Idiom) -> Option<SyntaxNode<'a>> {
    let handler = culprit_function(sources, idiom)?;
    (handler.call_given_it()?.effect_of_method() == AccessEffect::Waits).then_some(handler)
}

fn adds(holder: SyntaxNode, idiom: &Idiom) -> bool {
    match idiom.kind {
        LeakKind::Listeners => listens(holder.effect(), idiom),
        LeakKind::PendingPromise if idiom.has_waits_for_entries() => {
            holder.effect() == AccessEffect::Waits
        }
        LeakKind::Chain => holder.is_assigned_an_object(),
        LeakKind::UnreadStream => holder
            .call_on_it()
            .is_some_and(|call| matches!(call.callee_name(), "write" | "push")),
        _ => holder.effect() == AccessEffect::Adds,
    }
}

/// A call that does not spell out its event may be for any.
fn listens(effect: AccessEffect, idiom: &Idiom) -> bool {
    let wanted = idiom
        .emitter
        .as_ref()
        .and_then(|emitter| emitter.event.as_deref());
    match (effect, wanted) {
        (AccessEffect::Listens(Some(event)), Some(wanted)) => event == wanted,
        _ => matches!(effect, AccessEffect::Listens(_)),
    }
}

fn culprit_function<'a>(sources: &'a Sources, idiom: &Idiom) -> Option<SyntaxNode<'a>> {
    let closure = idiom
        .culprit
        .filter(|&node| sources.heap.graph.kind(node) == NodeKind::Closure)?;
    sources.function_of(closure)
}

/// The calls that make the piling function a timer's callback, or a listener.
fn calls_given_culprit<'a>(sources: &'a Sources, idiom: &Idiom) -> Vec<SyntaxNode<'a>> {
    let function = culprit_function(sources, idiom);
    let mut calls = function
        .map(SyntaxNode::calls_given_function)
        .unwrap_or_default();
    calls.retain(|call| match idiom.kind {
        LeakKind::Timers => matches!(call.callee_name(), "setInterval" | "setTimeout"),
        _ => listens(call.effect_of_method(), idiom),
    });
    calls
}

/// `.next = value` in the class, the function or the module that declares the head of the chain.
fn links_made<'a>(idiom: &Idiom, head: Option<SyntaxNode<'a>>) -> Vec<SyntaxNode<'a>> {
    let (Some(link), Some(head)) = (&idiom.link, head) else {
        return Vec::new();
    };
    let scope = match head.variable() {
        Some(_) => head.enclosing_function(),
        None => head.with_ancestors().find(|node| node.is_class()),
    };
    let code = scope.unwrap_or(head.root()).descendants();
    code.filter(|node| node.is_member(link) && node.is_assigned_an_object())
        .collect()
}
