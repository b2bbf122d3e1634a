//! The collections that the screen's tables cover, and the columns that name one.

use std::sync::Arc;

use crate::gc::{Census, CollectionId, GcStats, Liveness};
use crate::table::Column;
use crate::views::{Context, Table};

/// All, or the chosen one.
pub fn isolates(context: &Context) -> impl Iterator<Item = usize> {
    let all = 0..context.gc().isolates.len();
    all.filter(|&index| {
        !context.settings.counting.covers_one_isolate || index == context.settings.isolate
    })
}

pub fn in_range(context: &Context) -> Vec<CollectionId> {
    let mut ids = Vec::new();
    for isolate in isolates(context) {
        for (index, collection) in context.gc().isolates[isolate]
            .collections
            .iter()
            .enumerate()
        {
            if collection
                .time_us()
                .is_none_or(|time| context.in_range(time))
            {
                ids.push(CollectionId { isolate, index });
            }
        }
    }
    ids
}

/// The live or the dead objects of one collection.
pub struct ShownCensus<'a> {
    pub collection: CollectionId,
    pub liveness: Liveness,
    pub census: &'a Census,
}

/// Collections of two runs have nothing in common, so a comparison is of one each, as the screen is.
pub fn censuses(context: &Context) -> Vec<ShownCensus<'_>> {
    let is_of_one = context.settings.counting.covers_one_isolate || context.is_comparing;
    let collections = if is_of_one {
        Vec::from_iter(context.collection())
    } else {
        in_range(context)
    };
    let mut censuses = Vec::new();
    for collection in collections {
        for liveness in [Liveness::Live, Liveness::Dead] {
            if let Some(census) = context.gc()[collection].census(liveness) {
                censuses.push(ShownCensus {
                    collection,
                    liveness,
                    census,
                });
            }
        }
    }
    censuses
}

/// Starts a table whose items each belong to a collection.
pub fn table<Item: 'static>(
    context: &Context,
    items: impl IntoIterator<Item = (CollectionId, Item)>,
) -> Table<Arc<GcStats>, (CollectionId, Item)> {
    Table::new(context.gc().clone(), items)
        .column(Column::text("isolate").reports_only(), |gc, (at, _)| {
            (&gc.isolates[at.isolate].name).into()
        })
        // Addresses differ between runs, so isolates are matched by their rank.
        .column(Column::plain("rank").hidden().identity(), |_, (at, _)| {
            at.isolate.into()
        })
        .column(Column::plain("gc").reports_only(), |gc, (at, _)| {
            gc[*at].id.into()
        })
}
