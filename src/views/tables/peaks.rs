//! Each type at its largest.

use anyhow::Result;

use crate::table::Column;
use crate::views::shared::collections::At;
use crate::views::shared::{charts, collections};
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "peaks",
    Screen::Types,
    Need::Collections,
    build,
    "The most live bytes of each type; peaks fall at different GCs, so they do not add up",
)
.charted(charts::collections);

fn build(context: &Context) -> Result<Sheet> {
    let gc = context.gc();
    let peaks = collections::isolates(context).flat_map(|isolate| {
        let mut peaks: Vec<_> = gc
            .peaks(&gc.isolates[isolate])
            .into_iter()
            .filter(|(_, peak)| peak.bytes > 0)
            .collect();
        peaks.sort_unstable_by_key(|&(id, _)| id);
        peaks.into_iter().map(move |(id, peak)| {
            (
                At {
                    isolate,
                    collection: peak.collection,
                },
                (id, peak.bytes),
            )
        })
    });
    let table = collections::table(context, peaks)
        .column(Column::text("type").identity(), |gc, (_, (id, _))| {
            (&gc.types[*id].name).into()
        })
        .column(
            Column::bytes("peak_bytes").measure().sorted(),
            |_, (_, (_, bytes))| (*bytes).into(),
        )
        .column(
            Column::plain("at_gc").titled("At GC").screen_only(),
            |gc, (at, _)| at.get(gc).id.into(),
        )
        .column(Column::text("role"), |gc, (_, (id, _))| {
            gc.types[*id].role.name().into()
        })
        .bar(|(_, (_, bytes))| *bytes)
        .about(|gc, (_, (id, _))| Some(collections::subject(gc, *id)));
    Ok(Sheet::of(table))
}
