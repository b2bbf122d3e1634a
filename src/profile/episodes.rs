//! The stretches in which a thread could not answer: long collections, and stalls.

use std::ops::Range;

use super::{Activity, FunctionId, FunctionKind, Profile, Sample, StackId, VmState, Weight};
use crate::base::{IdVec, TimeRange};
use crate::source::Origin;

/// A shorter collection is an ordinary scavenge.
const SHORTEST_LONG_COLLECTION_US: u64 = 10_000;
/// What browsers call a long task.
pub const SHORTEST_STALL_US: u64 = 50_000;
/// Between two ticks of one stack, a shorter gap is a sampler that was late.
const SHORTEST_WAIT_US: u64 = 40_000;
/// The runtime goes on with the same turn through these.
const RUNS_MICROTASKS: &str = "internal/process/task_queues";

pub struct Episodes {
    pub long_collections: Vec<TimeRange>,
    pub stalls: Vec<Stall>,
    /// In the loader, or below the top level of a script that the runtime started.
    pub start_up_us: u64,
}

/// One turn of the event loop, or one task of a page, that kept all else waiting.
pub struct Stall {
    pub samples: Range<usize>,
    pub range: TimeRange,
    pub micros: u64,
}

/// How a stack was entered.
#[derive(Clone, Copy, Default)]
struct StackRoot {
    /// Its first function that is not the runtime's.
    call: Option<FunctionId>,
    /// The runtime's JavaScript is below that, as for a timer or a request.
    is_from_loop: bool,
    is_start_up: bool,
}

/// What a sample says about the turn that is under way.
#[derive(Clone, Copy, PartialEq)]
enum TurnSign {
    Ended,
    /// The loop has called this function.
    Callback(FunctionId),
    /// A promise's reaction, which is a part of whichever turn runs.
    Microtask,
    Nothing,
}

impl Profile {
    pub fn episodes(&self) -> &Episodes {
        self.episodes.get_or_init(|| {
            let roots = self.stack_roots();
            let start_up = self
                .samples
                .iter()
                .filter(|sample| roots[sample.stack].is_start_up);
            Episodes {
                long_collections: self.long_collections(),
                start_up_us: start_up.map(|sample| sample.weight).sum::<Weight>().amount,
                stalls: if self.has_clock {
                    self.stalls(&roots)
                } else {
                    Vec::new()
                },
            }
        })
    }

    /// For each sample: whether the loop cannot have run between it and the next. That holds until the program's start-up, and
    /// inside it. A sample without JavaScript, as in a collection, says nothing of its own.
    pub fn steps_in_start_up(&self, is_idle: &[bool]) -> Vec<bool> {
        let roots = self.stack_roots();
        let mut steps = vec![false; self.samples.len()];
        let mut since = Some(0);
        let mut has_begun = false;
        for (index, sample) in self.samples.iter().enumerate() {
            let root = roots[sample.stack];
            if root.is_start_up {
                steps[since.unwrap_or(index)..index].fill(true);
                since = Some(index);
                has_begun = true;
            } else if is_idle[index] || has_begun && (root.is_from_loop || root.call.is_some()) {
                since = None;
            }
        }
        steps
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

    fn stalls(&self, roots: &IdVec<StackId, StackRoot>) -> Vec<Stall> {
        let turns = match &self.long_tasks {
            Some(tasks) => tasks.clone(),
            None => {
                let signs = self.turn_signs(roots);
                self.threads
                    .iter()
                    .flat_map(|thread| self.turns(thread.clone(), &signs))
                    .collect()
            }
        };
        let stall = |indices: Range<usize>| {
            let samples = &self.samples[indices.clone()];
            let [first, .., last] = samples else {
                return None;
            };
            let micros = samples
                .iter()
                .map(|sample| sample.weight)
                .sum::<Weight>()
                .amount;
            let is_start_up = samples.iter().any(|sample| roots[sample.stack].is_start_up);
            (micros >= SHORTEST_STALL_US && !is_start_up).then(|| Stall {
                samples: indices,
                range: TimeRange {
                    start: first.time,
                    end: last.time.max(first.time),
                },
                micros,
            })
        };
        turns.into_iter().filter_map(stall).collect()
    }

    /// A saturated loop has no idle sample between two turns, so a turn also ends when another callback runs.
    fn turns(&self, thread: Range<usize>, signs: &[TurnSign]) -> Vec<Range<usize>> {
        let mut turns = Vec::new();
        let mut open: Option<Range<usize>> = None;
        let mut callback = None;
        let marks_idle = self.samples[thread.clone()]
            .iter()
            .any(|sample| sample.state == VmState::Idle);
        for index in thread {
            let is_other_callback =
                matches!(signs[index], TurnSign::Callback(own) if callback != Some(own));
            let follows_wait = open.is_some()
                && is_wait_between(&self.samples[index - 1], &self.samples[index], marks_idle);
            if signs[index] == TurnSign::Ended || is_other_callback || follows_wait {
                turns.extend(open.take());
                callback = None;
            }
            if let TurnSign::Callback(own) = signs[index] {
                callback = Some(own);
            }
            if matches!(signs[index], TurnSign::Callback(_) | TurnSign::Microtask) {
                open.get_or_insert(index..index).end = index + 1;
            }
        }
        turns.extend(open);
        turns
    }

    fn turn_signs(&self, roots: &IdVec<StackId, StackRoot>) -> Vec<TurnSign> {
        let activities = self.activities();
        let marks_idle = activities.contains(&Activity::Idle);
        // V8 now and then fails to walk a stack, and gives the sample none.
        let is_lost_stack = |index: usize| {
            let neighbours = index.checked_sub(1).zip(self.samples.get(index + 1));
            marks_idle
                && neighbours
                    .is_some_and(|(before, after)| self.samples[before].stack == after.stack)
        };
        let sign = |(index, sample): (usize, &Sample)| {
            let root = roots[sample.stack];
            let is_in_runtime = matches!(sample.state, VmState::Other | VmState::External);
            match root.call {
                // A snapshot at `process.exit()` has the program's callback on its stack.
                _ if activities[index] == Activity::Logging && root.call.is_some() => {
                    TurnSign::Nothing
                }
                // `Atomics.wait` is idle too, but blocks the call that makes it.
                Some(call) if root.is_from_loop => TurnSign::Callback(call),
                Some(_) => TurnSign::Microtask,
                None if activities[index] == Activity::Idle || root.is_from_loop => TurnSign::Ended,
                None if is_in_runtime && !is_lost_stack(index) => TurnSign::Ended,
                None => TurnSign::Nothing,
            }
        };
        self.samples.iter().enumerate().map(sign).collect()
    }

    fn stack_roots(&self) -> IdVec<StackId, StackRoot> {
        let mut roots = IdVec::filled(StackRoot::default(), self.stacks.len());
        for stack in self.stacks.ids() {
            let id = self.stacks.function(stack);
            let function = &self.functions[id];
            let mut root = self
                .stacks
                .caller(stack)
                .map(|caller| roots[caller])
                .unwrap_or_default();
            if root.call.is_none() && function.kind == FunctionKind::JavaScript {
                root.is_start_up |= function.loads_modules();
                if function.origin() == Origin::Runtime {
                    let script = function.start.script_name().unwrap_or_default();
                    root.is_from_loop |= !script.contains(RUNS_MICROTASKS);
                } else {
                    root.call = Some(id);
                    root.is_start_up |= function.is_top_level();
                }
            }
            roots[stack] = root;
        }
        roots
    }
}

/// Where no sample marks the end of a wait, any gap may be one.
fn is_wait_between(earlier: &Sample, later: &Sample, marks_idle: bool) -> bool {
    let gap = later
        .time
        .saturating_sub(earlier.time)
        .saturating_sub(earlier.weight.amount);
    let is_unmarked_wait = !marks_idle
        && gap > earlier.weight.amount.saturating_mul(3)
        && earlier.stack != later.stack;
    gap >= SHORTEST_WAIT_US || is_unmarked_wait
}
