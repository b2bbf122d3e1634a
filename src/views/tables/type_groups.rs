//! Each group's objects and bytes at each collection.

use std::sync::Arc;

use anyhow::Result;

use crate::base::group_in_order;
use crate::base::units::share;
use crate::gc::Role;
use crate::table::Column;
use crate::views::shared::{charts, collections};
use crate::views::subject::TypeSet;
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "type-groups",
    Screen::Types,
    Need::Collection,
    build,
    "Objects and bytes of each group of types at each full GC",
)
.charted(charts::collections);

/// The sums are `None` for an incomplete set.
struct Row {
    set: Arc<TypeSet>,
    count: Option<u64>,
    bytes: Option<u64>,
    share: Option<f64>,
}

fn build(context: &Context) -> Result<Sheet> {
    let (gc, mut rows) = (context.gc(), Vec::new());
    for (at, liveness, census) in collections::censuses(context) {
        let mut groups = group_in_order(
            gc.with_role(census, Role::Heap)
                .filter_map(|stats| Some((gc.types[stats.id].group?, stats))),
        );
        groups.sort_by_cached_key(|(_, types)| {
            std::cmp::Reverse(types.iter().map(|stats| stats.bytes).sum::<u64>())
        });
        rows.extend(groups.into_iter().map(|(group, types)| {
            let [count, bytes] = types
                .iter()
                .fold([0, 0], |[count, bytes], stats| {
                    [count + stats.count, bytes + stats.bytes]
                })
                .map(|sum| census.is_complete.then_some(sum));
            let types = gc.types.ids().filter(|&id| {
                context.is_screen
                    && gc.types[id].group == Some(group)
                    && gc.types[id].role == Role::Heap
            });
            let set = Arc::new(TypeSet {
                name: group.name.to_owned(),
                liveness,
                types: types.collect(),
                meaning: group.meaning,
            });
            (
                at,
                Row {
                    set,
                    count,
                    bytes,
                    share: bytes.and_then(|bytes| share(bytes, gc.heap_bytes(census))),
                },
            )
        }));
    }
    let table = collections::table(context, rows)
        .column(Column::text("group").identity(), |_, (_, row)| {
            (&row.set.name).into()
        })
        .column(Column::text("set").identity(), |_, (_, row)| {
            row.set.liveness.name().into()
        })
        .column(Column::count("count").measure(), |_, (_, row)| {
            row.count.into()
        })
        .column(Column::bytes("bytes").measure(), |_, (_, row)| {
            row.bytes.into()
        })
        .column(Column::percent("share"), |_, (_, row)| row.share.into())
        .bar(|(_, row)| row.bytes.unwrap_or(0))
        .about(|_, (_, row)| Some(Subject::Types(row.set.clone())));
    Ok(Sheet::of(table))
}
