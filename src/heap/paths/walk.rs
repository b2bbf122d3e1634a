//! The walk that names every object of a JavaScript heap.
//!
//! It is breadth first, and the first visit names an object. So the order of its passes decides whose an object is: it
//! goes from what the program's source names to what only V8 knows of, and each pass follows more kinds of edge.

use std::collections::VecDeque;

use super::roles::{EdgeRole, NodeRole, Roles};
use super::starts::{ContextClosures, Starts, Timer, exported_cells};
use super::steps::{Labeller, StepHasher};
use super::trails::Trails;
use super::tree::{Label, PathId, PathTree, Root, Step};
use super::{Names, Paths};
use crate::base::{HashMap, IdVec, Sym, stable_hash};
use crate::heap::{EdgeId, EdgeKind, Graph, Heap, NodeId, NodeKind};
use crate::source::Origin;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Pass {
    /// From the modules and timers of the program and its dependencies, up to where the runtime's code begins.
    Program,
    /// From the global objects, and the runtime's modules and timers.
    Runtime,
    /// From all that has a name by now, also to prototypes, maps, `vm` contexts and evaluated code.
    Shared,
    /// From the root, through handles and the stack, to objects.
    Native,
}

pub(super) struct Walk<'a> {
    heap: &'a Heap,
    graph: &'a Graph,
    roles: &'a Roles<'a>,
    hasher: StepHasher<'a>,
    trails: Trails,
    tree: PathTree,
    path_of: IdVec<NodeId, Option<PathId>>,
    export_names: HashMap<NodeId, Sym>,
    /// Named nodes whose edges are still to be followed.
    queue: VecDeque<NodeId>,
    /// The nodes that have left a target to a later pass, in the order of their visits. Only they are visited again.
    unfinished: Vec<NodeId>,
    /// Whether an unfinished node will name this map or prototype, so that the others that share it are finished.
    is_promised: IdVec<NodeId, bool>,
}

impl Walk<'_> {
    pub fn run(heap: &Heap) -> Paths {
        let graph = &heap.graph;
        let roles = Roles::new(heap);
        let context_closures = ContextClosures::new(heap, &roles);
        let starts = Starts::new(heap, &roles, &context_closures);
        let mut walk = Walk {
            heap,
            graph,
            roles: &roles,
            hasher: StepHasher::new(heap, &roles),
            trails: Trails::new(graph),
            tree: PathTree::default(),
            path_of: IdVec::filled(None, graph.node_count()),
            export_names: HashMap::new(),
            queue: VecDeque::new(),
            unfinished: Vec::new(),
            is_promised: IdVec::filled(false, graph.node_count()),
        };
        walk.run_passes(&starts);
        walk.tree.finish();
        let modules = starts.modules.iter().map(|module| module.context).collect();
        Paths {
            trails: walk.trails,
            names: Names {
                tree: walk.tree,
                path_of: walk.path_of,
                export_names: walk.export_names,
                context_closures,
                modules,
            },
        }
    }

    /// All starts are named before the first pass, so that no earlier pass walks through one.
    fn run_passes(&mut self, starts: &Starts) {
        let root = self.graph.root;
        let (of_program, of_runtime) = self.name_starts(starts);
        let waiting_calls = self.name_waiting_calls(starts);
        let engine = self
            .tree
            .extend(None, StepHasher::root(Root::Engine, 0, root));
        for &native_context in &starts.main_native_contexts {
            self.name_start(native_context, engine);
        }

        self.spread(of_program, Pass::Program);
        self.spread(of_runtime, Pass::Runtime);
        for node in self.unfinished.clone() {
            self.expand(node, Pass::Shared, false);
        }

        self.spread([], Pass::Shared);

        if !self.trails.has_reached(root) {
            let native = self
                .tree
                .extend(None, StepHasher::root(Root::Native, 0, root));
            self.name_start(root, native);
        }
        self.spread([root], Pass::Native);
        // They come last, so that a request that is under way names nothing that outlives it.
        self.spread(waiting_calls, Pass::Native);

        let unfinished = std::mem::take(&mut self.unfinished);
        self.spread_over_engine(
            starts
                .main_native_contexts
                .iter()
                .copied()
                .chain(unfinished),
            engine,
        );
    }

    /// Gives the program's starts and the runtime's.
    fn name_starts(&mut self, starts: &Starts) -> (Vec<NodeId>, Vec<NodeId>) {
        let mut of_program = Vec::new();
        let mut of_runtime = Vec::new();
        for (root, nodes) in [
            (Root::Global, &starts.globals),
            (Root::Process, &starts.processes),
        ] {
            for &node in nodes {
                let is_module = starts.modules.iter().any(|module| module.context == node);
                if !is_module {
                    let path = self.tree.extend(None, StepHasher::root(root, 0, node));
                    of_runtime.extend(self.name_start(node, path));
                }
            }
        }
        for module in &starts.modules {
            let queue = if module.script.origin() == Origin::Runtime {
                &mut of_runtime
            } else {
                &mut of_program
            };
            let path = self.tree.extend(
                None,
                StepHasher::root(Root::Module, stable_hash(&module.script), module.context),
            );
            queue.extend(self.name_start(module.context, path));
            for (name, cell) in exported_cells(self.graph, self.roles, module.context) {
                if self.name_start(cell, path).is_some() {
                    self.export_names.insert(cell, name);
                    queue.push(cell);
                }
            }
        }
        for timer in &starts.timers {
            let queue = if self.heap.origin_of(timer.callback) == Some(Origin::Runtime) {
                &mut of_runtime
            } else {
                &mut of_program
            };
            let path = self.path_of_timer(timer);
            queue.extend(self.name_start(timer.node, path));
        }
        (of_program, of_runtime)
    }

    fn name_waiting_calls(&mut self, starts: &Starts) -> Vec<NodeId> {
        let mut named = Vec::new();
        for call in &starts.waiting_calls {
            let function = self.hasher.class_hash(call.function);
            let root = StepHasher::root(Root::WaitingCall, function, call.node);
            let path = self.tree.extend(None, root);
            named.extend(self.name_start(call.node, path));
        }
        named
    }

    /// Node keeps a list for each duration, but timers belong together by their callback.
    fn path_of_timer(&mut self, timer: &Timer) -> PathId {
        let root = Root::Timers {
            repeats: timer.repeats,
        };
        let callback = self.hasher.class_hash(timer.callback);
        let group = self
            .tree
            .extend(None, StepHasher::root(root, callback, timer.callback));
        self.tree.tallies[group].entries += 1;
        let step = self
            .hasher
            .step(timer.callback, Label::Entry, EdgeRole::Plain, timer.node);
        self.tree.extend(Some(group), step)
    }

    /// `None` if the node has a name already.
    fn name_start(&mut self, node: NodeId, path: PathId) -> Option<NodeId> {
        if self.trails.has_reached(node) {
            return None;
        }
        self.trails.start_at(node);
        self.assign(node, path);
        if self.roles.of_node(node) != NodeRole::Cell {
            self.tree.tallies[path].count += 1;
        }
        Some(node)
    }

    #[inline]
    fn assign(&mut self, node: NodeId, path: PathId) {
        self.path_of[node] = Some(path);
        self.tree.tallies[path].own_bytes += self.graph.file_size(node);
    }

    fn spread(&mut self, starts: impl IntoIterator<Item = NodeId>, pass: Pass) {
        self.queue.extend(starts);
        while let Some(node) = self.queue.pop_front() {
            self.expand(node, pass, true);
        }
    }

    fn expand(&mut self, node: NodeId, pass: Pass, is_first_time: bool) {
        let graph = self.graph;
        let Some(path) = self.path_of[node] else {
            return;
        };
        let arrival = self.trails.last_edges[node];
        let mut labeller = Labeller::new(
            graph,
            node,
            arrival.map_or(EdgeRole::Plain, |edge| self.roles.of_edge(edge)),
        );
        let is_global =
            self.tree.paths[path].label == Label::Root(Root::Global) && arrival.is_none();
        if is_global || self.roles.of_node(node) == NodeRole::Process {
            labeller.keep_names();
        }
        let variable = self.variable_of_cell(node, arrival);
        let mut is_unfinished = false;
        for edge in graph.edges(node) {
            let kind = graph.edge_kind(edge);
            let target = graph.target(edge);
            let is_settled = self.path_of[target].is_some() || self.is_left_to_other(edge, pass);

            if kind == EdgeKind::Weak || is_settled && !labeller.may_be_entry(kind) {
                continue;
            }
            let role = self.roles.of_edge(edge);
            let label = labeller.label(edge, role);
            if label == Label::Entry
                && is_first_time
                && self.roles.of_node(target) != NodeRole::Hole
            {
                self.tree.tallies[path].entries += 1;
            }
            if is_settled {
                continue;
            }
            if !self.is_followed(node, edge, role, pass) {
                is_unfinished = true;
                self.is_promised[target] |=
                    role == EdgeRole::Shared && self.is_followed(node, edge, role, Pass::Shared);
                continue;
            }
            let target_path = if self.is_part_of_owner(node, role, target) {
                path
            } else {
                let step = match variable {
                    Some(name) if role == EdgeRole::Plain => {
                        self.variable_step(arrival, path, name, target)
                    }
                    _ => self.hasher.step(node, label, role, target),
                };
                let target_path = self.tree.extend(Some(path), step);
                self.tree.tallies[target_path].count += 1;
                target_path
            };
            self.trails.extend(node, edge, target);
            self.assign(target, target_path);
            self.queue.push_back(target);
        }
        if is_unfinished && is_first_time {
            self.unfinished.push(node);
        }
    }

    /// Whether the edge leads to a map or a prototype that an earlier node will name in a later pass.
    #[inline]
    fn is_left_to_other(&self, edge: EdgeId, pass: Pass) -> bool {
        pass < Pass::Shared
            && self.is_promised[self.graph.target(edge)]
            && self.roles.of_edge(edge) == EdgeRole::Shared
    }

    /// The name of the variable whose value the node boxes.
    #[inline]
    fn variable_of_cell(&self, node: NodeId, arrival: Option<EdgeId>) -> Option<Sym> {
        if self.roles.of_node(node) != NodeRole::Cell {
            return None;
        }
        match arrival {
            Some(edge) if self.graph.edge_kind(edge) == EdgeKind::Context => {
                self.graph.edge_sym(edge)
            }
            Some(_) => None,
            None => self.export_names.get(&node).copied(),
        }
    }

    /// The step from a cell's context to its value.
    fn variable_step(
        &mut self,
        arrival: Option<EdgeId>,
        path: PathId,
        name: Sym,
        value: NodeId,
    ) -> Step {
        let context = arrival.map_or(self.tree.paths[path].first, |edge| self.graph.source(edge));
        self.hasher
            .step(context, Label::Variable(name), EdgeRole::Plain, value)
    }

    #[inline]
    fn is_part_of_owner(&self, source: NodeId, role: EdgeRole, target: NodeId) -> bool {
        let kind = self.graph.kind(target);
        let is_store = matches!(role, EdgeRole::Store | EdgeRole::Table)
            && matches!(kind, NodeKind::Array | NodeKind::Hidden);
        let is_code = kind == NodeKind::Code || self.graph.kind(source) == NodeKind::Code;
        is_store || is_code || self.roles.of_node(target) == NodeRole::Cell
    }

    #[inline]
    fn is_followed(&self, source: NodeId, edge: EdgeId, role: EdgeRole, pass: Pass) -> bool {
        let graph = self.graph;
        let target = graph.target(edge);
        let kind = graph.kind(target);
        if kind == NodeKind::Code || role == EdgeRole::Code {
            return pass == Pass::Shared && self.is_evaluated_code(source);
        }
        if graph.kind(source) == NodeKind::Synthetic {
            // V8's own lists of roots lead to every internalized string.
            let is_object = matches!(
                kind,
                NodeKind::Object | NodeKind::Closure | NodeKind::Native | NodeKind::Synthetic
            );
            return is_object || self.roles.of_node(target) == NodeRole::NativeContext;
        }
        // A WeakMap's value belongs to the map, not to its key.
        let is_from_key = role == EdgeRole::Slot
            && graph
                .pair_edges()
                .of(graph, edge)
                .is_some_and(|pair| pair.table_id != Some(graph.id(source)));
        if is_from_key || kind == NodeKind::Synthetic && pass < Pass::Native {
            return false;
        }
        if pass >= Pass::Shared {
            return true;
        }
        match self.roles.of_node(target) {
            _ if role == EdgeRole::Shared => false,
            NodeRole::NativeContext => false,
            _ if pass == Pass::Runtime => true,
            NodeRole::CommonJsModule => false,
            _ => kind != NodeKind::Closure || self.heap.origin_of(target) != Some(Origin::Runtime),
        }
    }

    /// The code of `eval` and `new Function` lives as long as its closures do, while that of a file is always there.
    fn is_evaluated_code(&self, node: NodeId) -> bool {
        match self.graph.kind(node) {
            NodeKind::Code => true,
            NodeKind::Closure => {
                self.graph.location(node).is_some_and(|at| at.script_id > 0)
                    && self.heap.origin_of(node).is_none()
            }
            _ => false,
        }
    }

    /// No source names what is left, so it gets one path for each type of node.
    fn spread_over_engine(&mut self, named: impl Iterator<Item = NodeId>, engine: PathId) {
        let graph = self.graph;
        graph.spread(named, |source, edge| {
            let target = graph.target(edge);
            if self.path_of[target].is_some() || graph.edge_kind(edge) == EdgeKind::Weak {
                return false;
            }
            let path = self
                .tree
                .extend(Some(engine), StepHasher::of_type(graph, target));
            self.tree.tallies[path].count += 1;
            self.trails.extend(source, edge, target);
            self.assign(target, path);
            true
        });
    }
}
