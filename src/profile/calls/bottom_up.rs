//! From the functions that ran to their callers. Whole, it has a node for every frame of every stack, so it grows as it is read.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{CallTree, FunctionWeight, Selection, sum_by_stack};
use crate::base::{IdVec, group_in_order};
use crate::profile::{StackId, Stacks, Weight};

/// Twice the depth to which V8 samples. Without a limit, deep recursion would take quadratic time.
const MOST_LEVELS: usize = 512;

/// What is cut anyway is cut sooner, so that a search of the whole tree visits no more nodes than this.
const MOST_NODES_IF_CUT: usize = 500_000;
const FEWEST_LEVELS: usize = 16;

pub struct BottomUp {
    most_levels: usize,
    stacks: Arc<Stacks>,
    roots: Range<usize>,
    nodes: Mutex<Vec<CallerNode>>,
}

struct CallerNode {
    weight: FunctionWeight,
    level: usize,
    callers: Callers,
}

enum Callers {
    /// What is left of the stacks that lead here.
    Pending(Vec<(StackId, Weight)>),
    Nodes(Range<usize>),
}

impl BottomUp {
    pub fn new(Selection { stacks, weights }: Selection) -> Self {
        let mut nodes = Vec::new();
        let mut depths = IdVec::filled(1, stacks.len());
        for stack in stacks.ids() {
            depths[stack] += stacks.caller(stack).map_or(0, |caller| depths[caller]);
        }
        let is_cut = depths.iter().any(|&depth| depth > MOST_LEVELS);
        let most_levels = if is_cut {
            (MOST_NODES_IF_CUT / weights.len().max(1)).clamp(FEWEST_LEVELS, MOST_LEVELS)
        } else {
            MOST_LEVELS
        };
        let roots = add_level(&mut nodes, &stacks, &weights, 1, most_levels);
        Self {
            most_levels,
            stacks,
            roots,
            nodes: Mutex::new(nodes),
        }
    }

    fn nodes(&self) -> MutexGuard<'_, Vec<CallerNode>> {
        self.nodes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn callers(&self, node: usize) -> Range<usize> {
        let mut nodes = self.nodes();
        let level = nodes[node].level + 1;
        let callers = match &mut nodes[node].callers {
            Callers::Nodes(callers) => return callers.clone(),
            Callers::Pending(pending) => std::mem::take(pending),
        };
        let callers = add_level(&mut nodes, &self.stacks, &callers, level, self.most_levels);
        nodes[node].callers = Callers::Nodes(callers.clone());
        callers
    }
}

/// Adds a node for each innermost function of these stacks.
fn add_level(
    nodes: &mut Vec<CallerNode>,
    stacks: &Stacks,
    weights: &[(StackId, Weight)],
    level: usize,
    most_levels: usize,
) -> Range<usize> {
    let first = nodes.len();
    let by_function = weights
        .iter()
        .map(|&(stack, weight)| (stacks.function(stack), (stack, weight)));
    for (function, weights) in group_in_order(by_function) {
        let total = weights.iter().map(|&(_, weight)| weight).sum();
        let own = if level == 1 { total } else { Weight::default() };
        let callers = weights
            .into_iter()
            .filter_map(|(stack, weight)| Some((stacks.caller(stack)?, weight)));
        let callers = if level < most_levels {
            sum_by_stack(callers)
        } else {
            Vec::new()
        };
        nodes.push(CallerNode {
            weight: FunctionWeight {
                function,
                own,
                total,
            },
            level,
            callers: Callers::Pending(callers),
        });
    }
    first..nodes.len()
}

impl CallTree for BottomUp {
    fn children(&self, parent: Option<usize>) -> Vec<usize> {
        parent
            .map_or(self.roots.clone(), |node| self.callers(node))
            .collect()
    }

    fn child_count(&self, node: usize) -> usize {
        self.callers(node).len()
    }

    fn node(&self, node: usize) -> FunctionWeight {
        self.nodes()[node].weight
    }
}
