//! The stretches in which a thread could not answer: long collections, and long calls.

use super::{FunctionKind, Profile, StackId, VmState};
use crate::base::{IdVec, TimeRange};
use crate::source::Origin;

/// A shorter collection is an ordinary scavenge.
const SHORTEST_LONG_COLLECTION_US: u64 = 10_000;
/// What browsers call a long task.
const SHORTEST_STALL_US: u64 = 50_000;

pub struct Episodes {
    pub long_collections: Vec<TimeRange>,
    pub stalls: Vec<TimeRange>,
}

impl Profile {
    pub fn episodes(&self) -> &Episodes {
        self.episodes.get_or_init(|| Episodes {
            long_collections: self.long_collections(),
            stalls: self.stalls(),
        })
    }

    fn long_collections(&self) -> Vec<TimeRange> {
        let runs = self
            .samples
            .chunk_by(|a, b| a.state == b.state)
            .filter(|run| run[0].state == VmState::Gc);
        let ranges = runs.map(|run| TimeRange {
            start: run[0].time,
            end: run[run.len() - 1].time,
        });
        ranges
            .filter(|range| range.end.saturating_sub(range.start) >= SHORTEST_LONG_COLLECTION_US)
            .collect()
    }

    /// Where one call of the program's stays on the stack for long. The top level of a script is start-up, and no stall.
    fn stalls(&self) -> Vec<TimeRange> {
        let outermost = self.outermost_calls();
        // A collection has no stack in a CPU profile, and belongs to the call that it interrupts.
        let samples = self
            .samples
            .iter()
            .filter(|sample| sample.state != VmState::Gc);
        let calls: Vec<_> = samples
            .map(|sample| (outermost[sample.stack], sample.time))
            .collect();
        let mut stalls = Vec::new();
        for run in calls.chunk_by(|(a, _), (b, _)| a == b) {
            let (Some(call), start) = run[0] else {
                continue;
            };
            let (_, end) = run[run.len() - 1];
            let is_start_up = self.functions[self.stacks.function(call)].is_top_level();
            if end.saturating_sub(start) >= SHORTEST_STALL_US && !is_start_up {
                stalls.push(TimeRange { start, end });
            }
        }
        stalls
    }

    /// For each stack, its first frame that is not the runtime's.
    fn outermost_calls(&self) -> IdVec<StackId, Option<StackId>> {
        let mut outermost = IdVec::filled(None, self.stacks.len());
        for stack in self.stacks.ids() {
            let function = &self.functions[self.stacks.function(stack)];
            let is_program =
                function.kind == FunctionKind::JavaScript && function.origin() != Origin::Runtime;
            let of_caller = self
                .stacks
                .caller(stack)
                .and_then(|caller| outermost[caller]);
            outermost[stack] = of_caller.or(is_program.then_some(stack));
        }
        outermost
    }
}
