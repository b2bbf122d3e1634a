//! Each group's objects and bytes at each collection.

use std::sync::Arc;

use anyhow::Result;

use super::chart::chart;
use super::collections::{self, ShownCensus};
use crate::base::Owned;
use crate::base::units::share;
use crate::gc::{Liveness, TypeGroup, TypeSums};
use crate::load::Data;
use crate::table::Column;
use crate::views::{Context, Sheet, Subject, View};

pub static TYPE_GROUPS: View = View::new(
    "type-groups",
    Data::ObjectStats,
    build,
    "Objects and bytes of each group of types at each full GC",
)
.of_one_collection()
.charted(chart);

struct GroupRow {
    group: &'static TypeGroup,
    liveness: Liveness,
    /// `None` for an incomplete set.
    sums: Option<TypeSums>,
    heap_bytes: u64,
}

fn build(context: &Context) -> Result<Sheet> {
    let gc = context.gc();
    let mut rows = Vec::new();
    for ShownCensus {
        collection,
        liveness,
        census,
    } in collections::censuses(context)
    {
        let heap_bytes = gc.heap_bytes(census);
        for (group, sums) in gc.sums_by_group(census) {
            let sums = census.is_complete.then_some(sums);
            rows.push((
                collection,
                GroupRow {
                    group,
                    liveness,
                    sums,
                    heap_bytes,
                },
            ));
        }
    }
    let table = collections::table(context, rows)
        .column(Column::text("group").identity(), |_, (_, row)| {
            row.group.name.into()
        })
        .column(Column::text("set").identity(), |_, (_, row)| {
            row.liveness.name().into()
        })
        .column(Column::count("count").measure(), |_, (_, row)| {
            row.sums.map(|sums| sums.count).into()
        })
        .column(Column::bytes("bytes").measure(), |_, (_, row)| {
            row.sums.map(|sums| sums.bytes).into()
        })
        .column(Column::percent("share"), |_, (_, row)| {
            row.sums
                .and_then(|sums| share(sums.bytes, row.heap_bytes))
                .into()
        })
        .bar(|(_, row)| row.sums.map_or(0, |sums| sums.bytes))
        .about(|gc, (at, row)| {
            let set = gc.set_of_group(at.isolate, row.liveness, row.group);
            Some(Subject::Types(Owned::new(gc, Arc::new(set))))
        });
    Ok(Sheet::of(table))
}
