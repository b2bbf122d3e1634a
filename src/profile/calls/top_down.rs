//! From callers to callees. The trie of stacks is that tree already.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{CallTree, FunctionWeight, Selection};
use crate::base::{Buckets, Cancellation, HashMap, Id, IdVec};
use crate::profile::{FunctionId, StackId, Stacks, Weight};

/// A node's number is its stack's index.
pub struct TopDown {
    stacks: Arc<Stacks>,
    own: HashMap<StackId, Weight>,
    totals: IdVec<StackId, Weight>,
    /// The roots, then each stack's callees. Those with no weight are left out.
    callees: Buckets<StackId>,
}

enum WalkStep {
    Enter(StackId),
    Leave(FunctionId),
}

fn bucket_of(caller: Option<usize>) -> usize {
    caller.map_or(0, |caller| caller + 1)
}

impl TopDown {
    pub fn new(Selection { stacks, weights }: Selection) -> Self {
        let mut totals = IdVec::filled(Weight::default(), stacks.len());
        for &(stack, weight) in &weights {
            totals[stack] = weight;
        }
        for stack in stacks.ids().rev() {
            if let Some(caller) = stacks.caller(stack) {
                let total = totals[stack];
                totals[caller] += total;
            }
        }
        let sampled = stacks.ids().filter(|&stack| !totals[stack].is_zero());
        let by_caller =
            sampled.map(|stack| (bucket_of(stacks.caller(stack).map(Id::index)), stack));
        Self {
            callees: Buckets::new(stacks.len() + 1, by_caller),
            own: weights.into_iter().collect(),
            totals,
            stacks,
        }
    }

    fn callees(&self, caller: Option<usize>) -> &[StackId] {
        self.callees.get(bucket_of(caller))
    }

    /// Most total ticks first. A function counts once in a stack, however often it recurses.
    pub fn by_function(&self, cancellation: &Cancellation) -> Vec<FunctionWeight> {
        let mut sums: HashMap<FunctionId, FunctionWeight> = HashMap::new();
        let mut open_calls: HashMap<FunctionId, u32> = HashMap::new();
        let entering = |caller| {
            self.callees(caller)
                .iter()
                .map(|&stack| WalkStep::Enter(stack))
        };
        let mut steps: Vec<_> = entering(None).collect();
        for () in cancellation.watch(std::iter::repeat(())) {
            match steps.pop() {
                Some(WalkStep::Enter(stack)) => {
                    let FunctionWeight {
                        function,
                        own,
                        total,
                    } = self.node(stack.index());
                    let sum = sums.entry(function).or_insert(FunctionWeight {
                        function,
                        own: Weight::default(),
                        total: Weight::default(),
                    });
                    let calls = open_calls.entry(function).or_default();
                    sum.own += own;
                    if *calls == 0 {
                        sum.total += total;
                    }
                    *calls += 1;
                    steps.push(WalkStep::Leave(function));
                    steps.extend(entering(Some(stack.index())));
                }
                Some(WalkStep::Leave(function)) => *open_calls.entry(function).or_default() -= 1,
                None => break,
            }
        }
        let mut sums: Vec<_> = sums.into_values().collect();
        sums.sort_by_cached_key(|sum| (Reverse(sum.total.ticks), sum.function));
        sums
    }
}

impl CallTree for TopDown {
    fn children(&self, parent: Option<usize>) -> Vec<usize> {
        self.callees(parent)
            .iter()
            .map(|stack| stack.index())
            .collect()
    }

    fn child_count(&self, node: usize) -> usize {
        self.callees(Some(node)).len()
    }

    fn node(&self, node: usize) -> FunctionWeight {
        let stack = StackId::at(node);
        FunctionWeight {
            function: self.stacks.function(stack),
            own: self.own.get(&stack).copied().unwrap_or_default(),
            total: self.totals[stack],
        }
    }
}
