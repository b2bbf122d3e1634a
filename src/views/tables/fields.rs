//! Live bytes by kind of slot.

use anyhow::Result;

use crate::gc::Liveness;
use crate::table::Column;
use crate::views::shared::{charts, collections};
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "fields",
    Screen::Types,
    Need::Collection,
    build,
    "Live bytes by kind of slot, and what pointer compression would save",
)
.charted(charts::collections);

fn build(context: &Context) -> Result<Sheet> {
    let live =
        collections::censuses(context).filter(|&(_, liveness, _)| liveness == Liveness::Live);
    let table = collections::table(
        context,
        live.flat_map(|(at, _, census)| {
            context
                .gc()
                .field_kinds(census)
                .into_iter()
                .map(move |kind| (at, kind))
        }),
    )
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
