//! Maps by the property that they add.

use anyhow::Result;

use crate::table::Column;
use crate::views::shared::{charts, maps};
use crate::views::subject::MapSet;
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "transitions",
    Screen::Maps,
    Need::Maps,
    build,
    "Maps by the property that they add",
)
.charted(charts::maps);

fn build(context: &Context) -> Result<Sheet> {
    Ok(maps::histogram(
        context,
        Column::text("name").titled("Property"),
        |log, map| log.maps.added_property(map),
        |log, &name| log.strings[name].into(),
        MapSet::Adding,
    ))
}
