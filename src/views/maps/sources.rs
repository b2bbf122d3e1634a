//! Maps by the place in source that made them.

use anyhow::Result;

use super::selection::{chart, chosen_maps};
use crate::base::Owned;
use crate::load::Data;
use crate::table::Column;
use crate::v8log::MapSet;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static MAP_SOURCES: View = View::new(
    "map-sources",
    Data::Maps,
    build,
    "Maps by the source position that made them",
)
.charted(chart);

fn build(context: &Context) -> Result<Sheet> {
    let log = context.log();
    let (maps, hidden) = chosen_maps(context);
    let table = Table::new(log.clone(), log.map_sources(maps))
        .column(Column::text("function").identity(), |log, source| {
            source
                .frame
                .and_then(|frame| log.function_name_in(&log.frames[frame]))
                .into()
        })
        .located("At", |_, source| source.location.clone())
        .column(
            Column::count("count").titled("Maps").measure().sorted(),
            |_, source| source.maps.into(),
        )
        .bar(|source| source.maps)
        .about(|log, source| {
            let set = MapSet::MadeAt(source.location.clone());
            Some(Subject::Maps(Owned::new(log, set)))
        });
    Ok(Sheet::of(table).hiding(hidden))
}
