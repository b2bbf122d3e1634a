//! Live bytes by the function that allocated them.

use std::sync::Arc;

use anyhow::Result;

use super::object_tree::opening_to_objects;
use super::set_subject;
use crate::base::{Owned, group_in_order};
use crate::load::Data;
use crate::profile::{Function, FunctionId, Profile, TopDown};
use crate::table::{Cell, Column};
use crate::views::profile::selection;
use crate::views::subject::NodeSet;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static ALLOCATIONS: View = View::new(
    "allocations",
    Data::Allocations,
    build,
    "Live and allocated bytes, by the function that allocated them",
);

struct AllocatorRow {
    function: Owned<Profile, FunctionId>,
    live: u64,
    /// Dead or live, during the stretch in which dead objects were sampled.
    allocated: Option<u64>,
}

impl AllocatorRow {
    fn function(&self) -> &Function {
        &self.function.owner.functions[self.function.id]
    }
}

/// A top level is anonymous here too.
fn name_of(function: &Function) -> &str {
    if function.name.is_empty() {
        "(anonymous)"
    } else {
        &function.name
    }
}

fn build(context: &Context) -> Result<Sheet> {
    Ok(if context.file.has(Data::Heap) {
        of_timeline(context)
    } else {
        of_heap_profile(context)
    })
}

/// It has sampled sizes, and no objects.
fn of_heap_profile(context: &Context) -> Sheet {
    let profile = context.profile();
    let functions = TopDown::new(selection(context)).by_function(&context.cancellation);
    let live = functions
        .into_iter()
        .map(|node| (profile, node.function, node.own.amount, 0));
    let garbage = context
        .capture
        .garbage_of(&context.file)
        .and_then(|file| Some((file, file.profile.as_ref()?)));
    let allocated = garbage.into_iter().flat_map(|(file, profile)| {
        let functions =
            TopDown::new(selection(&context.about(file))).by_function(&context.cancellation);
        functions
            .into_iter()
            .map(move |node| (profile, node.function, 0, node.own.amount))
    });
    let with_bytes = live
        .chain(allocated)
        .filter(|&(_, _, live, allocated)| live > 0 || allocated > 0);
    let by_function = group_in_order(with_bytes.map(|sum| {
        let function = &sum.0.functions[sum.1];
        ((&function.name, function.start.full()), sum)
    }));
    let rows = by_function.into_iter().map(|(_, sums)| AllocatorRow {
        function: Owned::new(sums[0].0, sums[0].1),
        live: sums.iter().map(|&(_, _, live, _)| live).sum(),
        allocated: garbage
            .is_some()
            .then(|| sums.iter().map(|&(.., allocated)| allocated).sum()),
    });
    let table = Table::new((), rows)
        .column(Column::text("function").identity(), |(), row| {
            name_of(row.function()).into()
        })
        .column(Column::count("live_count").data_only(), |(), _| Cell::Null)
        .column(Column::bytes("live_bytes").measure().sorted(), |(), row| {
            row.live.into()
        })
        .column(allocated_column(garbage.is_some()), |(), row| {
            row.allocated.into()
        })
        .located("Starts at", |(), row| row.function().location())
        .bar(|row| row.live)
        .about(|(), row| Some(Subject::Function(row.function.clone())));
    Sheet::of(table).noting("sampled")
}

fn allocated_column(is_known: bool) -> Column {
    let column = Column::bytes("allocated_bytes");
    if is_known { column } else { column.data_only() }
}

fn of_timeline(context: &Context) -> Sheet {
    let heap = context.heap();
    let rows = heap.graph.allocation_sites().into_iter().map(|site| {
        let callers = site
            .callers
            .iter()
            .map(|caller| format!("called by {}  {}", name_of(caller), caller.start.short()));
        let set = NodeSet {
            title: name_of(&site.function).to_owned(),
            remarks: callers.collect(),
            nodes: site.live,
            holder: None,
            location: site.function.start,
        };
        (Arc::new(set), site.live_bytes)
    });
    let table = Table::new(heap.clone(), rows)
        .column(Column::text("function").toned(), |_, (set, _)| {
            (&set.title).into()
        })
        .column(
            Column::count("live_count").titled("Objects"),
            |_, (set, _)| set.nodes.len().into(),
        )
        .column(Column::bytes("live_bytes").sorted(), |_, &(_, bytes)| {
            bytes.into()
        })
        .column(allocated_column(false), |_, _| Cell::Null)
        .with_object_columns()
        .located("Starts at", |_, (set, _)| set.location.clone())
        .about(|heap, (set, _)| set_subject(heap, set));
    opening_to_objects(context, table)
}
