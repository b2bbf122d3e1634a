//! From census records, which may be torn, lost or interleaved, to isolates and their collections.

use super::census_lines::{Body, Record, TypeRecord};
use super::{Census, Collection, GcStats, InstanceType, Isolate, Liveness, TypeId, TypeStats};
use crate::base::{HashMap, Id, IdVec, Strings, tally};

/// V8 has about 400 types. The limit bounds what a damaged file can cost.
const MOST_TYPES: usize = 4096;
/// How many of a file's longest type lists the other sets are compared with.
const REFERENCE_LISTINGS: usize = 8;

/// The types that a set lists, empty ones included, as bits.
type Listing = Vec<u64>;

#[derive(Default)]
pub struct Assembly {
    names: Strings,
    types: IdVec<TypeId, InstanceType>,
    isolates: Vec<Isolate>,
    /// For each address, its latest isolate and how many have had it.
    addresses: HashMap<Vec<u8>, (usize, usize)>,
    /// The first isolate of the file being read. Earlier ones are other processes, whatever their address.
    first_of_file: usize,
    /// For each isolate of this file and each of its collections, the live and the dead set's progress.
    pending: Vec<Vec<[Pending; 2]>>,
}

#[derive(Default)]
struct Pending {
    listing: Listing,
    /// A type came twice: another isolate's records have been mixed in.
    is_mixed: bool,
    has_histograms: bool,
}

impl Assembly {
    /// False if the record does not fit its set. `time_ms` is for V8 5.1, where no record starts a set.
    pub fn add(&mut self, record: Record, time_ms: Option<f64>) -> bool {
        let type_id = match &record.body {
            Body::Type(stats) => self.type_named(stats.name),
            _ => None,
        };
        let isolate = self.isolate_for(&record, time_ms);
        let (collections, pending) = (
            &mut self.isolates[isolate].collections,
            &mut self.pending[isolate - self.first_of_file],
        );
        if collections.last().is_none_or(|last| last.id != record.id) {
            collections.push(Collection {
                id: record.id,
                time_ms,
                live: None,
                dead: None,
            });
            pending.push(Default::default());
        }
        let (Some(collection), Some([live, dead])) = (collections.last_mut(), pending.last_mut())
        else {
            return false;
        };
        let (census, pending) = match record.liveness {
            Liveness::Live => (collection.live.get_or_insert_default(), live),
            Liveness::Dead => (collection.dead.get_or_insert_default(), dead),
        };
        match record.body {
            Body::Start { time_ms } => _ = collection.time_ms.get_or_insert(time_ms),
            Body::Fields(fields) => census.fields = fields,
            Body::BucketSizes(sizes) => census.bucket_sizes = sizes,
            Body::Type(stats) => {
                return type_id.is_some_and(|id| add_type(census, pending, id, stats));
            }
        }
        true
    }

    /// A live set whose id does not rise, or whose time falls, is a new isolate at a reused address.
    fn isolate_for(&mut self, record: &Record, time_ms: Option<f64>) -> usize {
        let known = self.addresses.get(record.isolate).copied();
        let continues = |&(index, _): &(usize, usize)| {
            let Some(last) = self.isolates[index]
                .collections
                .last()
                .filter(|_| index >= self.first_of_file)
            else {
                return false;
            };
            let falls = |time: f64| last.time_ms.is_some_and(|previous| time < previous);
            match record.body {
                Body::Start { time_ms } if record.liveness == Liveness::Live => {
                    record.id > last.id && !falls(time_ms)
                }
                _ => record.id >= last.id && !time_ms.is_some_and(falls),
            }
        };
        known
            .filter(continues)
            .map(|(index, _)| index)
            .unwrap_or_else(|| {
                let (index, uses) = (self.isolates.len(), known.map_or(1, |(_, uses)| uses + 1));
                let address = String::from_utf8_lossy(record.isolate);
                let name = if uses == 1 {
                    address.into_owned()
                } else {
                    format!("{address}#{uses}")
                };
                self.isolates.push(Isolate {
                    name,
                    collections: Vec::new(),
                    peak: 0,
                });
                self.pending.push(Vec::new());
                self.addresses
                    .insert(record.isolate.to_vec(), (index, uses));
                index
            })
    }

    /// Type ids follow the interned names, which start after the empty string.
    fn type_named(&mut self, name: &[u8]) -> Option<TypeId> {
        if let Some(known) = self.names.find(name) {
            return Some(TypeId::at(known.index().checked_sub(1)?));
        }
        let name = str::from_utf8(name)
            .ok()
            .filter(|_| self.types.len() < MOST_TYPES)?;
        self.names.intern(name);
        Some(self.types.push(InstanceType::named(name)))
    }

    /// Judges which of the file's sets are complete, and returns how many are not. Nothing marks the end of a set, but
    /// a build always lists the same types.
    pub fn finish_file(&mut self, is_traced: bool) -> u64 {
        let pending = std::mem::take(&mut self.pending);
        let size = |listing: &Listing| listing.iter().map(|word| word.count_ones()).sum::<u32>();
        let mut references = tally(pending.iter().flatten().flatten().map(|set| &set.listing));
        references.sort_by_key(|&(listing, uses)| std::cmp::Reverse((size(listing), uses)));
        references.truncate(REFERENCE_LISTINGS);
        let is_alone = pending
            .iter()
            .flatten()
            .flatten()
            .filter(|set| !set.listing.is_empty())
            .count()
            == 1;
        let mut incomplete = 0;
        for (isolate, pending) in self.isolates[self.first_of_file..].iter_mut().zip(&pending) {
            let longest = pending
                .iter()
                .flatten()
                .map(|set| size(&set.listing))
                .max()
                .unwrap_or(0);
            let sets = isolate
                .collections
                .iter_mut()
                .flat_map(|collection| [&mut collection.live, &mut collection.dead]);
            for (census, set) in sets
                .zip(pending.iter().flatten())
                .filter_map(|(census, set)| Some((census.as_mut()?, set)))
            {
                let lacks_types = size(&set.listing) < longest.max(1)
                    || references
                        .iter()
                        .any(|(other, _)| is_proper_subset(&set.listing, other));
                // In the line form a dead set always follows, so a lone set was cut.
                census.is_complete =
                    !(lacks_types || set.is_mixed || is_alone && set.has_histograms && !is_traced);
                census.types.sort_by_key(|stats| stats.id);
                census.types.shrink_to_fit();
                incomplete += u64::from(!census.is_complete);
            }
        }
        self.first_of_file = self.isolates.len();
        incomplete
    }

    pub fn collections(&self) -> usize {
        self.isolates
            .iter()
            .map(|isolate| isolate.collections.len())
            .sum()
    }

    pub fn finish(self) -> GcStats {
        let mut stats = GcStats {
            types: self.types,
            ..GcStats::default()
        };
        let height = |stats: &GcStats, collection: &Collection| {
            collection
                .live
                .as_ref()
                .map(|census| (census.is_complete, stats.heap_bytes(census)))
        };
        let mut isolates = self.isolates;
        for isolate in &mut isolates {
            let highest = isolate
                .collections
                .iter()
                .enumerate()
                .rev()
                .max_by_key(|(_, collection)| height(&stats, collection));
            isolate.peak = highest.map_or(0, |(index, _)| index);
        }
        isolates.sort_by_cached_key(|isolate| {
            std::cmp::Reverse(height(&stats, &isolate.collections[isolate.peak]))
        });
        stats.isolates = isolates;
        stats
    }
}

fn add_type(census: &mut Census, pending: &mut Pending, id: TypeId, record: TypeRecord) -> bool {
    if record.buckets.is_some_and(|buckets| {
        !census.bucket_sizes.is_empty() && buckets != census.bucket_sizes.len()
    }) {
        return false;
    }
    let (word, bit) = (id.index() / 64, 1 << (id.index() % 64));
    pending
        .listing
        .resize(pending.listing.len().max(word + 1), 0);
    if pending.listing[word] & bit != 0 {
        pending.is_mixed = true;
        return false;
    }
    pending.listing[word] |= bit;
    pending.has_histograms = record.buckets.is_some();
    let TypeRecord {
        count,
        bytes,
        over_allocated,
        histogram,
        ..
    } = record;
    if count > 0 || bytes > 0 {
        let used = histogram
            .iter()
            .rposition(|&objects| objects > 0)
            .map_or(0, |last| last + 1);
        census.types.push(TypeStats {
            id,
            count,
            bytes,
            over_allocated,
            histogram: histogram[..used].into(),
        });
    }
    true
}

fn is_proper_subset(part: &Listing, whole: &Listing) -> bool {
    part != whole
        && part.len() <= whole.len()
        && part
            .iter()
            .zip(whole)
            .all(|(part, whole)| part & !whole == 0)
}
