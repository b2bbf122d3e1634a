//! Maps counted by one of their qualities.

use std::hash::Hash;

use anyhow::Result;

use super::selection::{chart, chosen_maps};
use crate::base::{Owned, tally};
use crate::load::Data;
use crate::table::{Cell, Column};
use crate::v8log::{Log, MapId, MapSet};
use crate::views::{Context, Sheet, Subject, Table, View};

pub static TRANSITIONS: View = View::new(
    "transitions",
    Data::Maps,
    transitions,
    "Maps by the property that they add",
)
.charted(chart);

pub static MAP_TYPES: View = View::new(
    "map-types",
    Data::Maps,
    types,
    "Maps by the type of their edge",
)
.charted(chart);

pub static MAP_DEPTHS: View = View::new(
    "map-depths",
    Data::Maps,
    depths,
    "Maps by their number of ancestors",
)
.charted(chart);

pub static MAP_FANOUT: View = View::new(
    "map-fanout",
    Data::Maps,
    fanout,
    "Maps by their number of children",
)
.charted(chart);

fn transitions(context: &Context) -> Result<Sheet> {
    let histogram = Histogram {
        column: Column::text("name").titled("Property"),
        cell: |log, &name| log.strings[name].into(),
        members: MapSet::Adding,
    };
    Ok(histogram.counting(context, |log, map| log.maps.added_property(map)))
}

fn types(context: &Context) -> Result<Sheet> {
    let histogram = Histogram {
        column: Column::text("edge_type"),
        cell: |log, &name| log.edge_type_name(name).into(),
        members: MapSet::OfType,
    };
    Ok(histogram.counting(context, |log, map| {
        Some(log.maps.edge(map).map(|edge| edge.type_name))
    }))
}

fn depths(context: &Context) -> Result<Sheet> {
    let histogram = Histogram {
        column: Column::plain("depth"),
        cell: |_, &depth| Cell::from(depth),
        members: MapSet::AtDepth,
    };
    Ok(histogram.counting(context, |log, map| Some(log.maps.depth(map))))
}

fn fanout(context: &Context) -> Result<Sheet> {
    let histogram = Histogram {
        column: Column::plain("children"),
        cell: |_, &children| Cell::from(children),
        members: MapSet::WithChildren,
    };
    Ok(histogram.counting(context, |log, map| Some(log.maps.children(map).len())))
}

struct Histogram<Key> {
    column: Column,
    cell: for<'a> fn(&'a Log, &'a Key) -> Cell<'a>,
    members: fn(Key) -> MapSet,
}

impl<Key: Hash + Ord + Copy + Send + Sync + 'static> Histogram<Key> {
    /// Numbers read in order, and names commonest first.
    fn counting(self, context: &Context, key: impl Fn(&Log, MapId) -> Option<Key>) -> Sheet {
        let Self {
            column,
            cell,
            members,
        } = self;
        let log = context.log();
        let (maps, hidden) = chosen_maps(context);
        let mut counts = tally(
            context
                .cancellation
                .watch(maps)
                .filter_map(|map| key(log, map)),
        );
        counts.sort_unstable();
        let count = Column::count("count")
            .titled("Maps")
            .measure()
            .sorted_if(column.is_text());
        let table = Table::new(log.clone(), counts)
            .column(column.identity(), move |log, (key, _)| cell(log, key))
            .column(count, |_, &(_, count)| count.into())
            .bar(|&(_, count)| count)
            .about(move |log, &(key, _)| Some(Subject::Maps(Owned::new(log, members(key)))));
        Sheet::of(table).hiding(hidden)
    }
}
