//! Which megamorphic sites hide maps from each other.
//!
//! Megamorphic sites share one cache for loads and one for stores. So only the first site to meet a name on a map logs
//! a miss, and the others seem to see fewer maps than they do.

use super::Survey;
use crate::base::{HashMap, HashSet, Sym, distinct};
use crate::v8log::{Log, MapId, Miss, SiteId};

/// Bounds the work for a site with endless maps. Its first maps stand for the rest.
pub const MAPS_PER_SITE: usize = 256;

pub struct StubCache {
    first_sites: HashMap<StubCacheEntry, SiteId>,
}

#[derive(PartialEq, Eq, Hash)]
struct StubCacheEntry {
    is_load: bool,
    name: Sym,
    map: MapId,
}

impl StubCacheEntry {
    fn of(log: &Log, miss: &Miss) -> Option<Self> {
        Some(Self {
            is_load: log.sites[miss.site].kind.is_load(),
            name: miss.key,
            map: miss.map?,
        })
    }
}

impl StubCache {
    pub fn of(survey: &Survey) -> Self {
        let log = survey.log();
        let is_named = |site: &SiteId| !log.sites[*site].kind.is_keyed();
        let users: HashSet<_> = log
            .sites
            .ids()
            .filter(|site| is_named(site) && survey.is_megamorphic(*site))
            .collect();
        let mut first_sites = HashMap::new();
        for miss in log
            .sites
            .misses
            .iter()
            .filter(|miss| users.contains(&miss.site))
        {
            if let Some(entry) = StubCacheEntry::of(log, miss) {
                first_sites.entry(entry).or_insert(miss.site);
            }
        }
        Self { first_sites }
    }

    /// The other sites that were first to meet one of this site's maps. They probably handle the same objects.
    pub fn sites_ahead_of(&self, log: &Log, site: SiteId) -> Vec<SiteId> {
        let misses = log.sites.feedback_at(site).take(MAPS_PER_SITE);
        let entries = misses.filter_map(|miss| StubCacheEntry::of(log, miss));
        let first_sites = entries.filter_map(|entry| self.first_sites.get(&entry).copied());
        distinct(first_sites.filter(|&first| first != site))
    }
}
