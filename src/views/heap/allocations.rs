//! Live bytes by the function that allocated them.

use std::sync::Arc;

use anyhow::Result;

use super::object_tree::opening_to_objects;
use super::set_subject;
use crate::base::Owned;
use crate::load::Data;
use crate::profile::{Function, TopDown};
use crate::table::{Cell, Column};
use crate::views::profile::selection;
use crate::views::subject::NodeSet;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static ALLOCATIONS: View = View::new(
    "allocations",
    Data::Allocations,
    build,
    "Live bytes by allocating function",
);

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
    let rows = functions
        .into_iter()
        .map(|node| (node.function, node.own))
        .filter(|(_, own)| own.amount > 0);
    let table = Table::new(profile.clone(), rows)
        .column(
            Column::text("function").identity(),
            |profile, &(function, _)| name_of(&profile.functions[function]).into(),
        )
        .column(Column::count("live_count").data_only(), |_, _| Cell::Null)
        .column(
            Column::bytes("live_bytes").measure().sorted(),
            |_, (_, own)| own.amount.into(),
        )
        .located("Starts at", |profile, &(function, _)| {
            profile.functions[function].location()
        })
        .bar(|(_, own)| own.amount)
        .about(|profile, &(function, _)| Some(Subject::Function(Owned::new(profile, function))));
    Sheet::of(table).noting("sampled")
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
        .with_object_columns()
        .located("Starts at", |_, (set, _)| set.location.clone())
        .about(|heap, (set, _)| set_subject(heap, set));
    opening_to_objects(context, table)
}
