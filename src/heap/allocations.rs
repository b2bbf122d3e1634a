//! Which function allocated each live object of an allocation timeline.

use super::{Graph, NodeId};
use crate::base::{HashMap, Sym, fold_in_order, group_in_order};

#[derive(Default)]
pub struct AllocationTrace {
    pub functions: Vec<TraceFunction>,
    /// Callers come before their callees.
    pub stacks: Vec<TraceNode>,
    /// The nodes that have a stack, each with its id.
    pub stacks_of_nodes: Vec<(NodeId, u64)>,
}

/// Line and column count from 1, and are 0 if unknown.
#[derive(Clone, Copy)]
pub struct TraceFunction {
    pub name: Sym,
    pub script: Sym,
    pub line: u32,
    pub column: u32,
}

pub struct TraceNode {
    pub id: u64,
    pub function: usize,
    pub caller: Option<usize>,
}

pub struct AllocationSite {
    pub function: TraceFunction,
    pub live: Vec<NodeId>,
    pub live_bytes: u64,
    /// The callers, nearest first, in the stack that allocated the most.
    pub callers: Vec<TraceFunction>,
}

const CALLERS_KEPT: usize = 16;

impl Graph {
    pub fn has_allocation_trace(&self) -> bool {
        !self.trace.stacks.is_empty()
    }

    pub fn allocation_sites(&self) -> Vec<AllocationSite> {
        let trace = &self.trace;
        let stacks: HashMap<_, _> = trace
            .stacks
            .iter()
            .enumerate()
            .map(|(index, stack)| (stack.id, index))
            .collect();
        let allocated = trace
            .stacks_of_nodes
            .iter()
            .filter_map(|&(node, id)| Some((node, *stacks.get(&id)?)));
        let by_function = group_in_order(
            allocated.map(|(node, stack)| (trace.stacks[stack].function, (node, stack))),
        );
        let site = |(function, objects): (usize, Vec<(NodeId, usize)>)| {
            let by_stack = fold_in_order(
                objects
                    .iter()
                    .map(|&(node, stack)| (stack, self.size(node))),
                |sum: &mut u64, size| *sum += size,
            );
            let heaviest = by_stack
                .iter()
                .max_by_key(|(_, bytes)| *bytes)
                .map(|&(stack, _)| stack);
            let callers = std::iter::successors(heaviest, |&stack| trace.stacks[stack].caller)
                .skip(1)
                .take(CALLERS_KEPT);
            AllocationSite {
                function: trace.functions[function],
                live: objects.iter().map(|&(node, _)| node).collect(),
                live_bytes: by_stack.iter().map(|(_, bytes)| bytes).sum(),
                callers: callers
                    .map(|stack| trace.functions[trace.stacks[stack].function])
                    .collect(),
            }
        };
        by_function.into_iter().map(site).collect()
    }
}
