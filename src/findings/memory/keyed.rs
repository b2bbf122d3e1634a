//! One row for the holders that differ only in a key: `watchers.lobby` and `watchers.sales` are `watchers[*]`.
//!
//! A snapshot cannot tell a small object's keys from the names of fields. Their number can, or else the source.

use std::cmp::Reverse;

use super::history::PathHistory;
use super::holders::Holder;
use super::idiom::Idiom;
use super::naming::{HolderName, NameKind};
use super::sources::Sources;
use crate::base::group_in_order;
use crate::heap::{Label, PathId};

/// No class has as many fields that grow alike.
const FEWEST_KEYS: usize = 8;
/// How far above a holder its key may be, as in `byUser[name].events`.
const MOST_STEPS_BELOW_KEY: usize = 3;

/// Joins the holders below many properties of one object, however small each is.
pub fn merge_over_many_keys(history: &PathHistory, mut holders: Vec<Holder>) -> Vec<Holder> {
    for steps in 0..MOST_STEPS_BELOW_KEY {
        let by_likeness = holders
            .into_iter()
            .map(|holder| (likeness(history, &holder, steps).ok_or(holder.path), holder));
        let groups = group_in_order(by_likeness);
        holders = Vec::new();
        for (_, alike) in groups {
            if alike.len() < FEWEST_KEYS {
                holders.extend(alike);
            } else if let Some(mut merged) = merge(alike) {
                merged.any_key = history.tree.ancestry(merged.path).nth(steps);
                holders.push(merged);
            }
        }
    }
    holders
}

/// The object that has the key this many steps above the holder, and the classes from there down to the entries.
fn likeness<'a>(
    history: &PathHistory<'a>,
    holder: &Holder,
    steps: usize,
) -> Option<(PathId, Vec<&'a str>)> {
    let tree = history.tree;
    let key = &tree.paths[tree.ancestry(holder.path).nth(steps)?];
    if !matches!(key.label, Label::Property(_)) || holder.any_key.is_some() {
        return None;
    }
    let below = holder
        .entry_paths
        .first()
        .copied()
        .into_iter()
        .chain(tree.ancestry(holder.path).take(steps + 1));
    let classes = below.map(|path| history.heap.plain_class_name(tree.paths[path].first));
    Some((key.parent?, classes.collect()))
}

fn merge(mut alike: Vec<Holder>) -> Option<Holder> {
    alike.sort_by_key(|holder| Reverse(holder.series_bytes));
    alike.into_iter().reduce(|mut largest, other| {
        largest.absorb(other);
        largest
    })
}

pub fn name_and_merge(
    history: &PathHistory,
    holders: Vec<Holder>,
    sources: &Sources,
) -> Vec<(HolderName, Holder)> {
    let by_likeness = holders.into_iter().map(|holder| {
        let name = HolderName::of(history, &holder);
        let idiom = Idiom::of(history, &holder, &name);
        // An emitter's keys are its events, and each has a line of its own.
        let general = match idiom.emitter {
            Some(_) => None,
            None => with_any_key(&name, sources),
        };
        let likeness = (
            general.as_ref().map(HolderName::text).ok_or(holder.path),
            name.names[0].value,
            idiom.entry_class,
        );
        (likeness, ((name, general), holder))
    });
    let groups = group_in_order(by_likeness).into_iter();
    let merged = groups.filter_map(|(_, alike)| {
        let (mut names, holders): (Vec<_>, Vec<_>) = alike.into_iter().unzip();
        let (own, general) = names.swap_remove(0);
        Some((
            if names.is_empty() { own } else { general? },
            merge(holders)?,
        ))
    });
    merged.collect()
}

/// `None` if the name has no key.
fn with_any_key(name: &HolderName, sources: &Sources) -> Option<HolderName> {
    let traces = sources.traces(&name.names);
    let mut general = name.clone();
    for (name, trace) in general.names.iter_mut().zip(&traces) {
        if trace.is_key {
            name.kind = NameKind::Entry;
        }
    }
    traces.iter().any(|trace| trace.is_key).then_some(general)
}
