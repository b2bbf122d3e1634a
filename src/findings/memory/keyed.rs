//! One row for the holders that differ only in a key: `watchers.lobby` and `watchers.sales` are `watchers[*]`.
//!
//! A snapshot cannot tell a small object's keys from the names of fields, but the source can.

use std::cmp::Reverse;

use super::history::PathHistory;
use super::holders::Holder;
use super::idiom::Idiom;
use super::naming::{HolderName, NameKind};
use super::sources::Sources;
use crate::base::group_in_order;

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
            holder.verdict,
        );
        (likeness, (name, general, holder))
    });
    let groups = group_in_order(by_likeness).into_iter();
    let merged = groups.filter_map(|(_, mut alike)| {
        alike.sort_by_key(|(_, _, holder)| Reverse(holder.bytes));
        let mut alike = alike.into_iter();
        let (name, general, mut holder) = alike.next()?;
        if alike.len() == 0 {
            return Some((name, holder));
        }
        for (_, _, other) in alike {
            holder.absorb(other);
        }
        Some((general?, holder))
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
