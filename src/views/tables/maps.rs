//! Every map. The explorer shows them as the transition tree.

use anyhow::Result;

use crate::table::{Cell, Column};
use crate::views::shared::{Table, charts, map_tree, maps};
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "maps",
    Screen::Maps,
    Need::Maps,
    build,
    "Every map, with its edge and its place in the transition tree",
)
.explored_as(|context| Ok(map_tree::sheet(context)))
.charted(charts::maps);

fn build(context: &Context) -> Result<Sheet> {
    let table = Table::new(context.log().clone(), maps::chosen(context).0)
        .column(Column::text("address"), |log, &map| {
            Cell::Address(log.maps.address(map))
        })
        .column(Column::moment("time_us"), |log, &map| {
            log.maps.time(map).into()
        })
        .column(Column::text("edge_type"), |log, &map| {
            log.edge_type(map).into()
        })
        .column(Column::text("name"), |log, &map| {
            log.maps
                .edge(map)
                .map_or("", |edge| &log.strings[edge.name])
                .into()
        })
        .column(Column::text("reason"), |log, &map| {
            log.maps
                .edge(map)
                .map_or("", |edge| &log.strings[edge.reason])
                .into()
        })
        .column(Column::text("parent"), |log, &map| {
            log.maps
                .parent(map)
                .map(|parent| Cell::Address(log.maps.address(parent)))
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
            log.maps
                .instance_type(map)
                .map(|name| &log.strings[name])
                .into()
        })
        .column(Column::text("function").data_only(), |log, &map| {
            log.maps
                .edge(map)
                .and_then(|edge| log.function_name_at(edge.position))
                .into()
        })
        .column(Column::text("tier").data_only(), |log, &map| {
            log.maps
                .edge(map)
                .and_then(|edge| Some(log.positions[edge.position].tier?.name()))
                .into()
        })
        .located("Created at", |log, &map| {
            log.maps
                .edge(map)
                .map(|edge| log.location(edge.position))
                .unwrap_or_default()
        });
    Ok(Sheet::of(table))
}
