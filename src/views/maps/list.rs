//! Every map. The explorer shows them as the transition tree.

use anyhow::Result;

use super::selection::{chart, chosen_maps};
use super::tree;
use crate::base::Sym;
use crate::load::Data;
use crate::table::{Cell, Column};
use crate::v8log::{Log, MapEdge, MapId};
use crate::views::{Context, Sheet, Table, View};

pub static MAPS: View = View::new(
    "maps",
    Data::Maps,
    build,
    "Every map, with its edge and its place in the transition tree",
)
.explored_as(tree::build)
.charted(chart);

fn build(context: &Context) -> Result<Sheet> {
    let (maps, _hidden) = chosen_maps(context);
    let table = Table::new(context.log().clone(), maps)
        .column(Column::text("address"), |log, &map| address(log, map))
        .column(Column::moment("time_us"), |log, &map| {
            log.maps.time(map).into()
        })
        .column(Column::text("edge_type"), |log, &map| {
            log.edge_type(map).into()
        })
        .column(Column::text("name"), |log, &map| {
            edge_text(log, map, |edge| edge.name)
        })
        .column(Column::text("reason"), |log, &map| {
            edge_text(log, map, |edge| edge.reason)
        })
        .column(Column::text("parent"), |log, &map| {
            log.maps
                .parent(map)
                .map(|parent| address(log, parent))
                .into()
        })
        .column(Column::count("depth"), |log, &map| {
            log.maps.depth(map).into()
        })
        .column(Column::count("children"), |log, &map| {
            log.maps.children(map).len().into()
        })
        .column(Column::count("descendants").data_only(), |log, &map| {
            log.maps.descendants(map).into()
        })
        .column(Column::text("deprecated"), |log, &map| {
            log.maps.is_deprecated(map).into()
        })
        .column(Column::text("instance_type"), |log, &map| {
            log.instance_type(map).into()
        })
        .column(Column::text("function").data_only(), |log, &map| {
            log.frame_of_map(map)
                .and_then(|frame| log.function_name_in(frame))
                .into()
        })
        .column(Column::text("tier").data_only(), |log, &map| {
            log.frame_of_map(map)
                .and_then(|frame| Some(frame.tier?.name()))
                .into()
        })
        .located("Created at", |log, &map| log.location_of_map(map));
    Ok(Sheet::of(table))
}

fn address(log: &Log, map: MapId) -> Cell<'static> {
    Cell::Address(log.maps.address(map))
}

/// Empty for a map with no edge.
fn edge_text(log: &Log, map: MapId, field: fn(&MapEdge) -> Sym) -> Cell<'_> {
    log.strings[log.maps.edge(map).map_or(Sym::EMPTY, field)].into()
}
