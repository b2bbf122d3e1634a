//! Runtime calls, summed over their tables.

use std::cmp::Reverse;
use std::hash::Hash;

use super::{CallTable, Calls, Counters};
use crate::base::fold_in_order;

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
