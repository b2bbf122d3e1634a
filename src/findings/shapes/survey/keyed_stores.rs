//! The stores of the form `object[key] = value`, and what their keys say about them.

use super::Survey;
use crate::base::{HashMap, IdVec, Sym, distinct};
use crate::source::Location;
use crate::v8log::{Frame, FrameId, IcKind, MapId};

pub const OVERFLOW_REASON: &str = "TooManyFastProperties";

pub struct KeyedStore {
    pub frame: Frame,
    /// The maps by which it added a key, oldest first.
    pub maps: Vec<MapId>,
    /// When it sent an object to dictionary mode for having too many properties.
    pub overflow_times: Vec<u64>,
    /// Then it is a copy loop or stores data. With one key, often a symbol, it is an ordinary store.
    pub has_several_keys: bool,
}

#[derive(Default)]
pub struct KeyedStores {
    stores: Vec<KeyedStore>,
    index_by_place: HashMap<Location, usize>,
}

impl KeyedStores {
    pub fn of(survey: &Survey) -> Self {
        let log = survey.log();
        let mut keyed = Self::default();
        // A log has millions of maps but few frames, so each frame's place is looked up once.
        let index_by_frame: IdVec<FrameId, _> = log
            .frames
            .ids()
            .map(|frame| keyed.register(survey, survey.blame(frame)?))
            .collect();
        for map in log.maps.ids() {
            if let Some(edge) = log.maps.edge(map)
                && let Some(index) = index_by_frame[edge.frame]
                && adds_key_to_object(survey, map)
            {
                keyed.stores[index].maps.push(map);
            }
        }
        for record in &log.normalizations {
            if let Some(index) = index_by_frame[record.frame]
                && &log.strings[record.reason] == OVERFLOW_REASON
                && !survey.is_prototype(record.from)
            {
                keyed.stores[index].overflow_times.push(record.time);
            }
        }
        for store in &mut keyed.stores {
            store.has_several_keys = saw_several_keys(survey, store);
        }
        keyed
    }

    /// The index of the frame's store, or `None` if no keyed store is there.
    fn register(&mut self, survey: &Survey, frame: &Frame) -> Option<usize> {
        let is_keyed_store = |&site| survey.log().sites[site].kind == IcKind::KeyedStore;
        if !survey.sites_at(frame).iter().any(is_keyed_store) {
            return None;
        }
        let place = self.index_by_place.entry(frame.logged.clone());
        Some(*place.or_insert_with(|| {
            self.stores.push(KeyedStore {
                frame: frame.clone(),
                maps: Vec::new(),
                overflow_times: Vec::new(),
                has_several_keys: false,
            });
            self.stores.len() - 1
        }))
    }

    pub fn iter(&self) -> impl Iterator<Item = &KeyedStore> {
        self.stores.iter()
    }

    pub fn at(&self, frame: &Frame) -> Option<&KeyedStore> {
        let &index = self.index_by_place.get(&frame.logged)?;
        Some(&self.stores[index])
    }
}

impl KeyedStore {
    /// The keys that made a map, in order of first use.
    pub fn keys(&self, survey: &Survey) -> Vec<Sym> {
        let forest = &survey.log().maps;
        distinct(
            self.maps
                .iter()
                .filter_map(|&map| forest.added_property(map)),
        )
    }
}

fn adds_key_to_object(survey: &Survey, map: MapId) -> bool {
    let forest = &survey.log().maps;
    // A prototype's maps are copies, never transitions, which spares reading the details of all the others.
    forest.added_property(map).is_some()
        && (forest.is_transition(map) || !survey.details(map).is_prototype())
}

/// Neither source is complete: cold code logs no keys, and an edge that exists already is not logged again.
fn saw_several_keys(survey: &Survey, store: &KeyedStore) -> bool {
    let log = survey.log();
    let in_edges = store
        .maps
        .iter()
        .filter_map(|&map| log.maps.added_property(map));
    let in_misses = survey
        .sites_at(&store.frame)
        .iter()
        .filter(|&&site| log.sites[site].kind == IcKind::KeyedStore)
        .flat_map(|&site| log.sites.misses_at(site).map(|miss| miss.key));
    let mut keys = in_edges.chain(in_misses);
    let first = keys.next();
    keys.any(|key| Some(key) != first)
}
