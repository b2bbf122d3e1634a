//! How each instance type's live bytes change over an isolate's collections.

use std::cmp::Reverse;

use super::{Census, GcStats, Isolate, Liveness, Role, TypeId};
use crate::base::HashMap;

/// Two collections cannot tell growth from a single step.
const FEWEST_COLLECTIONS: usize = 3;
/// Long runs are judged in this many stretches, each by its least size, so that churn is not taken for growth.
const STRETCHES: usize = 8;
/// The share of stretches that must be higher than the one before. A leak may rest now and then.
const LEAST_RISING_PERCENT: usize = 75;
/// Smaller growth is not worth a look.
const LEAST_GROWTH_BYTES: u64 = 16 << 10;

/// The most live bytes that a type had.
pub struct TypePeak {
    pub bytes: u64,
    /// The index of the first collection that had them.
    pub collection: usize,
}

/// A type's live bytes at the first and the last complete collection.
pub struct TypeGrowth {
    pub id: TypeId,
    pub first_bytes: u64,
    pub last_bytes: u64,
}

impl GcStats {
    pub fn peaks(&self, isolate: &Isolate) -> HashMap<TypeId, TypePeak> {
        let mut peaks: HashMap<TypeId, TypePeak> = HashMap::new();
        for (index, collection) in isolate.collections.iter().enumerate() {
            let Some(live) = &collection.live else {
                continue;
            };
            for stats in &live.types {
                let is_new_peak = peaks
                    .get(&stats.id)
                    .is_none_or(|peak| stats.bytes > peak.bytes);
                if is_new_peak {
                    let peak = TypePeak {
                        bytes: stats.bytes,
                        collection: index,
                    };
                    peaks.insert(stats.id, peak);
                }
            }
        }
        peaks
    }

    /// The types whose live bytes rose at most collections and ended clearly higher, largest growth first.
    pub fn growing(&self, isolate: &Isolate) -> Vec<TypeGrowth> {
        let sets: Vec<_> = isolate
            .collections
            .iter()
            .filter_map(|collection| collection.complete(Liveness::Live))
            .collect();
        if sets.len() < FEWEST_COLLECTIONS {
            return Vec::new();
        }
        let mut growing = Vec::new();
        for last in self.with_role(sets[sets.len() - 1], Role::Heap) {
            let first_bytes = bytes_of(sets[0], last.id);
            let ends_higher = last.bytes >= first_bytes + LEAST_GROWTH_BYTES;
            if ends_higher && keeps_rising(&sets, last.id) {
                growing.push(TypeGrowth {
                    id: last.id,
                    first_bytes,
                    last_bytes: last.bytes,
                });
            }
        }
        growing.sort_by_key(|growth| Reverse(growth.last_bytes - growth.first_bytes));
        growing
    }
}

fn keeps_rising(sets: &[&Census], id: TypeId) -> bool {
    let floors: Vec<u64> = sets
        .chunks(sets.len().div_ceil(STRETCHES))
        .filter_map(|stretch| stretch.iter().map(|set| bytes_of(set, id)).min())
        .collect();
    let steps = floors.len() - 1;
    let rises = floors.windows(2).filter(|pair| pair[1] > pair[0]).count();
    let mostly_rises = rises * 100 >= steps * LEAST_RISING_PERCENT;
    let ends_at_highest = floors.last() == floors.iter().max();
    mostly_rises && ends_at_highest
}

fn bytes_of(census: &Census, id: TypeId) -> u64 {
    census.get(id).map_or(0, |stats| stats.bytes)
}
