//! What the rules share: which frames can be blamed, the mixed sites with their shapes, and map details read once.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use super::shape::Shape;
use crate::base::{HashMap, HashSet, Owned, Sym, group_in_order};
use crate::findings::{Finding, FindingKind};
use crate::profile::{Function, FunctionId};
use crate::source::{Location, Origin};
use crate::v8log::{Frame, FrameId, IcKind, Log, MapDetails, MapId, SiteId};

/// Rules compare pairs, so a site's later shapes are left out.
const SHAPES_PER_SITE: usize = 40;
const MEGAMORPHIC_WEIGHT: f64 = 3.0;

/// Two frames are at the same place if their logged locations are equal, whatever their functions and tiers.
pub struct Survey<'a> {
    pub log: &'a Arc<Log>,
    pub mixed: Vec<MixedSite<'a>>,
    sites_by_place: HashMap<&'a Location, Vec<SiteId>>,
    /// The stores that use an object as a map.
    map_stores: HashSet<&'a Location>,
    details: RefCell<HashMap<MapId, Rc<MapDetails>>>,
    failure: RefCell<Option<anyhow::Error>>,
}

/// A site that reached a polymorphic or megamorphic state. That alone is no finding.
pub struct MixedSite<'a> {
    pub id: SiteId,
    pub kind: IcKind,
    pub frame: &'a Frame,
    pub shapes: Vec<Rc<Shape>>,
}

impl<'a> Survey<'a> {
    pub fn new(log: &'a Arc<Log>) -> Self {
        let mut survey = Self {
            log,
            mixed: Vec::new(),
            sites_by_place: HashMap::new(),
            map_stores: HashSet::new(),
            details: RefCell::default(),
            failure: RefCell::default(),
        };
        let placed = log
            .sites
            .ids()
            .filter_map(|site| Some((&survey.blame_for_site(site)?.logged, site)));
        survey.sites_by_place = group_in_order(placed).into_iter().collect();
        survey
    }

    /// Fills `mixed`.
    pub fn study_sites(&mut self, map_stores: HashSet<&'a Location>) {
        self.map_stores = map_stores;
        let sites = &self.log.sites;
        let mut known_shapes = HashMap::new();
        let mut mixed = Vec::new();
        for id in sites.mixed() {
            let Some(frame) = self.blame_for_site(id) else {
                continue;
            };
            let shape_of = |map| {
                known_shapes
                    .entry(map)
                    .or_insert_with(|| Shape::of(self, map).map(Rc::new))
                    .clone()
            };
            let shapes = sites
                .maps_at(id)
                .filter_map(shape_of)
                .take(SHAPES_PER_SITE)
                .collect();
            mixed.push(MixedSite {
                id,
                kind: sites[id].kind,
                frame,
                shapes,
            });
        }
        self.mixed = mixed;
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
    pub fn blame(&self, frame: FrameId) -> Option<&'a Frame> {
        let frame = &self.log.frames[frame];
        let has_line = frame.logged.is_known() && !self.log.has_lost_its_line(frame);
        (has_line && frame.origin() != Origin::Runtime).then_some(frame)
    }

    pub fn blame_for_map(&self, map: MapId) -> Option<&'a Frame> {
        self.blame(self.log.maps.edge(map)?.frame)
    }

    pub fn blame_for_site(&self, site: SiteId) -> Option<&'a Frame> {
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

    pub fn maker_of(&self, map: MapId) -> Option<FunctionId> {
        self.log.frame_of_map(map)?.function
    }

    pub fn is_map_store(&self, frame: &Frame) -> bool {
        self.map_stores.contains(&frame.logged)
    }

    pub fn sites_at(&self, frame: &Frame) -> &[SiteId] {
        self.sites_by_place
            .get(&frame.logged)
            .map_or(&[], Vec::as_slice)
    }

    /// False for V8's own markers, such as those of `Object.freeze` and of elements kinds.
    pub fn is_property(&self, name: Sym) -> bool {
        let name = &self.log.strings[name];
        let is_private_symbol = name.starts_with("symbol(hash");
        let is_marker_symbol = name.starts_with("symbol(") && name.contains("_symbol\"");
        !name.is_empty() && !is_private_symbol && !is_marker_symbol
    }

    pub fn megamorphic_among(&self, sites: &[SiteId]) -> usize {
        sites
            .iter()
            .filter(|&&site| self.log.sites.worst_state(site).is_megamorphic())
            .count()
    }

    pub fn score(&self, sites: &[SiteId]) -> f64 {
        sites.len() as f64 + (MEGAMORPHIC_WEIGHT - 1.0) * self.megamorphic_among(sites) as f64
    }

    /// A finding with its place, its evidence and the score of its sites. The rule adds the words.
    pub fn finding(
        &self,
        kind: FindingKind,
        blamed: &Frame,
        sites: &[SiteId],
        maps: &[MapId],
    ) -> Finding {
        let function = self.log.function_in(blamed);
        Finding {
            kind,
            location: blamed.location(),
            origin: blamed.origin(),
            function: function.map(|function| function.label().to_owned()),
            function_start: function.map(Function::location),
            subject: String::new(),
            title: String::new(),
            explanation: String::new(),
            evidence: String::new(),
            fix: "",
            related: Vec::new(),
            sites: sites
                .iter()
                .map(|&site| Owned::new(self.log, site))
                .collect(),
            maps: maps.iter().map(|&map| Owned::new(self.log, map)).collect(),
            score: self.score(sites),
        }
    }
}
