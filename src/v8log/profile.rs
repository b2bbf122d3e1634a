//! The samples of `--prof`, with their stacks shared in a trie.

use super::{FunctionId, Version};
use crate::base::{IdVec, define_id};

define_id! {
    /// A call stack: its innermost function, and the stack that called it.
    StackId
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stack {
    pub function: FunctionId,
    /// Always an earlier id.
    pub caller: Option<StackId>,
}

pub struct Tick {
    pub time: u64,
    pub stack: StackId,
    pub vm_state: &'static str,
}

#[derive(Default)]
pub struct Profile {
    pub stacks: IdVec<StackId, Stack>,
    pub ticks: Vec<Tick>,
    pub interval_us: Option<u64>,
}

impl Profile {
    /// Innermost first.
    pub fn frames(&self, stack: StackId) -> impl Iterator<Item = FunctionId> + '_ {
        std::iter::successors(Some(stack), |&stack| self.stacks[stack].caller)
            .map(|stack| self.stacks[stack].function)
    }
}

/// V8 has renumbered its states twice.
pub(super) fn vm_state_name(state: u64, version: Option<Version>) -> &'static str {
    const TO_6_2: &[&str] = &[
        "JavaScript",
        "GC",
        "compiler",
        "other",
        "external",
        "idle",
        "parser",
        "bytecode compiler",
    ];
    const TO_7_8: &[&str] = &[
        "JavaScript",
        "GC",
        "parser",
        "bytecode compiler",
        "compiler",
        "other",
        "external",
        "idle",
    ];
    const ADDED_SINCE: &[&str] = &["Atomics.wait", "idle", "logging", "idle external"];
    const BEFORE_5_1: &[&str] = &[
        "JavaScript",
        "GC",
        "compiler",
        "compiler",
        "other",
        "external",
    ];
    let state = usize::try_from(state).unwrap_or(usize::MAX);
    let name = match version {
        None => BEFORE_5_1.get(state),
        Some(version) if version < Version(6, 4) => TO_6_2.get(state),
        Some(version) if version < Version(8, 0) || state < 7 => TO_7_8.get(state),
        Some(_) => ADDED_SINCE.get(state - 7),
    };
    name.unwrap_or(&"unknown")
}
