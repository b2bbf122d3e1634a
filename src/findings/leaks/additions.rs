//! The lines that add to a holder.

use std::ops::Range;

use super::idiom::{Idiom, LeakKind};
use super::mention::{ASSIGNMENTS, Mention, unquoted};
use super::sources::Sources;
use crate::base::HashSet;
use crate::heap::{Heap, NodeKind};
use crate::source::{Syntax, TokenIndex};

const ADDING_METHODS: [&str; 8] = [
    "push",
    "unshift",
    "set",
    "add",
    "append",
    "appendChild",
    "enqueue",
    "register",
];
const LISTENING_METHODS: [&str; 6] = [
    "on",
    "once",
    "addListener",
    "addEventListener",
    "prependListener",
    "prependOnceListener",
];
const TIMER_FUNCTIONS: [&str; 2] = ["setInterval", "setTimeout"];
const WAITING_METHODS: [&str; 3] = ["then", "catch", "finally"];
const SHRINKING_METHODS: [&str; 2] = ["filter", "slice"];

/// Telling which of more lines have run would take long, and leave too many to name.
const MOST_CANDIDATES: usize = 20;

/// One for each line. Of several, those that have run are taken, and then those that name the class of the entries.
pub fn find(
    heap: &Heap,
    idiom: &Idiom,
    declaration: Option<&Mention>,
    uses: &[Mention],
    sources: &mut Sources,
) -> Vec<Mention> {
    let mut additions = match idiom.kind {
        LeakKind::Timers => calls_with_callback(heap, idiom, &TIMER_FUNCTIONS, sources),
        LeakKind::Listeners => calls_with_callback(heap, idiom, &LISTENING_METHODS, sources),
        LeakKind::Chain => links_made(idiom, declaration),
        _ => Vec::new(),
    };
    if additions.is_empty() {
        let is_declaration = |mention: &Mention| {
            declaration.is_some_and(|declared| declared.location() == mention.location())
        };
        additions.extend(
            uses.iter()
                .filter(|mention| adds(mention, idiom) && !is_declaration(mention))
                .cloned(),
        );
    }
    let mut additions = without_idle(additions, sources);
    let names_class = |mention: &Mention| {
        idiom.entry_class.is_some_and(|class| {
            mention
                .syntax
                .find(class, statement_from(mention))
                .next()
                .is_some()
        })
    };
    if additions.iter().any(names_class) {
        additions.retain(names_class);
    }
    let mut lines = HashSet::new();
    additions.retain(|mention| lines.insert(mention.location().original().without_column()));
    additions
}

/// Leaves out those in functions that have not run, unless all are.
pub fn without_idle(mentions: Vec<Mention>, sources: &Sources) -> Vec<Mention> {
    if !(2..=MOST_CANDIDATES).contains(&mentions.len()) {
        return mentions;
    }
    let (idle, active): (Vec<_>, Vec<_>) = mentions
        .into_iter()
        .partition(|mention| sources.is_idle(&mention.syntax, mention.token));
    if active.is_empty() { idle } else { active }
}

fn statement_from(mention: &Mention) -> Range<TokenIndex> {
    mention.token..mention.syntax.end_of_expression(mention.token + 1)
}

fn adds(mention: &Mention, idiom: &Idiom) -> bool {
    let Mention { syntax, token } = mention;
    let calls = |methods: &[&str]| {
        syntax.is_property(token + 2)
            && methods.contains(&syntax.text(token + 2))
            && syntax.text(token + 3) == "("
    };
    let next = syntax.text(token + 1);
    match idiom.kind {
        LeakKind::Listeners => calls(&LISTENING_METHODS) && is_for_event(syntax, token + 3, idiom),
        LeakKind::PendingPromise if idiom.entry_class == Some("PromiseReaction") => {
            let is_in_race = syntax
                .opener(*token)
                .is_some_and(|list| matches!(syntax.text_before(list, 2), "race" | "any"));
            calls(&WAITING_METHODS) || is_in_race
        }
        LeakKind::Chain => next == "=" && syntax.text(token + 2) != "null",
        _ => {
            let sets_entry =
                next == "[" && ASSIGNMENTS.contains(&syntax.text(syntax.after(token + 1)));
            calls(&ADDING_METHODS) || next == "+=" || sets_entry || extends_itself(mention)
        }
    }
}

/// `list = [...list, item]`, but not `list = list || []` or `list = list.filter(isOpen)`.
fn extends_itself(mention: &Mention) -> bool {
    let Mention { syntax, token } = mention;
    if syntax.text(token + 1) != "=" {
        return false;
    }
    let target = syntax.start_of_chain(*token)..=*token;
    let target: Vec<_> = target.map(|token| syntax.text(token)).collect();
    let repeats = (token + 2..statement_from(mention).end)
        .filter(|&start| syntax.reads(start, &target))
        .map(|start| start + target.len() - 1);
    Mention::all(syntax, repeats).iter().any(|repeat| {
        let shrinks = SHRINKING_METHODS.contains(&syntax.text(repeat.token + 2));
        !shrinks && !repeat.has_fallback()
    })
}

/// False only if the call spells out another event's name.
fn is_for_event(syntax: &Syntax, arguments: TokenIndex, idiom: &Idiom) -> bool {
    let event = idiom.emitter.as_ref().and_then(|emitter| emitter.event);
    match (event, unquoted(syntax.text(arguments + 1))) {
        (Some(event), Some(spelt)) => spelt == event,
        _ => true,
    }
}

/// The call that the callback is written in or, for one that is defined apart, the calls that name it.
fn calls_with_callback(
    heap: &Heap,
    idiom: &Idiom,
    functions: &[&str],
    sources: &mut Sources,
) -> Vec<Mention> {
    let Some(callback) = idiom
        .culprit
        .filter(|&node| heap.graph.kind(node) == NodeKind::Closure)
    else {
        return Vec::new();
    };
    let Some((syntax, start)) = sources.start_of(callback) else {
        return Vec::new();
    };
    let call_around = |token| {
        let arguments = syntax.opener(token)?;
        let is_wanted = syntax.text(arguments) == "("
            && functions.contains(&syntax.text_before(arguments, 1))
            && is_for_event(&syntax, arguments, idiom);
        is_wanted.then(|| Mention {
            syntax: syntax.clone(),
            token: arguments - 1,
        })
    };
    match call_around(start) {
        Some(call) => vec![call],
        None => syntax
            .find(heap.graph.name(callback), syntax.everything())
            .filter_map(call_around)
            .collect(),
    }
}

/// `.next = value` in the class or module that declares the head of the chain.
fn links_made(idiom: &Idiom, declaration: Option<&Mention>) -> Vec<Mention> {
    let (Some(link), Some(Mention { syntax, token })) = (idiom.link, declaration) else {
        return Vec::new();
    };
    let mut scope = syntax.block_around(*token);
    if syntax.text_before(*token, 2) == "this" {
        scope = syntax.block_around(scope.start);
    }
    let makes_link = |&token: &TokenIndex| {
        syntax.is_property(token)
            && syntax.text(token + 1) == "="
            && !matches!(syntax.text(token + 2), "null" | "undefined")
    };
    syntax
        .find(link, scope)
        .filter(makes_link)
        .map(|token| Mention {
            syntax: syntax.clone(),
            token,
        })
        .collect()
}
