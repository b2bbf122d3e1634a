//! Which causes belong to a program's start-up.

use super::Survey;
use crate::base::HashSet;
use crate::profile::FunctionId;
use crate::source::Origin;
use crate::v8log::{Log, SiteId, Tier};

/// Start-up is the first of this many equal parts of the run.
const PARTS_OF_RUN: u64 = 4;

pub struct StartUp {
    end_time: u64,
    optimized_functions: HashSet<FunctionId>,
}

impl StartUp {
    /// The run begins with the program's own code, since the runtime's start can be most of a short log.
    pub fn of(log: &Log) -> Self {
        let mut own_code = log
            .code
            .iter()
            .filter(|code| log.functions[code.function].origin() != Origin::Runtime);
        let start_time = own_code
            .find(|code| code.tier.is_some())
            .map_or(0, |code| code.time);
        let optimized = log
            .code
            .iter()
            .filter(|code| matches!(code.tier, Some(Tier::Maglev | Tier::TurboFan)));
        Self {
            end_time: start_time + log.end_time.saturating_sub(start_time) / PARTS_OF_RUN,
            optimized_functions: optimized.map(|code| code.function).collect(),
        }
    }
}

impl Survey {
    /// For a cause that leaves a record each time it happens.
    pub fn stops_early(&self, record_times: impl IntoIterator<Item = u64>) -> bool {
        let last = record_times.into_iter().max();
        last.is_some_and(|time| time < self.start_up().end_time)
    }

    /// For a cause that shows only at sites. A site also falls silent once its cache has settled, so silence proves
    /// nothing in a function that ran often enough to be optimized.
    pub fn sites_stop_early(&self, sites: &[SiteId]) -> bool {
        let log = self.log();
        let is_hot = sites
            .iter()
            .filter_map(|&site| log.frame_of_site(site).function)
            .any(|function| self.start_up().optimized_functions.contains(&function));
        let last_misses = sites
            .iter()
            .filter_map(|&site| log.sites.misses_at(site).next_back());
        !is_hot && self.stops_early(last_misses.map(|miss| miss.time))
    }
}
