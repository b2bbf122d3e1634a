//! What the rules share: which frames can be blamed, and what is worked out once for all of them.

mod data_keys;
pub mod keyed_stores;
pub mod mixed_site;
pub mod shape;
pub mod start_up;
pub mod stub_cache;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use self::data_keys::uses_object_as_map;
use self::keyed_stores::KeyedStores;
use self::mixed_site::MixedSite;
use self::shape::Shape;
use self::start_up::StartUp;
use self::stub_cache::StubCache;
use super::{ShapeCause, ShapeProblem};
use crate::base::{HashMap, HashSet, IdVec, Owned, Sym, group_in_order};
use crate::findings::{Blame, Cause, Finding, LineRole};
use crate::profile::FunctionId;
use crate::source::{Location, Origin};
use crate::v8log::{Frame, FrameId, Log, MapDetails, MapId, SiteId};

/// Each part is worked out when first asked for, so the rules can run in any order.
///
/// Two frames are at the same place if their logged locations are equal, whatever their functions and tiers.
#[derive(Default)]
pub struct Survey {
    log: Arc<Log>,
    mixed_sites: OnceCell<Vec<MixedSite>>,
    sites_by_place: OnceCell<HashMap<Location, Vec<SiteId>>>,
    keyed_stores: OnceCell<KeyedStores>,
    map_store_places: OnceCell<HashSet<Location>>,
    maps_by_spelled_name: OnceCell<HashMap<Sym, Vec<MapId>>>,
    replaced_maps: OnceCell<HashMap<MapId, MapId>>,
    stub_cache: OnceCell<StubCache>,
    start_up: OnceCell<StartUp>,
    shapes: RefCell<HashMap<MapId, Option<Rc<Shape>>>>,
    details: RefCell<HashMap<MapId, Rc<MapDetails>>>,
    failure: RefCell<Option<anyhow::Error>>,
}

impl Survey {
    pub fn new(log: &Arc<Log>) -> Self {
        Self {
            log: log.clone(),
            ..Self::default()
        }
    }

    pub fn log(&self) -> &Log {
        &self.log
    }

    pub fn mixed_sites(&self) -> &[MixedSite] {
        self.mixed_sites.get_or_init(|| MixedSite::all(self))
    }

    pub fn keyed_stores(&self) -> &KeyedStores {
        self.keyed_stores.get_or_init(|| KeyedStores::of(self))
    }

    pub fn stub_cache(&self) -> &StubCache {
        self.stub_cache.get_or_init(|| StubCache::of(self))
    }

    pub fn start_up(&self) -> &StartUp {
        self.start_up.get_or_init(|| StartUp::of(&self.log))
    }

    pub fn shape(&self, map: MapId) -> Option<Rc<Shape>> {
        self.shapes
            .borrow_mut()
            .entry(map)
            .or_insert_with(|| Shape::of(self, map).map(Rc::new))
            .clone()
    }

    /// Fails if any details could not be read, since the findings would then be wrong.
    pub fn finish(self) -> Result<()> {
        self.failure.into_inner().map_or(Ok(()), Err)
    }

    /// Empty if the log has none.
    pub fn details(&self, map: MapId) -> Rc<MapDetails> {
        let read = || Rc::new(self.checked(self.log.details(map)).unwrap_or_default());
        self.details
            .borrow_mut()
            .entry(map)
            .or_insert_with(read)
            .clone()
    }

    /// Keeps a failure for `finish`, so that the rules need not pass errors along.
    pub fn checked<T>(&self, read: Result<Option<T>>) -> Option<T> {
        read.unwrap_or_else(|error| {
            self.failure.replace(Some(error));
            None
        })
    }

    pub fn is_prototype(&self, map: Option<MapId>) -> bool {
        map.is_some_and(|map| self.details(map).is_prototype())
    }

    /// The frame, if it has a true line in a script that is not the runtime's.
    pub fn blame(&self, frame: FrameId) -> Option<&Frame> {
        let frame = &self.log.frames[frame];
        let has_line = frame.logged.is_known() && !frame.has_lost_its_line(&self.log.functions);
        (has_line && frame.origin() != Origin::Runtime).then_some(frame)
    }

    pub fn blame_for_map(&self, map: MapId) -> Option<&Frame> {
        self.blame(self.log.maps.edge(map)?.frame)
    }

    pub fn blame_for_site(&self, site: SiteId) -> Option<&Frame> {
        self.blame(self.log.sites[site].frame)
    }

    /// The function's first line, if that can be blamed.
    pub fn blame_for_function(&self, function: FunctionId) -> Option<Frame> {
        let start = &self.log.functions[function].start;
        let is_blameable = start.is_known() && start.origin() != Origin::Runtime;
        is_blameable.then(|| Frame {
            function: Some(function),
            tier: None,
            logged: start.clone(),
        })
    }

    /// The deprecated map that this one goes back to, or else itself. A replacement's edge has the frame of the store
    /// that widened a field, not of the one that added the property.
    pub fn first_version_of(&self, mut map: MapId) -> MapId {
        let replaced = self.replaced_maps.get_or_init(|| replaced_maps(&self.log));
        while let Some(&older) = replaced.get(&map) {
            map = older;
        }
        map
    }

    pub fn maker_of(&self, map: MapId) -> Option<FunctionId> {
        self.log.frame_of_map(map)?.function
    }

    /// Whether a store there uses an object as a map.
    pub fn is_map_store(&self, frame: &Frame) -> bool {
        let places = self.map_store_places.get_or_init(|| {
            let stores = self.keyed_stores().iter();
            stores
                .filter(|store| uses_object_as_map(self, store))
                .map(|store| store.frame.logged.clone())
                .collect()
        });
        places.contains(&frame.logged)
    }

    /// Whether a store there is a copy loop or stores data, so that no one property is its doing.
    pub fn stores_several_keys(&self, frame: &Frame) -> bool {
        self.keyed_stores()
            .at(frame)
            .is_some_and(|store| store.has_several_keys)
    }

    /// The maps by which a literal or an ordinary store added the name, oldest first.
    pub fn maps_spelling_out(&self, name: Sym) -> &[MapId] {
        let by_name = self.maps_by_spelled_name.get_or_init(|| {
            let forest = &self.log.maps;
            let spells_out_names: IdVec<FrameId, _> = self
                .log
                .frames
                .ids()
                .map(|id| {
                    self.blame(id)
                        .is_some_and(|frame| !self.stores_several_keys(frame))
                })
                .collect();
            let spelled = forest
                .ids()
                .filter(|&map| {
                    forest
                        .edge(map)
                        .is_some_and(|edge| spells_out_names[edge.frame])
                })
                .filter_map(|map| Some((forest.added_property(map)?, map)));
            group_in_order(spelled).into_iter().collect()
        });
        by_name.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn sites_at(&self, frame: &Frame) -> &[SiteId] {
        let by_place = self.sites_by_place.get_or_init(|| {
            let sites = self.log.sites.ids();
            let placed =
                sites.filter_map(|site| Some((self.blame_for_site(site)?.logged.clone(), site)));
            group_in_order(placed).into_iter().collect()
        });
        by_place.get(&frame.logged).map_or(&[], Vec::as_slice)
    }

    /// False for V8's own markers, such as those of `Object.freeze` and of elements kinds.
    pub fn is_property(&self, name: Sym) -> bool {
        let name = &self.log.strings[name];
        let is_private_symbol = name.starts_with("symbol(hash");
        let is_marker_symbol = name.starts_with("symbol(") && name.contains("_symbol\"");
        !name.is_empty() && !is_private_symbol && !is_marker_symbol
    }

    pub fn is_megamorphic(&self, site: SiteId) -> bool {
        self.log.sites.worst_state(site).is_megamorphic()
    }

    pub fn finding(&self, found: RuleMatch) -> Finding {
        let log = &self.log;
        let megamorphic = found
            .sites
            .iter()
            .filter(|&&site| self.is_megamorphic(site));
        let cause = ShapeCause {
            problem: found.problem,
            sites: found
                .sites
                .iter()
                .map(|&site| Owned::new(log, site))
                .collect(),
            megamorphic_sites: megamorphic.count(),
            maps: found.maps.iter().map(|&map| Owned::new(log, map)).collect(),
            score: found.score,
            is_start_up: found.is_start_up,
        };
        Finding {
            blame: Blame::at_frame(LineRole::Cause, found.blamed),
            cause: Cause::Shape(cause),
            origin: found.blamed.origin(),
            function: log.function_in(found.blamed).cloned(),
            related: found.related,
        }
    }
}

/// What a rule has found, in the log's own ids.
pub struct RuleMatch<'a> {
    pub problem: ShapeProblem,
    pub blamed: &'a Frame,
    pub related: Vec<Blame>,
    pub sites: &'a [SiteId],
    pub maps: &'a [MapId],
    /// 0 means that the fix would improve nothing, and drops the finding.
    pub score: f64,
    pub is_start_up: bool,
}

/// For each replacement, the older, deprecated map that added the same property.
fn replaced_maps(log: &Log) -> HashMap<MapId, MapId> {
    let mut replaced = HashMap::new();
    for deprecation in &log.deprecations {
        let with_name = |&map: &MapId| Some((log.maps.added_property(map)?, map));
        let old_by_name: HashMap<_, _> = deprecation.maps.iter().filter_map(with_name).collect();
        for (name, replacement) in deprecation.replacements.iter().filter_map(with_name) {
            if let Some(&old) = old_by_name.get(&name)
                && old < replacement
            {
                replaced.insert(replacement, old);
            }
        }
    }
    replaced
}
