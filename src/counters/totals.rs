//! Runtime calls, summed over their tables.

use std::cmp::Reverse;
use std::hash::Hash;

use super::{CallTable, Calls, Counters};
use crate::base::{fold_in_order, sum_in_order};

impl Counters {
    /// Most time first. `key` is given a table and the name of one of its counters.
    pub fn calls_by<Key: Hash + Eq + Clone>(
        &self,
        key: impl Fn(&CallTable, &str) -> Key,
    ) -> Vec<(Key, Calls)> {
        let mut keyed = Vec::new();
        for table in &self.call_tables {
            keyed.extend(
                table
                    .calls
                    .iter()
                    .map(|(name, &calls)| (key(table, name), calls)),
            );
        }
        let mut sums = fold_in_order(keyed, Calls::add);
        sums.sort_by_cached_key(|(_, calls)| Reverse((calls.time_us, calls.count)));
        sums
    }

    /// For each counter, how many microseconds more it has than in the baseline. The largest change comes first.
    pub fn time_changes_since(&self, baseline: &Self) -> Vec<(String, i128)> {
        let signed = |counters: &Self, sign: i128| {
            let by_name = counters.calls_by(|_, name| name.to_owned()).into_iter();
            by_name.map(move |(name, calls)| (name, sign * i128::from(calls.time_us)))
        };
        let mut changes = sum_in_order(signed(self, 1).chain(signed(baseline, -1)));
        changes.retain(|&(_, change)| change != 0);
        changes.sort_by_key(|&(_, change)| Reverse(change.abs()));
        changes
    }

    pub fn total_calls(&self) -> Calls {
        let mut total = Calls::default();
        for &calls in self
            .call_tables
            .iter()
            .flat_map(|table| table.calls.values())
        {
            total.add(calls);
        }
        total
    }
}
