//! What can only be checked once the whole snapshot is read: `strings` comes last, and any member may be missing.

use anyhow::{Result, bail, ensure};

use super::header::SnapshotHeader;
use crate::base::units::{count, plural};
use crate::base::{Id, Sym};
use crate::heap::{EdgeId, Graph};

pub fn check_graph(graph: &Graph, header: &SnapshotHeader) -> Result<()> {
    check_counts(graph, header)?;
    check_names(graph)?;
    check_allocation_trace(graph)
}

fn check_counts(graph: &Graph, header: &SnapshotHeader) -> Result<()> {
    let owned_edges = graph.first_edges.last().map_or(0, |&total| total as usize);
    check_count("`nodes` holds", graph.node_count(), header.node_count)?;
    check_count("`edges` holds", graph.edge_count(), header.edge_count)?;
    check_count(
        "the nodes' edge counts add up to",
        owned_edges,
        header.edge_count,
    )
}

fn check_count(what: &str, found: usize, declared: u64) -> Result<()> {
    ensure!(
        found as u64 == declared,
        "{what} {}, but the header declares {}",
        count(found),
        count(declared)
    );
    Ok(())
}

fn check_names(graph: &Graph) -> Result<()> {
    let strings = plural(graph.strings.len(), "string");
    if let Some(node) = graph
        .nodes()
        .find(|&node| !has_string(graph, graph.names[node]))
    {
        bail!(
            "the name of node {} is out of range: there are {strings}",
            node.index()
        );
    }
    if let Some(edge) = graph.all_edges().find(|&edge| lacks_name(graph, edge)) {
        bail!(
            "the name of edge {} is out of range: there are {strings}",
            edge.index()
        );
    }
    Ok(())
}

fn check_allocation_trace(graph: &Graph) -> Result<()> {
    let functions = &graph.trace.functions;
    let stacks = &graph.trace.stacks;
    let names_exist = functions
        .iter()
        .all(|function| has_string(graph, function.name) && has_string(graph, function.script));
    let functions_exist = stacks.iter().all(|stack| stack.function < functions.len());
    ensure!(
        names_exist && functions_exist,
        "an index in the allocation trace is out of range"
    );
    Ok(())
}

#[inline]
fn has_string(graph: &Graph, sym: Sym) -> bool {
    sym.index() < graph.strings.len()
}

/// An edge that has a number in place of a name may have any number.
#[inline]
fn lacks_name(graph: &Graph, edge: EdgeId) -> bool {
    let is_past_strings = graph.edge_labels[edge] as usize >= graph.strings.len();
    is_past_strings && graph.edge_sym(edge).is_some()
}
