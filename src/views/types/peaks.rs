//! Each type at its largest.

use anyhow::Result;

use super::chart::chart;
use super::{collections, type_subject};
use crate::gc::{CollectionId, TypeId};
use crate::load::Data;
use crate::table::Column;
use crate::views::{Context, Sheet, View};

pub static PEAKS: View = View::new(
    "peaks",
    Data::ObjectStats,
    build,
    "The most live bytes of each type; peaks fall at different GCs, so they do not add up",
)
.charted(chart);

struct PeakRow {
    id: TypeId,
    bytes: u64,
}

fn build(context: &Context) -> Result<Sheet> {
    let gc = context.gc();
    let mut rows = Vec::new();
    for isolate in collections::isolates(context) {
        let mut peaks: Vec<_> = gc.peaks(&gc.isolates[isolate]).into_iter().collect();
        peaks.retain(|(_, peak)| peak.bytes > 0);
        peaks.sort_unstable_by_key(|&(id, _)| id);
        for (id, peak) in peaks {
            let collection = CollectionId {
                isolate,
                index: peak.collection,
            };
            rows.push((
                collection,
                PeakRow {
                    id,
                    bytes: peak.bytes,
                },
            ));
        }
    }
    let table = collections::table(context, rows)
        .column(Column::text("type").identity(), |gc, (_, row)| {
            (&gc.types[row.id].name).into()
        })
        .column(
            Column::bytes("peak_bytes").measure().sorted(),
            |_, (_, row)| row.bytes.into(),
        )
        .column(
            Column::plain("at_gc").titled("At GC").screen_only(),
            |gc, &(at, _)| gc[at].id.into(),
        )
        .column(Column::text("role"), |gc, (_, row)| {
            gc.types[row.id].role.name().into()
        })
        .bar(|(_, row)| row.bytes)
        .about(|gc, (at, row)| Some(type_subject(gc, at.isolate, row.id)));
    Ok(Sheet::of(table))
}
