//! Call stacks, which share their outer frames in a trie.

use super::FunctionId;
use crate::base::{HashMap, Id, IdVec, define_id};

define_id! {
    /// A call stack: its innermost function, and the stack that called it.
    StackId
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Stack {
    function: FunctionId,
    caller: Option<StackId>,
}

/// Invariants: a caller's id is lower than its callees', and no two ids are the same stack.
#[derive(Clone, Default)]
pub struct Stacks(IdVec<StackId, Stack>);

impl Stacks {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Callers first.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = StackId> + Clone + use<> {
        self.0.ids()
    }

    pub fn function(&self, stack: StackId) -> FunctionId {
        self.0[stack].function
    }

    /// Innermost first.
    pub fn frames(&self, stack: StackId) -> impl Iterator<Item = FunctionId> {
        std::iter::successors(Some(stack), |&stack| self.caller(stack))
            .map(|stack| self.function(stack))
    }

    pub fn caller(&self, stack: StackId) -> Option<StackId> {
        self.0[stack].caller
    }
}

#[derive(Clone, Default)]
pub struct StacksBuilder {
    stacks: IdVec<StackId, Stack>,
    /// Most stacks come right after their caller and are found there. This holds the rest, so it stays in the cache.
    branches: HashMap<Stack, StackId>,
}

impl StacksBuilder {
    #[inline]
    pub fn call(&mut self, caller: Option<StackId>, function: FunctionId) -> StackId {
        let stack = Stack { function, caller };
        let after_caller = caller.map_or(0, |caller| caller.index() + 1);
        match self.stacks.get(after_caller) {
            None => self.stacks.push(stack),
            Some(&next) if next == stack => StackId::at(after_caller),
            Some(_) => *self
                .branches
                .entry(stack)
                .or_insert_with(|| self.stacks.push(stack)),
        }
    }

    pub fn function(&self, stack: StackId) -> FunctionId {
        self.stacks[stack].function
    }

    /// The frames come outermost first. `None` if there are none.
    pub fn stack_of(&mut self, frames: impl Iterator<Item = FunctionId>) -> Option<StackId> {
        frames.fold(None, |caller, function| Some(self.call(caller, function)))
    }

    pub fn finish(self) -> Stacks {
        Stacks(self.stacks)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(100))]

        #[test]
        fn equal_stacks_and_no_others_share_an_id(paths in prop::collection::vec(prop::collection::vec(0..3_usize, 1..5), 1..30)) {
            let mut builder = StacksBuilder::default();
            let ids: Vec<_> = paths.iter().map(|path| builder.stack_of(path.iter().copied().map(FunctionId::at))).collect();
            for (path, id) in paths.iter().zip(&ids) {
                for (other_path, other_id) in paths.iter().zip(&ids) {
                    prop_assert_eq!(path == other_path, id == other_id);
                }
            }
        }
    }
}
