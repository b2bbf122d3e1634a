//! What V8's names for nodes and edges mean to the walk. Each string is looked at once, as millions of nodes share it.

use crate::base::{Id, IdVec, Sym};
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
    graph: &'a Graph,
    of_nodes: IdVec<NodeId, NodeRole>,
    /// By string: the roles of an internal edge and of a property that have it as their name.
    of_edge_names: Vec<[EdgeRole; 2]>,
}

impl<'a> Roles<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        let graph = &heap.graph;
        let names = || (0..graph.strings.len()).map(|index| &graph.strings[Sym::at(index)]);
        let of_node_names: Vec<_> = names().map(NodeRole::named).collect();
        let of_node = |node| match of_node_names[graph.names[node].index()] {
            NodeRole::Plain => NodeRole::Plain,
            named => named.checked(heap, node),
        };
        Self {
            graph,
            of_nodes: graph.nodes().map(of_node).collect(),
            of_edge_names: names()
                .map(|name| [EdgeRole::named(name), EdgeRole::of_property(name)])
                .collect(),
        }
    }

    #[inline]
    pub fn of_node(&self, node: NodeId) -> NodeRole {
        self.of_nodes[node]
    }

    /// The edge's kind matters too, since a program may call a variable `map` or `table`.
    #[inline]
    pub fn of_edge(&self, edge: EdgeId) -> EdgeRole {
        let roles = || self.of_edge_names[self.graph.edge_labels[edge] as usize];
        match self.graph.edge_kind(edge) {
            EdgeKind::Internal => roles()[0],
            EdgeKind::Property => roles()[1],
            _ => EdgeRole::Plain,
        }
    }
}

impl NodeRole {
    /// The role that the node's name suggests, if the node is of the kind that has it.
    fn checked(self, heap: &Heap, node: NodeId) -> Self {
        match (heap.graph.kind(node), self) {
            (NodeKind::Object, Self::CommonJsModule | Self::Process | Self::Timer)
                if !heap.is_of_runtime_class(node) =>
            {
                Self::Plain
            }
            (NodeKind::Object, _) => self,
            (
                NodeKind::Hidden | NodeKind::Native,
                Self::NativeContext | Self::Cell | Self::Hole,
            ) => self,
            // A string's text or a function's name can be anything.
            _ => Self::Plain,
        }
    }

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
    fn of_property(name: &str) -> Self {
        match name {
            "initial_map" | "__proto__" | "prototype" | "constructor" => Self::Shared,
            _ => Self::Plain,
        }
    }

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
