//! Which DOM nodes have left their document.

use super::{EdgeKind, Graph, NodeId, NodeKind};
use crate::base::{HashMap, Id};

const UNKNOWN: u8 = 0;
const ATTACHED: u8 = 1;
const DETACHED: u8 = 2;
pub const PREFIX: &str = "Detached ";

/// Spreads the states that the file gives over native nodes, "attached" first, and renames what is detached.
pub fn mark(graph: &mut Graph) {
    let mut states = std::mem::take(&mut graph.detachedness);
    let is_native = |node: NodeId| graph.kind(node) == NodeKind::Native;
    let mut given = Vec::new();
    for (node, state) in graph
        .nodes()
        .zip(&mut states)
        .filter(|(_, state)| **state != UNKNOWN)
    {
        *state = if matches!(*state, ATTACHED | DETACHED) && is_native(node) {
            *state
        } else {
            UNKNOWN
        };
        given.push((node, *state));
    }
    let having = |wanted| {
        given
            .iter()
            .filter(move |&&(_, state)| state == wanted)
            .map(|&(node, _)| node)
    };
    let mut detached: Vec<_> = having(DETACHED).collect();
    for state in [ATTACHED, DETACHED] {
        graph.spread(having(state), |_, edge| {
            let target = graph.target(edge);
            let is_strong = !matches!(graph.edge_kind(edge), EdgeKind::Hidden | EdgeKind::Weak);
            let takes_state = is_strong && is_native(target) && states[target.index()] == UNKNOWN;
            if takes_state {
                states[target.index()] = state;
                detached.extend((state == DETACHED).then_some(target));
            }
            takes_state
        });
    }
    let mut renamed = HashMap::new();
    for node in detached {
        let name = graph.names[node];
        graph.names[node] = *renamed.entry(name).or_insert_with(|| {
            graph
                .strings
                .push(&format!("{PREFIX}{}", &graph.strings[name]))
        });
    }
    graph.detachedness = states;
}

impl Graph {
    /// Files without the field say it in the name.
    pub fn is_detached(&self, node: NodeId) -> bool {
        match self.detachedness.get(node.index()) {
            Some(&state) => state == DETACHED,
            None => self.kind(node) == NodeKind::Native && self.name(node).starts_with(PREFIX),
        }
    }
}
