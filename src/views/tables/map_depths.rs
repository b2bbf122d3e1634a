//! Maps by their number of ancestors.

use anyhow::Result;

use crate::table::Column;
use crate::views::shared::{charts, maps};
use crate::views::subject::MapSet;
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "map-depths",
    Screen::Maps,
    Need::Maps,
    build,
    "Maps by their number of ancestors",
)
.charted(charts::maps);

fn build(context: &Context) -> Result<Sheet> {
    Ok(maps::histogram(
        context,
        Column::plain("depth"),
        |log, map| Some(log.maps.depth(map)),
        |_, &depth| depth.into(),
        MapSet::AtDepth,
    ))
}
