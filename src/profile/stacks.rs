//! Call stacks, which share their outer frames in a trie.

use super::FunctionId;
use crate::base::{IdVec, Interner, define_id};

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
#[derive(Default)]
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

    pub fn caller(&self, stack: StackId) -> Option<StackId> {
        self.0[stack].caller
    }
}

#[derive(Default)]
pub struct StacksBuilder(Interner<StackId, Stack>);

impl StacksBuilder {
    #[inline]
    pub fn call(&mut self, caller: Option<StackId>, function: FunctionId) -> StackId {
        self.0.intern(Stack { function, caller })
    }

    pub fn function(&self, stack: StackId) -> FunctionId {
        self.0.values[stack].function
    }

    /// The frames come outermost first. `None` if there are none.
    pub fn stack_of(&mut self, frames: impl Iterator<Item = FunctionId>) -> Option<StackId> {
        frames.fold(None, |caller, function| Some(self.call(caller, function)))
    }

    pub fn finish(self) -> Stacks {
        Stacks(self.0.values)
    }
}
