//! A shortest retaining path to each node, and how a person would write it.

use super::distance::Distances;
use super::{EdgeId, EdgeKind, Graph, Heap, NodeId, NodeKind};
use crate::base::IdVec;
use crate::base::text::clip;
use crate::base::units::plural;

/// A longer path is shown with this many steps at each end.
const STEPS_AT_EACH_END: u32 = 8;
/// In cells. Names can be a string's whole text, and one must not crowd out the other steps.
const LONGEST_NAME: usize = 48;
/// Comes before every step that is no property or element.
const STEP_SEPARATOR: &str = " › ";

pub struct Paths {
    /// The edge by which the search for distances first reached each node.
    last_edges: IdVec<NodeId, Option<EdgeId>>,
    /// Real paths are 200,000 steps long, and this finds the start of one without walking it.
    heads: IdVec<NodeId, PathHead>,
}

/// The first `STEPS_AT_EACH_END` steps of a path, or all of a shorter one.
#[derive(Clone, Copy)]
struct PathHead {
    end: NodeId,
    steps_after: u32,
}

impl Paths {
    pub fn new(graph: &Graph) -> Self {
        let whole_path = |end| PathHead {
            end,
            steps_after: 0,
        };
        let mut last_edges = IdVec::filled(None, graph.node_count());
        let mut heads: IdVec<_, _> = graph.nodes().map(whole_path).collect();
        Distances::visiting(graph, |arrival| {
            let target = graph.target(arrival.edge);
            last_edges[target] = Some(arrival.edge);
            if arrival.steps > STEPS_AT_EACH_END {
                heads[target] = PathHead {
                    end: heads[arrival.source].end,
                    steps_after: arrival.steps - STEPS_AT_EACH_END,
                };
            }
        });
        Self { last_edges, heads }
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
        if !self.is_reachable(node) {
            return "(unreachable)".to_owned();
        }
        let PathHead {
            end: head_end,
            steps_after,
        } = self.paths().heads[node];
        let whole_head = self.last_steps_to(head_end, STEPS_AT_EACH_END);
        let head = self.after_global(&whole_head);
        let tail = self.last_steps_to(node, steps_after.min(STEPS_AT_EACH_END));
        let left_out = steps_after.saturating_sub(STEPS_AT_EACH_END);

        let start = head
            .first()
            .map_or(head_end, |&edge| self.graph.source(edge));
        let mut text = self.start_name(start);
        for &edge in head {
            text.push_str(&self.step_text(edge));
        }
        if left_out > 0 {
            text.push_str(&format!("{STEP_SEPARATOR}… {} …", plural(left_out, "step")));
        }
        for &edge in &tail {
            text.push_str(&self.step_text(edge));
        }
        let last_edge = tail.last().or(head.last());
        // An index does not say what the path arrives at.
        if last_edge.is_some_and(|&edge| self.is_shown_as_index(edge)) {
            text.push_str(&named_step(self.class_name(node)));
        }

        if text.is_empty() {
            "(root)".to_owned()
        } else {
            text.trim_start_matches(STEP_SEPARATOR).to_owned()
        }
    }

    /// The last edges of the node's path, in the path's order.
    fn last_steps_to(&self, node: NodeId, most: u32) -> Vec<EdgeId> {
        let mut edges: Vec<_> = self.edges_back_from(node).take(most as usize).collect();
        edges.reverse();
        edges
    }

    /// Newer V8 reaches the global object through contexts and handles, which tell the reader nothing.
    fn after_global<'a>(&self, edges: &'a [EdgeId]) -> &'a [EdgeId] {
        match edges
            .iter()
            .rposition(|&edge| self.is_global(self.graph.target(edge)))
        {
            Some(to_global) => &edges[to_global + 1..],
            None => edges,
        }
    }

    pub(super) fn is_global(&self, node: NodeId) -> bool {
        self.graph.kind(node) == NodeKind::Object
            && matches!(
                first_word(self.graph.name(node)),
                "global" | "Window" | "DedicatedWorkerGlobalScope"
            )
    }

    fn start_name(&self, start: NodeId) -> String {
        let name = self.graph.name(start);
        if self.is_global(start) {
            first_word(name).to_owned()
        } else {
            clip(name, LONGEST_NAME).into_owned()
        }
    }

    /// A slot of a table or of a list of roots: its number says nothing, so the step is named after what it holds.
    fn is_slot(&self, edge: EdgeId) -> bool {
        let graph = &self.graph;
        let is_numbered = graph
            .edge_name(edge)
            .is_none_or(|name| name.starts_with(|c: char| c.is_ascii_digit()));
        let is_visible_to_program = match graph.edge_kind(edge) {
            EdgeKind::Property => true,
            EdgeKind::Element => graph.kind(graph.source(edge)) == NodeKind::Object,
            _ => false,
        };
        is_numbered && !is_visible_to_program
    }

    fn is_shown_as_index(&self, edge: EdgeId) -> bool {
        self.graph.edge_kind(edge) == EdgeKind::Element && !self.is_slot(edge)
    }

    /// `.name`, `[3]` or ` › name`
    fn step_text(&self, edge: EdgeId) -> String {
        let graph = &self.graph;
        let target = graph.target(edge);
        if self.is_slot(edge) {
            let class_says_little = graph.is_dart || graph.kind(target) == NodeKind::Synthetic;
            return if class_says_little {
                named_step(graph.name(target))
            } else {
                named_step(self.class_name(target))
            };
        }
        let label = graph.edge_label(edge);
        match graph.edge_kind(edge) {
            EdgeKind::Element => label.into_owned(),
            EdgeKind::Property if graph.is_dart => named_step(&self.label(target)),
            EdgeKind::Property => format!(".{}", clip(&label, LONGEST_NAME)),
            _ => named_step(&label),
        }
    }
}

fn named_step(name: &str) -> String {
    format!("{STEP_SEPARATOR}{}", clip(name, LONGEST_NAME))
}

/// A global object's name can go on after a space, as in `Window / https://example.com`.
fn first_word(name: &str) -> &str {
    name.split(' ').next().unwrap_or(name)
}
