//! Choosing collections, and the columns that name one.

use std::sync::Arc;

use super::Table;
use crate::base::units::millis_to_micros;
use crate::gc::{Census, Collection, GcStats, InstanceType, Isolate, Liveness, TypeId};
use crate::table::Column;
use crate::views::subject::TypeSet;
use crate::views::{Context, Subject};

/// Indices of an isolate and of one of its collections.
#[derive(Clone, Copy)]
pub struct At {
    pub isolate: usize,
    pub collection: usize,
}

impl At {
    pub fn get(self, gc: &GcStats) -> &Collection {
        &gc.isolates[self.isolate].collections[self.collection]
    }
}

/// A report covers every isolate, and the explorer the chosen one.
pub fn isolates(context: &Context) -> impl Iterator<Item = usize> {
    (0..context.gc().isolates.len())
        .filter(|&index| !context.is_screen || index == context.settings.isolate)
}

pub fn in_range(context: &Context) -> Vec<At> {
    let gc = context.gc();
    let all = isolates(context).flat_map(|isolate| {
        (0..gc.isolates[isolate].collections.len()).map(move |collection| At {
            isolate,
            collection,
        })
    });
    all.filter(|at| {
        at.get(gc)
            .time_ms
            .is_none_or(|time| context.in_range(millis_to_micros(time)))
    })
    .collect()
}

/// Collections of two runs have nothing in common, so a comparison is of one each: the peak, unless another is chosen.
fn shown(context: &Context) -> Vec<At> {
    if !context.is_screen && !context.is_comparing() {
        return in_range(context);
    }
    context
        .isolate()
        .map(|(_, collection)| At {
            isolate: context.settings.isolate,
            collection,
        })
        .into_iter()
        .collect()
}

pub fn censuses(context: &Context) -> impl Iterator<Item = (At, Liveness, &Census)> {
    let sets = shown(context)
        .into_iter()
        .flat_map(|at| [(at, Liveness::Live), (at, Liveness::Dead)]);
    sets.filter_map(|(at, liveness)| Some((at, liveness, at.get(context.gc()).census(liveness)?)))
}

/// Starts a table whose items each belong to a collection.
pub fn table<Item: 'static>(
    context: &Context,
    items: impl IntoIterator<Item = (At, Item)>,
) -> Table<Arc<GcStats>, (At, Item)> {
    Table::new(context.gc().clone(), items)
        .column(Column::text("isolate").reports_only(), |gc, (at, _)| {
            (&gc.isolates[at.isolate].name).into()
        })
        // Addresses differ between runs, so isolates are matched by their rank.
        .column(Column::plain("rank").hidden().identity(), |_, (at, _)| {
            at.isolate.into()
        })
        .column(Column::plain("gc").reports_only(), |gc, (at, _)| {
            at.get(gc).id.into()
        })
}

pub fn meaning(instance_type: &InstanceType) -> &'static str {
    let overlay = "Describes bytes that another row already counts.";
    instance_type
        .meaning()
        .or(instance_type.group.map(|group| group.meaning))
        .unwrap_or(overlay)
}

pub fn subject(gc: &GcStats, id: TypeId) -> Subject {
    let (name, meaning) = (gc.types[id].name.clone(), meaning(&gc.types[id]));
    Subject::Types(Arc::new(TypeSet {
        name,
        liveness: Liveness::Live,
        types: vec![id],
        meaning,
    }))
}

/// The set's bytes at each collection. An incomplete collection is a gap.
pub fn history(isolate: &Isolate, set: &TypeSet) -> Vec<Option<u64>> {
    let bytes = |census: &Census| {
        set.types
            .iter()
            .filter_map(|&id| census.get(id))
            .map(|stats| stats.bytes)
            .sum()
    };
    isolate
        .collections
        .iter()
        .map(|collection| collection.complete(set.liveness).map(bytes))
        .collect()
}
