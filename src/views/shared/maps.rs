//! Choosing, counting and naming maps.

use std::sync::Arc;

use super::Table;
use crate::base::{Sym, tally};
use crate::table::{Cell, Column};
use crate::v8log::{EdgeKind, Log, MapId};
use crate::views::subject::MapSet;
use crate::views::{Context, Sheet, Subject};

/// The maps that are in focus, in range and in scope, and how many the scope hides.
pub fn chosen(context: &Context) -> (Vec<MapId>, usize) {
    let log = context.log();
    let is_in_focus = if let Some(Subject::Maps(set)) = &context.focus {
        Some(set.test(log))
    } else {
        None
    };
    let is_chosen = |&map: &MapId| {
        context.in_range(log.maps.time(map)) && is_in_focus.as_ref().is_none_or(|test| test(map))
    };
    context.scoped(log.maps.ids().filter(is_chosen), |&map| {
        log.origin_of_map(map)
    })
}

/// Counts the chosen maps by a key. Numbers read in order, and names commonest first.
pub fn histogram<Key: std::hash::Hash + Ord + Clone + Send + Sync + 'static>(
    context: &Context,
    column: Column,
    key: impl Fn(&Log, MapId) -> Option<Key>,
    cell: for<'a> fn(&'a Log, &'a Key) -> Cell<'a>,
    members: fn(Key) -> MapSet,
) -> Sheet {
    let (log, (maps, hidden)) = (context.log(), chosen(context));
    let mut counts = tally(maps.into_iter().filter_map(|map| key(log, map)));
    counts.sort_unstable();
    let count = Column {
        is_default_sort: column.is_text(),
        ..Column::count("count").titled("Maps").measure()
    };
    let table = Table::<Arc<Log>, _>::new(log.clone(), counts)
        .column(column.identity(), move |log, (key, _)| cell(log, key))
        .column(count, |_, &(_, count)| count.into())
        .bar(|&(_, count)| count)
        .about(move |_, (key, _)| Some(Subject::Maps(members(key.clone()))));
    Sheet::of(table).hiding(hidden)
}

/// The map as a step from its parent: `+name`, or a symbol and V8's reason. A root is its constructor.
pub fn step(log: &Log, map: MapId) -> String {
    let Some(edge) = log.maps.edge(map).filter(|edge| edge.parent.is_some()) else {
        return class_name(log, map).to_owned();
    };
    let reason = &log.strings[if edge.reason == Sym::EMPTY {
        edge.type_name
    } else {
        edge.reason
    }];
    match edge.kind {
        EdgeKind::Normalize => format!("⊡ {reason}"),
        EdgeKind::SlowToFast => format!("⊛ {reason}"),
        EdgeKind::InitialMap => log.strings[edge.name].to_owned(),
        _ if edge.name != Sym::EMPTY => format!("+{}", property_name(&log.strings[edge.name])),
        _ if reason.contains("Prototype") => format!("⊙ {reason}"),
        _ => format!("∥ {reason}"),
    }
}

pub fn class_name(log: &Log, map: MapId) -> &str {
    let unnamed = || {
        if log.maps.edge(log.maps.root(map)).is_some() {
            "(anonymous)"
        } else {
            "(built-in)"
        }
    };
    log.constructor_name(map).unwrap_or_else(unnamed)
}

/// A symbol without its hash.
pub fn property_name(name: &str) -> std::borrow::Cow<'_, str> {
    match name
        .strip_prefix("symbol(")
        .and_then(|rest| rest.rsplit_once("hash "))
    {
        Some((description, _)) => {
            format!("symbol({})", description.trim_end().trim_matches('"')).into()
        }
        None => name.into(),
    }
}

/// The maps that added the map's properties, first to last. Chains of copies can be endless, so the walk is bounded.
pub fn additions(log: &Log, map: MapId) -> Vec<(Sym, MapId)> {
    const MOST_STEPS: usize = 2000;
    let same_layout = log
        .maps
        .lineage(map)
        .take(MOST_STEPS)
        .take_while(|&map| log.maps.kind(map) != Some(EdgeKind::Normalize));
    let mut added: Vec<_> = same_layout
        .filter_map(|map| Some((log.maps.added_property(map)?, map)))
        .collect();
    added.reverse();
    added
}

/// `Order {id, qty, coupon}`. A long list keeps its end, where shapes differ.
pub fn shape_name(log: &Log, map: MapId) -> String {
    const NAMES_SHOWN: usize = 6;
    if log.maps.kind(map) == Some(EdgeKind::Normalize) {
        return format!("{} (dictionary)", class_name(log, map));
    }
    let added = additions(log, map);
    let skipped = added.len().saturating_sub(NAMES_SHOWN);
    let names = added[skipped..]
        .iter()
        .map(|&(name, _)| property_name(&log.strings[name]));
    format!(
        "{} {{{}{}}}",
        class_name(log, map),
        if skipped > 0 { "…, " } else { "" },
        names.collect::<Vec<_>>().join(", ")
    )
}
