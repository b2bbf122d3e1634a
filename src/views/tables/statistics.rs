//! The heap's bytes by kind, as in DevTools' pie chart.

use anyhow::Result;

use crate::base::units::{bytes, share};
use crate::table::Column;
use crate::views::shared::Table;
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "statistics",
    Screen::Heap,
    Need::JavaScriptHeap,
    build,
    "Bytes by kind: code, strings, arrays, native and system",
);

fn build(context: &Context) -> Result<Sheet> {
    let sums = context.heap().graph.statistics();
    let other = sums
        .total
        .saturating_sub(sums.native + sums.code + sums.strings + sums.js_arrays + sums.system);
    let kinds = [
        ("code", sums.code),
        ("strings", sums.strings),
        ("JS arrays", sums.js_arrays),
        ("typed arrays", sums.typed_arrays),
        ("other native", sums.native - sums.typed_arrays),
        ("system", sums.system),
        ("other objects", other),
    ];
    let table = Table::new((), kinds)
        .column(Column::text("kind").identity(), |(), &(kind, _)| {
            kind.into()
        })
        .column(
            Column::bytes("bytes").measure().sorted(),
            |(), &(_, bytes)| bytes.into(),
        )
        .column(Column::percent("share"), move |(), &(_, bytes)| {
            share(bytes, sums.total).into()
        })
        .bar(|&(_, bytes)| bytes);
    Ok(Sheet::of(table).noting(format!("total {}", bytes(sums.total))))
}
