//! Telling a store whose keys are data from one that copies a fixed set of fields.

use super::Survey;
use super::keyed_stores::KeyedStore;
use crate::base::HashSet;
use crate::v8log::MapId;

/// Fewer keys are probably a fixed set of options.
const FEWEST_KEYS: usize = 100;

const FEWEST_OVERFLOWS: usize = 10;

/// A fixed set of keys stops growing, however often it is copied. Data still brings a new key in the later half of the
/// store's maps, and in the later half of its overflows.
pub fn uses_object_as_map(survey: &Survey, store: &KeyedStore) -> bool {
    let overflows = &store.overflow_times;
    let overflows_often = overflows.len() >= FEWEST_OVERFLOWS;
    if !overflows_often && store.keys(survey).len() < FEWEST_KEYS {
        return false;
    }
    let Some(newest) = map_of_newest_data_key(survey, store) else {
        return false;
    };
    let grows_among_maps = newest >= store.maps[store.maps.len() / 2];
    let grows_among_overflows =
        !overflows_often || survey.log().maps.time(newest) > overflows[overflows.len() / 2];
    grows_among_maps && grows_among_overflows
}

/// A key that the source spells out somewhere is a field's name, not data.
fn map_of_newest_data_key(survey: &Survey, store: &KeyedStore) -> Option<MapId> {
    let mut seen = HashSet::new();
    let mut newest = None;
    for &map in &store.maps {
        let key = survey.log().maps.added_property(map)?;
        let is_new = seen.insert(key);
        if is_new && survey.maps_spelling_out(key).is_empty() {
            newest = Some(map);
        }
    }
    newest
}
