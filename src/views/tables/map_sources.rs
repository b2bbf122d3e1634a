//! Maps by the source position that made them.

use anyhow::Result;

use crate::table::Column;
use crate::views::shared::{Table, charts, maps, marks};
use crate::views::subject::MapSet;
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "map-sources",
    Screen::Maps,
    Need::Maps,
    build,
    "Maps by the source position that made them",
)
.charted(charts::maps);

fn build(context: &Context) -> Result<Sheet> {
    let (log, (chosen, hidden)) = (context.log(), maps::chosen(context));
    let sources = marks::maps_by_location(log, chosen.into_iter())
        .into_iter()
        .map(|(location, made)| (location.into_owned(), made));
    let table = Table::new(log.clone(), sources)
        .column(Column::text("function").identity(), |log, (_, made)| {
            made.first
                .and_then(|map| log.function_name_at(log.maps.edge(map)?.position))
                .into()
        })
        .located("At", |_, (location, _)| location.clone())
        .column(
            Column::count("count").titled("Maps").measure().sorted(),
            |_, (_, made)| made.count.into(),
        )
        .bar(|(_, made)| made.count)
        .about(|_, (location, _)| Some(Subject::Maps(MapSet::MadeAt(location.clone()))));
    Ok(Sheet::of(table).hiding(hidden))
}
