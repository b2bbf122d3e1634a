//! What the rules share: the mixed sites, the shapes that each saw, and map details read once.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;

use super::Place;
use crate::base::text::list_some;
use crate::base::units::plural;
use crate::base::{HashMap, HashSet, Sym, group_in_order};
use crate::v8log::{
    EdgeKind, FunctionId, Log, MapDetails, MapId, Origin, PositionId, SiteId, Spot,
};

/// Rules compare pairs, so a site's later shapes are left out.
const SHAPES_PER_SITE: usize = 40;
/// V8 allows a map 1,020 properties.
const LONGEST_CHAIN: usize = 1100;
const MEGAMORPHIC_WEIGHT: f64 = 3.0;
const NAMES_SHOWN: usize = 8;

pub struct Survey<'a> {
    pub log: &'a Log,
    pub mixed: Vec<MixedSite>,
    sites_by_place: HashMap<(Sym, Spot), Vec<SiteId>>,
    /// The stores that use an object as a map. What they make is no shape.
    map_stores: HashSet<(Sym, Spot)>,
    details: RefCell<HashMap<MapId, Rc<MapDetails>>>,
    failure: RefCell<Option<anyhow::Error>>,
}

/// A site that reached a polymorphic or megamorphic state. That alone is no finding.
pub struct MixedSite {
    pub id: SiteId,
    pub place: Place,
    pub shapes: Vec<Rc<Shape>>,
}

/// The map of ordinary objects in fast mode.
pub struct Shape {
    pub map: MapId,
    /// Its run of `Transition` edges: first the map that the run starts from, last the shape itself.
    pub chain: Vec<MapId>,
    /// The name on each edge of the chain.
    pub names: Vec<Sym>,
    pub sorted_names: Vec<Sym>,
}

impl Shape {
    pub fn root(&self) -> MapId {
        self.chain[0]
    }

    pub fn has(&self, name: Sym) -> bool {
        self.sorted_names.binary_search(&name).is_ok()
    }

    /// How many maps the two chains have in common.
    pub fn shared_with(&self, other: &Self) -> usize {
        self.chain
            .iter()
            .zip(&other.chain)
            .take_while(|(a, b)| a == b)
            .count()
    }
}

impl<'a> Survey<'a> {
    pub fn new(log: &'a Log) -> Self {
        let (mixed, sites_by_place, map_stores, details, failure) = Default::default();
        let mut survey = Self {
            log,
            mixed,
            sites_by_place,
            map_stores,
            details,
            failure,
        };
        let placed = log
            .sites
            .sites
            .entries()
            .filter_map(|(id, site)| Some((survey.place(site.position)?.key(), id)));
        survey.sites_by_place = group_in_order(placed).into_iter().collect();
        survey
    }

    pub fn study_sites(&mut self, map_stores: impl Iterator<Item = Place>) {
        self.map_stores = map_stores.map(Place::key).collect();
        let sites = &self.log.sites;
        let mut known = HashMap::new();
        let mixed = sites.sites.ids().filter_map(|id| {
            let place = self
                .place(sites[id].position)
                .filter(|_| sites.worst_state(id).is_mixed())?;
            let shapes = sites
                .maps_at(id)
                .filter_map(|map| known.entry(map).or_insert_with(|| self.shape(map)).clone());
            Some(MixedSite {
                id,
                place,
                shapes: shapes.take(SHAPES_PER_SITE).collect(),
            })
        });
        self.mixed = mixed.collect();
    }

    /// Fails if any details could not be read, since the findings would then be wrong.
    pub fn finish(self) -> Result<()> {
        self.failure.into_inner().map_or(Ok(()), Err)
    }

    fn shape(&self, map: MapId) -> Option<Rc<Shape>> {
        let maps = &self.log.maps;
        let is_object =
            |name: Sym| matches!(&self.log.strings[name], "JS_OBJECT_TYPE" | "JS_ERROR_TYPE");
        if maps.is_deprecated(map) || !maps.instance_type(map).is_none_or(is_object) {
            return None;
        }
        let above = |&map: &MapId| {
            maps.parent(map)
                .filter(|_| maps.kind(map) == Some(EdgeKind::Transition))
        };
        let mut chain: Vec<_> = std::iter::successors(Some(map), above)
            .take(LONGEST_CHAIN)
            .collect();
        chain.reverse();
        let is_map_entry = |&map: &MapId| {
            self.place_of_map(map)
                .is_some_and(|place| self.is_map_store(place))
        };
        let root = self.details(chain[0]);
        let is_slow = root.is_dictionary() || maps.kind(chain[0]) == Some(EdgeKind::Normalize);
        if is_slow
            || root.is_prototype()
            || chain.len() == LONGEST_CHAIN
            || chain[1..].iter().any(is_map_entry)
        {
            return None;
        }
        let names: Vec<_> = chain[1..]
            .iter()
            .map(|&map| maps.added_property(map).unwrap_or(Sym::EMPTY))
            .collect();
        let mut sorted_names = names.clone();
        sorted_names.sort_unstable();
        Some(Rc::new(Shape {
            map,
            chain,
            names,
            sorted_names,
        }))
    }

    /// Empty if the log has none.
    pub fn details(&self, map: MapId) -> Rc<MapDetails> {
        let read = || self.checked(self.log.details(map));
        self.details
            .borrow_mut()
            .entry(map)
            .or_insert_with(|| Rc::new(read().unwrap_or_default()))
            .clone()
    }

    /// Keeps a failure for `finish`, so that the rules need not pass errors along.
    pub fn checked<T>(&self, read: Result<Option<T>>) -> Option<T> {
        read.map_err(|error| self.failure.replace(Some(error)))
            .ok()
            .flatten()
    }

    pub fn place(&self, position: PositionId) -> Option<Place> {
        let is_blameable =
            self.log.origin_at(position) != Origin::Runtime && !self.log.is_lost(position);
        let (script, position) = (
            self.log.script_at(position).filter(|_| is_blameable)?,
            self.log.positions[position],
        );
        Some(Place {
            script,
            spot: position.spot?,
            function: position.function,
        })
    }

    pub fn place_of_map(&self, map: MapId) -> Option<Place> {
        self.place(self.log.maps.edge(map)?.position)
    }

    pub fn start_of(&self, id: FunctionId) -> Option<Place> {
        let function =
            Some(&self.log.functions[id]).filter(|function| function.origin != Origin::Runtime)?;
        Some(Place {
            script: function.script?,
            spot: function.start?,
            function: Some(id),
        })
    }

    pub fn maker_of(&self, map: MapId) -> Option<FunctionId> {
        self.log.positions[self.log.maps.edge(map)?.position].function
    }

    pub fn is_map_store(&self, place: Place) -> bool {
        self.map_stores.contains(&place.key())
    }

    pub fn sites_at(&self, place: Place) -> &[SiteId] {
        self.sites_by_place
            .get(&place.key())
            .map_or(&[], Vec::as_slice)
    }

    pub fn kind_of(&self, site: SiteId) -> &str {
        &self.log.strings[self.log.sites[site].kind]
    }

    /// The mixed sites that saw any of these maps.
    pub fn mixed_sites_seeing(&self, maps: &[MapId]) -> Vec<SiteId> {
        let maps: HashSet<_> = maps.iter().copied().collect();
        let saw_one = |&site: &SiteId| {
            self.log
                .sites
                .feedback_at(site)
                .any(|miss| miss.map.is_some_and(|map| maps.contains(&map)))
        };
        self.mixed
            .iter()
            .map(|site| site.id)
            .filter(saw_one)
            .collect()
    }

    /// False for V8's own markers, such as those of `Object.freeze` and of elements kinds.
    pub fn is_property(&self, name: Sym) -> bool {
        let name = &self.log.strings[name];
        !(name.is_empty()
            || name.starts_with("symbol(hash")
            || name.starts_with("symbol(") && name.contains("_symbol\""))
    }

    /// A symbol loses its hash, which differs between runs.
    pub fn name(&self, name: Sym) -> String {
        let name = &self.log.strings[name];
        let description = name
            .strip_prefix("symbol(\"")
            .and_then(|rest| rest.rsplit_once("\" hash "));
        description.map_or_else(
            || name.to_owned(),
            |(description, _)| format!("[{description}]"),
        )
    }

    pub fn list(&self, names: &[Sym]) -> String {
        list_some(names.iter().map(|&name| self.name(name)), NAMES_SHOWN)
    }

    pub fn class_of(&self, map: MapId) -> String {
        let maps = &self.log.maps;
        let root = maps.root(map);
        let named = maps
            .edge(root)
            .filter(|edge| edge.kind == EdgeKind::InitialMap)
            .map(|edge| &self.log.strings[edge.name]);
        let details = self.details(root);
        let name = named.or(details
            .constructor
            .as_ref()
            .map(|constructor| constructor.name.as_str()));
        name.filter(|name| !name.is_empty())
            .unwrap_or("Object")
            .to_owned()
    }

    pub fn function_of(&self, place: Place) -> &str {
        place
            .function
            .map_or("this code", |function| self.log.function_name(function))
    }

    fn megamorphic_among(&self, sites: &[SiteId]) -> usize {
        sites
            .iter()
            .filter(|&&site| self.log.sites.worst_state(site).is_megamorphic())
            .count()
    }

    pub fn score(&self, sites: &[SiteId]) -> f64 {
        sites.len() as f64 + (MEGAMORPHIC_WEIGHT - 1.0) * self.megamorphic_among(sites) as f64
    }

    /// `12 sites (3 megamorphic)`
    pub fn count_sites(&self, sites: &[SiteId]) -> String {
        match self.megamorphic_among(sites) {
            0 => plural(sites.len(), "site"),
            megamorphic => format!(
                "{} ({megamorphic} megamorphic)",
                plural(sites.len(), "site")
            ),
        }
    }
}

/// Each item once, in order of first appearance.
pub fn distinct<T: std::hash::Hash + Eq + Copy>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items
        .into_iter()
        .filter(|&item| seen.insert(item))
        .collect()
}
