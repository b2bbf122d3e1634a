//! Where a node's code is.

use super::{EdgeKind, Graph, Heap, NodeId, NodeKind};
use crate::base::HashMap;
use crate::source::{Location, Script};

impl Heap {
    /// Where a closure, or an object's constructor, starts. Unknown for any other node.
    pub fn location(&self, node: NodeId) -> Location {
        if let Some(entry) = self.graph.location(node)
            && let Some(script) = self.scripts().get(&entry.script_id)
        {
            // A snapshot counts from 0.
            return Location::new(
                Some(script.clone()),
                i64::from(entry.line) + 1,
                i64::from(entry.column) + 1,
            );
        }
        Location::default()
    }

    /// The scripts that have a name, by id.
    pub(super) fn scripts(&self) -> &HashMap<u32, Script> {
        self.scripts.get_or_init(|| {
            let named = script_nodes(&self.graph)
                .into_iter()
                .map(|(id, node)| (id, script_name(&self.graph, node)));
            named
                .filter(|(_, name)| !name.is_empty())
                .map(|(id, name)| (id, Script::named(name)))
                .collect()
        })
    }
}

/// A location has only the script's id. Any closure with that id leads to the script's own node.
fn script_nodes(graph: &Graph) -> HashMap<u32, NodeId> {
    let mut scripts = HashMap::new();
    for entry in &graph.locations {
        let may_lead_to_new_script =
            graph.kind(entry.node) == NodeKind::Closure && !scripts.contains_key(&entry.script_id);
        if may_lead_to_new_script && let Some(script) = script_of(graph, entry.node) {
            scripts.insert(entry.script_id, script);
        }
    }
    scripts
}

/// The name of the edge to the script depends on V8's version.
fn script_of(graph: &Graph, closure: NodeId) -> Option<NodeId> {
    let shared = graph.follow(closure, EdgeKind::Internal, "shared")?;
    graph
        .follow(shared, EdgeKind::Internal, "script")
        .or_else(|| graph.follow(shared, EdgeKind::Internal, "script_or_debug_info"))
}

fn script_name(graph: &Graph, script: NodeId) -> &str {
    let name = graph.name(script);
    name.strip_prefix("system / Script")
        .map_or(name, |rest| rest.trim_start_matches(" / "))
}
