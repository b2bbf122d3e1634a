//! Maps by their number of children.

use anyhow::Result;

use crate::table::Column;
use crate::views::shared::{charts, maps};
use crate::views::subject::MapSet;
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "map-fanout",
    Screen::Maps,
    Need::Maps,
    build,
    "Maps by their number of children",
)
.charted(charts::maps);

fn build(context: &Context) -> Result<Sheet> {
    Ok(maps::histogram(
        context,
        Column::plain("children"),
        |log, map| Some(log.maps.children(map).len()),
        |_, &children| children.into(),
        MapSet::WithChildren,
    ))
}
