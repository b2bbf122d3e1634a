//! The census that V8 takes of its heap at a full collection.

use super::{GcStats, Role};
use crate::base::{HashMap, define_id};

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

pub struct Isolate {
    /// The address, with `#2`, `#3` … when a later isolate reused it.
    pub name: String,
    pub collections: Vec<Collection>,
    /// The collection with the most live bytes, among those that are complete if any is.
    pub peak: usize,
}

pub struct Collection {
    /// Counts every collection of the isolate, so full ones have gaps between them.
    pub id: u64,
    pub time_ms: Option<f64>,
    pub live: Option<Census>,
    pub dead: Option<Census>,
}

#[derive(Default)]
pub struct Census {
    /// Only those with objects or bytes, by id.
    pub types: Vec<TypeStats>,
    /// False if records were lost: the sums are then too small.
    pub is_complete: bool,
    pub fields: Fields,
    pub bucket_sizes: Vec<u64>,
}

pub struct TypeStats {
    pub id: TypeId,
    pub count: u64,
    pub bytes: u64,
    /// Unused capacity inside `bytes`. V8 5.1 does not report it.
    pub over_allocated: Option<u64>,
    /// Objects per size bucket, without trailing zeros.
    pub histogram: Box<[u32]>,
}

/// Bytes by kind of slot. Which kinds there are depends on the version.
#[derive(Clone, Copy, Default, serde::Deserialize)]
pub struct Fields {
    tagged_fields: Option<u64>,
    embedder_fields: Option<u64>,
    inobject_smi_fields: Option<u64>,
    unboxed_double_fields: Option<u64>,
    boxed_double_fields: Option<u64>,
    string_data: Option<u64>,
    other_raw_fields: Option<u64>,
}

pub struct FieldKind {
    pub name: &'static str,
    pub bytes: u64,
    /// What 4-byte pointers would save. `None` if the build has them already.
    pub compression_saves: Option<u64>,
}

impl Collection {
    pub fn census(&self, liveness: Liveness) -> Option<&Census> {
        match liveness {
            Liveness::Live => self.live.as_ref(),
            Liveness::Dead => self.dead.as_ref(),
        }
    }

    /// V8 5.1 has no dead sets, and no histograms either.
    pub fn is_complete(&self) -> bool {
        let lacks_dead_sets = |live: &Census| self.dead.is_none() && live.bucket_sizes.is_empty();
        self.complete(Liveness::Live)
            .is_some_and(|live| lacks_dead_sets(live) || self.complete(Liveness::Dead).is_some())
    }

    pub fn complete(&self, liveness: Liveness) -> Option<&Census> {
        self.census(liveness).filter(|census| census.is_complete)
    }
}

impl Census {
    pub fn get(&self, id: TypeId) -> Option<&TypeStats> {
        self.types
            .binary_search_by_key(&id, |stats| stats.id)
            .ok()
            .map(|index| &self.types[index])
    }

    /// The sizes that a histogram's bucket holds. With 15 buckets (V8 6.2) each is one step higher.
    pub fn bucket_bounds(&self, bucket: usize) -> (Option<u64>, Option<u64>) {
        let sizes = &self.bucket_sizes;
        let upper = bucket + usize::from(sizes.len() == 15);
        let size = |index: usize| sizes.get(index).copied();
        (
            upper.checked_sub(1).filter(|_| bucket > 0).and_then(size),
            size(upper).filter(|_| bucket + 1 < sizes.len()),
        )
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

    /// Each type's most live bytes, and the index of the first collection that had them.
    pub fn peaks(&self, isolate: &Isolate) -> HashMap<TypeId, (u64, usize)> {
        let mut peaks = HashMap::new();
        for (index, collection) in isolate.collections.iter().enumerate() {
            for stats in collection.live.iter().flat_map(|census| &census.types) {
                let peak = peaks.entry(stats.id).or_insert((0, index));
                if stats.bytes > peak.0 {
                    *peak = (stats.bytes, index);
                }
            }
        }
        peaks
    }

    /// A build with pointer compression reports `other_raw_fields` at twice its size, which is how it is told.
    pub fn field_kinds(&self, census: &Census) -> Vec<FieldKind> {
        let fields = census.fields;
        let kinds = [
            ("tagged", fields.tagged_fields, true),
            ("embedder", fields.embedder_fields, false),
            ("in-object smi", fields.inobject_smi_fields, true),
            ("unboxed double", fields.unboxed_double_fields, false),
            ("boxed double", fields.boxed_double_fields, false),
            ("string data", fields.string_data, false),
        ];
        let raw = fields.other_raw_fields.unwrap_or(0);
        let others = kinds
            .iter()
            .filter_map(|kind| kind.1)
            .fold(0, u64::saturating_add);
        let misfit = |raw: u64| others.saturating_add(raw).abs_diff(self.heap_bytes(census));
        let is_compressed = census.is_complete && misfit(raw / 2) < misfit(raw);
        let raw = (
            "other raw",
            fields
                .other_raw_fields
                .map(|raw| if is_compressed { raw / 2 } else { raw }),
            false,
        );
        let present = kinds
            .into_iter()
            .chain([raw])
            .filter_map(|(name, bytes, halves)| {
                let saving = if halves { bytes? / 2 } else { 0 };
                Some(FieldKind {
                    name,
                    bytes: bytes?,
                    compression_saves: (!is_compressed).then_some(saving),
                })
            });
        present.collect()
    }

    /// The types whose live bytes rose at most collections and ended clearly higher, with their first and last size.
    pub fn growing(&self, isolate: &Isolate) -> Vec<(TypeId, u64, u64)> {
        const FEWEST_COLLECTIONS: usize = 3;
        /// Long runs are judged in this many stretches, each by its least size, so that churn is not taken for growth.
        const STRETCHES: usize = 8;
        const LEAST_GROWTH_BYTES: u64 = 16 << 10;
        let sets: Vec<_> = isolate
            .collections
            .iter()
            .filter_map(|collection| collection.complete(Liveness::Live))
            .collect();
        let Some(last) = sets.last().filter(|_| sets.len() >= FEWEST_COLLECTIONS) else {
            return Vec::new();
        };
        let growth = self.with_role(last, Role::Heap).filter_map(|stats| {
            let size = |census: &&Census| census.get(stats.id).map_or(0, |stats| stats.bytes);
            let floors = sets
                .chunks(sets.len().div_ceil(STRETCHES))
                .filter_map(|stretch| stretch.iter().map(size).min());
            let floors: Vec<_> = floors.collect();
            let rises = floors.windows(2).filter(|pair| pair[1] > pair[0]).count();
            let first = size(&sets[0]);
            let keeps_rising =
                rises * 4 >= (floors.len() - 1) * 3 && floors.last() == floors.iter().max();
            (keeps_rising && stats.bytes >= first + LEAST_GROWTH_BYTES).then_some((
                stats.id,
                first,
                stats.bytes,
            ))
        });
        let mut growth: Vec<_> = growth.collect();
        growth.sort_by_key(|&(_, first, last)| std::cmp::Reverse(last - first));
        growth
    }
}
