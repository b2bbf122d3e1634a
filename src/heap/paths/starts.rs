//! Where a program's own names start: the variables of its modules, its timers, its calls that wait and its global objects.

use super::roles::{EdgeRole, LOCALS_EDGE, NodeRole, Roles};
use crate::base::{HashSet, IdVec, Sym, group_in_order};
use crate::heap::{EdgeId, EdgeKind, Graph, Heap, NodeId, NodeKind};
use crate::source::{Origin, Script};

/// A script with more copies is loaded again and again, and then the copies are what grows.
const MOST_COPIES_OF_A_MODULE: usize = 2;
/// The edges from a native context to its global object, in the versions that have them.
const GLOBAL_EDGES: [&str; 3] = ["extension", "global_object", "global_proxy_object"];

pub struct ModuleScope {
    pub context: NodeId,
    pub script: Script,
}

pub struct Timer {
    pub node: NodeId,
    /// With any `bind` taken off.
    pub callback: NodeId,
    pub repeats: bool,
}

pub struct WaitingCall {
    pub node: NodeId,
    pub function: NodeId,
}

#[derive(Default)]
pub struct Starts {
    /// Own code first, then by name, so that each snapshot of a process has the same order.
    pub modules: Vec<ModuleScope>,
    pub timers: Vec<Timer>,
    pub waiting_calls: Vec<WaitingCall>,
    /// Those that the modules run in. Any other, such as a `vm` context, belongs to whatever holds it.
    pub main_native_contexts: Vec<NodeId>,
    /// With the contexts that hold the top-level `let` and `const` of a page's scripts.
    pub globals: Vec<NodeId>,
    pub processes: Vec<NodeId>,
}

/// For each context, a closure that was made inside it, which tells its script and its place there.
#[derive(Default)]
pub struct ContextClosures(IdVec<NodeId, Option<NodeId>>);

impl ContextClosures {
    pub(super) fn new(heap: &Heap, roles: &Roles) -> Self {
        let graph = &heap.graph;
        let scripts = heap.scripts();
        let mut located: Vec<_> = graph
            .locations
            .iter()
            .filter(|entry| {
                graph.kind(entry.node) == NodeKind::Closure
                    && scripts.contains_key(&entry.script_id)
            })
            .collect();
        // Code in an `eval` runs in its caller's context, and has the later id.
        located.sort_by_cached_key(|entry| entry.script_id);
        let mut closures = IdVec::filled(None, graph.node_count());
        for of_script in located.chunk_by(|a, b| a.script_id == b.script_id) {
            let mut level: Vec<_> = of_script
                .iter()
                .map(|entry| {
                    (
                        entry.node,
                        graph.follow(entry.node, EdgeKind::Internal, "context"),
                    )
                })
                .collect();
            // Level by level, so that each context gets the closure that is nearest to it.
            while !level.is_empty() {
                let mut outer_level = Vec::new();
                for (closure, context) in level {
                    if let Some(context) = context
                        && roles.of_node(context) == NodeRole::Context
                        && closures[context].is_none()
                    {
                        closures[context] = Some(closure);
                        outer_level.push((closure, outer_context(graph, context)));
                    }
                }
                level = outer_level;
            }
        }
        Self(closures)
    }

    pub fn of(&self, context: NodeId) -> Option<NodeId> {
        self.0[context]
    }

    fn script_id(&self, graph: &Graph, context: NodeId) -> Option<u32> {
        Some(graph.location(self.of(context)?)?.script_id)
    }
}

impl Starts {
    pub fn new(heap: &Heap, roles: &Roles, closures: &ContextClosures) -> Self {
        let graph = &heap.graph;
        let mut starts = Self {
            modules: module_scopes(heap, closures),
            waiting_calls: lone_waiting_calls(heap, roles),
            ..Self::default()
        };
        let mut native_contexts = Vec::new();
        for node in graph.nodes() {
            match roles.of_node(node) {
                NodeRole::Timer => starts.timers.extend(active_timer(graph, node)),
                NodeRole::Process => starts.processes.push(node),
                NodeRole::NativeContext => native_contexts.push(node),
                _ => {}
            }
        }

        let mut main = starts.contexts_around_modules(graph);
        main.extend(
            native_contexts
                .iter()
                .copied()
                .min_by_key(|&node| graph.id(node)),
        );
        native_contexts.retain(|node| main.contains(node));
        for &native_context in &native_contexts {
            starts.globals.extend(globals_of(graph, native_context));
        }
        if starts.globals.is_empty() {
            starts.globals.extend(
                graph
                    .user_roots()
                    .filter(|&node| graph.kind(node) == NodeKind::Object),
            );
        }
        starts.main_native_contexts = native_contexts;
        starts
    }

    fn contexts_around_modules(&self, graph: &Graph) -> HashSet<NodeId> {
        let mut around = HashSet::new();
        for module in &self.modules {
            let mut context = module.context;
            while let Some(outer) = outer_context(graph, context)
                && around.insert(outer)
            {
                context = outer;
            }
        }
        around
    }
}

fn outer_context(graph: &Graph, context: NodeId) -> Option<NodeId> {
    graph.follow(context, EdgeKind::Internal, "previous")
}

/// The contexts that lie in no other of their script.
fn module_scopes(heap: &Heap, closures: &ContextClosures) -> Vec<ModuleScope> {
    let graph = &heap.graph;
    let outermost = graph.nodes().filter_map(|context| {
        let script_id = closures.script_id(graph, context)?;
        let outer_script_id =
            outer_context(graph, context).and_then(|outer| closures.script_id(graph, outer));
        (outer_script_id != Some(script_id)).then(|| (&heap.scripts()[&script_id], context))
    });
    // Each import of a file under a new query is a script of its own.
    let by_file =
        outermost.map(|(script, context)| (script.name().split('?').next(), (script, context)));
    let mut modules = Vec::new();
    for (_, contexts) in group_in_order(by_file) {
        if contexts.len() <= MOST_COPIES_OF_A_MODULE {
            modules.extend(contexts.into_iter().map(|(script, context)| ModuleScope {
                context,
                script: script.clone(),
            }));
        }
    }
    modules.sort_by_cached_key(|module| {
        (
            module.script.origin(),
            module.script.name().to_owned(),
            graph.id(module.context),
        )
    });
    modules
}

/// Many calls of one function may be what piles up, so they stay with whatever holds them.
fn lone_waiting_calls(heap: &Heap, roles: &Roles) -> Vec<WaitingCall> {
    let graph = &heap.graph;
    let to_locals = graph
        .edges_named(LOCALS_EDGE)
        .filter(|&edge| roles.of_edge(edge) == EdgeRole::Locals);
    let by_place = to_locals.filter_map(|edge| {
        let node = graph.source(edge);
        let function = heap.function_of_call(node)?;
        let is_of_program = heap.origin_of(function)? != Origin::Runtime;
        is_of_program.then(|| {
            (
                heap.generated_location(function),
                WaitingCall { node, function },
            )
        })
    });
    let groups = group_in_order(by_place).into_iter();
    let lone = groups.filter(|(_, calls)| calls.len() == 1);
    lone.flat_map(|(_, calls)| calls).collect()
}

/// A timer that has fired or was cleared is in no list.
fn active_timer(graph: &Graph, node: NodeId) -> Option<Timer> {
    let property = |name| graph.follow(node, EdgeKind::Property, name);
    let callback = property("_onTimeout")?;
    let is_active = graph.kind(callback) == NodeKind::Closure
        && graph.kind(property("_idleNext")?) == NodeKind::Object;
    is_active.then(|| Timer {
        node,
        callback: graph
            .follow(callback, EdgeKind::Internal, "bound_function")
            .unwrap_or(callback),
        // A timeout has `null` here. An interval has its delay, which as a small integer has no node.
        repeats: property("_repeat").is_none_or(|delay| graph.kind(delay) != NodeKind::Hidden),
    })
}

fn globals_of(graph: &Graph, native_context: NodeId) -> impl Iterator<Item = NodeId> {
    let follow = move |name| graph.follow(native_context, EdgeKind::Internal, name);
    let script_contexts = follow("script_context_table")
        .into_iter()
        .flat_map(|table| graph.targets(table));
    let globals = GLOBAL_EDGES
        .into_iter()
        .filter_map(follow)
        .chain(script_contexts);
    globals.filter(|&node| graph.kind(node) == NodeKind::Object)
}

/// The imports and exports of the ES module that has this context.
pub fn arrays_of_module(graph: &Graph, context: NodeId) -> impl Iterator<Item = NodeId> {
    let module = graph.follow(context, EdgeKind::Internal, "extension");
    let members = module.into_iter().flat_map(|module| graph.targets(module));
    members.filter(|&node| matches!(graph.kind(node), NodeKind::Array | NodeKind::Hidden))
}

/// What an ES module exports is no variable of its context: each value is in a cell, after its name in a table.
pub fn exported_cells(graph: &Graph, roles: &Roles, context: NodeId) -> Vec<(Sym, NodeId)> {
    let mut cells = Vec::new();
    for array in arrays_of_module(graph, context) {
        let edges: Vec<EdgeId> = graph.edges(array).collect();
        for pair in edges.windows(2) {
            let name = graph.target(pair[0]);
            let cell = graph.target(pair[1]);
            if graph.kind(name) == NodeKind::String && roles.of_node(cell) == NodeRole::Cell {
                cells.push((graph.names[name], cell));
            }
        }
    }
    cells
}
