//! Live objects by the function that allocated them.

use std::sync::Arc;

use anyhow::Result;

use crate::heap::{Graph, TraceFunction};
use crate::table::Column;
use crate::v8log::{Location, Spot};
use crate::views::shared::{Table, objects};
use crate::views::subject::NodeSet;
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "allocations",
    Screen::Heap,
    Need::Allocations,
    build,
    "Live bytes by allocating function",
);

fn describe(graph: &Graph, function: TraceFunction) -> (&str, Location<'_>) {
    let [name, script] = [function.name, function.script]
        .map(|text| Some(&graph.strings[text]).filter(|text| !text.is_empty()));
    (
        name.unwrap_or("(anonymous)"),
        Location {
            script: script.map(Into::into),
            spot: Spot::new(function.line.into(), function.column.into()),
        },
    )
}

fn build(context: &Context) -> Result<Sheet> {
    let graph = &context.heap().graph;
    let rows = graph.allocation_sites().into_iter().map(|site| {
        let (name, location) = describe(graph, site.function);
        let callers = site
            .callers
            .iter()
            .map(|&caller| describe(graph, caller))
            .map(|(name, location)| format!("called by {name}  {}", location.short()));
        let set = NodeSet {
            title: name.to_owned(),
            remarks: callers.collect(),
            nodes: site.live,
            holder: None,
            location: Some(location.into_owned()),
        };
        (Arc::new(set), site.live_bytes)
    });
    let table = Table::new((), rows)
        .column(Column::text("function").toned(), |(), (set, _)| {
            (&set.title).into()
        })
        .column(
            Column::count("live_count").titled("Objects"),
            |(), (set, _)| set.nodes.len().into(),
        )
        .column(Column::bytes("live_bytes").sorted(), |(), &(_, bytes)| {
            bytes.into()
        })
        .with_object_columns()
        .located("Starts at", |(), (set, _)| {
            set.location.clone().unwrap_or_default()
        })
        .about(|(), (set, _)| Some(Subject::Nodes(set.clone())));
    Ok(objects::opening(context, table))
}
