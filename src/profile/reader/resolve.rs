//! From a thread's nodes and ids to stacks and weighted samples.

use super::ProfileReader;
use super::frames::{GARBAGE_COLLECTOR, IDLE};
use super::nodes::{NodeId, NodeIndex, Nodes};
use super::thread::ThreadNodes;
use crate::base::{HashMap, IdVec};
use crate::profile::{
    FunctionId, FunctionKind, LineTicks, Sample, SampledAllocation, StackId, VmState, Weight,
};
use crate::source::Location;

const MISSING_NODE: &str = "samples of a node that the profile lacks, counted as (unknown)";
const MISSING_LINK: &str = "calls from or to a node that the profile lacks, left out";
const CIRCLE: &str = "nodes that are their own ancestors; each circle was cut";
const NO_SAMPLES: &str =
    "the profile has no whole list of samples, so its hit counts were used and it has no times";
const NO_TIMES: &str = "not every sample has a time, so the profile has ticks but no times";
const OUT_OF_ORDER: &str =
    "samples whose time runs backwards by over 1 ms; all were sorted by time";
/// V8's own samples are out of order by some tens of microseconds.
const USUAL_DISORDER_US: i64 = 1000;

/// What a node comes to, with its ancestors.
#[derive(Clone, Copy, Default)]
struct ResolvedPath {
    /// `None` for `(root)`.
    stack: Option<StackId>,
    /// The nearest function that has a script id.
    script_holder: Option<FunctionId>,
}

#[derive(Clone, Copy)]
enum Visit {
    NotYet,
    UnderWay,
    Done,
}

/// Keeps negative times in order. The profile's start is taken off at the end.
pub(super) fn shifted(time: i64) -> u64 {
    time.abs_diff(i64::MIN)
}

impl ProfileReader {
    /// What is read next is another thread's.
    pub fn end_thread(&mut self) {
        let mut thread = std::mem::take(&mut self.thread);
        let indices = self.link(&mut thread.nodes);
        let nodes = &thread.nodes;
        let paths = self.paths(nodes);
        let samples_before = self.samples.len();

        if nodes.have_sizes {
            self.is_of_memory = true;
            let allocations = thread.allocations.iter().map(|listed| SampledAllocation {
                stack: indices
                    .get(&listed.node_id)
                    .and_then(|&index| paths[index].stack),
                bytes: listed.size as u64,
                ordinal: listed.ordinal as u64,
            });
            self.allocations.extend(allocations);
            self.add_sums(
                &paths,
                nodes.list.iter().map(|node| Weight::of_bytes(node.own)),
            );
        } else if thread.has_whole_samples && !thread.samples.is_empty() {
            self.add_ticks(&thread, |id| indices.get(&id).map(|&index| paths[index]));
        } else if nodes.list.iter().any(|node| node.own > 0) {
            self.warnings.add(NO_SAMPLES, 1);
            self.lacks_times = true;
            self.add_sums(
                &paths,
                nodes.list.iter().map(|node| Weight {
                    ticks: node.own,
                    amount: 0,
                }),
            );
        }
        for line in &nodes.lines {
            self.add_line(paths[line.node], line.line, line.ticks);
        }
        if self.samples.len() > samples_before {
            self.threads.push(samples_before..self.samples.len());
        }
    }

    /// Gives each node of a list its parent, and returns the index of each id.
    fn link(&mut self, nodes: &mut Nodes) -> HashMap<NodeId, NodeIndex> {
        let mut indices = HashMap::with_capacity(nodes.list.len());
        indices.extend(
            nodes
                .list
                .entries()
                .filter_map(|(index, node)| Some((node.id?, index))),
        );
        for call in std::mem::take(&mut nodes.calls) {
            match (indices.get(&call.caller), indices.get(&call.callee)) {
                (Some(&caller), Some(&callee)) => nodes.list[callee].parent = Some(caller),
                _ => self.warnings.add(MISSING_LINK, 1),
            }
        }
        indices
    }

    /// Climbs from each node to an ancestor that is done, and then comes down again.
    fn paths(&mut self, nodes: &Nodes) -> IdVec<NodeIndex, ResolvedPath> {
        let mut visits = IdVec::filled(Visit::NotYet, nodes.list.len());
        let mut paths = IdVec::filled(ResolvedPath::default(), nodes.list.len());
        let mut climbed = Vec::new();
        for start in nodes.list.ids() {
            let mut next = Some(start);
            let mut path = ResolvedPath::default();
            while let Some(index) = next.take() {
                match visits[index] {
                    Visit::Done => path = paths[index],
                    Visit::UnderWay => self.warnings.add(CIRCLE, 1),
                    Visit::NotYet => {
                        visits[index] = Visit::UnderWay;
                        climbed.push(index);
                        next = nodes.list[index].parent;
                    }
                }
            }
            while let Some(index) = climbed.pop() {
                let frame = nodes.list[index]
                    .frame
                    .unwrap_or_else(|| self.frames.unknown());
                let function = &self.frames.functions[frame.function];
                let is_root = &*function.name == "(root)" && !frame.has_script_id;
                if !is_root {
                    path.stack = Some(self.stacks.call(path.stack, frame.function));
                }
                if frame.has_script_id || function.start.script.is_some() {
                    path.script_holder = Some(frame.function);
                }
                visits[index] = Visit::Done;
                paths[index] = path;
            }
        }
        paths
    }

    /// One sample for each node that has weight.
    fn add_sums(&mut self, paths: &[ResolvedPath], weights: impl Iterator<Item = Weight>) {
        for (path, weight) in paths
            .iter()
            .zip(weights)
            .filter(|(_, weight)| !weight.is_zero())
        {
            self.add_stack_sample(path.stack, 0, weight);
        }
    }

    /// A tick lasts until the next, and the last takes no time.
    fn add_ticks(
        &mut self,
        thread: &ThreadNodes,
        path_of: impl Fn(NodeId) -> Option<ResolvedPath>,
    ) {
        let times = thread.times().unwrap_or_else(|| {
            self.warnings.add(NO_TIMES, 1);
            self.lacks_times = true;
            vec![0; thread.samples.len()]
        });
        let far_back = thread
            .time_deltas
            .iter()
            .filter(|&&delta| delta < -USUAL_DISORDER_US);
        self.warnings.add(OUT_OF_ORDER, far_back.count() as u64);

        let mut ticks: Vec<_> = times.into_iter().zip(&thread.samples).collect();
        ticks.sort_by_key(|&(time, _)| time);
        for (index, &(time, &id)) in ticks.iter().enumerate() {
            let micros = ticks
                .get(index + 1)
                .map_or(0, |(next, _)| next.abs_diff(time));
            let path = path_of(id).unwrap_or_else(|| {
                self.warnings.add(MISSING_NODE, 1);
                ResolvedPath::default()
            });

            self.add_stack_sample(path.stack, shifted(time), Weight::tick_of(micros));
        }
        for (&id, &line) in thread.samples.iter().zip(&thread.sample_lines) {
            self.add_line(path_of(id).unwrap_or_default(), line, 1);
        }
    }

    pub(super) fn add_stack_sample(&mut self, stack: Option<StackId>, time: u64, weight: Weight) {
        let stack = stack.unwrap_or_else(|| self.stacks.call(None, self.frames.unknown().function));
        let function = &self.frames.functions[self.stacks.function(stack)];
        let state = match (&function.kind, &*function.name) {
            (FunctionKind::Vm, GARBAGE_COLLECTOR) => VmState::Gc,
            (FunctionKind::Vm, IDLE) => VmState::Idle,
            (FunctionKind::Vm, _) => VmState::Other,
            _ => VmState::JavaScript,
        };
        self.samples.push(Sample {
            time,
            stack,
            state,
            weight,
        });
    }

    fn add_line(&mut self, path: ResolvedPath, line: i64, ticks: u64) {
        if let Some(stack) = path.stack
            && line >= 1
        {
            let script = path
                .script_holder
                .and_then(|holder| self.frames.functions[holder].start.script.clone());
            self.lines.push(LineTicks {
                function: self.stacks.function(stack),
                line: Location::on_line(script, line),
                weight: Weight { ticks, amount: 0 },
            });
        }
    }
}
