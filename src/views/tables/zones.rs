//! Zone memory by isolate. The explorer opens each to its zones.

use anyhow::Result;

use crate::gc::ZoneHistory;
use crate::table::Column;
use crate::views::shared::{Table, charts};
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "zones",
    Screen::Counters,
    Need::Zones,
    build,
    "Peak scratch memory of the parser and compilers, by isolate",
)
.explored_as(by_zone)
.charted(charts::zones);

/// The samples in the range, and the most that any had allocated.
fn measured(context: &Context, zones: &ZoneHistory) -> (usize, Option<u64>) {
    let samples = zones
        .samples
        .iter()
        .filter(|&&(time, _)| context.in_range(time));
    (
        samples.clone().count(),
        samples.map(|&(_, bytes)| bytes).max(),
    )
}

fn build(context: &Context) -> Result<Sheet> {
    let table = Table::new(
        (),
        context
            .gc()
            .zones
            .iter()
            .map(|zones| (zones.isolate.clone(), measured(context, zones))),
    )
    .column(Column::text("isolate"), |(), (isolate, _)| isolate.into())
    .column(
        Column::count("samples").measure(),
        |(), (_, (samples, _))| (*samples).into(),
    )
    .column(
        Column::bytes("peak_allocated_bytes").measure().sorted(),
        |(), (_, (_, peak))| (*peak).into(),
    );
    Ok(Sheet::of(table))
}

fn by_zone(context: &Context) -> Result<Sheet> {
    let mut rows = Vec::new();
    for (rank, zones) in context.gc().zones.iter().enumerate() {
        let (parent, (samples, peak)) = (rows.len(), measured(context, zones));
        rows.push((None, (format!("isolate {}", rank + 1), Some(samples), peak)));
        rows.extend(
            zones
                .peaks
                .iter()
                .map(|(name, &peak)| (Some(parent), (name.clone(), None, Some(peak)))),
        );
    }
    let table = Table::tree((), rows)
        .column(Column::path("zone").identity(), |(), (name, ..)| {
            name.into()
        })
        .column(Column::count("samples"), |(), &(_, samples, _)| {
            samples.into()
        })
        .column(
            Column::bytes("peak_allocated_bytes").measure().sorted(),
            |(), &(.., peak)| peak.into(),
        )
        .bar(|&(.., peak)| peak.unwrap_or(0));
    Ok(Sheet::of(table).opened(1).noting(
        context
            .settings
            .range
            .map(|_| "each zone's peak is over the whole run".to_owned()),
    ))
}
