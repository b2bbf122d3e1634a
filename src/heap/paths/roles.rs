//! What V8's names for nodes and edges mean to the walk. Each string is looked at once, as millions of nodes share it.

use crate::base::{Id, Sym};
use crate::heap::{EdgeId, EdgeKind, Graph, Heap, NodeId, NodeKind};

pub const LOCALS_EDGE: &str = "parameters_and_registers";

#[derive(Clone, Copy, PartialEq)]
pub enum NodeRole {
    Plain,
    /// The variables of a scope that closures share.
    Context,
    /// The built-ins of one page, frame or `vm` context.
    NativeContext,
    /// A box around the value of one variable.
    Cell,
    /// What is left in a table's slot when its entry is deleted.
    Hole,
    CommonJsModule,
    Process,
    Timer,
}

#[derive(Clone, Copy, PartialEq)]
pub enum EdgeRole {
    Plain,
    /// To a function's code and what describes it.
    Code,
    /// To a map, a prototype or a constructor, which many objects share.
    Shared,
    /// To the array that holds an object's elements or properties.
    Store,
    /// To the array that holds the entries of a `Map`, `Set` or `WeakMap`.
    Table,
    /// From a closure to its context, or from a context to the one around it.
    Scope,
    /// From a call that waits to its local variables.
    Locals,
    /// A numbered slot of one of V8's arrays.
    Slot,
}

pub struct Roles<'a> {
    heap: &'a Heap,
    graph: &'a Graph,
    /// By string.
    of_names: Vec<(NodeRole, EdgeRole)>,
}

impl<'a> Roles<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        let graph = &heap.graph;
        let names = (0..graph.strings.len()).map(|index| &graph.strings[Sym::at(index)]);
        Self {
            heap,
            graph,
            of_names: names
                .map(|name| (NodeRole::named(name), EdgeRole::named(name)))
                .collect(),
        }
    }

    #[inline]
    pub fn of_node(&self, node: NodeId) -> NodeRole {
        let (role, _) = self.of_names[self.graph.names[node].index()];
        match (self.graph.kind(node), role) {
            (NodeKind::Object, NodeRole::CommonJsModule | NodeRole::Process | NodeRole::Timer)
                if !self.heap.is_of_runtime_class(node) =>
            {
                NodeRole::Plain
            }
            (NodeKind::Object, _) => role,
            (
                NodeKind::Hidden | NodeKind::Native,
                NodeRole::NativeContext | NodeRole::Cell | NodeRole::Hole,
            ) => role,
            // A string's text or a function's name can be anything.
            _ => NodeRole::Plain,
        }
    }

    /// The edge's kind matters too, since a program may call a variable `map` or `table`.
    #[inline]
    pub fn of_edge(&self, edge: EdgeId) -> EdgeRole {
        let Some(name) = self.graph.edge_sym(edge) else {
            return EdgeRole::Plain;
        };
        let (_, role) = self.of_names[name.index()];
        match self.graph.edge_kind(edge) {
            EdgeKind::Internal => role,
            EdgeKind::Property
                if role == EdgeRole::Shared && &self.graph.strings[name] != "map" =>
            {
                role
            }
            _ => EdgeRole::Plain,
        }
    }
}

impl NodeRole {
    fn named(name: &str) -> Self {
        let Some(internal) = name.strip_prefix("system / ") else {
            return match name {
                "Module" => Self::CommonJsModule,
                "process" => Self::Process,
                "Timeout" => Self::Timer,
                _ => Self::Plain,
            };
        };
        // A context's name can go on with its scope's id, and a native context's with a URL.
        match internal.split(' ').next() {
            Some("Context") => Self::Context,
            Some("NativeContext") => Self::NativeContext,
            Some("Cell" | "PropertyCell" | "ContextCell") => Self::Cell,
            Some("Hole") => Self::Hole,
            _ => Self::Plain,
        }
    }
}

impl EdgeRole {
    fn named(name: &str) -> Self {
        match name {
            "shared" | "code" | "feedback_cell" | "scope_info" | "dependent_code" => Self::Code,
            "map" | "initial_map" | "__proto__" | "prototype" | "constructor" => Self::Shared,
            "elements" | "properties" => Self::Store,
            "table" => Self::Table,
            LOCALS_EDGE => Self::Locals,
            "context" | "previous" => Self::Scope,
            _ if name.starts_with(|first: char| first.is_ascii_digit()) => Self::Slot,
            _ => Self::Plain,
        }
    }
}
