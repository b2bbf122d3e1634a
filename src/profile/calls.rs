//! Samples by function and by call path.

use super::{FunctionId, Profile, Sample, StackId};
use crate::base::{Cancellation, HashMap, HashSet, tally};
use crate::source::Scope;

#[derive(Clone, Copy)]
pub struct FunctionTicks {
    pub function: FunctionId,
    /// The samples in which it was running.
    pub self_ticks: u64,
    /// The samples in which it was on the stack.
    pub total_ticks: u64,
}

impl FunctionTicks {
    fn new(function: FunctionId) -> Self {
        Self {
            function,
            self_ticks: 0,
            total_ticks: 0,
        }
    }

    fn add(&mut self, ticks: u64, is_running: bool) {
        self.total_ticks += ticks;
        if is_running {
            self.self_ticks += ticks;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// From callers to callees.
    TopDown,
    /// From the functions that ran to their callers.
    BottomUp,
}

/// Some of a profile's samples, counted by stack.
pub struct Selection<'a> {
    profile: &'a Profile,
    stacks: Vec<(StackId, u64)>,
}

#[derive(Default)]
pub struct CallTree {
    /// Each with the index of its parent.
    pub nodes: Vec<(Option<usize>, FunctionTicks)>,
    /// The samples that have no frame in scope.
    pub hidden_ticks: u64,
}

impl<'a> Selection<'a> {
    pub fn new(profile: &'a Profile, is_selected: impl Fn(&Sample) -> bool) -> Self {
        let selected = profile.samples.iter().filter(|sample| is_selected(sample));
        Self {
            profile,
            stacks: tally(selected.map(|sample| sample.stack)),
        }
    }

    pub fn ticks(&self) -> u64 {
        self.stacks.iter().map(|(_, ticks)| ticks).sum()
    }

    /// Most total ticks first. A function counts once in a stack, however often it recurses.
    pub fn by_function(&self, cancellation: &Cancellation) -> Vec<FunctionTicks> {
        let mut by_function = HashMap::new();
        let mut on_stack = HashSet::new();
        for &(stack, ticks) in cancellation.watch(&self.stacks) {
            on_stack.clear();
            for (depth, function) in self.profile.stacks.frames(stack).enumerate() {
                if on_stack.insert(function) {
                    by_function
                        .entry(function)
                        .or_insert(FunctionTicks::new(function))
                        .add(ticks, depth == 0);
                }
            }
        }
        let mut calls: Vec<_> = by_function.into_values().collect();
        calls.sort_by_key(|calls| (std::cmp::Reverse(calls.total_ticks), calls.function));
        calls
    }

    /// Frames that are out of scope are left out, so their ticks go to the nearest caller that is in it.
    pub fn tree(
        &self,
        direction: Direction,
        scope: Scope,
        cancellation: &Cancellation,
    ) -> CallTree {
        let is_visible =
            |&function: &FunctionId| scope.includes(self.profile.functions[function].origin());
        let mut tree = CallTree::default();
        let mut indices = HashMap::new();
        for &(stack, ticks) in cancellation.watch(&self.stacks) {
            let mut frames: Vec<_> = self
                .profile
                .stacks
                .frames(stack)
                .filter(is_visible)
                .enumerate()
                .collect();
            if frames.is_empty() {
                tree.hidden_ticks += ticks;
            }
            if direction == Direction::TopDown {
                frames.reverse();
            }
            let mut parent = None;
            for (depth, function) in frames {
                let index = *indices
                    .entry((parent, function))
                    .or_insert(tree.nodes.len());
                if index == tree.nodes.len() {
                    tree.nodes.push((parent, FunctionTicks::new(function)));
                }
                tree.nodes[index].1.add(ticks, depth == 0);
                parent = Some(index);
            }
        }
        tree
    }
}
