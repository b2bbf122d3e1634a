//! Where a node's code is.

use super::{EdgeKind, Graph, Heap, NodeId, NodeKind};
use crate::base::{HashMap, HashSet};
use crate::source::{Location, Origin, Script, Scripts};

impl Heap {
    /// Where a closure, or an object's constructor, starts in the source that someone wrote. Unknown for any other node.
    pub fn location(&self, node: NodeId) -> Location {
        self.generated_location(node).original()
    }

    /// The same, in the text that ran.
    pub fn generated_location(&self, node: NodeId) -> Location {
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

    /// Whose code a closure, or an object's constructor, is. `None` for built-ins and evaluated code.
    pub fn origin_of(&self, node: NodeId) -> Option<Origin> {
        Some(
            self.scripts()
                .get(&self.graph.location(node)?.script_id)?
                .origin(),
        )
    }

    /// Whether the object's class is one of Node's or V8's, as opposed to one of the same name in a program.
    pub fn is_of_runtime_class(&self, object: NodeId) -> bool {
        matches!(self.origin_of(object), None | Some(Origin::Runtime))
    }

    pub fn is_commonjs_module(&self, node: NodeId) -> bool {
        self.graph.kind(node) == NodeKind::Object
            && self.graph.name(node) == "Module"
            && self.is_of_runtime_class(node)
    }

    /// Whose code has the context's variables.
    pub fn origin_of_context(&self, context: NodeId) -> Option<Origin> {
        self.origin_of(self.names().context_closures.of(context)?)
    }

    /// The text of the closure's script, which V8 cuts after 1,024 characters unless it is told otherwise.
    pub fn start_of_source(&self, closure: NodeId) -> Option<&str> {
        let graph = &self.graph;
        let source = graph.follow(script_of(graph, closure)?, EdgeKind::Internal, "source")?;
        (graph.kind(source) == NodeKind::String).then(|| graph.name(source))
    }

    /// V8 compiles a function when it first runs, and drops the code when it has not run for long.
    pub fn is_uncompiled(&self, closure: NodeId) -> bool {
        let graph = &self.graph;
        let shared = graph.follow(closure, EdgeKind::Internal, "shared");
        let mut parts = shared.into_iter().flat_map(|shared| graph.targets(shared));
        parts.any(|part| graph.name(part).starts_with("system / UncompiledData"))
    }

    /// Every closure in a script that has a name, by script.
    pub fn closures_by_script(&self) -> HashMap<&Script, Vec<NodeId>> {
        let mut closures: HashMap<_, Vec<_>> = HashMap::new();
        for entry in &self.graph.locations {
            if self.graph.kind(entry.node) == NodeKind::Closure
                && let Some(script) = self.scripts().get(&entry.script_id)
            {
                closures.entry(script).or_default().push(entry.node);
            }
        }
        closures
    }

    /// Whether both ran some file of the user's.
    pub fn shares_own_code_with(&self, other: &Self) -> bool {
        let own: HashSet<_> = self
            .scripts()
            .values()
            .filter(|script| script.origin() == Origin::App)
            .collect();
        other.scripts().values().any(|script| own.contains(script))
    }

    pub fn is_of_worker(&self) -> bool {
        self.scripts().values().any(Script::starts_worker)
    }

    /// The scripts that have a name, by id.
    pub fn scripts(&self) -> &HashMap<u32, Script> {
        self.scripts.get_or_init(|| {
            let named: Vec<_> = script_nodes(&self.graph)
                .into_iter()
                .map(|(id, node)| (id, script_name(&self.graph, node)))
                .collect();
            let scripts = Scripts::named(named.iter().map(|&(_, name)| name), &self.disk);
            named
                .into_iter()
                .filter_map(|(id, name)| Some((id, scripts.get(name)?.clone())))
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
