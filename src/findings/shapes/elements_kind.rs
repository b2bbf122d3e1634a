//! A function that reads arrays of several elements kinds.

use super::improvement::Improvement;
use super::judge_each;
use super::survey::mixed_site::MixedSite;
use super::survey::{RuleMatch, Survey};
use super::{KindStores, ShapeProblem};
use crate::base::{HashSet, distinct};
use crate::findings::{Blame, Finding, LineRole};
use crate::source::{Basis, Clue};
use crate::v8log::{Frame, IcKind, IcState, MapId};

const FEWEST_KINDS: usize = 3;
const STORES_SHOWN: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ElementsKind {
    PackedSmi,
    HoleySmi,
    PackedDouble,
    HoleyDouble,
    Packed,
    Holey,
}

impl ElementsKind {
    const ALL: [Self; 6] = [
        Self::PackedSmi,
        Self::HoleySmi,
        Self::PackedDouble,
        Self::HoleyDouble,
        Self::Packed,
        Self::Holey,
    ];

    fn of_array(survey: &Survey, map: MapId) -> Option<Self> {
        if survey.log().instance_type(map)? != "JS_ARRAY_TYPE" {
            return None;
        }
        let details = survey.details(map);
        let name = details.elements_kind.as_ref()?.strip_suffix("_ELEMENTS")?;
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::PackedSmi => "PACKED_SMI",
            Self::HoleySmi => "HOLEY_SMI",
            Self::PackedDouble => "PACKED_DOUBLE",
            Self::HoleyDouble => "HOLEY_DOUBLE",
            Self::Packed => "PACKED",
            Self::Holey => "HOLEY",
        }
    }
}

/// An IC record that saw an array.
struct ArrayMiss {
    /// Its place among all IC records.
    order: u32,
    map: MapId,
    kind: ElementsKind,
}

/// A site, and its first record for each kind of array.
struct ArraySite<'a> {
    site: &'a MixedSite,
    firsts: Vec<ArrayMiss>,
}

/// A store that changed an array's kind.
struct KindChange<'a> {
    frame: &'a Frame,
    miss: ArrayMiss,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    let changes = kind_changes(survey);
    let sites = survey.mixed_sites().iter().map(|site| ArraySite {
        site,
        firsts: first_of_each_kind(survey, site),
    });
    let with_arrays = sites.filter(|site| !site.firsts.is_empty());
    let by_function = with_arrays.map(|array_site| (array_site.site.frame.function, array_site));
    judge_each(by_function, |_, sites| judge(survey, sites, &changes))
}

fn array_miss(survey: &Survey, order: u32) -> Option<ArrayMiss> {
    let map = survey.log().sites.misses[order as usize].map?;
    Some(ArrayMiss {
        order,
        map,
        kind: ElementsKind::of_array(survey, map)?,
    })
}

fn first_of_each_kind(survey: &Survey, site: &MixedSite) -> Vec<ArrayMiss> {
    let sites = &survey.log().sites;
    let with_feedback = sites
        .miss_indices(site.id)
        .iter()
        .filter(|&&order| sites.misses[order as usize].has_feedback());
    let mut seen = HashSet::new();
    with_feedback
        .filter_map(|&order| array_miss(survey, order))
        .filter(|miss| seen.insert(miss.kind))
        .collect()
}

/// No `map` record shows such a change. Its trace is a store that turns polymorphic on a map that it knew already.
fn kind_changes<'a>(survey: &'a Survey) -> Vec<KindChange<'a>> {
    let sites = &survey.log().sites;
    let mut changes = Vec::new();
    for store in survey
        .mixed_sites()
        .iter()
        .filter(|site| site.kind == IcKind::KeyedStore)
    {
        let mut known_maps = HashSet::new();
        for &order in sites.miss_indices(store.id) {
            let miss = &sites.misses[order as usize];
            let was_known = !known_maps.insert(miss.map);
            let turns_polymorphic =
                miss.old_state == IcState::Monomorphic && miss.new_state == IcState::Polymorphic;
            if was_known
                && turns_polymorphic
                && let Some(miss) = array_miss(survey, order)
            {
                changes.push(KindChange {
                    frame: &store.frame,
                    miss,
                });
            }
        }
    }
    changes
}

fn judge(survey: &Survey, array_sites: &[ArraySite], changes: &[KindChange]) -> Option<Finding> {
    let reads = array_sites
        .iter()
        .filter(|read| read.site.kind == IcKind::KeyedLoad);
    let read = reads.min_by_key(|read| std::cmp::Reverse(read.firsts.len()))?;
    let kinds: Vec<_> = read.firsts.iter().map(|miss| miss.kind).collect();
    if kinds.len() < FEWEST_KINDS {
        return None;
    }
    let reader = &read.site.frame;
    let last_new_kind = read.firsts.last()?.order;
    let mut stores: Vec<_> = changes
        .iter()
        .filter(|change| kinds.contains(&change.miss.kind))
        .collect();
    let is_in_reader = |store: &KindChange| store.frame.function == reader.function;
    stores.sort_by_cached_key(|store| {
        let is_in_other_script = store.frame.logged.script != reader.logged.script;
        (
            !is_in_reader(store),
            is_in_other_script,
            store.miss.order.abs_diff(last_new_kind),
        )
    });
    // All arrays of a realm share their maps, so nothing ties a store elsewhere to the arrays that are read here.
    let (blamed, found_stores) = match stores.first() {
        Some(store) if is_in_reader(store) => (store.frame, KindStores::InReader),
        Some(_) => (reader, KindStores::Elsewhere),
        None => (reader, KindStores::Nowhere),
    };
    let mut related = vec![Blame::at_frame(LineRole::ReadsArrays, reader)];
    for store in stores.iter().take(STORES_SHOWN) {
        let basis = if is_in_reader(store) {
            Basis::Logged
        } else {
            Basis::Inferred(Clue::KindChange)
        };
        let role = LineRole::ChangesKindOf(store.miss.kind);
        related.push(Blame::at_frame(role, store.frame).with_basis(basis));
    }
    let sites: Vec<_> = array_sites
        .iter()
        .map(|array_site| array_site.site.id)
        .collect();
    let maps = distinct(read.firsts.iter().map(|miss| miss.map));
    let improvement = Improvement::of(survey, &sites, |map| {
        ElementsKind::of_array(survey, map).map(|_| kinds[0])
    });
    Some(survey.finding(RuleMatch {
        blamed,
        related,
        sites: &sites,
        maps: &maps,
        score: improvement.score(),
        is_start_up: survey.sites_stop_early(&sites),
        problem: ShapeProblem::ElementsKind {
            reader: survey.log().function_name_in(reader).map(str::to_owned),
            kinds,
            stores: found_stores,
            improvement,
        },
    }))
}
