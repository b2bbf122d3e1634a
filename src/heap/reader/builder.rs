//! Filling a graph's columns from the snapshot's arrays, and checking each record as it arrives.

use std::io::BufRead;

use anyhow::{Context, Result, bail, ensure};

use super::checks::check_graph;
use super::header::{RecordLayout, SnapshotHeader};
use crate::base::units::{count, plural};
use crate::base::{Id, Sym};
use crate::heap::allocations::{TraceFunction, TraceNode};
use crate::heap::detached::Detachedness;
use crate::heap::graph::NodeLocation;
use crate::heap::{Graph, NodeId};
use crate::input::Progress;
use crate::input::json::{NumberRecords, Scanner};

/// Of nodes, of edges and of strings: what 32-bit ids can number.
const MAX_ITEMS: u64 = 4_000_000_000;
/// Leaves room to add and subtract totals without overflow.
const MAX_TOTAL_BYTES: u64 = 1 << 62;
/// Moving a column is slow, and room that stays unused costs no memory.
const MOST_ROOM_FOR_EACH_RECORD: usize = 512;

/// Columns grow as records arrive. The header's counts may be false, so they only limit that growth.
pub struct GraphBuilder {
    header: SnapshotHeader,
    graph: Graph,
    /// The sum of the edge counts of the nodes so far.
    owned_edges: u64,
    total_bytes: u64,
}

/// Where each field is in a node's record.
struct NodeFields {
    node_type: usize,
    name: usize,
    id: usize,
    self_size: usize,
    edge_count: usize,
    detachedness: Option<usize>,
    trace_node_id: Option<usize>,
}

impl NodeFields {
    fn of(layout: &RecordLayout) -> Result<Self> {
        Ok(Self {
            node_type: layout.require("type")?,
            name: layout.require("name")?,
            id: layout.require("id")?,
            self_size: layout.require("self_size")?,
            edge_count: layout.require("edge_count")?,
            detachedness: layout.find("detachedness"),
            trace_node_id: layout.find("trace_node_id"),
        })
    }
}

impl GraphBuilder {
    pub fn new(header: SnapshotHeader) -> Result<Self> {
        ensure!(
            header.node_count.max(header.edge_count) <= MAX_ITEMS,
            "more nodes or edges than the limit of {}",
            count(MAX_ITEMS)
        );
        let root = header.root().context("the snapshot has no root node")?;
        let type_names = header.meta.node_type_names()?;
        Ok(Self {
            graph: Graph::without_nodes(root, type_names, header.extra_native_bytes),
            owned_edges: 0,
            total_bytes: header.extra_native_bytes,
            header,
        })
    }

    /// Reads the value of the member `name`, or skips it if it is not needed.
    pub fn read_member<R: BufRead>(
        &mut self,
        name: &str,
        scanner: &mut Scanner<R>,
        progress: &Progress,
    ) -> Result<()> {
        progress.set_counts(format!(
            "{}, {}",
            plural(self.header.node_count, "node"),
            plural(self.header.edge_count, "edge")
        ));
        let meta = &self.header.meta;
        match name {
            "nodes" => {
                progress.stage("Reading nodes")?;
                self.read_nodes(scanner)
            }
            "edges" => {
                progress.stage("Reading edges")?;
                self.read_edges(scanner)
            }
            "strings" => {
                progress.stage("Reading strings")?;
                self.read_strings(scanner)
            }
            "locations" if meta.location_fields.width() > 0 => self.read_locations(scanner),
            "trace_function_infos" if meta.trace_function_info_fields.width() > 0 => {
                self.read_trace_functions(scanner)
            }
            "trace_tree" => self.read_trace_tree(scanner),
            _ => scanner.skip_value(),
        }
    }

    pub fn finish(self) -> Result<Graph> {
        let mut graph = self.graph;
        // The checks need this, because it decides which edges have names. They also refuse a graph with no root.
        let has_root = graph.root.index() < graph.node_count();
        graph.is_dart = has_root && graph.type_name(graph.root) == "ArtificialRoot";
        std::thread::scope(|threads| {
            threads.spawn(|| graph.pair_edges());
            check_graph(&graph, &self.header)
        })?;
        sort_by_node(&mut graph.locations);
        Ok(graph)
    }

    fn read_nodes<R: BufRead>(&mut self, scanner: &mut Scanner<R>) -> Result<()> {
        let layout = &self.header.meta.node_fields;
        let fields = NodeFields::of(layout)?;
        scanner.batches(layout.width(), |records| {
            self.make_room_for_nodes(records.len());
            for record in records.clone() {
                self.owned_edges = self.owned_edges.saturating_add(record[fields.edge_count]);
                self.total_bytes = self.total_bytes.saturating_add(record[fields.self_size]);
                self.check_node(&fields, record)?;
                self.graph.first_edges.push(self.owned_edges as u32);
            }
            self.append_nodes(&fields, records);
            Ok(())
        })
    }

    fn make_room_for_nodes(&mut self, arriving: usize) {
        let graph = &mut self.graph;
        let room = room_for(arriving, graph.node_count(), self.header.node_count);
        graph.types.reserve(room);
        graph.names.reserve(room);
        graph.ids.reserve(room);
        graph.file_sizes.reserve(room);
        graph.first_edges.reserve(room);
    }

    /// The running totals include this node already.
    #[inline]
    fn check_node(&self, fields: &NodeFields, record: &[u64]) -> Result<()> {
        let index = self.graph.first_edges.len() - 1;
        ensure!(
            (index as u64) < self.header.node_count,
            "there are more nodes than the {index} that the header declares"
        );
        ensure!(
            record[fields.node_type] < self.graph.type_names.len() as u64,
            "node {index} has type {}, which is not listed",
            record[fields.node_type]
        );
        ensure!(
            record[fields.name] < MAX_ITEMS,
            "the name of node {index} is out of range"
        );
        ensure!(
            self.owned_edges <= self.header.edge_count,
            "by node {index}, the nodes own more edges than the header declares"
        );
        ensure!(
            self.total_bytes <= MAX_TOTAL_BYTES,
            "the size of node {index} is impossible"
        );
        Ok(())
    }

    /// A column at a time, which is several times faster than a record at a time.
    fn append_nodes(&mut self, fields: &NodeFields, records: NumberRecords) {
        let graph = &mut self.graph;
        let column = |field: usize| records.clone().map(move |record| record[field]);
        if let Some(field) = fields.trace_node_id {
            let nodes = (graph.node_count()..).map(NodeId::at);
            // The id 0 means that the node has no allocation stack.
            let traced = nodes.zip(column(field)).filter(|&(_, stack)| stack != 0);
            graph.trace.stacks_of_nodes.extend(traced);
        }
        if let Some(field) = fields.detachedness {
            let states = column(field).map(|state| Detachedness::from_field(state as u8));
            graph.detachedness.extend(states);
        }
        graph
            .types
            .extend(column(fields.node_type).map(|index| index as u16));
        graph
            .names
            .extend(column(fields.name).map(|name| Sym::at(name as usize)));
        graph.ids.extend(column(fields.id));
        graph.file_sizes.extend(column(fields.self_size));
    }

    fn read_edges<R: BufRead>(&mut self, scanner: &mut Scanner<R>) -> Result<()> {
        let header = &self.header;
        let graph = &mut self.graph;
        let kinds = header.meta.edge_kinds()?;
        let layout = &header.meta.edge_fields;
        let edge_type = layout.require("type")?;
        let name_or_index = layout.require("name_or_index")?;
        let to_node = layout.require("to_node")?;
        scanner.batches(layout.width(), |records| {
            let room = room_for(records.len(), graph.edge_count(), header.edge_count);
            graph.edge_targets.reserve(room);
            graph.edge_kinds.reserve(room);
            graph.edge_labels.reserve(room);
            for (index, record) in (graph.edge_count()..).zip(records.clone()) {
                let has_kind = record[edge_type] < kinds.len() as u64;
                let target = match header.node_at(record[to_node]) {
                    Some(target) if has_kind => target,
                    _ => bail!(
                        "edge {index} has type {} and target {}, and one is out of range",
                        record[edge_type],
                        record[to_node]
                    ),
                };
                ensure!(
                    (index as u64) < header.edge_count,
                    "there are more edges than the {index} that the header declares"
                );
                graph.edge_targets.push(target);
            }
            let column = |field: usize| records.clone().map(move |record| record[field]);
            graph
                .edge_kinds
                .extend(column(edge_type).map(|index| kinds[index as usize]));
            graph
                .edge_labels
                .extend(column(name_or_index).map(narrow_label));
            Ok(())
        })
    }

    /// The locations come just before, and the second core has nothing else to do meanwhile.
    fn read_strings<R: BufRead>(&mut self, scanner: &mut Scanner<R>) -> Result<()> {
        let Graph {
            strings, locations, ..
        } = &mut self.graph;
        std::thread::scope(|threads| {
            threads.spawn(|| sort_by_node(locations));
            scanner.strings(|text| {
                ensure!(
                    (strings.len() as u64) < MAX_ITEMS,
                    "more strings than the limit of {}",
                    count(MAX_ITEMS)
                );
                strings.push(text);
                Ok(())
            })
        })
    }

    fn read_locations<R: BufRead>(&mut self, scanner: &mut Scanner<R>) -> Result<()> {
        let header = &self.header;
        let layout = &header.meta.location_fields;
        let object_index = layout.require("object_index")?;
        let script_id = layout.require("script_id")?;
        let line = layout.require("line")?;
        let column = layout.require("column")?;
        scanner.records(layout.width(), |record| {
            let node = header
                .node_at(record[object_index])
                .context("a location's object is out of range")?;
            self.graph.locations.push(NodeLocation {
                node,
                script_id: record[script_id] as u32,
                line: record[line] as u32,
                column: record[column] as u32,
            });
            Ok(())
        })
    }

    /// The array is trusted over `trace_function_count`, which a timeline recorded from inside the process gets wrong.
    fn read_trace_functions<R: BufRead>(&mut self, scanner: &mut Scanner<R>) -> Result<()> {
        let layout = &self.header.meta.trace_function_info_fields;
        let name = layout.require("name")?;
        let script_name = layout.require("script_name")?;
        let line = layout.require("line")?;
        let column = layout.require("column")?;
        // An index too large for 32 bits must stay out of range, so that the final checks refuse it.
        let string_at = |index: u64| Sym::at(index.min(MAX_ITEMS) as usize);
        scanner.records(layout.width(), |record| {
            self.graph.trace.functions.push(TraceFunction {
                name: string_at(record[name]),
                script: string_at(record[script_name]),
                line: record[line] as u32,
                column: record[column] as u32,
            });
            Ok(())
        })
    }

    /// An array of runs of `id, function, count, size, [children]`, where `children` has the same form.
    fn read_trace_tree<R: BufRead>(&mut self, scanner: &mut Scanner<R>) -> Result<()> {
        let stacks = &mut self.graph.trace.stacks;
        // The stacks whose arrays of children are open, outermost first.
        let mut callers = Vec::new();
        scanner.expect(b'[')?;
        loop {
            while scanner.eat(b']')? {
                if callers.is_empty() {
                    return Ok(());
                }
                callers.pop();
                scanner.eat(b',')?;
            }
            let id = integer_and_comma(scanner)?;
            let function = integer_and_comma(scanner)?;
            let _count = integer_and_comma(scanner)?;
            let _size = integer_and_comma(scanner)?;
            stacks.push(TraceNode {
                id,
                function: function as usize,
                caller: callers.last().copied(),
            });
            callers.push(stacks.len() - 1);
            scanner.expect(b'[')?;
        }
    }
}

/// Quick if they are sorted already.
fn sort_by_node(locations: &mut [NodeLocation]) {
    locations.sort_unstable_by_key(|location| location.node);
}

/// For how many more records a column should have room: for all that are declared, as far as those so far make that likely.
fn room_for(arriving: usize, present: usize, declared: u64) -> usize {
    let likely = (present + arriving)
        .next_power_of_two()
        .saturating_mul(MOST_ROOM_FOR_EACH_RECORD);
    (likely as u64).min(declared) as usize - present
}

fn integer_and_comma<R: BufRead>(scanner: &mut Scanner<R>) -> Result<u64> {
    let value = scanner.integer()?;
    scanner.expect(b',')?;
    Ok(value)
}

/// An edge's label in 32 bits. Older Dart writes negative indexes, which are kept in two's complement. What does not
/// fit becomes a number that no string has.
#[inline]
fn narrow_label(label: u64) -> u32 {
    if let Ok(label) = u32::try_from(label) {
        label
    } else if let Ok(negative) = i32::try_from(label as i64) {
        negative as u32
    } else {
        u32::MAX
    }
}
