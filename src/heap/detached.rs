//! Which DOM nodes have left their document.

use super::{EdgeKind, Graph, NodeId, NodeKind};
use crate::base::{HashMap, Id};

pub const PREFIX: &str = "Detached ";

#[derive(Clone, Copy, PartialEq)]
pub enum Detachedness {
    Unknown,
    Attached,
    Detached,
}

impl Detachedness {
    #[inline]
    pub fn from_field(value: u8) -> Self {
        match value {
            1 => Self::Attached,
            2 => Self::Detached,
            _ => Self::Unknown,
        }
    }
}

/// Spreads the states that the file gives over native nodes, "attached" first, and renames what is detached.
pub fn mark(graph: &mut Graph) {
    let mut states = std::mem::take(&mut graph.detachedness);
    let mut attached = Vec::new();
    let mut detached = Vec::new();
    for (node, state) in graph.nodes().zip(&mut states) {
        match *state {
            Detachedness::Unknown => {}
            _ if graph.kind(node) != NodeKind::Native => *state = Detachedness::Unknown,
            Detachedness::Attached => attached.push(node),
            Detachedness::Detached => detached.push(node),
        }
    }
    spread_state(graph, &mut states, attached, Detachedness::Attached, |_| {});
    let starts = detached.clone();
    spread_state(graph, &mut states, starts, Detachedness::Detached, |node| {
        detached.push(node);
    });
    add_prefix(graph, &detached);
    graph.detachedness = states;
}

/// Gives `state` to the native nodes of unknown state that the starts lead to, and visits each of them.
fn spread_state(
    graph: &Graph,
    states: &mut [Detachedness],
    starts: Vec<NodeId>,
    state: Detachedness,
    mut visit: impl FnMut(NodeId),
) {
    graph.spread(starts, |_, edge| {
        let target = graph.target(edge);
        let is_strong = !matches!(graph.edge_kind(edge), EdgeKind::Hidden | EdgeKind::Weak);
        let takes_state = is_strong
            && graph.kind(target) == NodeKind::Native
            && states[target.index()] == Detachedness::Unknown;
        if takes_state {
            states[target.index()] = state;
            visit(target);
        }
        takes_state
    });
}

/// Nodes that shared a name share the new one too.
fn add_prefix(graph: &mut Graph, nodes: &[NodeId]) {
    let mut renamed = HashMap::new();
    for &node in nodes {
        let name = graph.names[node];
        graph.names[node] = *renamed.entry(name).or_insert_with(|| {
            let prefixed = format!("{PREFIX}{}", &graph.strings[name]);
            graph.strings.push(&prefixed)
        });
    }
}

impl Graph {
    /// Files without the `detachedness` field say it in the name.
    pub fn is_detached(&self, node: NodeId) -> bool {
        match self.detachedness.get(node.index()) {
            Some(&state) => state == Detachedness::Detached,
            None => self.kind(node) == NodeKind::Native && self.name(node).starts_with(PREFIX),
        }
    }
}
