//! The whole heap, divided in three ways.

use anyhow::Result;

use crate::base::units::{bytes, share};
use crate::heap::dart::id_space;
use crate::heap::{Graph, NodeId, NodeTally};
use crate::load::Data;
use crate::table::Column;
use crate::views::{Context, Sheet, Table, View};

pub static STATISTICS: View = View::new(
    "statistics",
    Data::JavaScriptHeap,
    statistics,
    "Bytes by kind: code, strings, arrays, native and system",
);

pub static NODE_TYPES: View = View::new(
    "node-types",
    Data::Heap,
    node_types,
    "Nodes and bytes by node type",
);

pub static ID_SPACES: View = View::new(
    "id-spaces",
    Data::Dart,
    id_spaces,
    "The nodes and bytes of a Dart build, by the section of the file that they are in",
);

fn statistics(context: &Context) -> Result<Sheet> {
    let statistics = context.heap().graph.statistics();
    let total = statistics.total;
    let table = Table::new((), statistics.by_kind())
        .column(Column::text("kind").identity(), |(), &(kind, _)| {
            kind.into()
        })
        .column(
            Column::bytes("bytes").measure().sorted(),
            |(), &(_, bytes)| bytes.into(),
        )
        .column(Column::percent("share"), move |(), &(_, bytes)| {
            share(bytes, total).into()
        })
        .bar(|&(_, bytes)| bytes);
    Ok(Sheet::of(table).noting(format!("total {}", bytes(total))))
}

fn node_types(context: &Context) -> Result<Sheet> {
    Ok(Sheet {
        compares_only_changes: true,
        ..tallied(context, "type", Graph::type_name)
    })
}

fn id_spaces(context: &Context) -> Result<Sheet> {
    Ok(tallied(context, "space", |graph, node| {
        id_space(graph.id(node))
    }))
}

fn tallied(context: &Context, key: &str, name: fn(&Graph, NodeId) -> &str) -> Sheet {
    let heap = context.heap();
    let nodes = context.cancellation.watch(heap.graph.nodes());
    let tallies = heap.tally_by(nodes, |node| name(&heap.graph, node));
    let rows: Vec<(String, NodeTally)> = tallies
        .into_iter()
        .map(|(name, tally)| (name.to_owned(), tally))
        .collect();
    let table = Table::new((), rows)
        .column(Column::text(key).identity(), |(), (name, _)| name.into())
        .column(Column::count("count").measure(), |(), (_, tally)| {
            tally.count.into()
        })
        .column(
            Column::bytes("self_bytes")
                .titled("Size")
                .measure()
                .sorted(),
            |(), (_, tally)| tally.bytes.into(),
        )
        .bar(|(_, tally)| tally.bytes);
    Sheet::of(table)
}
