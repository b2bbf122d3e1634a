//! A sampled profile, whichever file it came from: functions, the stacks that they form, and samples of those.

mod calls;
mod function;
mod stacks;
mod vm_state;

use std::sync::{Arc, OnceLock};

pub use calls::{Direction, FunctionTicks, Selection};
pub use function::{Function, FunctionId, FunctionKind, Functions};
pub use stacks::{StackId, Stacks, StacksBuilder};
pub use vm_state::VmState;

use crate::base::{HashMap, tally};
use crate::source::Location;

#[derive(Clone, Copy)]
pub struct Sample {
    /// Microseconds on the thread's own clock.
    pub time: u64,
    pub stack: StackId,
    pub state: VmState,
}

#[derive(Default)]
pub struct Profile {
    /// A profile from a log shares them with that log.
    pub functions: Arc<Functions>,
    pub stacks: Stacks,
    pub samples: Vec<Sample>,
    pub interval_us: Option<u64>,
    self_shares: OnceLock<HashMap<Location, f64>>,
}

impl Profile {
    pub fn new(
        functions: Arc<Functions>,
        stacks: Stacks,
        samples: Vec<Sample>,
        interval_us: Option<u64>,
    ) -> Self {
        Self {
            functions,
            stacks,
            samples,
            interval_us,
            self_shares: OnceLock::new(),
        }
    }

    /// The function that was running.
    pub fn innermost(&self, sample: &Sample) -> &Function {
        &self.functions[self.stacks.function(sample.stack)]
    }

    pub fn ticks_by_state(&self, in_range: impl Fn(u64) -> bool) -> Vec<(VmState, u64)> {
        let selected = self.samples.iter().filter(|sample| in_range(sample.time));
        tally(selected.map(|sample| sample.state))
    }

    /// The share of all samples in which the function that starts there was running. That joins two files.
    pub fn self_share(&self, function_start: &Location) -> f64 {
        let shares = self.self_shares.get_or_init(|| {
            let running = self
                .samples
                .iter()
                .map(|sample| self.stacks.function(sample.stack));
            let mut shares = HashMap::new();
            for (function, samples) in tally(running) {
                let start = self.functions[function].location();
                if start.script.is_some() {
                    shares.insert(start, samples as f64 / self.samples.len() as f64);
                }
            }
            shares
        });
        shares.get(function_start).copied().unwrap_or(0.0)
    }
}
