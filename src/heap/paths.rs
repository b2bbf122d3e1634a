//! A shortest retaining path to each node, and how a person would write it.

use super::distance::Distances;
use super::{EdgeId, EdgeKind, Graph, Heap, NodeId, NodeKind};
use crate::base::IdVec;
use crate::base::text::clip;
use crate::base::units::plural;

/// A longer path keeps this many steps at each end.
const STEPS_AT_EACH_END: u32 = 8;
const LONGEST_NAME: usize = 48;

pub struct Paths {
    /// The edge by which the search for distances first reached each node.
    last_edges: IdVec<NodeId, Option<EdgeId>>,
    /// Where the start of each node's path ends, and the steps after that. Real paths are 200,000 long.
    heads: IdVec<NodeId, (NodeId, u32)>,
}

impl Paths {
    pub fn new(graph: &Graph) -> Self {
        let mut paths = Self {
            last_edges: IdVec::filled(None, graph.node_count()),
            heads: graph.nodes().map(|node| (node, 0)).collect(),
        };
        Distances::visiting(graph, |source, edge, steps| {
            let target = graph.target(edge);
            paths.last_edges[target] = Some(edge);
            if steps > STEPS_AT_EACH_END {
                paths.heads[target] = (paths.heads[source].0, steps - STEPS_AT_EACH_END);
            }
        });
        paths
    }
}

impl Heap {
    /// The edge by which a shortest path from a root arrives at the node.
    pub fn last_edge_to(&self, node: NodeId) -> Option<EdgeId> {
        self.paths().last_edges[node]
    }

    /// The edges of a shortest path, from the node back to its root.
    pub fn edges_back_from(&self, node: NodeId) -> impl Iterator<Item = EdgeId> {
        std::iter::successors(self.last_edge_to(node), |&edge| {
            self.last_edge_to(self.graph.source(edge))
        })
    }

    /// `global.sessionCache › table › Session`
    pub fn path_text(&self, node: NodeId) -> String {
        let graph = &self.graph;
        if !self.is_reachable(node) {
            return "(unreachable)".to_owned();
        }
        let (head_end, steps_after) = self.paths().heads[node];
        let in_order = |end, most: u32| -> Vec<_> {
            self.edges_back_from(end)
                .take(most as usize)
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
                .collect()
        };
        let (head, tail) = (
            in_order(head_end, STEPS_AT_EACH_END),
            in_order(node, steps_after.min(STEPS_AT_EACH_END)),
        );
        // Newer V8 reaches the global object through contexts and handles, which say nothing.
        let from_global = head
            .iter()
            .rposition(|&edge| self.is_global(graph.target(edge)))
            .map_or(0, |place| place + 1);
        let (start, head) = match head.get(from_global) {
            Some(&edge) => (graph.source(edge), &head[from_global..]),
            None => (head_end, &[][..]),
        };
        let mut text = self.start_name(start);
        head.iter()
            .for_each(|&edge| self.push_step(&mut text, edge));
        if steps_after > STEPS_AT_EACH_END {
            text.push_str(&format!(
                " › … {} …",
                plural(steps_after - STEPS_AT_EACH_END, "step")
            ));
        }
        tail.iter()
            .for_each(|&edge| self.push_step(&mut text, edge));
        if tail
            .last()
            .or(head.last())
            .is_some_and(|&edge| self.ends_unnamed(edge))
        {
            text.push_str(&format!(" › {}", clip(self.class_name(node), LONGEST_NAME)));
        }
        if text.is_empty() {
            "(root)".to_owned()
        } else {
            text.trim_start_matches(" › ").to_owned()
        }
    }

    pub(super) fn is_global(&self, node: NodeId) -> bool {
        let name = self.graph.name(node).split(' ').next();
        self.graph.kind(node) == NodeKind::Object
            && matches!(
                name,
                Some("global" | "Window" | "DedicatedWorkerGlobalScope")
            )
    }

    fn start_name(&self, start: NodeId) -> String {
        match self.graph.name(start) {
            name if self.is_global(start) => name.split(' ').next().unwrap_or(name).to_owned(),
            name => clip(name, LONGEST_NAME).into_owned(),
        }
    }

    /// A slot of a table or of a list of roots: its number says nothing, so the step is named after what it holds.
    fn is_slot(&self, edge: EdgeId) -> bool {
        let is_numbered = self
            .graph
            .edge_name(edge)
            .is_none_or(|name| name.starts_with(|c: char| c.is_ascii_digit()));
        let is_element = self.graph.edge_kind(edge) == EdgeKind::Element
            && self.graph.kind(self.graph.source(edge)) == NodeKind::Object;
        is_numbered && !is_element && self.graph.edge_kind(edge) != EdgeKind::Property
    }

    /// Whether the path's last step leaves open what it arrives at.
    fn ends_unnamed(&self, edge: EdgeId) -> bool {
        !self.is_slot(edge) && self.graph.edge_kind(edge) == EdgeKind::Element
    }

    fn push_step(&self, text: &mut String, edge: EdgeId) {
        let (graph, target) = (&self.graph, self.graph.target(edge));
        let label = graph.edge_label(edge);
        let label = clip(&label, LONGEST_NAME);
        text.push_str(&match graph.edge_kind(edge) {
            _ if self.is_slot(edge)
                && (graph.is_dart || graph.kind(target) == NodeKind::Synthetic) =>
            {
                format!(" › {}", clip(graph.name(target), LONGEST_NAME))
            }
            _ if self.is_slot(edge) => {
                format!(" › {}", clip(self.class_name(target), LONGEST_NAME))
            }
            EdgeKind::Element => label.into_owned(),
            EdgeKind::Property if graph.is_dart => {
                format!(" › {}", clip(&self.label(target), LONGEST_NAME))
            }
            EdgeKind::Property => format!(".{label}"),
            _ => format!(" › {label}"),
        });
    }
}
