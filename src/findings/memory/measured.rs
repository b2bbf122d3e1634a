//! From a holder's allocation stacks to the user's line. A frame gives a function, and the parser finds the line in it.

use std::cmp::Reverse;

use super::calls::calls_of;
use super::inlined::InlinedCalls;
use super::naming::{Name, NameKind};
use super::sources::Sources;
use super::stacks::{FEWEST_SAMPLES, HolderStack};
use crate::base::{distinct, group_in_order};
use crate::profile::Function;
use crate::source::js::{AccessEffect, SyntaxNode};
use crate::source::{Origin, choose};

/// A call further out is no longer about the holder.
const MOST_USER_FRAMES: usize = 5;

/// A line that does not name the holder must have allocated about as much as that grew: within this many times.
const MOST_SIZE_RATIO: u64 = 4;

pub struct MeasuredLine<'a> {
    pub node: SyntaxNode<'a>,
    pub frames: Vec<Function>,
    /// Its stack made the holder's store, and it names the holder. That outweighs what the parser finds alone.
    pub is_certain: bool,
    /// It calls the runtime, which makes the entries. Whether that also adds them is unknown.
    pub only_allocates: bool,
    /// It neither names the holder nor made its store. All that is known is that the entries are made below it.
    pub is_by_entries_alone: bool,
    /// It adds to the holder by the language's own means.
    pub adds_directly: bool,
    /// Of the library that it calls, if it does not name the holder.
    pub entered_package: Option<String>,
}

/// What is known about the holder whose line is wanted.
pub struct LineSearch<'a, 'b> {
    pub sources: &'a Sources<'a>,
    pub names: &'b [Name],
    /// The lines that add to it, as far as the parser finds them.
    pub additions: &'b [SyntaxNode<'a>],
    /// The class whose property it is, if that has other instances too. Its own code is then a shared helper.
    pub shared_class: Option<SyntaxNode<'a>>,
    /// Whether a library or the runtime does the adding.
    pub is_foreign: bool,
    /// What the holder gained in V8's heap, which is all that is sampled.
    pub heap_bytes: u64,
}

#[derive(Clone, Copy)]
struct FrameLine<'a> {
    node: SyntaxNode<'a>,
    names_holder: bool,
}

/// The stacks that lead to one line.
struct LineSupport<'a, 'b> {
    line: FrameLine<'a>,
    stacks: Vec<&'b HolderStack>,
}

impl LineSupport<'_, '_> {
    fn is_of_store(&self) -> bool {
        self.stacks.iter().any(|stack| stack.is_of_store)
    }

    fn samples(&self) -> usize {
        self.stacks.iter().map(|stack| stack.matching_samples).sum()
    }

    fn fits(&self, heap_bytes: u64) -> bool {
        let bytes: u64 = self.stacks.iter().map(|stack| stack.bytes).sum();
        self.samples() >= FEWEST_SAMPLES
            && bytes / MOST_SIZE_RATIO <= heap_bytes
            && heap_bytes / MOST_SIZE_RATIO <= bytes
    }
}

impl<'a> LineSearch<'a, '_> {
    pub fn line(&self, stacks: &[HolderStack]) -> Option<MeasuredLine<'a>> {
        if stacks.is_empty() {
            return None;
        }
        let inlined = InlinedCalls::new(self.sources, self.additions);
        let stacks: Vec<_> = stacks
            .iter()
            .flat_map(|stack| inlined.restore(stack))
            .collect();
        let lines = stacks.iter().filter_map(|stack| {
            let line = self.line_of(stack)?;
            Some((line.node.location().original_statement(), (line, stack)))
        });
        let mut supports: Vec<_> = group_in_order(lines)
            .into_iter()
            .map(|(_, same)| LineSupport {
                line: same[0].0,
                stacks: same.into_iter().map(|(_, stack)| stack).collect(),
            })
            .collect();
        supports.retain(|support| {
            support.line.names_holder
                || support.is_of_store()
                || self.runs_addition(support)
                || support.fits(self.heap_bytes)
        });
        let all_samples: usize = supports.iter().map(LineSupport::samples).sum();
        let most_names = supports
            .iter()
            .map(|support| self.names_in(support.line.node))
            .max();
        let choice = choose(
            supports,
            |support| support.line.node.location(),
            &[
                &|support| support.line.names_holder,
                &|support| support.is_of_store(),
                &|support| self.runs_addition(support),
                &|support| Some(self.names_in(support.line.node)) == most_names,
                &|support| {
                    support.samples() >= FEWEST_SAMPLES && support.samples() * 3 >= all_samples * 2
                },
            ],
        );
        let support = choice.chosen()?;
        let best = support
            .stacks
            .iter()
            .min_by_key(|stack| Reverse((stack.is_of_store, stack.matching_samples)))?;
        let callee = best
            .frames
            .iter()
            .take_while(|frame| frame.origin() != Origin::App)
            .last();
        let package = callee.and_then(|callee| callee.start.script.as_ref()?.package());
        let is_by_call_alone = !support.line.names_holder;
        Some(MeasuredLine {
            is_by_entries_alone: is_by_call_alone && !support.is_of_store(),
            adds_directly: support.line.names_holder && may_add(support.line.node, false),
            only_allocates: is_by_call_alone && !support.is_of_store() && package.is_none(),
            entered_package: if is_by_call_alone {
                package.map(str::to_owned)
            } else {
                None
            },
            node: support.line.node,
            frames: best.frames.clone(),
            is_certain: support.is_of_store() && support.line.names_holder,
        })
    }

    /// Whether entries were allocated in the very function that adds them. Their payload may be made anywhere else.
    fn runs_addition(&self, support: &LineSupport) -> bool {
        let adds = |frame: &Function| {
            let function = self.sources.function_starting_at(&frame.start);
            let mut adders = self.additions.iter().map(|node| node.enclosing_function());
            function.is_some() && adders.any(|adder| adder == function)
        };
        let in_adder = support
            .stacks
            .iter()
            .filter(|stack| stack.frames.first().is_some_and(adds));
        in_adder.map(|stack| stack.matching_samples).sum::<usize>() >= FEWEST_SAMPLES
    }

    /// The innermost of the user's lines that names the holder. Failing that, the user's call into foreign code.
    fn line_of(&self, stack: &HolderStack) -> Option<FrameLine<'a>> {
        let own =
            (0..stack.frames.len()).filter(|&index| stack.frames[index].origin() == Origin::App);
        let mut innermost = None;
        for (depth, index) in own.take(MOST_USER_FRAMES).enumerate() {
            let Some(function) = self
                .sources
                .function_starting_at(&stack.frames[index].start)
            else {
                continue;
            };
            if self
                .shared_class
                .is_some_and(|class| class.contains(function))
            {
                continue;
            }
            let callee = index.checked_sub(1).map(|inner| &stack.frames[inner]);
            let calls_foreign_code =
                depth == 0 && callee.is_some_and(|callee| callee.start.script.is_some());
            let is_adding = stack.is_of_store || self.is_foreign && calls_foreign_code;
            let callees = if is_adding {
                &stack.frames[..index]
            } else {
                &[]
            };
            match self.line_in(function, callees) {
                Some(line) if line.names_holder => return Some(line),
                Some(line) if calls_foreign_code && self.is_foreign => innermost = Some(line),
                _ => {}
            }
        }
        innermost
    }

    /// `callees` are the frames below, innermost first, if they are on the way to the adding.
    fn line_in(&self, function: SyntaxNode<'a>, callees: &[Function]) -> Option<FrameLine<'a>> {
        let code: Vec<_> = function.own_code().collect();
        let additions = self
            .additions
            .iter()
            .copied()
            .filter(|addition| code.contains(addition));
        let mut candidates: Vec<_> = additions.collect();
        let is_resolved = !candidates.is_empty();
        if !is_resolved {
            candidates = calls_of(self.sources, function, callees);
        }
        if candidates.is_empty() {
            candidates.extend(
                code.iter()
                    .filter(|&&node| self.is_name(node) && may_add(node, !callees.is_empty())),
            );
        }
        let names_holder =
            |node: &SyntaxNode| is_resolved || node.with_own_parts().any(|part| self.is_name(part));
        let is_on_holder = |call: &SyntaxNode| {
            call.own_code()
                .any(|part| self.is_name(part) && part.call_on_it() == Some(*call))
        };
        let adds = |node: &SyntaxNode| node.effect() == AccessEffect::Adds;
        let node = *choose(
            candidates,
            |node| node.location(),
            &[&names_holder, &adds, &is_on_holder],
        )
        .chosen()?;
        Some(FrameLine {
            node,
            names_holder: names_holder(&node),
        })
    }

    /// How many of the holder's names the code has. `loaders.order` says more than `loaders.country`.
    fn names_in(&self, code: SyntaxNode) -> usize {
        let names = code.with_own_parts().filter(|&part| self.is_name(part));
        distinct(names.map(SyntaxNode::name)).len()
    }

    /// Whether the code is one of the holder's own names: its variable, or one of its properties.
    fn is_name(&self, node: SyntaxNode) -> bool {
        node.is_reference()
            && self.names.iter().any(|name| {
                matches!(name.kind, NameKind::Variable | NameKind::Property)
                    && name.in_source() == node.name()
            })
    }
}

/// `is_adding` says that the function is known to do the adding, so that any call on the holder may be it.
fn may_add(holder: SyntaxNode, is_adding: bool) -> bool {
    let is_called = is_adding && holder.call_on_it().is_some();
    matches!(
        holder.effect(),
        AccessEffect::Adds | AccessEffect::Listens(_)
    ) || holder.is_spread_with_more()
        || is_called
}
