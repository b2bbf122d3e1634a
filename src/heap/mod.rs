//! Heap snapshots and Dart size profiles, with the numbers that Chrome DevTools gives.

mod allocations;
mod classes;
mod compare;
pub mod dart;
mod dart_constants;
mod dart_owners;
mod dart_parts;
mod detached;
mod detached_trees;
mod distance;
mod dominator_tree;
mod dominators;
mod duplicates;
mod graph;
mod instances;
mod locations;
mod pair_edges;
mod paths;
mod plain_objects;
mod preview;
mod reader;
mod retaining_edges;
mod self_size;
mod shapes;
mod statistics;
mod summary;
mod tallies;
#[cfg(test)]
pub mod tests;
mod wide_column;

use std::io::BufRead;
use std::sync::OnceLock;

use anyhow::Result;

pub use self::dart_owners::{SDK, UNATTRIBUTED};
pub use self::dart_parts::{DartProgram, PartId, PartKind};
pub use classes::{ClassId, ClassTotals, Classes};
pub use compare::{ClassChange, OldHolder};
pub use dart_constants::Constant;
pub use detached_trees::DetachedTrees;
pub use dominator_tree::DominatorTree;
pub use graph::{EdgeId, EdgeKind, Graph, NodeId, NodeKind};
pub use instances::Instance;
pub use paths::{LOCALS_EDGE, Label, Path, PathId, PathKey, PathTally, PathTree, Root};
pub use shapes::{BranchTotals, ShapeId, ShapeRole, ShapeTree};
pub use summary::Summary;
pub use tallies::NodeTally;

use self::distance::Distances;
use self::dominator_tree::RetainedSizes;
use self::paths::Paths;
use crate::base::{Buckets, HashMap, Id, IdVec};
use crate::input::{Disk, Progress};
use crate::source::Script;

/// A snapshot whose names are final. Each analysis runs when it is first asked for.
pub struct Heap {
    pub graph: Graph,
    disk: Disk,
    distances: OnceLock<Distances>,
    classes: OnceLock<Classes>,
    dominator_tree: OnceLock<DominatorTree>,
    retained_sizes: OnceLock<RetainedSizes>,
    class_totals: OnceLock<IdVec<ClassId, ClassTotals>>,
    retainers: OnceLock<Buckets<EdgeId>>,
    paths: OnceLock<Paths>,
    scripts: OnceLock<HashMap<u32, Script>>,
    program: OnceLock<DartProgram>,
    shapes: OnceLock<ShapeTree>,
    native_bytes: OnceLock<u64>,
}

impl Heap {
    pub fn read(reader: &mut impl BufRead, disk: &Disk, progress: &Progress) -> Result<Self> {
        let mut graph = reader::read(reader, progress)?;
        graph.name_traced_scripts(disk);
        progress.stage("Finding detached nodes")?;
        detached::mark(&mut graph);
        Ok(Self {
            graph,
            disk: disk.clone(),
            distances: OnceLock::new(),
            classes: OnceLock::new(),
            dominator_tree: OnceLock::new(),
            retained_sizes: OnceLock::new(),
            class_totals: OnceLock::new(),
            retainers: OnceLock::new(),
            paths: OnceLock::new(),
            scripts: OnceLock::new(),
            program: OnceLock::new(),
            shapes: OnceLock::new(),
            native_bytes: OnceLock::new(),
        })
    }

    /// A root and nothing else, which gives a table its columns when there is no snapshot.
    pub fn empty() -> Self {
        let json = br#"{"snapshot":{"meta":{"node_fields":["type","name","id","self_size","edge_count"],
            "node_types":[["synthetic"]],"edge_fields":[],"edge_types":[]},"node_count":1,"edge_count":0},
            "nodes":[0,0,1,0,0],"strings":[""]}"#;
        Self::read(&mut &json[..], &Disk::default(), &Progress::default())
            .expect("the snapshot is a constant")
    }

    /// Runs every analysis that the explorer needs, so that no key press has to wait for one.
    pub fn analyse(&self) {
        self.class_totals();

        // Asking an index for any one entry builds all of it.
        std::thread::scope(|scope| {
            scope.spawn(|| {
                self.paths();
                self.dominator_tree().dominated(self.graph.root);
            });
            self.retainers(self.graph.root);
            self.classes().members(ClassId::at(0));
            self.scripts();
        });
    }

    /// Steps from the nearest user root. `None` if the node is unreachable or held by the system alone.
    pub fn distance(&self, node: NodeId) -> Option<u32> {
        self.distances().shown(node)
    }

    pub fn is_reachable(&self, node: NodeId) -> bool {
        self.distances().is_reachable(node)
    }

    pub fn unreachable_count(&self) -> usize {
        self.distances().unreachable_count()
    }

    pub fn classes(&self) -> &Classes {
        self.classes.get_or_init(|| Classes::new(&self.graph, None))
    }

    pub fn class_name(&self, node: NodeId) -> &str {
        self.classes().name(self.classes().of(node))
    }

    pub fn dominator_tree(&self) -> &DominatorTree {
        self.dominator_tree
            .get_or_init(|| DominatorTree::new(&self.graph))
    }

    /// What would be freed with the node.
    pub fn retained(&self, node: NodeId) -> u64 {
        self.retained_sizes().of(node, self.dominator_tree())
    }

    fn retained_sizes(&self) -> &RetainedSizes {
        self.retained_sizes
            .get_or_init(|| self.dominator_tree().retained_sizes(&self.graph))
    }

    /// Of a Dart size profile.
    pub fn program(&self) -> &DartProgram {
        self.program.get_or_init(|| DartProgram::new(self))
    }

    /// Uses both cores: dominators take about as long as everything else together.
    pub fn class_totals(&self) -> &IdVec<ClassId, ClassTotals> {
        self.class_totals.get_or_init(|| {
            let mut totals = IdVec::default();
            let mut topmost = Vec::new();
            std::thread::scope(|scope| {
                scope.spawn(|| {
                    totals = classes::own_totals(self);
                    self.retained_sizes();
                });
                let tree = self.dominator_tree();
                topmost = classes::topmost_members(self.classes(), tree);
            });
            for node in topmost {
                totals[self.classes().of(node)].retained_bytes += self.retained(node);
            }
            totals
        })
    }

    /// The edges that lead to the node.
    pub fn retainers(&self, node: NodeId) -> &[EdgeId] {
        let graph = &self.graph;
        let by_target = self.retainers.get_or_init(|| {
            let edges = graph
                .all_edges()
                .map(|edge| (graph.target(edge).index(), edge));
            Buckets::new(graph.node_count(), edges)
        });
        by_target.get(node.index())
    }

    /// The trail's edge first, then by distance, and weak edges last: the top of the list leads to the cause.
    pub fn ranked_retainers(&self, node: NodeId) -> Vec<EdgeId> {
        let mut edges = self.retainers(node).to_vec();
        edges.sort_by_cached_key(|&edge| {
            let is_off_path = Some(edge) != self.last_edge_to(node);
            let is_weak = self.graph.edge_kind(edge) == EdgeKind::Weak;
            let distance = self.distance(self.graph.source(edge)).unwrap_or(u32::MAX);
            (is_off_path, is_weak, distance)
        });
        edges
    }

    fn distances(&self) -> &Distances {
        self.distances.get_or_init(|| Distances::new(&self.graph))
    }

    fn paths(&self) -> &Paths {
        self.paths.get_or_init(|| Paths::new(self))
    }
}
