//! Immediate dominators by Lengauer and Tarjan's algorithm, without recursion.
//!
//! A node dominates another if every path from the root to the other goes through it. The steps are:
//!
//! 1. Number the nodes in depth-first order. From here on a *vertex* is such a number, and the root is 0. A vertex's
//!    dominators are among its ancestors in the search tree, so they have lower numbers.
//! 2. From the last vertex to the first, find its *semidominator*: the lowest vertex with a path to it on which all
//!    vertices in between are higher than it. So whenever one vertex is in hand, all higher ones are *done*.
//! 3. On the tree path from a vertex up to, but not including, its semidominator, take the vertex with the least
//!    semidominator. If that is no lower than the vertex's own, the semidominator is the immediate dominator.
//!    Otherwise a path bypasses it, and the two vertices have the same immediate dominator, which is not yet known.
//! 4. From the first vertex to the last, fill in those deferred answers.
//!
//! Semi-NCA is simpler, but quadratic on a long list whose items an array also holds, which real heaps have.

use crate::base::Buckets;

/// In place of a number: an unreached node, or the end of a list.
const NONE: u32 = u32::MAX;
/// Enough loads to overlap their cache misses, and few enough that the vertices are still cached when they are used.
const FETCHED_TOGETHER: usize = 64;

/// In terms of vertices, since a vertex mostly lies near its dominator and a node does not.
/// The nodes that the root does not reach get the last numbers, and the root as their dominator.
pub struct ImmediateDominators {
    /// By node.
    pub numbers: Vec<u32>,
    /// Each number's node.
    pub order: Vec<u32>,
    /// By number. The root is its own dominator.
    pub dominators: Vec<u32>,
}

pub fn immediate_dominators(mut search: DepthFirstSearch) -> ImmediateDominators {
    for node in search.unreached().collect::<Vec<_>>() {
        search.enter(node, 0);
    }
    let DepthFirstSearch {
        numbers,
        order,
        parents,
        other_edges,
    } = search;
    let by_target = other_edges.iter().map(|edge| (edge.to as usize, edge.from));
    let predecessors = Buckets::new(order.len(), by_target);
    // Freed before the next step allocates, to keep the peak low.
    drop(other_edges);

    ImmediateDominators {
        numbers,
        order,
        dominators: dominators_by_number(parents, predecessors),
    }
}

/// Step 1, which is the only one that needs the graph.
pub struct DepthFirstSearch {
    /// Each node's number, or `NONE`.
    numbers: Vec<u32>,
    /// Each number's node.
    order: Vec<u32>,
    /// By number: the number of the parent in the search tree.
    parents: Vec<u32>,
    /// The edges that are not in the search tree. Sorting them by target afterwards causes fewer cache misses than
    /// filing each at once.
    other_edges: Vec<NumberedEdge>,
}

struct NumberedEdge {
    from: u32,
    to: u32,
}

impl DepthFirstSearch {
    /// One that has reached the root alone.
    pub fn new(nodes: usize, edges: usize, root: u32) -> Self {
        let mut search = Self {
            numbers: vec![NONE; nodes],
            order: Vec::with_capacity(nodes),
            parents: Vec::with_capacity(nodes),
            other_edges: Vec::with_capacity(edges),
        };
        search.enter(root, 0);
        search
    }

    /// Goes on along an edge from the root to `start`.
    ///
    /// It looks at all of a vertex's edges at once, which overlaps their cache misses. Those to nodes without a number
    /// wait on a stack, so the search is still depth first. By its turn, such a node may have got its number.
    pub fn visit_from_root<Successors: DoubleEndedIterator<Item = u32>>(
        &mut self,
        start: u32,
        successors: impl Fn(u32) -> Successors,
    ) {
        let mut waiting = vec![(0, start)];
        while let Some((from, node)) = waiting.pop() {
            if self.record_if_reached(from, node) {
                continue;
            }
            let vertex = self.enter(node, from);
            for target in successors(node).rev() {
                if !self.record_if_reached(vertex, target) {
                    waiting.push((vertex, target));
                }
            }
        }
    }

    pub fn has_reached(&self, node: u32) -> bool {
        self.numbers[node as usize] != NONE
    }

    pub fn unreached(&self) -> impl Iterator<Item = u32> {
        (0..self.numbers.len() as u32).filter(|&node| !self.has_reached(node))
    }

    /// Whether the target has a number. If so, the edge to it is one of the other edges.
    #[inline(always)]
    fn record_if_reached(&mut self, from: u32, target: u32) -> bool {
        let to = self.numbers[target as usize];
        if to != NONE {
            self.other_edges.push(NumberedEdge { from, to });
        }
        to != NONE
    }

    /// Gives the node the next number, and returns that.
    #[inline(always)]
    fn enter(&mut self, node: u32, parent: u32) -> u32 {
        let number = self.order.len() as u32;
        self.numbers[node as usize] = number;
        self.order.push(node);
        self.parents.push(parent);
        number
    }
}

/// A reached node. It is known by its number, as are the vertices in its fields.
#[derive(Clone, Copy)]
struct Vertex {
    /// At first the parent in the search tree. Path compression moves it up.
    ancestor: u32,
    /// At first the parent, which is one candidate. Once the vertex is done, its semidominator.
    semi: u32,
    /// The vertex with the least `semi` on the tree path from this one up to, but not including, `ancestor`.
    least: u32,
}

/// Steps 2 to 4. `predecessors` leaves out each vertex's parent.
fn dominators_by_number(parents: Vec<u32>, predecessors: Buckets<u32>) -> Vec<u32> {
    let new_vertex = |(parent, number)| Vertex {
        ancestor: parent,
        semi: parent,
        least: number,
    };
    let mut vertices: Vec<_> = parents.into_iter().zip(0..).map(new_vertex).collect();
    let vertices = vertices.as_mut_slice();
    // Each entry has three uses in turn. Until its vertex is done, it heads the list of the vertices whose semidominator
    // that is. It is then the vertex's link in such a list, and lastly its dominator.
    let mut entries = vec![NONE; vertices.len()];
    let mut scratch = Vec::new();

    for index in (0..vertices.len()).rev() {
        let current = index as u32;
        // Step 3, for the vertices whose semidominator is `current`. All between it and them are done by now.
        let mut vertex = entries[index];
        while vertex != NONE {
            let least = least_on_path(vertices, vertex, current, &mut scratch);
            let is_bypassed = vertices[least as usize].semi < current;
            let dominator = if is_bypassed { least } else { current };
            vertex = std::mem::replace(&mut entries[vertex as usize], dominator);
        }

        // Step 2.
        let semi = semidominator(vertices, current, predecessors.get(index), &mut scratch);
        let parent = std::mem::replace(&mut vertices[index].semi, semi);
        // Most objects have their parent for both. No vertex lies between the two, so step 3 would find nothing.
        entries[index] = if semi == parent {
            parent
        } else {
            std::mem::replace(&mut entries[semi as usize], current)
        };
    }

    // Step 4.
    let mut dominators = entries;
    for index in 1..vertices.len() {
        let is_deferred = dominators[index] != vertices[index].semi;
        if is_deferred {
            dominators[index] = dominators[dominators[index] as usize];
        }
    }
    dominators
}

#[inline]
fn semidominator(
    vertices: &mut [Vertex],
    current: u32,
    predecessors: &[u32],
    scratch: &mut Vec<u32>,
) -> u32 {
    let mut semi = vertices[current as usize].semi;
    for group in predecessors.chunks(FETCHED_TOGETHER) {
        fetch(vertices, group);
        for &predecessor in group {
            let candidate = if predecessor > current {
                let least = least_on_path(vertices, predecessor, current, scratch);
                vertices[least as usize].semi
            } else {
                predecessor
            };
            semi = semi.min(candidate);
        }
    }
    semi
}

/// Brings the vertices into the cache. A hidden class has a predecessor for each of its objects, and loading several
/// at once overlaps their cache misses. `black_box` keeps the compiler from removing the loads.
#[inline]
fn fetch(vertices: &[Vertex], upcoming: &[u32]) {
    let loaded = upcoming
        .iter()
        .fold(0, |sum, &vertex| sum ^ vertices[vertex as usize].ancestor);
    std::hint::black_box(loaded);
}

/// The vertex with the least semidominator among `start` and its ancestors that are done: those numbered above
/// `current`. The paper calls this EVAL.
///
/// It compresses the path: each vertex on it then points straight at the first ancestor that is not done, and
/// remembers the least of those that it skips. `scratch` is empty before and after.
#[inline]
fn least_on_path(vertices: &mut [Vertex], start: u32, current: u32, scratch: &mut Vec<u32>) -> u32 {
    let mut top = start;
    while vertices[top as usize].ancestor > current {
        scratch.push(top);
        top = vertices[top as usize].ancestor;
    }
    // Back down, so that the vertex above is always compressed already.
    let mut above = vertices[top as usize];
    while let Some(number) = scratch.pop() {
        let mut vertex = vertices[number as usize];
        vertex.ancestor = above.ancestor;
        if vertices[above.least as usize].semi < vertices[vertex.least as usize].semi {
            vertex.least = above.least;
        }
        vertices[number as usize] = vertex;
        above = vertex;
    }
    above.least
}

#[cfg(test)]
mod tests {
    use petgraph::algo::dominators::simple_fast;
    use petgraph::graph::{DiGraph, NodeIndex};
    use proptest::prelude::*;

    use super::*;

    const ROOT: u32 = 0;
    const RANDOM_NODES: u32 = 30;

    /// By node.
    fn dominators_of(nodes: u32, edges: &[(u32, u32)]) -> Vec<u32> {
        let by_source = edges.iter().map(|&(from, to)| (from as usize, to));
        let successors = Buckets::new(nodes as usize, by_source);
        let successors = |node| successors.get(node as usize).iter().copied();
        let mut search = DepthFirstSearch::new(nodes as usize, edges.len(), ROOT);
        for start in successors(ROOT) {
            search.visit_from_root(start, successors);
        }
        let found = immediate_dominators(search);
        let dominator_node = |&number: &u32| {
            let dominator = found.dominators[number as usize];
            assert!(dominator < number || number == 0);
            found.order[dominator as usize]
        };
        found.numbers.iter().map(dominator_node).collect()
    }

    fn petgraph_dominators(edges: &[(u32, u32)]) -> Vec<u32> {
        // A loop on the last node makes petgraph create every node.
        let last = RANDOM_NODES - 1;
        let graph = DiGraph::<(), ()>::from_edges(edges.iter().copied().chain([(last, last)]));
        let dominators = simple_fast(&graph, NodeIndex::from(ROOT));
        graph
            .node_indices()
            .map(|node| dominators.immediate_dominator(node))
            .map(|dominator| dominator.map_or(ROOT, |dominator| dominator.index() as u32))
            .collect()
    }

    fn random_edges() -> impl Strategy<Value = Vec<(u32, u32)>> {
        prop::collection::vec((0..RANDOM_NODES, 0..RANDOM_NODES), 0..90)
    }

    #[test]
    fn a_long_list_whose_items_the_root_also_holds_needs_no_recursion() {
        const LINKS: u32 = 100_000;
        let item_of = |link| LINKS + link;
        let mut edges = Vec::new();
        for link in 1..=LINKS {
            edges.extend([(link - 1, link), (link, link - 1), (link, item_of(link))]);
        }
        for link in 1..=LINKS {
            edges.push((ROOT, item_of(link)));
        }
        let dominators = dominators_of(2 * LINKS + 1, &edges);
        assert_eq!(dominators[LINKS as usize], LINKS - 1);
        assert_eq!(dominators[item_of(LINKS) as usize], ROOT);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(600))]

        #[test]
        fn dominators_equal_petgraph_s(edges in random_edges()) {
            prop_assert_eq!(dominators_of(RANDOM_NODES, &edges), petgraph_dominators(&edges));
        }
    }
}
