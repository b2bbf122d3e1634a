//! What a fix would do for a finding's sites, worked out by merging the maps that it would unify.

use std::hash::Hash;

use super::survey::Survey;
use super::survey::stub_cache::MAPS_PER_SITE;
use crate::base::HashSet;
use crate::v8log::{MapId, SiteId};

/// A site that sees more maps turns megamorphic.
pub const CACHE_CAPACITY: usize = 4;
const MEGAMORPHIC_WEIGHT: usize = 3;

/// Numbers of sites, by their state after the fix.
#[derive(Default)]
pub struct Improvement {
    pub monomorphic: usize,
    pub polymorphic: usize,
    pub still_megamorphic: usize,
    /// The sites that are improved, a megamorphic one counting several times.
    weight: usize,
}

/// What a map would be after the fix.
#[derive(PartialEq, Eq, Hash)]
enum FixedMap<Layout> {
    Untouched(MapId),
    Merged(Layout),
}

impl Improvement {
    /// `layout_after_fix` is equal for maps that the fix would unify, and `None` for a map that it leaves alone.
    pub fn of<Layout: Hash + Eq>(
        survey: &Survey,
        sites: &[SiteId],
        layout_after_fix: impl Fn(MapId) -> Option<Layout>,
    ) -> Self {
        let fix = |map| layout_after_fix(map).map_or(FixedMap::Untouched(map), FixedMap::Merged);
        let mut improvement = Self::default();
        for &site in sites {
            let remaining = count_up_to_overflow(maps_reaching(survey, site).map(fix));
            let is_megamorphic = survey.is_megamorphic(site);
            if is_megamorphic && (remaining > CACHE_CAPACITY || has_several_names(survey, site)) {
                improvement.still_megamorphic += 1;
                continue;
            }
            if remaining > 1 {
                improvement.polymorphic += 1;
            } else {
                improvement.monomorphic += 1;
            }
            improvement.weight += weight_of(survey, site);
        }
        improvement
    }

    pub fn score(&self) -> f64 {
        self.weight as f64
    }
}

/// What improving the site adds to a score.
pub fn weight_of(survey: &Survey, site: SiteId) -> usize {
    if survey.is_megamorphic(site) {
        MEGAMORPHIC_WEIGHT
    } else {
        1
    }
}

/// The number of distinct items, counted no further than one more than a cache holds.
fn count_up_to_overflow<T: Hash + Eq>(items: impl Iterator<Item = T>) -> usize {
    let mut seen = HashSet::new();
    for item in items {
        seen.insert(item);
        if seen.len() > CACHE_CAPACITY {
            break;
        }
    }
    seen.len()
}

/// The maps that the site logged, and those that the stub cache probably hid from it.
fn maps_reaching(survey: &Survey, site: SiteId) -> impl Iterator<Item = MapId> {
    let log = survey.log();
    let mut witnesses = vec![site];
    if survey.is_megamorphic(site) {
        witnesses.extend(survey.stub_cache().sites_ahead_of(log, site));
    }
    let maps = witnesses
        .into_iter()
        .flat_map(|witness| log.sites.maps_at(witness).take(MAPS_PER_SITE));
    maps.filter(|&map| !log.maps.is_deprecated(map))
}

/// A keyed site turns megamorphic at its second name, whatever the maps. Indices do not count.
fn has_several_names(survey: &Survey, site: SiteId) -> bool {
    let log = survey.log();
    let keys = log.sites.feedback_at(site).map(|miss| miss.key);
    let mut names = keys.filter(|&key| log.strings[key].parse::<f64>().is_err());
    let first = names.next();
    log.sites[site].kind.is_keyed() && names.any(|name| Some(name) != first)
}
