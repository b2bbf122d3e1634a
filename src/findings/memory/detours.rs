//! The frames that one stack lacks between a caller and its callee, and that other stacks of its profile have.

use crate::base::{HashMap, distinct, group_in_order};
use crate::profile::{FunctionId, Profile, StackId};
use crate::source::Origin;

/// A longer run of frames is unlikely to have been inlined whole.
const MOST_FRAMES: usize = 8;

pub struct Detours<'a> {
    profile: &'a Profile,
    /// By their innermost function.
    stacks: HashMap<FunctionId, Vec<StackId>>,
}

impl<'a> Detours<'a> {
    pub fn new(profile: &'a Profile) -> Self {
        let stacks = profile.stacks.ids();
        let by_function =
            group_in_order(stacks.map(|stack| (profile.stacks.function(stack), stack)));
        Self {
            profile,
            stacks: by_function.into_iter().collect(),
        }
    }

    /// From the innermost of the user's frames to its callee. Each is innermost first.
    pub fn of(&self, stack: StackId) -> Vec<Vec<FunctionId>> {
        let frames = || self.profile.stacks.frames(stack);
        let is_own =
            |function: FunctionId| self.profile.functions[function].origin() == Origin::App;
        let mut calls = frames().zip(frames().skip(1));
        match calls.find(|&(callee, caller)| is_own(callee) || is_own(caller)) {
            Some((callee, caller)) if !is_own(callee) => self.between(callee, caller),
            _ => Vec::new(),
        }
    }

    fn between(&self, callee: FunctionId, caller: FunctionId) -> Vec<Vec<FunctionId>> {
        let way_up = |&stack: &StackId| {
            let above = self.profile.stacks.frames(stack).skip(1);
            let mut frames: Vec<_> = above.take(MOST_FRAMES + 1).collect();
            frames.truncate(frames.iter().position(|&frame| frame == caller)?);
            (!frames.is_empty() && !frames.contains(&callee)).then_some(frames)
        };
        let ways = distinct(self.stacks[&callee].iter().filter_map(way_up));
        // V8 optimizes the functions of a chain one by one, so the stacks in between lack only some.
        let is_whole = |way: &&Vec<FunctionId>| {
            let has_more = |other: &Vec<FunctionId>| {
                other.len() > way.len() && way.iter().all(|frame| other.contains(frame))
            };
            !ways.iter().any(has_more)
        };
        ways.iter().filter(is_whole).cloned().collect()
    }
}
