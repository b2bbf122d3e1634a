//! Where objects went to dictionary mode.

use anyhow::Result;

use crate::base::group_in_order;
use crate::table::{Column, Tone};
use crate::views::shared::{Table, charts, maps};
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "normalizations",
    Screen::Maps,
    Need::Maps,
    build,
    "Where objects went to dictionary mode, how often and why",
)
.charted(|context| {
    let log = context.log();
    let records = log.normalizations.iter().map(|record| {
        (
            log.origin_at(record.position),
            &log.strings[record.reason],
            record.time,
        )
    });
    charts::log_events(context, "Normalizations", records)
});

fn build(context: &Context) -> Result<Sheet> {
    let log = context.log();
    let records = log
        .normalizations
        .iter()
        .enumerate()
        .filter(|(_, record)| context.in_range(record.time));
    let groups = group_in_order(
        records.map(|(index, record)| ((log.location(record.position), record.reason), index)),
    );
    let rows = groups
        .into_iter()
        .map(|(_, records)| (records[0], records.len() as u64));
    let (rows, hidden) = context.scoped(rows, |&(first, _)| {
        log.origin_at(log.normalizations[first].position)
    });
    let table = Table::new(
        log.clone(),
        rows.into_iter()
            .map(|(first, count)| (log.normalizations[first], count)),
    )
    .column(
        Column::text("reason").identity().toned(),
        |log, (first, _)| log.strings[first.reason].into(),
    )
    .column(Column::text("class"), |log, (first, _)| {
        first.from.map(|map| maps::class_name(log, map)).into()
    })
    .column(
        Column::text("function").identity().minor(),
        |log, (first, _)| log.function_name_at(first.position).into(),
    )
    .located("At", |log, (first, _)| log.location(first.position))
    .column(
        Column::count("count").measure().sorted(),
        |_, &(_, count)| count.into(),
    )
    .bar(|&(_, count)| count)
    // V8 sets up every prototype in dictionary mode.
    .toned(|log, (first, _)| {
        if log.strings[first.reason].contains("Proto") {
            Tone::Dim
        } else {
            Tone::Plain
        }
    })
    .about(|log, (first, _)| Some(Subject::Place(log.location(first.position).into_owned())));
    Ok(Sheet::of(table)
        .hiding(hidden)
        .or_say("No object went to dictionary mode."))
}
