//! From the functions that ran to their callers. Whole, it has a node for every frame of every stack, so it grows as it is read.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{CallTree, FunctionWeight, Selection, sum_by_stack};
use crate::base::group_in_order;
use crate::profile::{StackId, Stacks, Weight};

/// Twice the depth to which V8 samples. Without a limit, deep recursion would take quadratic time.
const MOST_LEVELS: usize = 512;

pub struct BottomUp {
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
        let roots = add_level(&mut nodes, &stacks, &weights, 1);
        Self {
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
        let callers = add_level(&mut nodes, &self.stacks, &callers, level);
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
        let callers = if level < MOST_LEVELS {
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
