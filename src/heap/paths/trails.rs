//! The edges by which a walk first reached each node.

use crate::base::IdVec;
use crate::heap::{EdgeId, Graph, NodeId};

/// A longer trail is shown with this many steps at each end.
pub const STEPS_AT_EACH_END: u32 = 8;

pub struct Trails {
    /// `None` for a node where the walk started, or that it never reached.
    pub last_edges: IdVec<NodeId, Option<EdgeId>>,
    /// Real trails are 200,000 steps long, and this finds the start of one without walking it.
    pub heads: IdVec<NodeId, Option<TrailHead>>,
}

#[derive(Clone, Copy)]
pub struct TrailHead {
    /// Where the first `STEPS_AT_EACH_END` steps end, or all of a shorter trail.
    pub end: NodeId,
    /// Of the whole trail.
    pub steps: u32,
}

impl Trails {
    pub fn new(graph: &Graph) -> Self {
        Self {
            last_edges: IdVec::filled(None, graph.node_count()),
            heads: IdVec::filled(None, graph.node_count()),
        }
    }

    #[inline]
    pub fn has_reached(&self, node: NodeId) -> bool {
        self.heads[node].is_some()
    }

    pub fn start_at(&mut self, node: NodeId) {
        self.heads[node] = Some(TrailHead {
            end: node,
            steps: 0,
        });
    }

    #[inline]
    pub fn extend(&mut self, source: NodeId, edge: EdgeId, target: NodeId) {
        self.last_edges[target] = Some(edge);
        self.heads[target] = self.heads[source].map(|head| TrailHead {
            end: if head.steps < STEPS_AT_EACH_END {
                target
            } else {
                head.end
            },
            steps: head.steps + 1,
        });
    }
}
