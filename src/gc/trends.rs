//! The most live bytes that each instance type has over an isolate's collections.

use super::{GcStats, Isolate, TypeId};
use crate::base::HashMap;

/// The most live bytes that a type had.
pub struct TypePeak {
    pub bytes: u64,
    /// The index of the first collection that had them.
    pub collection: usize,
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
}
