//! A counter dump. The explorer joins the rows that describe one thing.

use anyhow::Result;

use crate::counters::join;
use crate::load::Data;
use crate::table::{Column, Tone};
use crate::views::{Context, Sheet, Table, View};

pub static COUNTERS: View = View::new(
    "counters",
    Data::CounterDump,
    build,
    "The rows of d8's counter dump",
)
.explored_as(joined);

fn build(context: &Context) -> Result<Sheet> {
    let counters = &context.capture.counters;
    let table = Table::new(counters.clone(), 0..counters.dumped.len())
        .column(Column::text("name").identity(), |counters, &index| {
            (&counters.dumped[index].name).into()
        })
        .column(
            Column::count("value").measure().sorted(),
            |counters, &index| counters.dumped[index].value.into(),
        );
    Ok(Sheet::of(table))
}

fn joined(context: &Context) -> Result<Sheet> {
    let count = Column::count("count")
        .titled("Samples or value")
        .measure()
        .sorted();
    let table = Table::new((), join(&context.capture.counters.dumped))
        .column(Column::text("name").identity().toned(), |(), row| {
            (&row.name).into()
        })
        .column(count, |(), row| row.count.into())
        .column(Column::count("sum").measure(), |(), row| row.sum.into())
        .column(Column::count("mean"), |(), row| {
            mean(row.sum, row.count).into()
        })
        .column(Column::text("unit"), |(), row| row.unit.into())
        .column(Column::text("kind").identity().minor(), |(), row| {
            row.kind.name().into()
        })
        .toned(|(), row| {
            let is_unused = row.count.unwrap_or(0) == 0 && row.sum.unwrap_or(0) == 0;
            if is_unused { Tone::Dim } else { Tone::Plain }
        });
    Ok(Sheet::of(table))
}

fn mean(sum: Option<i64>, count: Option<i64>) -> Option<f64> {
    Some(sum? as f64 / count? as f64)
}
