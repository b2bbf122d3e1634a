//! The frames that an allocation's stack lacks, because V8 had inlined their functions.
//!
//! A stack from before V8 optimized the code still has them. The parser also follows the calls by name.

use super::calls::calls_of;
use super::sources::Sources;
use super::stacks::HolderStack;
use crate::base::{HashMap, group_in_order};
use crate::profile::{Function, FunctionKind};
use crate::source::js::{AccessEffect, SyntaxNode};
use crate::source::{Location, Origin};

/// V8 inlines no function of over 460 bytes of bytecode, which is about this many constructs.
const MOST_CONSTRUCTS: usize = 150;
const MOST_INLINED_IN_A_ROW: usize = 4;
/// With more ways than this from one frame to the next, the text does not tell which was taken.
const MOST_WAYS: usize = 4;
/// Ends the search in a bundle, where each name means many functions.
const MOST_FUNCTIONS_VISITED: usize = 200;

/// The functions that a frame may have called without leaving a frame. A call goes to any function of its name.
pub struct InlinedCalls<'a, 'b> {
    sources: &'a Sources<'a>,
    /// The lines that add to the holder.
    additions: &'b [SyntaxNode<'a>],
    functions: HashMap<&'a str, Vec<SyntaxNode<'a>>>,
    calls: HashMap<&'a str, Vec<SyntaxNode<'a>>>,
}

/// Functions of which each calls the next.
type CallChain<'a> = Vec<SyntaxNode<'a>>;

impl<'a, 'b> InlinedCalls<'a, 'b> {
    pub fn new(sources: &'a Sources<'a>, additions: &'b [SyntaxNode<'a>]) -> Self {
        let own_code = || {
            let scripts = sources.own_scripts();
            scripts.flat_map(|script| script.root().descendants())
        };
        let foreign_adders = additions
            .iter()
            .filter(|addition| addition.location().origin() != Origin::App)
            .filter_map(|addition| addition.enclosing_function());
        let functions = own_code()
            .filter(|node| node.is_function())
            .chain(foreign_adders);
        Self {
            sources,
            additions,
            functions: by_name(functions, SyntaxNode::given_name),
            calls: by_name(own_code(), SyntaxNode::callee_name),
        }
    }

    /// The stack with its innermost gap filled, once for each way to fill it.
    pub fn restore(&self, stack: &HolderStack) -> Vec<HolderStack> {
        let is_own = |frame: &Function| frame.origin() == Origin::App;
        let Some(index) = stack.frames.iter().position(is_own) else {
            return vec![stack.clone()];
        };
        let ways = self.ways_below(stack, index);
        if ways.is_empty() || ways.len() > MOST_WAYS {
            return vec![stack.clone()];
        }
        let with_frames = |inlined: Vec<Function>| {
            let mut whole = stack.clone();
            whole.frames.splice(index..index, inlined);
            whole
        };
        ways.into_iter().map(with_frames).collect()
    }

    /// From a frame to the next one or, if it is the last of a store's stack, to the adding. Each is innermost first.
    fn ways_below(&self, stack: &HolderStack, index: usize) -> Vec<Vec<Function>> {
        let start = &stack.frames[index].start;
        let callees = &stack.frames[..index];
        let Some(function) = self.sources.function_starting_at(start) else {
            return Vec::new();
        };
        if !calls_of(self.sources, function, callees).is_empty() {
            return Vec::new();
        }
        let chains = match callees.last().map(Function::name_in_calls) {
            None if stack.is_of_store => self.shortest_chains(function, |node| self.may_add(node)),
            None | Some("") => Vec::new(),
            Some(callee) => self.shortest_chains(function, |node| node.callee_name() == callee),
        };
        let inlined =
            |chain: CallChain| Vec::from_iter(chain.into_iter().skip(1).rev().map(frame_of));
        let mut ways = stack.detours.clone();
        for way in chains.into_iter().map(inlined) {
            if !ways
                .iter()
                .any(|known| starts_of(known).eq(starts_of(&way)))
            {
                ways.push(way);
            }
        }
        ways
    }

    fn may_add(&self, node: SyntaxNode<'a>) -> bool {
        if self.additions.is_empty() {
            node.is_reference() && node.effect() == AccessEffect::Adds
        } else {
            self.additions.contains(&node)
        }
    }

    /// Each starts with `first`, and ends with a function that has the wanted code.
    fn shortest_chains(
        &self,
        first: SyntaxNode<'a>,
        is_wanted: impl Fn(SyntaxNode<'a>) -> bool,
    ) -> Vec<CallChain<'a>> {
        let mut chains = vec![vec![first]];
        let mut visited = vec![first];
        for _ in 0..=MOST_INLINED_IN_A_ROW {
            let arrives = |chain: &CallChain<'a>| chain[chain.len() - 1].own_code().any(&is_wanted);
            if chains.iter().any(arrives) {
                chains.retain(arrives);
                return chains;
            }
            let mut longer = Vec::new();
            for chain in &chains {
                for callee in self.callees_of(chain[chain.len() - 1]) {
                    if visited.len() == MOST_FUNCTIONS_VISITED {
                        return Vec::new();
                    }
                    if !visited.contains(&callee) {
                        visited.push(callee);
                        longer.push([chain.as_slice(), &[callee]].concat());
                    }
                }
            }
            chains = longer;
        }
        Vec::new()
    }

    /// What it calls by name or as a parameter, and the callbacks that it hands to others, such as `forEach`.
    fn callees_of(&self, function: SyntaxNode<'a>) -> impl Iterator<Item = SyntaxNode<'a>> {
        let called = function.own_code().flat_map(|node| {
            if node.is_function() {
                return Vec::from_iter(node.call_given_it().map(|_| node));
            }
            match node.called_parameter() {
                Some((owner, position)) => named(&self.calls, owner.given_name())
                    .filter_map(|call| call.argument(position))
                    .collect(),
                None => named(&self.functions, node.callee_name()).collect(),
            }
        });
        called.filter(|callee| {
            callee.is_function() && callee.own_code().nth(MOST_CONSTRUCTS).is_none()
        })
    }
}

fn by_name<'a>(
    nodes: impl Iterator<Item = SyntaxNode<'a>>,
    name_of: fn(SyntaxNode<'a>) -> &'a str,
) -> HashMap<&'a str, Vec<SyntaxNode<'a>>> {
    let with_names = nodes.map(|node| (name_of(node), node));
    let groups = group_in_order(with_names.filter(|(name, _)| !name.is_empty()));
    groups.into_iter().collect()
}

fn named<'a>(
    nodes: &HashMap<&'a str, Vec<SyntaxNode<'a>>>,
    name: &str,
) -> impl Iterator<Item = SyntaxNode<'a>> {
    nodes.get(name).into_iter().flatten().copied()
}

fn starts_of(frames: &[Function]) -> impl Iterator<Item = &Location> {
    frames.iter().map(|frame| &frame.start)
}

fn frame_of(function: SyntaxNode) -> Function {
    Function {
        name: function.given_name().into(),
        kind: FunctionKind::JavaScript,
        start: function.start_of_function(),
    }
}
