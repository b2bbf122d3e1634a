//! How a program reaches each object, in the names of its source.
//!
//! One walk gives each object a trail, which is the very edges that lead to it, and a path, which is the names along
//! that trail with indexes left out and chains folded. Objects that are alike share a path.

mod abridged;
mod dart;
mod dart_text;
mod roles;
mod starts;
mod steps;
mod text;
mod trails;
mod tree;
mod walk;

pub use self::roles::LOCALS_EDGE;
pub(super) use self::steps::without_attributes;
pub use self::tree::{Label, Path, PathId, PathKey, PathTally, PathTree, Root};

use self::starts::ContextClosures;
use self::trails::Trails;
use self::walk::Walk;
use super::{EdgeId, EdgeKind, Heap, NodeId};
use crate::base::{HashMap, IdVec, Sym};

pub struct Paths {
    trails: Trails,
    /// Empty for Dart.
    names: Names,
}

#[derive(Default)]
pub struct Names {
    pub tree: PathTree,
    /// `None` for a node that no root leads to.
    pub path_of: IdVec<NodeId, Option<PathId>>,
    pub context_closures: ContextClosures,
    /// Of the cells of ES modules.
    export_names: HashMap<NodeId, Sym>,
    /// The contexts at which paths start.
    modules: Vec<NodeId>,
}

impl Paths {
    pub fn new(heap: &Heap) -> Self {
        if heap.graph.is_dart {
            Self {
                trails: dart::trails(&heap.graph),
                names: Names::default(),
            }
        } else {
            Walk::run(heap)
        }
    }
}

impl Heap {
    pub fn names(&self) -> &Names {
        &self.paths().names
    }

    /// The edge by which the node's trail arrives at it.
    pub fn last_edge_to(&self, node: NodeId) -> Option<EdgeId> {
        self.paths().trails.last_edges[node]
    }

    /// The edges of the node's trail, from the node back to its start.
    pub fn edges_back_from(&self, node: NodeId) -> impl Iterator<Item = EdgeId> {
        std::iter::successors(self.last_edge_to(node), |&edge| {
            self.last_edge_to(self.graph.source(edge))
        })
    }

    /// For a call that waits.
    pub fn function_of_call(&self, call: NodeId) -> Option<NodeId> {
        self.graph.follow(call, EdgeKind::Internal, "function")
    }

    /// Each module that has the object in a variable or imports it: its context, and its name for the object.
    pub fn module_variables_of(&self, object: NodeId) -> Vec<(NodeId, &str)> {
        let graph = &self.graph;
        let names = self.names();
        let holder = self.last_edge_to(object).map(|edge| graph.source(edge));
        let export = holder.and_then(|cell| Some((cell, *names.export_names.get(&cell)?)));
        let mut variables = Vec::new();
        for &context in &names.modules {
            let holds_object = |&edge: &EdgeId| {
                graph.edge_kind(edge) == EdgeKind::Context && graph.target(edge) == object
            };
            if let Some(edge) = graph.edges(context).find(holds_object) {
                variables.extend(graph.edge_name(edge).map(|name| (context, name)));
            } else if let Some((cell, name)) = export
                && starts::arrays_of_module(graph, context)
                    .any(|array| graph.targets(array).any(|member| member == cell))
            {
                variables.push((context, &graph.strings[name]));
            }
        }
        variables
    }
}
