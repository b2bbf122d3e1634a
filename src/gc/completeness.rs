//! Telling whether a set of object statistics lost records.
//!
//! Nothing marks the end of a set. But one build of V8 always lists the same types, empty ones included, so a set that
//! lists fewer than the others has lost some.

use std::cmp::Reverse;

use super::{Isolate, TypeId};
use crate::base::{Id, tally};

/// How many of a file's longest listings each set is compared with. The limit keeps the check linear.
const REFERENCE_LISTINGS: usize = 8;

/// The types that a set lists, one bit for each. The last word is never zero, so equal sets have equal words.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Listing(Vec<u64>);

impl Listing {
    /// False if the type was listed already.
    #[inline]
    pub fn insert(&mut self, id: TypeId) -> bool {
        let word = id.index() / 64;
        let bit = 1 << (id.index() % 64);
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        let is_new = self.0[word] & bit == 0;
        self.0[word] |= bit;
        is_new
    }

    fn type_count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    fn is_proper_subset_of(&self, other: &Self) -> bool {
        if self == other || self.0.len() > other.0.len() {
            return false;
        }
        let mut words = self.0.iter().zip(&other.0);
        words.all(|(part, whole)| part & !whole == 0)
    }
}

/// What has been read of one live or dead set.
#[derive(Clone, Default)]
pub struct SetProgress {
    pub listing: Listing,
    /// A type came twice: another isolate's records have been mixed in.
    pub is_mixed: bool,
    pub has_histograms: bool,
}

#[derive(Clone, Default)]
pub struct CollectionProgress {
    pub live: SetProgress,
    pub dead: SetProgress,
}

impl CollectionProgress {
    fn listings(&self) -> [&Listing; 2] {
        [&self.live.listing, &self.dead.listing]
    }
}

/// What the sets of one file are measured against.
pub struct CompletenessCheck<'a> {
    references: Vec<&'a Listing>,
    /// The file has only one set, and is not a trace.
    is_lone_printed_set: bool,
}

impl<'a> CompletenessCheck<'a> {
    /// `isolates` holds the collections of each isolate in the file.
    pub fn new(isolates: &'a [Vec<CollectionProgress>], is_traced: bool) -> Self {
        let collections = isolates.iter().flatten();
        let listings = collections.flat_map(CollectionProgress::listings);
        let sets = listings
            .clone()
            .filter(|listing| listing.type_count() > 0)
            .count();

        let mut distinct = tally(listings);
        distinct.sort_by_cached_key(|&(listing, uses)| Reverse((listing.type_count(), uses)));
        distinct.truncate(REFERENCE_LISTINGS);
        Self {
            references: distinct.into_iter().map(|(listing, _)| listing).collect(),
            is_lone_printed_set: sets == 1 && !is_traced,
        }
    }

    /// Sets `is_complete` on each census of the isolate.
    pub fn mark_sets(&self, isolate: &mut Isolate, progress: &[CollectionProgress]) {
        let listings = progress.iter().flat_map(CollectionProgress::listings);
        let most_types = listings.map(Listing::type_count).max().unwrap_or(0);
        for (collection, progress) in isolate.collections.iter_mut().zip(progress) {
            if let Some(live) = &mut collection.live {
                live.is_complete = self.is_complete(&progress.live, most_types);
            }
            if let Some(dead) = &mut collection.dead {
                dead.is_complete = self.is_complete(&progress.dead, most_types);
            }
        }
    }

    /// `most_types` is the most that any set of the same isolate lists.
    fn is_complete(&self, set: &SetProgress, most_types: u32) -> bool {
        let type_count = set.listing.type_count();
        let is_short = type_count == 0 || type_count < most_types;
        let is_part_of_another = self
            .references
            .iter()
            .any(|reference| set.listing.is_proper_subset_of(reference));
        // The versions that print histograms always print a dead set after the live one.
        let was_cut = self.is_lone_printed_set && set.has_histograms;
        !(is_short || is_part_of_another || was_cut || set.is_mixed)
    }
}
