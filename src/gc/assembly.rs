//! From census records, which may be torn, lost or interleaved, to isolates and their collections.

use std::cmp::Reverse;

use super::census_lines::{Body, CensusRecord, TypeRecord};
use super::completeness::{CollectionProgress, CompletenessCheck, SetProgress};
use super::{Census, Collection, GcStats, InstanceType, Isolate, Liveness, TypeId, TypeStats};
use crate::base::{HashMap, Id, IdVec, Strings};

/// V8 has about 400 types. The limit bounds what a damaged file can cost.
const MOST_TYPES: usize = 4096;

#[derive(Clone, Default)]
pub struct Assembly {
    type_names: Strings,
    types: IdVec<TypeId, InstanceType>,
    /// Each has at least one collection.
    isolates: Vec<Isolate>,
    /// The latest isolate at each address.
    by_address: HashMap<Vec<u8>, usize>,
    /// Until the file is finished: for each isolate, one entry for each of its collections.
    progress: Vec<Vec<CollectionProgress>>,
}

impl Assembly {
    /// False if the record does not fit its set. `time_ms` is for V8 5.1, where no record starts a set.
    pub fn add(&mut self, record: CensusRecord, time_ms: Option<f64>) -> bool {
        let type_id = match &record.body {
            Body::Type(stats) => self.type_named(stats.name),
            _ => None,
        };
        let (collection, progress) = self.collection_for(&record, time_ms);
        let (census, progress) = match record.liveness {
            Liveness::Live => (collection.live.get_or_insert_default(), &mut progress.live),
            Liveness::Dead => (collection.dead.get_or_insert_default(), &mut progress.dead),
        };
        match record.body {
            Body::Start { time_ms } => collection.time_ms = collection.time_ms.or(Some(time_ms)),
            Body::FieldSizes(fields) => census.fields = fields,
            Body::BucketSizes(sizes) => census.bucket_sizes = sizes,
            Body::Type(stats) => {
                let Some(id) = type_id else {
                    return false;
                };
                return add_type(census, progress, id, stats);
            }
        }
        true
    }

    /// The latest collection of the record's isolate, or a new one if the record has another id.
    #[inline]
    fn collection_for(
        &mut self,
        record: &CensusRecord,
        time_ms: Option<f64>,
    ) -> (&mut Collection, &mut CollectionProgress) {
        let isolate = self.isolate_for(record, time_ms);
        let collections = &mut self.isolates[isolate].collections;
        let progress = &mut self.progress[isolate];
        if collections.last().is_none_or(|last| last.id != record.id) {
            if let Some(finished) = collections.last_mut() {
                finished.shrink_to_fit();
            }
            collections.push(Collection {
                id: record.id,
                time_ms,
                live: None,
                dead: None,
            });
            progress.push(CollectionProgress::default());
        }
        let latest = collections.len() - 1;
        (&mut collections[latest], &mut progress[latest])
    }

    fn isolate_for(&mut self, record: &CensusRecord, time_ms: Option<f64>) -> usize {
        if let Some(&latest) = self.by_address.get(record.isolate)
            && continues(&self.isolates[latest], record, time_ms)
        {
            return latest;
        }
        self.start_isolate(record.isolate)
    }

    fn start_isolate(&mut self, address: &[u8]) -> usize {
        let index = self.isolates.len();
        self.by_address.insert(address.to_vec(), index);
        self.isolates.push(Isolate {
            name: String::from_utf8_lossy(address).into_owned(),
            collections: Vec::new(),
            peak: 0,
        });
        self.progress.push(Vec::new());
        index
    }

    /// `None` if the name is empty or not UTF-8, or if there are too many types.
    fn type_named(&mut self, name: &[u8]) -> Option<TypeId> {
        if let Some(known) = self.known_type(name) {
            return Some(known);
        }
        if name.is_empty() || self.types.len() >= MOST_TYPES {
            return None;
        }
        Some(self.add_type_name(str::from_utf8(name).ok()?))
    }

    /// Type ids follow the interned names, which start after the empty string.
    fn known_type(&self, name: &[u8]) -> Option<TypeId> {
        Some(TypeId::at(
            self.type_names.find(name)?.index().checked_sub(1)?,
        ))
    }

    fn add_type_name(&mut self, name: &str) -> TypeId {
        self.type_names.intern(name);
        self.types.push(InstanceType::named(name))
    }

    /// Both must be finished files. The other's isolates are other processes, whatever their address.
    pub fn append(&mut self, mut other: Self) {
        let mut own_ids = IdVec::<TypeId, TypeId>::default();
        for foreign in other.types.iter() {
            let known = self.known_type(foreign.name.as_bytes());
            own_ids.push(known.unwrap_or_else(|| self.add_type_name(&foreign.name)));
        }
        let collections = other
            .isolates
            .iter_mut()
            .flat_map(|isolate| &mut isolate.collections);
        for census in collections.flat_map(sets_of) {
            for stats in &mut census.types {
                stats.id = own_ids[stats.id];
            }
            census.types.sort_by_cached_key(|stats| stats.id);
        }
        self.isolates.append(&mut other.isolates);
    }

    /// Marks which of the file's sets are complete, and returns how many are not.
    pub fn finish_file(&mut self, is_traced: bool) -> u64 {
        let progress = std::mem::take(&mut self.progress);
        let check = CompletenessCheck::new(&progress, is_traced);
        let mut incomplete = 0;
        for (isolate, progress) in self.isolates.iter_mut().zip(&progress) {
            check.mark_sets(isolate, progress);
            for census in isolate.collections.iter_mut().flat_map(sets_of) {
                census.types.shrink_to_fit();
                if !census.is_complete {
                    incomplete += 1;
                }
            }
        }
        incomplete
    }

    pub fn addresses(&self) -> Vec<String> {
        self.isolates
            .iter()
            .map(|isolate| isolate.name.clone())
            .collect()
    }

    pub fn collections(&self) -> usize {
        self.isolates
            .iter()
            .map(|isolate| isolate.collections.len())
            .sum()
    }

    /// For one to which every file has been appended.
    pub fn finish(self) -> GcStats {
        let mut stats = GcStats {
            types: self.types,
            ..GcStats::default()
        };
        let mut isolates = self.isolates;
        let mut uses_of_address = HashMap::<String, usize>::new();
        for isolate in &mut isolates {
            let uses = uses_of_address.entry_ref(&isolate.name).or_default();
            *uses += 1;
            if *uses > 1 {
                isolate.name += &format!("#{uses}");
            }
            isolate.peak = peak_of(&stats, isolate);
        }
        isolates.sort_by_cached_key(|isolate| {
            Reverse(peak_rank(&stats, &isolate.collections[isolate.peak]))
        });
        stats.isolates = isolates;
        stats
    }
}

/// A live set whose id does not rise, or whose time falls, is from a new isolate at a reused address.
fn continues(isolate: &Isolate, record: &CensusRecord, time_ms: Option<f64>) -> bool {
    let Some(last) = isolate.collections.last() else {
        return false;
    };
    let is_earlier = |time: f64| last.time_ms.is_some_and(|previous| time < previous);
    match record.body {
        Body::Start { time_ms } if record.liveness == Liveness::Live => {
            record.id > last.id && !is_earlier(time_ms)
        }
        _ => record.id >= last.id && !time_ms.is_some_and(is_earlier),
    }
}

/// False if the record does not fit the set.
fn add_type(
    census: &mut Census,
    progress: &mut SetProgress,
    id: TypeId,
    record: TypeRecord,
) -> bool {
    if let Some(buckets) = record.buckets
        && !census.bucket_sizes.is_empty()
        && buckets != census.bucket_sizes.len()
    {
        return false;
    }
    if !progress.listing.insert(id) {
        progress.is_mixed = true;
        return false;
    }
    progress.has_histograms = record.buckets.is_some();
    if record.count > 0 || record.bytes > 0 {
        census.types.push(TypeStats {
            id,
            count: record.count,
            bytes: record.bytes,
            over_allocated: record.over_allocated,
            histogram: without_trailing_zeros(&record.histogram).into(),
        });
    }
    true
}

fn without_trailing_zeros(histogram: &[u32]) -> &[u32] {
    match histogram.iter().rposition(|&objects| objects > 0) {
        Some(last) => &histogram[..=last],
        None => &[],
    }
}

fn sets_of(collection: &mut Collection) -> impl Iterator<Item = &mut Census> {
    collection.live.iter_mut().chain(&mut collection.dead)
}

/// The index of the first collection with the highest rank.
fn peak_of(stats: &GcStats, isolate: &Isolate) -> usize {
    (0..isolate.collections.len())
        .min_by_key(|&index| Reverse(peak_rank(stats, &isolate.collections[index])))
        .unwrap_or(0)
}

/// Fields compare in this order, so a complete live set outranks any incomplete one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PeakRank {
    is_complete: bool,
    live_bytes: u64,
}

fn peak_rank(stats: &GcStats, collection: &Collection) -> Option<PeakRank> {
    let live = collection.live.as_ref()?;
    Some(PeakRank {
        is_complete: live.is_complete,
        live_bytes: stats.heap_bytes(live),
    })
}
