//! Each type's objects and bytes at each collection. The explorer shows one collection as a tree.

use anyhow::Result;

use crate::gc::{Liveness, TypeStats};
use crate::table::Column;
use crate::views::shared::{charts, collections, type_tree};
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "instance-types",
    Screen::Types,
    Need::Collection,
    build,
    "Objects and bytes of each instance type at each full GC",
)
.explored_as(|context| Ok(type_tree::sheet(context)))
.charted(charts::collections);

struct Row {
    liveness: Liveness,
    is_complete: bool,
    stats: TypeStats,
}

fn build(context: &Context) -> Result<Sheet> {
    let mut rows = Vec::new();
    for (at, liveness, census) in collections::censuses(context) {
        let first = rows.len();
        let row = |stats: &TypeStats| Row {
            liveness,
            is_complete: census.is_complete,
            stats: TypeStats {
                histogram: Box::default(),
                ..*stats
            },
        };
        rows.extend(census.types.iter().map(|stats| (at, row(stats))));
        rows[first..].sort_by_key(|(_, row)| std::cmp::Reverse(row.stats.bytes));
    }
    let bytes = Column {
        is_default_sort: context.is_comparing(),
        ..Column::bytes("bytes").measure()
    };
    let table = collections::table(context, rows)
        .column(Column::text("set").identity(), |_, (_, row)| {
            row.liveness.name().into()
        })
        .column(Column::text("type").identity(), |gc, (_, row)| {
            (&gc.types[row.stats.id].name).into()
        })
        .column(Column::text("role"), |gc, (_, row)| {
            gc.types[row.stats.id].role.name().into()
        })
        .column(Column::text("group"), |gc, (_, row)| {
            gc.types[row.stats.id].group.map(|group| group.name).into()
        })
        .column(Column::count("count").measure(), |_, (_, row)| {
            row.stats.count.into()
        })
        .column(bytes, |_, (_, row)| row.stats.bytes.into())
        .column(
            Column::bytes("over_allocated_bytes").measure(),
            |_, (_, row)| row.stats.over_allocated.into(),
        )
        .column(Column::text("complete"), |_, (_, row)| {
            row.is_complete.into()
        });
    Ok(Sheet::of(table))
}
