//! Zone memory by isolate. The explorer opens each to its zones.

use anyhow::Result;

use crate::gc::ZoneHistory;
use crate::load::Data;
use crate::table::{Column, Notation};
use crate::views::{Chart, Context, Sheet, Table, Timeline, View};

pub static ZONES: View = View::new(
    "zones",
    Data::Zones,
    build,
    "Peak scratch memory of the parser and compilers, by isolate",
)
.explored_as(by_zone)
.charted(chart);

/// An isolate, or one of its zones.
struct ZoneRow {
    name: String,
    samples: Option<usize>,
    peak_bytes: Option<u64>,
}

fn chart(context: &Context) -> Chart {
    let mut samples = Vec::new();
    for zones in &context.gc().zones {
        samples.extend(
            zones
                .samples
                .iter()
                .map(|&sample| (zones.isolate.as_str(), sample)),
        );
    }
    Chart::Timeline(Timeline::weighing("Zone memory", Notation::Bytes, samples).into_gauge())
}

fn isolate_row(context: &Context, name: String, zones: &ZoneHistory) -> ZoneRow {
    let allocated = zones.allocated(|time| context.in_range(time));
    ZoneRow {
        name,
        samples: Some(allocated.len()),
        peak_bytes: allocated.into_iter().max(),
    }
}

fn peak_column() -> Column {
    Column::bytes("peak_allocated_bytes").measure().sorted()
}

fn build(context: &Context) -> Result<Sheet> {
    let rows = context
        .gc()
        .zones
        .iter()
        .map(|zones| isolate_row(context, zones.isolate.clone(), zones));
    let table = Table::new((), rows)
        .column(Column::text("isolate"), |(), row| (&row.name).into())
        .column(Column::count("samples").measure(), |(), row| {
            row.samples.into()
        })
        .column(peak_column(), |(), row| row.peak_bytes.into());
    Ok(Sheet::of(table))
}

fn by_zone(context: &Context) -> Result<Sheet> {
    let mut rows = Vec::new();
    for (rank, zones) in (1..).zip(&context.gc().zones) {
        let parent = rows.len();
        rows.push((None, isolate_row(context, format!("isolate {rank}"), zones)));
        for (name, &peak) in &zones.peaks {
            rows.push((
                Some(parent),
                ZoneRow {
                    name: name.clone(),
                    samples: None,
                    peak_bytes: Some(peak),
                },
            ));
        }
    }
    let table = Table::tree((), rows)
        .column(Column::path("zone").identity(), |(), row| {
            (&row.name).into()
        })
        .column(Column::count("samples"), |(), row| row.samples.into())
        .column(peak_column(), |(), row| row.peak_bytes.into())
        .bar(|row| row.peak_bytes.unwrap_or(0));
    let has_range = context.settings.range.is_some();
    Ok(Sheet::of(table)
        .opened(1)
        .noting_if(has_range, "each zone's peak is over the whole run"))
}
