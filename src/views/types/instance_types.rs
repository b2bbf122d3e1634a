//! Each type's objects and bytes at each collection. The explorer shows one collection as a tree.

use std::cmp::Reverse;

use anyhow::Result;

use super::chart::chart;
use super::collections::{self, ShownCensus};
use super::tree;
use crate::gc::{Liveness, TypeId, TypeSums};
use crate::load::Data;
use crate::table::Column;
use crate::views::{Context, Sheet, View};

pub static INSTANCE_TYPES: View = View::new(
    "instance-types",
    Data::ObjectStats,
    build,
    "Objects and bytes of each instance type at each full GC",
)
.explored_as(tree::build)
.grouped_by(&["group", tree::BY_GROWTH])
.of_one_collection()
.charted(chart);

struct TypeRow {
    id: TypeId,
    liveness: Liveness,
    sums: TypeSums,
    is_complete: bool,
}

fn build(context: &Context) -> Result<Sheet> {
    let mut rows = Vec::new();
    for ShownCensus {
        collection,
        liveness,
        census,
    } in collections::censuses(context)
    {
        let mut types: Vec<_> = census.types.iter().collect();
        types.sort_by_cached_key(|stats| Reverse(stats.bytes));
        for stats in types {
            let row = TypeRow {
                id: stats.id,
                liveness,
                sums: census.sums(&[stats.id]),
                is_complete: census.is_complete,
            };
            rows.push((collection, row));
        }
    }
    let bytes = Column::bytes("bytes")
        .measure()
        .sorted_if(context.is_comparing);
    let table = collections::table(context, rows)
        .column(Column::text("set").identity(), |_, (_, row)| {
            row.liveness.name().into()
        })
        .column(Column::text("type").identity(), |gc, (_, row)| {
            (&gc.types[row.id].name).into()
        })
        .column(Column::text("role"), |gc, (_, row)| {
            gc.types[row.id].role.name().into()
        })
        .column(Column::text("group"), |gc, (_, row)| {
            gc.types[row.id].group.map(|group| group.name).into()
        })
        .column(Column::count("count").measure(), |_, (_, row)| {
            row.sums.count.into()
        })
        .column(bytes, |_, (_, row)| row.sums.bytes.into())
        .column(
            Column::bytes("over_allocated_bytes").measure(),
            |_, (_, row)| row.sums.over_allocated.into(),
        )
        .column(Column::text("complete"), |_, (_, row)| {
            row.is_complete.into()
        });
    Ok(Sheet::of(table))
}
