//! Where objects went to dictionary mode.

use anyhow::Result;

use super::names::why_to_dictionary;
use crate::base::Owned;
use crate::load::Data;
use crate::table::{Column, Tone};
use crate::views::event_chart::{ChartEvent, event_chart};
use crate::views::{Chart, Context, Sheet, Subject, Table, View};

pub static NORMALIZATIONS: View = View::new(
    "normalizations",
    Data::Maps,
    build,
    "Where objects went to dictionary mode, how often and why",
)
.titled("dictionary-mode")
.charted(chart);

fn chart(context: &Context) -> Chart {
    let log = context.log();
    let events = log.normalizations.iter().map(|record| ChartEvent {
        origin: log.frames[record.frame].origin(),
        series: why_to_dictionary(&log.strings[record.reason]),
        time: record.time,
    });
    event_chart(context, "To dictionary mode", &[], events)
}

fn build(context: &Context) -> Result<Sheet> {
    let log = context.log();
    let file = context.file.clone();
    let tallies = log.tally_normalizations(|time| context.in_range(time));
    let (rows, hidden) = context.scoped(tallies, |row| log.frames[row.first.frame].origin());
    let table = Table::new(log.clone(), rows)
        .column(Column::text("reason").identity().toned(), |log, row| {
            log.strings[row.first.reason].into()
        })
        .column(Column::text("class").major(), |log, row| {
            row.first.from.map(|map| log.class_name(map)).into()
        })
        .column(Column::text("function").identity().minor(), |log, row| {
            log.function_name_in(&log.frames[row.first.frame]).into()
        })
        .located("At", |log, row| log.frames[row.first.frame].location())
        .column(Column::count("count").measure().sorted(), |_, row| {
            row.count.into()
        })
        .bar(|row| row.count)
        .toned(|log, row| {
            if log.is_prototype_set_up(&row.first) {
                Tone::Dim
            } else {
                Tone::Plain
            }
        })
        .about(move |log, row| {
            let location = log.frames[row.first.frame].location();
            Some(Subject::Place(Owned::new(&file, location)))
        });
    Ok(Sheet::of(table)
        .hiding(hidden)
        .noting("events; shapes has the objects")
        .or_say("No object went to dictionary mode."))
}
