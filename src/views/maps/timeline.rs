//! Maps by when they were made.

use anyhow::Result;

use super::selection::{chart, chosen_maps};
use crate::base::Owned;
use crate::load::Data;
use crate::table::Column;
use crate::v8log::MapSet;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static TIMELINE: View = View::new(
    "timeline",
    Data::Maps,
    build,
    "Maps made in each of --chunks equal stretches of time",
)
.charted(chart);

fn build(context: &Context) -> Result<Sheet> {
    let log = context.log();
    let (maps, hidden) = chosen_maps(context);
    let chunks = log.tally_maps_over_time(&maps, context.settings.chunks);
    let table = Table::new(log.clone(), chunks.into_iter().enumerate())
        .column(Column::plain("chunk").identity(), |_, &(index, _)| {
            index.into()
        })
        .column(Column::moment("start_us"), |_, (_, chunk)| {
            chunk.range.start.into()
        })
        .column(
            Column::count("count").titled("Maps").measure(),
            |_, (_, chunk)| chunk.maps.into(),
        )
        .bar(|(_, chunk)| chunk.maps)
        .about(|log, (_, chunk)| Some(Subject::Maps(Owned::new(log, MapSet::MadeIn(chunk.range)))));
    Ok(Sheet::of(table).hiding(hidden))
}
