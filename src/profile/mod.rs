//! A sampled profile, whichever file it came from: functions, the stacks that they form, and weighted samples of those.

mod activity;
mod calls;
mod episodes;
mod function;
mod inlined_lines;
mod library_calls;
mod reader;
mod stacks;
pub mod symbols;
mod text_fit;
mod vm_state;
mod weight;

use std::sync::{Arc, OnceLock};

pub use activity::Activity;
pub use calls::{BottomUp, CallTree, FunctionWeight, Selection, TopDown};
pub use function::{Function, FunctionId, FunctionKind, Functions};
pub use library_calls::LibraryCall;
pub use reader::ProfileReader;
#[cfg(test)]
pub use reader::tests::samples;
pub use stacks::{StackId, Stacks, StacksBuilder};
pub use vm_state::VmState;
pub use weight::{Unit, Weight};

use crate::base::units::{bytes, plural};
use crate::base::{Buckets, HashMap, sum_in_order};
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
    pub ticks: u64,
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
    pub threads: usize,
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

    /// What shares are of: bytes in a profile of memory, and otherwise ticks.
    pub fn measure(&self, weight: Weight) -> u64 {
        if self.is_of_memory() {
            weight.amount
        } else {
            weight.ticks
        }
    }

    pub fn amount_in(&self, unit: Unit, weight: Weight) -> Option<u64> {
        (self.unit == Some(unit)).then_some(weight.amount)
    }

    pub fn total(&self) -> Weight {
        let weights = self.samples.iter().map(|sample| sample.weight);
        *self.total.get_or_init(|| weights.sum())
    }

    /// From the first sample to the last or, with several threads, the sum over them.
    pub fn duration_us(&self) -> Option<u64> {
        if self.threads > 1 {
            return self.amount_in(Unit::Micros, self.total());
        }
        if !self.has_clock {
            return None;
        }
        let times = self.samples.iter().map(|sample| sample.time);
        Some(times.clone().max()? - times.min()?)
    }

    /// `CPU profile, 2,100 ticks`
    pub fn describe(&self) -> String {
        let total = self.total();
        match self.threads {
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

    /// The share of all ticks in which the function that starts there was running. That joins two files.
    pub fn self_share(&self, function_start: &Location) -> f64 {
        let shares = self.self_shares.get_or_init(|| {
            let all_ticks = self.total().ticks.max(1);
            let mut shares = HashMap::new();
            for (function, weight) in self.weigh_by(|sample| Some(self.running(sample))) {
                let start = self.functions[function].location();
                if start.script.is_some() {
                    shares.insert(start, weight.ticks as f64 / all_ticks as f64);
                }
            }
            shares
        });
        shares.get(function_start).copied().unwrap_or(0.0)
    }
}
