//! Which function allocated each live object of an allocation timeline.

use std::sync::Arc;

use super::{Graph, NodeId};
use crate::base::{HashMap, Id, Sym, group_in_order, sum_in_order};
use crate::input::Disk;
use crate::profile::{
    Function, FunctionId, FunctionKind, Profile, Sample, StackId, StacksBuilder, Unit, VmState,
    Weight,
};
use crate::source::{Location, Scripts};

#[derive(Default)]
pub struct AllocationTrace {
    pub functions: Vec<TraceFunction>,
    /// Callers come before their callees.
    pub stacks: Vec<TraceNode>,
    /// The nodes that have a stack, each with the stack's `id`.
    pub stacks_of_nodes: Vec<(NodeId, u64)>,
    pub scripts: Scripts,
}

/// A row of `trace_function_infos`. Its strings come later in the file. Line and column are 0 if unknown.
#[derive(Clone, Copy)]
pub struct TraceFunction {
    pub name: Sym,
    pub script: Sym,
    pub line: u32,
    pub column: u32,
}

/// A call stack: its innermost function, and the stack that called it.
pub struct TraceNode {
    pub id: u64,
    /// An index into `functions`.
    pub function: usize,
    /// An index into `stacks`.
    pub caller: Option<usize>,
}

pub struct AllocationSite {
    pub function: Function,
    pub live: Vec<NodeId>,
    pub live_bytes: u64,
    /// The callers, nearest first, in the stack that allocated the most.
    pub callers: Vec<Function>,
}

/// A live object, and the index of the stack that allocated it.
struct TracedObject {
    node: NodeId,
    stack: usize,
}

/// Recursion makes stacks of any depth, and the nearest callers say the most.
const CALLERS_KEPT: usize = 16;

impl Graph {
    pub(super) fn name_traced_scripts(&mut self, disk: &Disk) {
        let names = self
            .trace
            .functions
            .iter()
            .map(|function| &self.strings[function.script]);
        self.trace.scripts = Scripts::named(names, disk);
    }

    pub fn has_allocation_trace(&self) -> bool {
        !self.trace.stacks.is_empty()
    }

    fn traced_objects(&self) -> impl Iterator<Item = TracedObject> {
        let stacks = self.trace.stacks.iter().enumerate();
        let stack_with_id: HashMap<_, _> = stacks.map(|(index, stack)| (stack.id, index)).collect();
        self.trace
            .stacks_of_nodes
            .iter()
            .filter_map(move |&(node, id)| {
                Some(TracedObject {
                    node,
                    stack: *stack_with_id.get(&id)?,
                })
            })
    }

    pub fn allocation_sites(&self) -> Vec<AllocationSite> {
        let by_function = self
            .traced_objects()
            .map(|object| (self.trace.stacks[object.stack].function, object));
        group_in_order(by_function)
            .into_iter()
            .map(|(function, objects)| self.allocation_site(function, &objects))
            .collect()
    }

    /// The live bytes of each call stack. `None` if this is no allocation timeline.
    pub fn allocation_profile(&self) -> Option<Profile> {
        if !self.has_allocation_trace() {
            return None;
        }
        let traced = (0..self.trace.functions.len()).map(|index| self.traced_function(index));
        let functions = traced.chain([Function::out_of_scope()]).collect();
        let mut stacks = StacksBuilder::default();
        let mut stack_ids: Vec<StackId> = Vec::new();
        for node in &self.trace.stacks {
            // The first is `(root)`, which is no caller.
            let caller = node
                .caller
                .filter(|&caller| caller > 0)
                .map(|caller| stack_ids[caller]);
            stack_ids.push(stacks.call(caller, FunctionId::at(node.function)));
        }
        let sizes = self.traced_objects().map(|object| {
            (
                stack_ids[object.stack],
                Weight::of_bytes(self.size(object.node)),
            )
        });
        let sums = sum_in_order(sizes);
        Some(Profile {
            functions: Arc::new(functions),
            stacks: Arc::new(stacks.finish()),
            samples: sums
                .into_iter()
                .map(|(stack, weight)| Sample {
                    time: 0,
                    stack,
                    state: VmState::JavaScript,
                    weight,
                })
                .collect(),
            unit: Some(Unit::Bytes),
            ..Profile::default()
        })
    }

    fn allocation_site(&self, function: usize, objects: &[TracedObject]) -> AllocationSite {
        let sizes = objects
            .iter()
            .map(|object| (object.stack, self.size(object.node)));
        let bytes_by_stack = sum_in_order(sizes);
        let heaviest = bytes_by_stack.iter().max_by_key(|(_, bytes)| *bytes);
        AllocationSite {
            function: self.traced_function(function),
            live: objects.iter().map(|object| object.node).collect(),
            live_bytes: bytes_by_stack.iter().map(|(_, bytes)| bytes).sum(),
            callers: heaviest.map_or_else(Vec::new, |&(stack, _)| self.callers(stack)),
        }
    }

    fn traced_function(&self, index: usize) -> Function {
        let TraceFunction {
            name,
            script,
            line,
            column,
        } = self.trace.functions[index];
        let script = self.trace.scripts.get(&self.strings[script]).cloned();
        Function {
            name: self.strings[name].into(),
            kind: FunctionKind::JavaScript,
            start: Location::new(script, line.into(), column.into()),
        }
    }

    /// Nearest first.
    fn callers(&self, stack: usize) -> Vec<Function> {
        let caller_of = |&stack: &usize| self.trace.stacks[stack].caller;
        std::iter::successors(caller_of(&stack), caller_of)
            .take(CALLERS_KEPT)
            .map(|caller| self.traced_function(self.trace.stacks[caller].function))
            .collect()
    }
}
