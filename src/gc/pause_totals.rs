//! Pauses, summed by kind.

use std::cmp::Reverse;

use super::pauses::PauseKind;
use super::{GcStats, Pause, runs};
use crate::base::group_in_order;

pub struct PausesOfKind {
    pub kind: PauseKind,
    /// Sorted, and never empty.
    lengths_us: Vec<u64>,
}

impl PausesOfKind {
    /// Longest total first.
    pub fn among<'a>(pauses: impl IntoIterator<Item = &'a Pause>) -> Vec<Self> {
        let mut kinds = Vec::new();
        for (kind, mut lengths_us) in group_in_order(
            pauses
                .into_iter()
                .map(|pause| (&pause.kind, pause.pause_us)),
        ) {
            lengths_us.sort_unstable();
            kinds.push(Self {
                kind: kind.clone(),
                lengths_us,
            });
        }
        kinds.sort_by_cached_key(|kind| Reverse(kind.total_us()));
        kinds
    }

    pub fn count(&self) -> usize {
        self.lengths_us.len()
    }

    pub fn total_us(&self) -> u64 {
        self.lengths_us.iter().copied().fold(0, u64::saturating_add)
    }

    /// By nearest rank, so it is always a real pause.
    pub fn percentile_us(&self, percent: usize) -> u64 {
        let rank = (self.count() * percent).div_ceil(100).max(1);
        self.lengths_us[rank - 1]
    }

    pub fn longest_us(&self) -> u64 {
        self.percentile_us(100)
    }
}

impl Pause {
    pub fn time_us(&self) -> u64 {
        self.time_ms.saturating_mul(1000)
    }
}

impl GcStats {
    pub fn total_pause_us(&self) -> u64 {
        runs::total_us(&self.pauses)
    }
}
