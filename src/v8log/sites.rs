//! Inline caches: the sites, and the misses logged at each.

use std::sync::OnceLock;

use super::{FrameId, Log, MapId};
use crate::base::{Buckets, HashSet, Id, IdVec, Sym, define_id};

define_id! {
    /// A distinct script, line, column and kind of inline cache.
    SiteId
}

/// In order of how much an access costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum IcState {
    NoFeedback,
    Uninitialized,
    Premonomorphic,
    Monomorphic,
    RecomputeHandler,
    Polymorphic,
    Homomorphic,
    MegaDom,
    Generic,
    Megamorphic,
}

impl IcState {
    pub(super) fn from_letter(letter: u8) -> Option<Self> {
        Some(match letter {
            b'X' => Self::NoFeedback,
            b'0' => Self::Uninitialized,
            b'.' => Self::Premonomorphic,
            b'1' => Self::Monomorphic,
            b'^' => Self::RecomputeHandler,
            b'P' => Self::Polymorphic,
            b'H' => Self::Homomorphic,
            b'D' => Self::MegaDom,
            b'G' => Self::Generic,
            b'N' => Self::Megamorphic,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::NoFeedback => "no_feedback",
            Self::Uninitialized => "uninitialized",
            Self::Premonomorphic => "premonomorphic",
            Self::Monomorphic => "monomorphic",
            Self::RecomputeHandler => "recompute_handler",
            Self::Polymorphic => "polymorphic",
            Self::Homomorphic => "homomorphic",
            Self::MegaDom => "megadom",
            Self::Generic => "generic",
            Self::Megamorphic => "megamorphic",
        }
    }

    pub fn is_mixed(self) -> bool {
        matches!(self, Self::Polymorphic | Self::Homomorphic) || self.is_megamorphic()
    }

    pub fn is_megamorphic(self) -> bool {
        matches!(self, Self::Generic | Self::Megamorphic)
    }
}

/// One IC record. It is a miss, not an execution, so counts say nothing about heat.
#[derive(Clone, Copy)]
pub struct Miss {
    /// Up to V8 8.4, the time of the latest record that has one.
    pub time: u64,
    pub site: SiteId,
    pub map: Option<MapId>,
    pub key: Sym,
    pub old_state: IcState,
    pub new_state: IcState,
}

impl Miss {
    /// False in cold code, which has no feedback vector yet.
    pub fn has_feedback(&self) -> bool {
        self.new_state != IcState::NoFeedback
    }
}

#[derive(Clone, Copy)]
pub struct Site {
    pub frame: FrameId,
    pub kind: IcKind,
    /// The kind as V8 spells it, such as `LoadIC`.
    pub kind_name: Sym,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IcKind {
    Load,
    KeyedLoad,
    LoadGlobal,
    Store,
    KeyedStore,
    StoreGlobal,
    StoreInArrayLiteral,
    Other,
}

impl IcKind {
    pub(super) fn named(record: &str) -> Self {
        match record {
            "LoadIC" => Self::Load,
            "KeyedLoadIC" => Self::KeyedLoad,
            "LoadGlobalIC" => Self::LoadGlobal,
            "StoreIC" => Self::Store,
            "KeyedStoreIC" => Self::KeyedStore,
            "StoreGlobalIC" => Self::StoreGlobal,
            "StoreInArrayLiteralIC" => Self::StoreInArrayLiteral,
            _ => Self::Other,
        }
    }

    /// The kind of site that a built-in such as `KeyedLoadIC_Megamorphic` works for.
    pub(super) fn served_by(builtin: &str) -> Option<Self> {
        let (access, _) = builtin.split_once("IC")?;
        match access {
            "Load" => Some(Self::Load),
            "KeyedLoad" | "KeyedHas" | "EnumeratedKeyedLoad" => Some(Self::KeyedLoad),
            "Store" | "DefineNamedOwn" => Some(Self::Store),
            "KeyedStore" | "DefineKeyedOwn" => Some(Self::KeyedStore),
            _ => None,
        }
    }

    pub fn is_load(self) -> bool {
        matches!(self, Self::Load | Self::KeyedLoad | Self::LoadGlobal)
    }

    pub fn is_store(self) -> bool {
        !self.is_load() && self != Self::Other
    }

    pub fn is_keyed(self) -> bool {
        matches!(self, Self::KeyedLoad | Self::KeyedStore)
    }
}

/// Invariant: every site has at least one miss.
#[derive(Default)]
pub struct Sites {
    sites: IdVec<SiteId, Site>,
    /// In file order.
    pub misses: Vec<Miss>,
    by_site: OnceLock<Buckets<u32>>,
    by_map: OnceLock<Buckets<SiteId>>,
    worst_states: OnceLock<IdVec<SiteId, IcState>>,
}

impl Sites {
    pub(super) fn new(sites: IdVec<SiteId, Site>, misses: Vec<Miss>) -> Self {
        Self {
            sites,
            misses,
            ..Self::default()
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = SiteId> + use<> {
        self.sites.ids()
    }

    /// The sites that reached a polymorphic or megamorphic state.
    pub fn mixed(&self) -> impl Iterator<Item = SiteId> {
        self.ids().filter(|&site| self.worst_state(site).is_mixed())
    }

    /// The site's places in `misses`.
    pub fn miss_indices(&self, site: SiteId) -> &[u32] {
        let pairs = (0..)
            .zip(&self.misses)
            .map(|(index, miss)| (miss.site.index(), index));
        self.by_site
            .get_or_init(|| Buckets::new(self.sites.len(), pairs))
            .get(site.index())
    }

    pub fn misses_at(&self, site: SiteId) -> impl DoubleEndedIterator<Item = &Miss> + Clone {
        self.miss_indices(site)
            .iter()
            .map(|&index| &self.misses[index as usize])
    }

    /// The misses that a feedback vector recorded, so not those of cold code.
    pub fn feedback_at(&self, site: SiteId) -> impl DoubleEndedIterator<Item = &Miss> + Clone {
        self.misses_at(site).filter(|miss| miss.has_feedback())
    }

    /// The distinct maps in the site's feedback, in order of first sight.
    pub fn maps_at(&self, site: SiteId) -> impl Iterator<Item = MapId> {
        let mut seen = HashSet::new();
        self.feedback_at(site)
            .filter_map(|miss| miss.map)
            .filter(move |&map| seen.insert(map))
    }

    pub fn worst_state(&self, site: SiteId) -> IcState {
        let worst_states = self.worst_states.get_or_init(|| {
            let mut worst = IdVec::filled(IcState::NoFeedback, self.sites.len());
            for miss in &self.misses {
                worst[miss.site] = miss.new_state.max(worst[miss.site]);
            }
            worst
        });
        worst_states[site]
    }

    /// A stable sort, worst state first.
    pub fn sort_by_state(&self, sites: &mut [SiteId]) {
        sites.sort_by_cached_key(|&site| std::cmp::Reverse(self.worst_state(site)));
    }
}

impl Log {
    /// This log's site at the same place as a site of another.
    pub fn same_site(&self, other: &Log, site: SiteId) -> Option<SiteId> {
        let location = &other.frame_of_site(site).logged;
        let kind = other.sites[site].kind;
        self.sites.ids().find(|&own| {
            self.sites[own].kind == kind && self.frame_of_site(own).logged == *location
        })
    }

    /// The sites whose feedback holds the map.
    pub fn sites_that_saw(&self, map: MapId) -> Vec<SiteId> {
        let by_map = self.sites.by_map.get_or_init(|| {
            let feedback = self.sites.misses.iter().filter(|miss| miss.has_feedback());
            let sightings = feedback.filter_map(|miss| Some((miss.map?.index(), miss.site)));
            Buckets::new(self.maps.len(), sightings)
        });
        let mut sites = by_map.get(map.index()).to_vec();
        sites.sort_unstable();
        sites.dedup();
        sites
    }
}

impl std::ops::Index<SiteId> for Sites {
    type Output = Site;

    fn index(&self, site: SiteId) -> &Site {
        &self.sites[site]
    }
}
