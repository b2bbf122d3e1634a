//! A counter dump. The explorer joins the rows that describe one thing.

use anyhow::Result;

use crate::counters::join;
use crate::table::{Column, Tone};
use crate::views::shared::Table;
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "counters",
    Screen::Counters,
    Need::CounterDump,
    build,
    "The rows of d8's counter dump",
)
.explored_as(joined);

fn build(context: &Context) -> Result<Sheet> {
    let table = Table::new(
        context.capture().clone(),
        0..context.capture().counters.dumped.len(),
    )
    .column(Column::text("name").identity(), |capture, &index| {
        (&capture.counters.dumped[index].name).into()
    })
    .column(
        Column::count("value").measure().sorted(),
        |capture, &index| capture.counters.dumped[index].value.into(),
    );
    Ok(Sheet::of(table))
}

fn joined(context: &Context) -> Result<Sheet> {
    let table = Table::new((), join(&context.capture().counters.dumped))
        .column(Column::text("name").identity().toned(), |(), row| {
            (&row.name).into()
        })
        .column(
            Column::count("count")
                .titled("Samples or value")
                .measure()
                .sorted(),
            |(), row| row.count.into(),
        )
        .column(Column::count("sum").measure(), |(), row| row.sum.into())
        .column(Column::count("mean"), |(), row| {
            row.sum
                .zip(row.count)
                .map(|(sum, count)| sum as f64 / count as f64)
                .into()
        })
        .column(Column::text("unit"), |(), row| row.unit.into())
        .column(Column::text("kind").identity().minor(), |(), row| {
            row.kind.name().into()
        })
        .toned(|(), row| {
            if row.count.unwrap_or(0) == 0 && row.sum.unwrap_or(0) == 0 {
                Tone::Dim
            } else {
                Tone::Plain
            }
        });
    Ok(Sheet::of(table))
}
