//! Immediate dominators by Lengauer and Tarjan's algorithm, without recursion.
//!
//! Semi-NCA is simpler, but quadratic on a long list whose items an array also holds, which real heaps have.

use crate::base::Buckets;

const NONE: u32 = u32::MAX;
const FETCHED_TOGETHER: usize = 64;

pub struct DominatorTree {
    /// By node. The root is its own dominator, and that of every node that it does not reach.
    pub dominators: Vec<u32>,
    /// Every node, each after its dominator.
    pub order: Vec<u32>,
}

pub fn dominator_tree<Successors: Iterator<Item = u32>>(
    nodes: usize,
    root: u32,
    successors: impl Fn(u32) -> Successors,
) -> DominatorTree {
    let Search {
        numbers,
        mut order,
        parents,
        other_edges,
    } = Search::run(nodes, root, successors);
    let predecessors = Buckets::new(
        order.len(),
        other_edges.iter().map(|&(from, to)| (to as usize, from)),
    );
    drop(other_edges);
    let immediate = immediate_dominators(parents, predecessors);
    order.extend((0..nodes as u32).filter(|&node| numbers[node as usize] == NONE));
    let dominator = |number: u32| {
        if number == NONE {
            root
        } else {
            order[immediate[number as usize] as usize]
        }
    };
    DominatorTree {
        dominators: numbers.into_iter().map(dominator).collect(),
        order,
    }
}

/// A reached node, known by its number in depth-first order.
#[derive(Clone, Copy)]
struct Vertex {
    /// At first the parent in the search. Path compression moves it up.
    ancestor: u32,
    semi: u32,
    /// The vertex with the least `semi` on the compressed path.
    label: u32,
}

struct Search {
    /// By node.
    numbers: Vec<u32>,
    /// By number.
    order: Vec<u32>,
    parents: Vec<u32>,
    /// Those that are not in the search tree. Sorting them afterwards waits less for memory than filing each at once.
    other_edges: Vec<(u32, u32)>,
}

impl Search {
    fn run<Successors: Iterator<Item = u32>>(
        nodes: usize,
        root: u32,
        successors: impl Fn(u32) -> Successors,
    ) -> Self {
        let (order, parents) = (Vec::with_capacity(nodes), Vec::with_capacity(nodes));
        let mut search = Self {
            numbers: vec![NONE; nodes],
            order,
            parents,
            other_edges: Vec::new(),
        };
        let mut path = vec![(search.enter(root, 0), successors(root))];
        while let Some((from, targets)) = path.last_mut() {
            let from = *from;
            let unvisited = targets.find(|&target| {
                let to = search.numbers[target as usize];
                search
                    .other_edges
                    .extend((to != NONE).then_some((from, to)));
                to == NONE
            });
            match unvisited {
                Some(target) => path.push((search.enter(target, from), successors(target))),
                None => _ = path.pop(),
            }
        }
        search
    }

    fn enter(&mut self, node: u32, parent: u32) -> u32 {
        let number = self.order.len() as u32;
        self.numbers[node as usize] = number;
        self.order.push(node);
        self.parents.push(parent);
        number
    }
}

/// Vertices are linked from the last to the first, so all above `current` are linked already.
fn immediate_dominators(parents: Vec<u32>, predecessors: Buckets<u32>) -> Vec<u32> {
    let vertex = |(parent, label)| Vertex {
        ancestor: parent,
        semi: parent,
        label,
    };
    let vertices = &mut parents.into_iter().zip(0..).map(vertex).collect::<Vec<_>>()[..];
    let mut immediate = vec![0; vertices.len()];
    // One array holds every list of vertices with the same semidominator: a list is emptied before its owner joins one.
    let mut waiting = vec![NONE; vertices.len()];
    let mut path = Vec::new();
    for current in (1..vertices.len()).rev() {
        let mut vertex = waiting[current];
        while vertex != NONE {
            let least = least_on_path(vertices, vertex, current as u32, &mut path);
            immediate[vertex as usize] = if vertices[least as usize].semi < current as u32 {
                least
            } else {
                current as u32
            };
            vertex = waiting[vertex as usize];
        }
        for (nth, &predecessor) in predecessors.get(current).iter().enumerate() {
            if nth % FETCHED_TOGETHER == 0 {
                fetch(vertices, &predecessors.get(current)[nth..]);
            }
            let least = if predecessor > current as u32 {
                least_on_path(vertices, predecessor, current as u32, &mut path)
            } else {
                current as u32
            };
            vertices[current].semi = vertices[current]
                .semi
                .min(vertices[least as usize].semi)
                .min(predecessor);
        }
        let semi = vertices[current].semi as usize;
        waiting[current] = std::mem::replace(&mut waiting[semi], current as u32);
    }
    for current in 1..vertices.len() {
        if immediate[current] != vertices[current].semi {
            immediate[current] = immediate[immediate[current] as usize];
        }
    }
    immediate
}

/// A hidden class has a predecessor for each of its objects. Loading several at once overlaps their cache misses.
#[inline]
fn fetch(vertices: &[Vertex], upcoming: &[u32]) {
    std::hint::black_box(
        upcoming
            .iter()
            .take(FETCHED_TOGETHER)
            .fold(0, |sum, &vertex| sum ^ vertices[vertex as usize].ancestor),
    );
}

#[inline]
fn least_on_path(vertices: &mut [Vertex], start: u32, current: u32, path: &mut Vec<u32>) -> u32 {
    let mut top = start;
    while vertices[top as usize].ancestor > current {
        path.push(top);
        top = vertices[top as usize].ancestor;
    }
    let mut above = vertices[top as usize];
    while let Some(index) = path.pop() {
        let mut vertex = Vertex {
            ancestor: above.ancestor,
            ..vertices[index as usize]
        };
        if vertices[above.label as usize].semi < vertices[vertex.label as usize].semi {
            vertex.label = above.label;
        }
        vertices[index as usize] = vertex;
        above = vertex;
    }
    above.label
}

#[cfg(test)]
mod tests {
    use petgraph::algo::dominators::simple_fast;
    use petgraph::graph::{DiGraph, NodeIndex};
    use proptest::prelude::*;

    use super::*;

    fn tree_of(nodes: usize, edges: &[(u32, u32)]) -> DominatorTree {
        let successors = Buckets::new(nodes, edges.iter().map(|&(from, to)| (from as usize, to)));
        dominator_tree(nodes, 0, |node| {
            successors.get(node as usize).iter().copied()
        })
    }

    #[test]
    fn a_long_list_whose_items_the_root_also_holds_needs_no_recursion() {
        const LINKS: u32 = 100_000;
        let list = (0..LINKS).flat_map(|link| {
            [
                (link, link + 1),
                (link + 1, link),
                (link + 1, LINKS + 1 + link),
            ]
        });
        let edges: Vec<_> = list
            .chain((0..LINKS).map(|link| (0, LINKS + 1 + link)))
            .collect();
        let tree = tree_of(2 * LINKS as usize + 1, &edges);
        assert_eq!(
            (
                tree.dominators[LINKS as usize],
                tree.dominators[2 * LINKS as usize]
            ),
            (LINKS - 1, 0)
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(600))]

        #[test]
        fn dominators_equal_petgraph_s(edges in prop::collection::vec((0..30_u32, 0..30_u32), 0..90)) {
            let tree = tree_of(30, &edges);
            let graph = DiGraph::<(), ()>::from_edges(edges.iter().copied().chain([(29, 29)]));
            let oracle = simple_fast(&graph, NodeIndex::new(0));
            let place = |node: u32| tree.order.iter().position(|&other| other == node).unwrap();
            for node in 1..30 {
                let expected = oracle.immediate_dominator(NodeIndex::new(node)).map_or(0, |dominator| dominator.index() as u32);
                prop_assert_eq!(tree.dominators[node], expected);
                prop_assert!(place(expected) < place(node as u32));
            }
        }
    }
}
