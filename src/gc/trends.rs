//! How each instance type's live bytes change over an isolate's collections.

use std::cmp::Reverse;

use super::rise::keeps_rising;
use super::{Census, Collection, GcStats, Isolate, Liveness, Role, TypeId};
use crate::base::HashMap;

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

    /// A recording's last collection is at exit, when a program may have let go of all that grew. It is then left out.
    pub fn before_release<'a>(&self, isolate: &'a Isolate) -> &'a [Collection] {
        let size = |collection: &Collection| Some(self.heap_bytes(collection.live.as_ref()?));
        match &isolate.collections[..] {
            all @ [.., before, last] if size(last) < size(before) => &all[..all.len() - 1],
            all => all,
        }
    }

    /// The types whose live bytes keep rising, largest growth first.
    pub fn growing(&self, collections: &[Collection]) -> Vec<TypeGrowth> {
        let sets: Vec<_> = collections
            .iter()
            .filter_map(|collection| collection.complete(Liveness::Live))
            .collect();
        let mut growing = Vec::new();
        for last in sets
            .last()
            .into_iter()
            .flat_map(|set| self.with_role(set, Role::Heap))
        {
            let sizes: Vec<_> = sets.iter().map(|set| bytes_of(set, last.id)).collect();
            if keeps_rising(&sizes) {
                growing.push(TypeGrowth {
                    id: last.id,
                    first_bytes: sizes[0],
                    last_bytes: last.bytes,
                });
            }
        }
        growing.sort_by_cached_key(|growth| Reverse(growth.last_bytes - growth.first_bytes));
        growing
    }
}

fn bytes_of(census: &Census, id: TypeId) -> u64 {
    census.get(id).map_or(0, |stats| stats.bytes)
}
