//! Reading a snapshot as its own `meta` describes it. Anything inconsistent is refused: its sizes would be wrong.

mod header;
mod scanner;

use std::io::BufRead;

use anyhow::{Context, Result, bail, ensure};

use self::header::Header;
use self::scanner::Scanner;
use super::allocations::{TraceFunction, TraceNode};
use super::graph::NodeLocation;
use super::{Graph, NodeId, NodeKind};
use crate::base::text::clip;
use crate::base::units::{count, plural};
use crate::base::{Id, Sym};
use crate::input::Progress;

/// Of nodes, of edges and of strings: what 32-bit ids can number.
const MAX_ITEMS: u64 = 4_000_000_000;
const MAX_TOTAL_BYTES: u64 = 1 << 62;

pub fn read(reader: &mut impl BufRead, progress: &Progress) -> Result<Graph> {
    let mut scanner = Scanner::new(reader);
    let mut member = String::from("snapshot");
    let graph = read_members(&mut scanner, &mut member, progress);
    graph
        .with_context(|| format!("in `{member}`, near byte {}", count(scanner.offset)))?
        .checked()
}

fn read_members<R: BufRead>(
    scanner: &mut Scanner<R>,
    member: &mut String,
    progress: &Progress,
) -> Result<Builder> {
    scanner.expect(b'{')?;
    let mut builder: Option<Builder> = None;
    loop {
        *member = scanner.string(|name| clip(name, 40).into_owned())?;
        scanner.expect(b':')?;
        match (member.as_str(), &mut builder) {
            ("snapshot", None) => {
                builder = Some(Builder::new(serde_json::from_slice(scanner.value(true)?)?)?)
            }
            ("nodes" | "edges", None) => {
                bail!(
                    "it comes before `snapshot`, which describes it; has a tool reordered the file?"
                )
            }
            (_, None) => _ = scanner.value(false)?,
            (name, Some(builder)) => builder.read_member(name, scanner, progress)?,
        }
        if !scanner.has_more(b'}')? {
            return builder.context("the file has no `snapshot` member");
        }
    }
}

/// Columns grow as records arrive: the header's counts are only ever compared with them.
struct Builder {
    header: Header,
    graph: Graph,
    total_bytes: u64,
}

impl Builder {
    fn new(header: Header) -> Result<Self> {
        let width = header.meta.node_fields.width().max(1) as u64;
        let fits = header.node_count.max(header.edge_count) <= MAX_ITEMS;
        ensure!(
            fits,
            "more nodes or edges than the limit of {}",
            count(MAX_ITEMS)
        );
        ensure!(
            header.root_index.is_multiple_of(width)
                && header.root_index / width < header.node_count,
            "the snapshot has no root node"
        );
        let type_names = header.meta.node_type_names()?;
        let graph = Graph {
            root: NodeId::at((header.root_index / width) as usize),
            is_dart: false,
            extra_native_bytes: header.extra_native_bytes,
            strings: Default::default(),
            type_kinds: type_names
                .iter()
                .map(|name| NodeKind::named(name))
                .collect(),
            type_names,
            types: Default::default(),
            names: Default::default(),
            ids: Default::default(),
            file_sizes: Default::default(),
            self_sizes: Default::default(),
            first_edges: vec![0],
            detachedness: Vec::new(),
            edge_kinds: Default::default(),
            edge_labels: Default::default(),
            edge_targets: Default::default(),
            locations: Vec::new(),
            trace: Default::default(),
            pair_edges: Default::default(),
        };
        Ok(Self {
            total_bytes: header.extra_native_bytes,
            header,
            graph,
        })
    }

    fn read_member<R: BufRead>(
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
        match name {
            "nodes" => progress
                .stage("Reading nodes")
                .and_then(|()| self.read_nodes(scanner)),
            "edges" => progress
                .stage("Reading edges")
                .and_then(|()| self.read_edges(scanner)),
            "strings" => progress
                .stage("Reading strings")
                .and_then(|()| self.read_strings(scanner)),
            "locations" if self.header.meta.location_fields.width() > 0 => {
                self.read_locations(scanner)
            }
            "trace_function_infos" if self.header.meta.trace_function_info_fields.width() > 0 => {
                self.read_trace_functions(scanner)
            }
            "trace_tree" => self.read_trace_tree(scanner),
            _ => scanner.value(false).map(drop),
        }
    }

    fn read_nodes<R: BufRead>(&mut self, scanner: &mut Scanner<R>) -> Result<()> {
        let (layout, graph) = (&self.header.meta.node_fields, &mut self.graph);
        let [kind, name, id, size, edges] =
            layout.require(["type", "name", "id", "self_size", "edge_count"])?;
        let (detachedness, trace) = (layout.find("detachedness"), layout.find("trace_node_id"));
        let mut edge_total = graph
            .first_edges
            .last()
            .map_or(0, |&total| u64::from(total));
        scanner.records(layout.width(), |records| {
            for record in records.chunks_exact(layout.width()) {
                let index = graph.types.len();
                edge_total = edge_total.saturating_add(record[edges]);
                self.total_bytes = self.total_bytes.saturating_add(record[size]);
                ensure!(
                    (index as u64) < self.header.node_count,
                    "there are more nodes than the {index} that the header declares"
                );
                ensure!(
                    record[kind] < graph.type_names.len() as u64,
                    "node {index} has type {}, which is not listed",
                    record[kind]
                );
                ensure!(
                    record[name] < MAX_ITEMS,
                    "the name of node {index} is out of range"
                );
                ensure!(
                    edge_total <= self.header.edge_count,
                    "by node {index}, the nodes own more edges than the header declares"
                );
                ensure!(
                    self.total_bytes <= MAX_TOTAL_BYTES,
                    "the size of node {index} is impossible"
                );
                let node = graph.types.push(record[kind] as u16);
                graph.names.push(Sym::at(record[name] as usize));
                graph.ids.push(record[id]);
                graph.file_sizes.push(record[size]);
                graph.first_edges.push(edge_total as u32);
                if let Some(field) = detachedness {
                    graph.detachedness.push(record[field] as u8);
                }
                if let Some(field) = trace.filter(|&field| record[field] != 0) {
                    graph.trace.stacks_of_nodes.push((node, record[field]));
                }
            }
            Ok(())
        })
    }

    fn read_edges<R: BufRead>(&mut self, scanner: &mut Scanner<R>) -> Result<()> {
        let (header, graph) = (&self.header, &mut self.graph);
        let (layout, kinds) = (&header.meta.edge_fields, header.meta.edge_kinds()?);
        let [kind, label, target] = layout.require(["type", "name_or_index", "to_node"])?;
        scanner.records(layout.width(), |records| {
            for record in records.chunks_exact(layout.width()) {
                let index = graph.edge_kinds.len();
                let (Some(&kind), Some(target)) = (
                    kinds.get(record[kind] as usize),
                    node_at(header, record[target]),
                ) else {
                    bail!(
                        "edge {index} has type {} and target {}, and one is out of range",
                        record[kind],
                        record[target]
                    );
                };
                ensure!(
                    (index as u64) < header.edge_count,
                    "there are more edges than the {index} that the header declares"
                );
                let label = u32::try_from(record[label]).or_else(|_| {
                    i32::try_from(record[label] as i64).map(|negative| negative as u32)
                });
                graph.edge_labels.push(label.unwrap_or(u32::MAX));
                graph.edge_kinds.push(kind);
                graph.edge_targets.push(target);
            }
            Ok(())
        })
    }

    fn read_strings<R: BufRead>(&mut self, scanner: &mut Scanner<R>) -> Result<()> {
        scanner.expect(b'[')?;
        let mut has_more = !scanner.eat(b']')?;
        while has_more {
            ensure!(
                (self.graph.strings.len() as u64) < MAX_ITEMS,
                "more strings than the limit of {}",
                count(MAX_ITEMS)
            );
            scanner.string(|text| self.graph.strings.push(text))?;
            has_more = scanner.has_more(b']')?;
        }
        Ok(())
    }

    fn read_locations<R: BufRead>(&mut self, scanner: &mut Scanner<R>) -> Result<()> {
        let layout = &self.header.meta.location_fields;
        let [object, script_id, line, column] =
            layout.require(["object_index", "script_id", "line", "column"])?;
        scanner.records(layout.width(), |records| {
            for record in records.chunks_exact(layout.width()) {
                let node = node_at(&self.header, record[object])
                    .context("a location's object is out of range")?;
                let [script_id, line, column] =
                    [script_id, line, column].map(|field| record[field] as u32);
                self.graph.locations.push(NodeLocation {
                    node,
                    script_id,
                    line,
                    column,
                });
            }
            Ok(())
        })
    }

    /// The array is trusted over `trace_function_count`, which a timeline recorded from inside the process gets wrong.
    fn read_trace_functions<R: BufRead>(&mut self, scanner: &mut Scanner<R>) -> Result<()> {
        let layout = &self.header.meta.trace_function_info_fields;
        let [name, script, line, column] =
            layout.require(["name", "script_name", "line", "column"])?;
        scanner.records(layout.width(), |records| {
            self.graph
                .trace
                .functions
                .extend(records.chunks_exact(layout.width()).map(|record| {
                    let [name, script] =
                        [name, script].map(|field| Sym::at(record[field].min(MAX_ITEMS) as usize));
                    TraceFunction {
                        name,
                        script,
                        line: record[line] as u32,
                        column: record[column] as u32,
                    }
                }));
            Ok(())
        })
    }

    /// Runs of `id, function, count, size, [children]`.
    fn read_trace_tree<R: BufRead>(&mut self, scanner: &mut Scanner<R>) -> Result<()> {
        let stacks = &mut self.graph.trace.stacks;
        let mut open = Vec::new();
        scanner.expect(b'[')?;
        loop {
            while scanner.eat(b']')? {
                if open.pop().is_none() {
                    return Ok(());
                }
                scanner.eat(b',')?;
            }
            let mut next = || {
                scanner
                    .integer()
                    .and_then(|value| scanner.expect(b',').map(|()| value))
            };
            let (id, function, _count, _size) = (next()?, next()?, next()?, next()?);
            stacks.push(TraceNode {
                id,
                function: function as usize,
                caller: open.last().copied(),
            });
            open.push(stacks.len() - 1);
            scanner.expect(b'[')?;
        }
    }

    fn checked(self) -> Result<Graph> {
        let Self {
            header, mut graph, ..
        } = self;
        let owned_edges = graph.first_edges.last().map_or(0, |&total| total as usize);
        for (what, declared, found) in [
            ("`nodes` holds", header.node_count, graph.node_count()),
            ("`edges` holds", header.edge_count, graph.edge_count()),
            (
                "the nodes' edge counts add up to",
                header.edge_count,
                owned_edges,
            ),
        ] {
            ensure!(
                declared == found as u64,
                "{what} {}, but the header declares {}",
                count(found),
                count(declared)
            );
        }
        graph.is_dart = graph.type_name(graph.root) == "ArtificialRoot";
        let is_missing = |name: Sym| name.index() >= graph.strings.len();
        let strings = plural(graph.strings.len(), "string");
        if let Some(node) = graph.nodes().find(|&node| is_missing(graph.names[node])) {
            bail!(
                "the name of node {} is out of range: there are {strings}",
                node.index()
            );
        }
        let label_is_missing = |edge| {
            graph.edge_labels[edge] as usize >= graph.strings.len()
                && graph.edge_sym(edge).is_some()
        };
        if let Some(edge) = graph.all_edges().find(|&edge| label_is_missing(edge)) {
            bail!(
                "the name of edge {} is out of range: there are {strings}",
                edge.index()
            );
        }
        let trace = &graph.trace;
        let is_sound = !trace
            .functions
            .iter()
            .any(|function| is_missing(function.name) || is_missing(function.script))
            && trace
                .stacks
                .iter()
                .all(|stack| stack.function < trace.functions.len());
        ensure!(is_sound, "an index in the allocation trace is out of range");
        graph
            .locations
            .sort_unstable_by_key(|location| location.node);
        Ok(graph)
    }
}

/// The node at an offset into `nodes`.
#[inline]
fn node_at(header: &Header, offset: u64) -> Option<NodeId> {
    let width = header.meta.node_fields.width() as u64;
    let index = offset.checked_div(width)?;
    (index * width == offset && index < header.node_count).then(|| NodeId::at(index as usize))
}
