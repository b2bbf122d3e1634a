//! A function that reads arrays of several elements kinds.

use super::survey::{MixedSite, Survey, distinct};
use super::{Cause, Finding, Place};
use crate::base::{HashSet, group_in_order};
use crate::v8log::{IcState, MapId, Miss};

const KINDS: [&str; 6] = [
    "PACKED_SMI_ELEMENTS",
    "HOLEY_SMI_ELEMENTS",
    "PACKED_DOUBLE_ELEMENTS",
    "HOLEY_DOUBLE_ELEMENTS",
    "PACKED_ELEMENTS",
    "HOLEY_ELEMENTS",
];
const FEWEST_KINDS: usize = 3;
const STORES_SHOWN: usize = 8;

/// A miss that saw an array, and the array's kind.
type ArraySighting = (usize, &'static str);

/// A store that changed an array's kind.
struct Change {
    place: Place,
    order: usize,
    from: &'static str,
}

pub fn find(survey: &Survey) -> Vec<Finding> {
    let changes = kind_changes(survey);
    let readers = survey
        .mixed
        .iter()
        .map(|site| (site, first_sightings(survey, site)))
        .filter(|(_, seen)| !seen.is_empty());
    let by_function = group_in_order(readers.map(|reader| (reader.0.place.function, reader)));
    by_function
        .iter()
        .filter_map(|(_, readers)| finding(survey, readers, &changes))
        .collect()
}

fn array_kind(survey: &Survey, map: Option<MapId>) -> Option<&'static str> {
    let is_array = |&map: &MapId| {
        survey
            .log
            .maps
            .instance_type(map)
            .is_some_and(|name| &survey.log.strings[name] == "JS_ARRAY_TYPE")
    };
    let details = survey.details(map.filter(is_array)?);
    KINDS
        .into_iter()
        .find(|&kind| details.elements_kind.as_deref() == Some(kind))
}

fn first_sightings(survey: &Survey, site: &MixedSite) -> Vec<ArraySighting> {
    let sites = &survey.log.sites;
    let mut seen = HashSet::new();
    let misses = sites
        .miss_indices(site.id)
        .iter()
        .map(|&order| (order as usize, &sites.misses[order as usize]));
    let with_feedback = misses.filter(|(_, miss)| miss.new_state != IcState::NoFeedback);
    with_feedback
        .filter_map(|(order, miss)| {
            Some((
                order,
                array_kind(survey, miss.map).filter(|&kind| seen.insert(kind))?,
            ))
        })
        .collect()
}

/// No `map` record shows such a change. Its trace is a store that turns polymorphic on a map that it knew already.
fn kind_changes(survey: &Survey) -> Vec<Change> {
    let sites = &survey.log.sites;
    let mut changes = Vec::new();
    for store in survey
        .mixed
        .iter()
        .filter(|site| survey.kind_of(site.id) == "KeyedStoreIC")
    {
        let mut known = HashSet::new();
        for &order in sites.miss_indices(store.id) {
            let Miss {
                map,
                old_state,
                new_state,
                ..
            } = sites.misses[order as usize];
            if !known.insert(map)
                && (old_state, new_state) == (IcState::Monomorphic, IcState::Polymorphic)
            {
                changes.extend(array_kind(survey, map).map(|from| Change {
                    place: store.place,
                    order: order as usize,
                    from,
                }));
            }
        }
    }
    changes
}

fn finding(
    survey: &Survey,
    readers: &[(&MixedSite, Vec<ArraySighting>)],
    changes: &[Change],
) -> Option<Finding> {
    let loads = readers.iter().filter(|(site, seen)| {
        survey.kind_of(site.id) == "KeyedLoadIC" && seen.len() >= FEWEST_KINDS
    });
    let (read, seen) = loads.min_by_key(|(_, seen)| std::cmp::Reverse(seen.len()))?;
    let kinds: Vec<_> = seen.iter().map(|&(_, kind)| kind).collect();
    let last_new_kind = seen.last()?.0;
    let mut stores: Vec<_> = changes
        .iter()
        .filter(|change| kinds.contains(&change.from))
        .collect();
    stores.sort_by_key(|store| {
        (
            store.place.script != read.place.script,
            store.order.abs_diff(last_new_kind),
        )
    });
    let mut related = vec![("reads the arrays".to_owned(), read.place)];
    related.extend(stores.iter().take(STORES_SHOWN).map(|store| {
        (
            format!("changes a {} array", short(store.from)),
            store.place,
        )
    }));
    let kinds = kinds.into_iter().map(short).collect::<Vec<_>>().join(", ");
    let function = survey.function_of(read.place);
    let sites: Vec<_> = readers.iter().map(|(site, _)| site.id).collect();
    Some(Finding {
        kind: Cause::ElementsKind,
        place: stores.first().map_or(read.place, |store| store.place),
        subject: "Array".to_owned(),
        title: format!("{function} reads {} kinds of array", seen.len()),
        explanation: format!(
            "V8 stores arrays of small integers, of doubles, of other values and with holes each in its own way, and \
             {function} must handle {} of them. {}",
            seen.len(),
            if stores.is_empty() {
                "The log shows no store that changes a kind."
            } else {
                "This store is the likeliest cause."
            }
        ),
        evidence: format!("{} in {function} saw {kinds}", survey.count_sites(&sites)),
        fix: "Keep one type of value in the arrays and leave no holes, or use a typed array.",
        related,
        maps: distinct(
            seen.iter()
                .filter_map(|&(order, _)| survey.log.sites.misses[order].map),
        ),
        score: survey.score(&sites),
        sites,
    })
}

fn short(kind: &str) -> &str {
    kind.trim_end_matches("_ELEMENTS")
}
