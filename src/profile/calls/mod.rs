//! Samples by function and by call path.

mod bottom_up;
mod top_down;

use std::sync::Arc;

pub use bottom_up::BottomUp;
pub use top_down::TopDown;

use super::{FunctionId, FunctionKind, Profile, Sample, StackId, Stacks, StacksBuilder, Weight};
use crate::base::{Cancellation, IdVec, sum_in_order};
use crate::source::Scope;

#[derive(Clone, Copy)]
pub struct FunctionWeight {
    pub function: FunctionId,
    /// The samples in which it was running.
    pub own: Weight,
    /// The samples in which it was on the stack.
    pub total: Weight,
}

/// Call paths, whose nodes are worked out when they are asked for. A list of functions is a tree of one level.
pub trait CallTree: Send + Sync {
    /// The roots, if `parent` is `None`.
    fn children(&self, parent: Option<usize>) -> Vec<usize>;

    /// It may be too high, but is 0 only for a leaf.
    fn child_count(&self, node: usize) -> usize;

    fn node(&self, node: usize) -> FunctionWeight;
}

impl CallTree for Vec<FunctionWeight> {
    fn children(&self, parent: Option<usize>) -> Vec<usize> {
        parent.map_or_else(|| (0..self.len()).collect(), |_| Vec::new())
    }

    fn child_count(&self, _node: usize) -> usize {
        0
    }

    fn node(&self, node: usize) -> FunctionWeight {
        self[node]
    }
}

/// Some of a profile's samples, as one scope shows them.
pub struct Selection {
    stacks: Arc<Stacks>,
    weights: Vec<(StackId, Weight)>,
}

impl Selection {
    pub fn total(&self) -> Weight {
        self.weights.iter().map(|&(_, weight)| weight).sum()
    }
}

impl Profile {
    /// A frame that is out of scope is left out, so its weight goes to the nearest caller that is in it.
    pub fn select(
        &self,
        scope: Scope,
        is_selected: impl Fn(&Sample) -> bool,
        cancellation: &Cancellation,
    ) -> Selection {
        let weights = self.weigh_by(|sample| is_selected(sample).then_some(sample.stack));
        let stand_in = self
            .functions
            .entries()
            .find(|(_, function)| function.kind == FunctionKind::OutOfScope);
        let (Some((stand_in, _)), Scope::App | Scope::Deps) = (stand_in, scope) else {
            return Selection {
                stacks: self.stacks.clone(),
                weights,
            };
        };

        let is_visible: IdVec<FunctionId, bool> = self
            .functions
            .iter()
            .map(|function| function.is_visible_in(scope))
            .collect();
        let mut stacks = StacksBuilder::default();
        let mut shortened = IdVec::filled(None, self.stacks.len());
        for stack in cancellation.watch(self.stacks.ids()) {
            let function = self.stacks.function(stack);
            let caller = self
                .stacks
                .caller(stack)
                .and_then(|caller| shortened[caller]);
            shortened[stack] = if is_visible[function] {
                Some(stacks.call(caller, function))
            } else {
                caller
            };
        }
        let weights = weights.into_iter().map(|(stack, weight)| {
            (
                shortened[stack].unwrap_or_else(|| stacks.call(None, stand_in)),
                weight,
            )
        });
        Selection {
            weights: sum_by_stack(weights),
            stacks: Arc::new(stacks.finish()),
        }
    }
}

fn sum_by_stack(weights: impl Iterator<Item = (StackId, Weight)>) -> Vec<(StackId, Weight)> {
    sum_in_order(weights)
}
