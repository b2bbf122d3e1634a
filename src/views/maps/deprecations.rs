//! Where maps were deprecated.

use anyhow::Result;

use super::selection::chart;
use crate::base::Owned;
use crate::load::Data;
use crate::table::Column;
use crate::v8log::FieldChange;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static DEPRECATIONS: View = View::new(
    "deprecations",
    Data::Maps,
    build,
    "Where maps were deprecated, how many and why",
)
.charted(chart);

fn build(context: &Context) -> Result<Sheet> {
    let log = context.log();
    let file = context.file.clone();
    let tallies = log.tally_deprecations(|time| context.in_range(time))?;
    let (rows, hidden) = context.scoped(tallies, |row| log.frames[row.frame].origin());
    let table = Table::new(log.clone(), rows)
        .column(Column::text("class").identity(), |log, row| {
            log.class_name(row.top).into()
        })
        .column(Column::text("field").identity(), |log, row| {
            log.maps
                .added_property(row.top)
                .map(|name| log.property_name(name))
                .into()
        })
        .column(Column::text("reason"), |_, row| {
            row.change.as_ref().map(reason).into()
        })
        .column(Column::text("function").identity().minor(), |log, row| {
            log.function_name_in(&log.frames[row.frame]).into()
        })
        .located("At", |log, row| log.frames[row.frame].location())
        .column(
            Column::count("count").titled("Maps").measure().sorted(),
            |_, row| row.maps.into(),
        )
        .about(move |log, row| {
            let location = log.frames[row.frame].location();
            Some(Subject::Place(Owned::new(&file, location)))
        });
    Ok(Sheet::of(table)
        .hiding(hidden)
        .or_say("No map was deprecated."))
}

fn reason(change: &FieldChange) -> String {
    format!("{} to {}", change.from.name(), change.to.name())
}
