//! Stopping work whose result is no longer wanted.

use std::cmp::Ordering;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, ensure};

/// A run of this length is sorted in a few milliseconds.
const ITEMS_PER_RUN: usize = 1 << 14;

/// A flag that its clones share. Work that sees it set stops early, and its partial result must be thrown away.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// For a signal's handler to set.
    #[cfg(not(unix))]
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }

    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        ensure!(!self.is_cancelled(), "cancelled");
        Ok(())
    }

    /// The items, ending early once the work is cancelled.
    pub fn watch<Items: IntoIterator>(&self, items: Items) -> impl Iterator<Item = Items::Item> {
        items.into_iter().take_while(|_| !self.is_cancelled())
    }

    /// A stable sort that can stop: it sorts short runs, then ever longer ones, which the standard sort only merges.
    pub fn sort_by<T>(&self, items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
        let mut run_length = ITEMS_PER_RUN;
        loop {
            for run in self.watch(items.chunks_mut(run_length)) {
                run.sort_by(&compare);
            }
            if run_length >= items.len() {
                return;
            }
            run_length *= 4;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    fn scrambled() -> Vec<(usize, usize)> {
        (0..100_000)
            .map(|index| (index * 7919 % 1000, index))
            .collect()
    }

    #[test]
    fn sorting_in_runs_is_a_stable_sort() {
        let mut expected = scrambled();
        expected.sort_by_key(|&(key, _)| key);
        let mut items = scrambled();
        Cancellation::default().sort_by(&mut items, |a, b| a.0.cmp(&b.0));
        assert_eq!(items, expected);
    }

    #[test]
    fn a_cancelled_sort_ends_with_the_run_that_it_is_in() {
        let cancellation = Cancellation::default();
        let furthest = Cell::new(0);
        cancellation.sort_by(&mut scrambled(), |a, b| {
            cancellation.cancel();
            furthest.set(furthest.get().max(a.1).max(b.1));
            a.0.cmp(&b.0)
        });
        assert_eq!(furthest.get(), ITEMS_PER_RUN - 1);
    }
}
