//! A counter dump. The explorer joins the rows that describe one thing.

use anyhow::Result;

use crate::base::units::{bytes, count, micros, percent};
use crate::counters::{CounterUnit, Joined, join, meaning_of};
use crate::load::Data;
use crate::table::{Column, Notation, Tone};
use crate::views::{Context, Sheet, Subject, Table, View};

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
    let count = Column::count("count").measure().sorted();
    let table = Table::new((), join(&context.capture.counters.dumped))
        .column(
            Column::new("name", Notation::Trail).identity().toned(),
            |(), row| (&row.name).into(),
        )
        .column(count, |(), row| row.count.into())
        .column(Column::text("amount").major(), |(), row| amount(row).into())
        .column(Column::count("sum").measure().minor(), |(), row| {
            row.sum.into()
        })
        .column(Column::text("mean"), |(), row| mean(row).into())
        .column(Column::text("kind").identity().minor(), |(), row| {
            row.kind.name().into()
        })
        .toned(|(), row| {
            let is_unused = row.count.unwrap_or(0) == 0 && row.sum.unwrap_or(0) == 0;
            if is_unused { Tone::Dim } else { Tone::Plain }
        })
        .about(|(), row| {
            let meaning = meaning_of(&row.name).unwrap_or_default();
            Some(Subject::note(
                &row.name,
                format!("{meaning}\n{}", row.kind.meaning()),
            ))
        });
    Ok(Sheet::of(table).preferring_rows())
}

/// The sum or, for a plain counter that has a unit, its value.
fn amount(row: &Joined) -> Option<String> {
    let value = row.sum.or(row.unit.and(row.count))?;
    // Percentages do not add up.
    (row.unit != Some(CounterUnit::Percent)).then(|| with_unit(value as f64, row.unit))
}

fn mean(row: &Joined) -> Option<String> {
    let samples = row.count.filter(|&count| count > 0)?;
    Some(with_unit(row.sum? as f64 / samples as f64, row.unit))
}

fn with_unit(value: f64, unit: Option<CounterUnit>) -> String {
    match unit {
        Some(CounterUnit::Bytes) => bytes(value as i128),
        Some(CounterUnit::Kibibytes) => bytes((value * 1024.0) as i128),
        Some(CounterUnit::Microseconds) => micros(value),
        Some(CounterUnit::Percent) => percent(value / 100.0),
        None if value.fract() == 0.0 => count(value as i128),
        None => format!("{value:.1}"),
    }
}
