//! Live bytes by kind of slot.

use anyhow::Result;

use super::chart::chart;
use super::collections;
use crate::gc::Liveness;
use crate::load::Data;
use crate::table::Column;
use crate::views::{Context, Sheet, View};

pub static FIELDS: View = View::new(
    "fields",
    Data::ObjectStats,
    build,
    "Live bytes by kind of field, and what 32-bit pointers, as in Chrome, would save",
)
.of_one_collection()
.charted(chart);

fn build(context: &Context) -> Result<Sheet> {
    let mut rows = Vec::new();
    for shown in collections::censuses(context) {
        if shown.liveness == Liveness::Live {
            let kinds = context.gc().field_kinds(shown.census);
            rows.extend(kinds.into_iter().map(|kind| (shown.collection, kind)));
        }
    }
    let table = collections::table(context, rows)
        .column(Column::text("field").identity(), |_, (_, kind)| {
            kind.name.into()
        })
        .column(Column::bytes("bytes").measure(), |_, (_, kind)| {
            kind.bytes.into()
        })
        .column(Column::bytes("compression_saves_bytes"), |_, (_, kind)| {
            kind.compression_saves.into()
        })
        .bar(|(_, kind)| kind.bytes);
    Ok(Sheet::of(table).or_say("V8 reports fields from version 6.8."))
}
