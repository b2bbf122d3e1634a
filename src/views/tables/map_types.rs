//! Maps by the type of their edge.

use anyhow::Result;

use crate::table::Column;
use crate::views::shared::{charts, maps};
use crate::views::subject::MapSet;
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "map-types",
    Screen::Maps,
    Need::Maps,
    build,
    "Maps by the type of their edge",
)
.charted(charts::maps);

fn build(context: &Context) -> Result<Sheet> {
    Ok(maps::histogram(
        context,
        Column::text("edge_type"),
        |log, map| Some(log.maps.edge(map).map(|edge| edge.type_name)),
        |log, &name| log.edge_type_name(name).into(),
        MapSet::OfType,
    ))
}
