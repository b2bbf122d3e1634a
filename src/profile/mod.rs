//! A sampled profile, whichever file it came from: functions, the stacks that they form, and weighted samples of those.

mod activity;
mod calls;
mod episodes;
mod function;
mod inlined_lines;
mod library_calls;
mod packages;
mod reader;
mod stacks;
pub mod symbols;
mod text_fit;
mod vm_state;
mod weight;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use activity::Activity;
pub use calls::{BottomUp, CallTree, FunctionWeight, Selection, TopDown};
pub use episodes::{SHORTEST_STALL_US, Stall};
pub use function::{Function, FunctionId, FunctionKind, Functions};
pub use library_calls::LibraryCall;
pub use packages::{OWN_CODE, PackageOnStack, RUNTIME_CODE};
#[cfg(test)]
pub use reader::tests::samples;
pub use reader::{ProfileReader, ThreadEvents};
pub use stacks::{StackId, Stacks, StacksBuilder};
pub use vm_state::VmState;
pub use weight::{Unit, Weight};

use crate::base::units::{bytes, plural, share};
use crate::base::{Buckets, HashMap, HashSet, TimeRange, sum_in_order};
use crate::source::{Location, Script, Scripts};

/// One tick or, where a file has only sums, all that it has for one stack.
#[derive(Clone, Copy)]
pub struct Sample {
    /// Microseconds on the thread's own clock.
    pub time: u64,
    pub stack: StackId,
    pub state: VmState,
    pub weight: Weight,
}

/// A live object that the heap profiler has sampled.
pub struct SampledAllocation {
    pub stack: Option<StackId>,
    /// Its size, times the number of objects that it stands for.
    pub bytes: u64,
    /// A later allocation has a higher one.
    pub ordinal: u64,
}

/// The ticks that fell on one line while one function ran.
#[derive(Clone)]
pub struct LineTicks {
    pub function: FunctionId,
    pub line: Location,
    pub weight: Weight,
}

/// The samples that were taken while a page laid itself out.
pub struct PageLayout {
    pub samples: Range<usize>,
    /// The line that could not go on without it. Unknown if it was not forced.
    pub forced_at: Location,
}

#[derive(Default)]
pub struct Profile {
    /// A profile from a log shares them with that log.
    pub functions: Arc<Functions>,
    pub scripts: Scripts,
    pub stacks: Arc<Stacks>,
    pub samples: Vec<Sample>,
    pub total: OnceLock<Weight>,
    /// What the samples' amounts count. `None` if their times are unknown.
    pub unit: Option<Unit>,
    /// Whether the samples say when they were taken.
    pub has_clock: bool,
    /// As the file gives them. A log has positions instead.
    pub lines: Vec<LineTicks>,
    pub placed_lines: OnceLock<Vec<LineTicks>>,
    pub misfits: OnceLock<HashMap<Script, text_fit::Misfit>>,
    /// Indices into the placed lines.
    pub lines_by_function: OnceLock<Buckets<u32>>,
    pub episodes: OnceLock<episodes::Episodes>,
    /// The samples of each thread that has any.
    pub threads: Vec<Range<usize>>,
    /// The samples of each long task, if a trace has tasks.
    pub long_tasks: Option<Vec<Range<usize>>>,
    pub layouts: Vec<PageLayout>,
    /// Where a log has no ticks, since the thread was waiting. The end is excluded.
    pub gaps: Vec<TimeRange>,
    pub whole: OnceLock<u64>,
    /// Of a heap profile.
    pub allocations: Vec<SampledAllocation>,
    pub self_shares: OnceLock<HashMap<Location, f64>>,
    /// Of a log's profile. It has only functions, stacks and samples.
    pub with_inlined_frames: OnceLock<Box<Profile>>,
}

impl Profile {
    pub fn is_of_memory(&self) -> bool {
        self.unit == Some(Unit::Bytes)
    }

    /// What shares are of: bytes or time, and ticks only where no time is known.
    pub fn measure(&self, weight: Weight) -> u64 {
        if self.is_of_memory() || self.is_timed() {
            weight.amount
        } else {
            weight.ticks
        }
    }

    pub fn is_timed(&self) -> bool {
        self.unit == Some(Unit::Micros) && self.total().amount > 0
    }

    /// The measure of all samples, but for those that the recording caused.
    pub fn whole(&self) -> u64 {
        *self.whole.get_or_init(|| {
            let samples = self.samples.iter().zip(self.activities());
            let own = samples.filter(|(_, activity)| *activity != Activity::Logging);
            self.measure(own.map(|(sample, _)| sample.weight).sum())
        })
    }

    pub fn share_of(&self, weight: Weight) -> Option<f64> {
        Some(share(self.measure(weight), self.whole())?.min(1.0))
    }

    pub fn amount_in(&self, unit: Unit, weight: Weight) -> Option<u64> {
        (self.unit == Some(unit)).then_some(weight.amount)
    }

    pub fn total(&self) -> Weight {
        let weights = self.samples.iter().map(|sample| sample.weight);
        *self.total.get_or_init(|| weights.sum())
    }

    /// `CPU profile, 2,100 ticks`
    pub fn describe(&self) -> String {
        let total = self.total();
        match self.threads.len() {
            _ if self.is_of_memory() => format!("heap profile, {}", bytes(total.amount)),
            0 | 1 => format!("CPU profile, {}", plural(total.ticks, "tick")),
            threads => format!(
                "CPU profiles of {threads} threads, {}",
                plural(total.ticks, "tick")
            ),
        }
    }

    /// The function that was running.
    pub fn running(&self, sample: &Sample) -> FunctionId {
        self.stacks.function(sample.stack)
    }

    /// The weight of the samples that have each key. Those with no key are left out.
    pub fn weigh_by<Key: Clone + Eq + std::hash::Hash>(
        &self,
        key_of: impl Fn(&Sample) -> Option<Key>,
    ) -> Vec<(Key, Weight)> {
        let keyed = self
            .samples
            .iter()
            .filter_map(|sample| Some((key_of(sample)?, sample.weight)));
        sum_in_order(keyed)
    }

    /// The innermost of the wanted functions that is on stacks with over half of the weight.
    pub fn deepest_shared(
        &self,
        stacks: &[(StackId, f64)],
        is_wanted: impl Fn(&Function) -> bool,
    ) -> Option<FunctionId> {
        let mut shared = Vec::new();
        let mut depths = HashMap::<FunctionId, f64>::new();
        for &(stack, weight) in stacks {
            let frames: Vec<_> = self.stacks.frames(stack).collect();
            let mut seen = HashSet::new();
            for (depth, &function) in frames.iter().rev().enumerate() {
                if is_wanted(&self.functions[function]) && seen.insert(function) {
                    shared.push((function, weight));
                    *depths.entry(function).or_default() += depth as f64 * weight;
                }
            }
        }
        let half = stacks.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
        let common = sum_in_order(shared)
            .into_iter()
            .filter(|&(_, weight)| weight > half);
        let by_depth = common.map(|(function, weight)| (function, depths[&function] / weight));
        by_depth
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(function, _)| function)
    }

    /// The share of the time in which the function that starts there was running. That joins two files.
    pub fn self_share(&self, function_start: &Location) -> f64 {
        let shares = self.self_shares.get_or_init(|| {
            let mut shares = HashMap::new();
            for (function, weight) in self.weigh_by(|sample| Some(self.running(sample))) {
                let start = self.functions[function].location();
                if start.script.is_some() {
                    shares.insert(start, self.share_of(weight).unwrap_or(0.0));
                }
            }
            shares
        });
        shares.get(function_start).copied().unwrap_or(0.0)
    }
}
