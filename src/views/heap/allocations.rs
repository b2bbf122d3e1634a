//! Live objects by the function that allocated them.

use std::sync::Arc;

use anyhow::Result;

use super::object_tree::opening_to_objects;
use super::set_subject;
use crate::load::Data;
use crate::profile::Function;
use crate::table::Column;
use crate::views::subject::NodeSet;
use crate::views::{Context, Sheet, Table, View};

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
    Ok(opening_to_objects(context, table))
}
