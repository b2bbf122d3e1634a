//! The census that V8 takes of its heap at a full collection.

use super::{FieldSizes, GcStats, Role};
use crate::base::define_id;
use crate::base::units::millis_to_micros;

/// V8 6.2 has this many size buckets, and each holds the sizes of the next one in later versions.
const BUCKETS_IN_V8_6_2: usize = 15;

define_id!(TypeId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Liveness {
    Live,
    /// About to be freed.
    Dead,
}

impl Liveness {
    pub fn name(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Dead => "dead",
        }
    }
}

#[derive(Clone)]
pub struct Isolate {
    /// The address, with `#2`, `#3` … when a later isolate reused it.
    pub name: String,
    pub collections: Vec<Collection>,
    /// The collection with the most live bytes, among those that are complete if any is.
    pub peak: usize,
}

#[derive(Clone)]
pub struct Collection {
    /// Counts every collection of the isolate, so full ones have gaps between them.
    pub id: u64,
    pub time_ms: Option<f64>,
    pub live: Option<Census>,
    pub dead: Option<Census>,
}

/// One set of object statistics: the live or the dead objects of a collection.
#[derive(Clone, Default)]
pub struct Census {
    /// Only those with objects or bytes, by id.
    pub types: Vec<TypeStats>,
    /// False if records were lost: the sums are then too small.
    pub is_complete: bool,
    pub fields: FieldSizes,
    pub bucket_sizes: Vec<u64>,
}

#[derive(Clone)]
pub struct TypeStats {
    pub id: TypeId,
    pub count: u64,
    pub bytes: u64,
    /// Unused capacity inside `bytes`. V8 5.1 does not report it.
    pub over_allocated: Option<u64>,
    /// Objects per size bucket, without trailing zeros.
    pub histogram: Box<[u32]>,
}

impl Isolate {
    /// The index of the first collection at or after this time, or else of the last.
    pub fn first_collection_from(&self, time_us: u64) -> usize {
        let is_from =
            |collection: &Collection| collection.time_us().is_some_and(|own| own >= time_us);
        self.collections
            .iter()
            .position(is_from)
            .unwrap_or(self.collections.len() - 1)
    }

    /// The index of the last complete collection before this time, or else of the first complete one.
    pub fn complete_collection_before(&self, time_us: u64) -> Option<usize> {
        let is_complete = |collection: &Collection| collection.complete(Liveness::Live).is_some();
        let is_too_late = |collection: &Collection| collection.time_us() >= Some(time_us);
        let earlier = self
            .collections
            .iter()
            .take_while(|collection| !is_too_late(collection))
            .count();
        let last_before = self.collections[..earlier]
            .iter()
            .rposition(|collection| is_complete(collection) && collection.time_ms.is_some());
        last_before.or_else(|| self.collections.iter().position(is_complete))
    }
}

impl Collection {
    pub fn time_us(&self) -> Option<u64> {
        self.time_ms.map(millis_to_micros)
    }

    pub fn census(&self, liveness: Liveness) -> Option<&Census> {
        match liveness {
            Liveness::Live => self.live.as_ref(),
            Liveness::Dead => self.dead.as_ref(),
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        for census in [&mut self.live, &mut self.dead].into_iter().flatten() {
            census.types.shrink_to_fit();
        }
    }

    pub fn is_complete(&self) -> bool {
        let Some(live) = self.complete(Liveness::Live) else {
            return false;
        };
        match &self.dead {
            Some(dead) => dead.is_complete,
            // Only V8 5.1 has no dead sets, and it has no histograms either.
            None => live.bucket_sizes.is_empty(),
        }
    }

    pub fn complete(&self, liveness: Liveness) -> Option<&Census> {
        self.census(liveness).filter(|census| census.is_complete)
    }
}

impl Census {
    pub fn get(&self, id: TypeId) -> Option<&TypeStats> {
        let found = self.types.binary_search_by_key(&id, |stats| stats.id);
        Some(&self.types[found.ok()?])
    }

    /// The lower and the upper bound of the sizes in a histogram's bucket. The first bucket has no lower bound, and the
    /// last has no upper one.
    pub fn bucket_bounds(&self, bucket: usize) -> (Option<u64>, Option<u64>) {
        let bucket_count = self.bucket_sizes.len();
        let upper_bounds = match bucket_count {
            BUCKETS_IN_V8_6_2 => &self.bucket_sizes[1..],
            _ => &self.bucket_sizes[..],
        };
        let lower = match bucket {
            0 => None,
            _ => upper_bounds.get(bucket - 1),
        };
        let is_last = bucket + 1 >= bucket_count;
        let upper = if is_last {
            None
        } else {
            upper_bounds.get(bucket)
        };
        (lower.copied(), upper.copied())
    }
}

impl GcStats {
    pub fn with_role<'a>(
        &'a self,
        census: &'a Census,
        role: Role,
    ) -> impl Iterator<Item = &'a TypeStats> + Clone {
        census
            .types
            .iter()
            .filter(move |stats| self.types[stats.id].role == role)
    }

    pub fn heap_bytes(&self, census: &Census) -> u64 {
        self.with_role(census, Role::Heap)
            .map(|stats| stats.bytes)
            .sum()
    }
}

/// The index of an isolate, and that of one of its collections.
#[derive(Clone, Copy, PartialEq)]
pub struct CollectionId {
    pub isolate: usize,
    pub index: usize,
}

impl std::ops::Index<CollectionId> for GcStats {
    type Output = Collection;

    fn index(&self, id: CollectionId) -> &Collection {
        &self.isolates[id.isolate].collections[id.index]
    }
}
