//! Which sampled allocations are a holder's. A sample has a stack and a size, but names no object, so sizes tie the two.

use super::detours::Detours;
use super::history::PathHistory;
use super::holders::Holder;
use crate::base::{HashMap, HashSet, IdVec, group_in_order};
use crate::heap::{EdgeKind, NodeId, NodeKind, Path, PathId};
use crate::input::SampleRecord;
use crate::load::SampledThread;
use crate::profile::{Function, FunctionId, Profile, SampledAllocation};
use crate::source::Origin;

/// Too many objects have a smaller size for it to tell a store.
const LEAST_STORE_BYTES: u64 = 2 << 10;

/// Fewer samples of entries may have their sizes by chance.
pub const FEWEST_SAMPLES: usize = 3;

/// One call stack whose live allocations may be the holder's.
#[derive(Clone)]
pub struct HolderStack {
    /// Innermost first.
    pub frames: Vec<Function>,
    /// What other stacks have between the innermost of the user's frames and its callee. Each is innermost first.
    pub detours: Vec<Vec<Function>>,
    /// It allocated a store of the very size of the holder's, so it is the adding itself.
    pub is_of_store: bool,
    /// Its samples that have the size of one of the holder's objects.
    pub matching_samples: usize,
    /// Of all that it allocated during the series and is still live.
    pub bytes: u64,
}

/// The allocations that were made during a series, and are live at its end.
pub struct NewAllocations<'a> {
    profile: &'a Profile,
    interval: Option<u64>,
    allocations: Vec<&'a SampledAllocation>,
}

/// As samples of them would have them.
#[derive(Default)]
struct HolderSizes {
    stores: HashSet<u64>,
    entries: HashSet<u64>,
}

impl<'a> NewAllocations<'a> {
    /// `last` is the sample of the newest snapshot. `None` if the thread has no profiles.
    pub fn of(thread: &SampledThread<'a>, last: Option<&SampleRecord>) -> Option<Self> {
        let is_later =
            |sample: &SampleRecord| last.is_some_and(|last| sample.before.time > last.before.time);
        let mut newest_first = thread
            .profiles
            .iter()
            .rev()
            .skip_while(|(sample, _)| is_later(sample));
        let (sample, newest) = newest_first.next()?;
        let first = newest_first
            .last()
            .and_then(|(_, file)| file.profile.as_ref());
        let last_old = first.and_then(|profile| {
            profile
                .allocations
                .iter()
                .map(|allocation| allocation.ordinal)
                .max()
        });
        let profile = newest.profile.as_ref()?;
        let is_new = |allocation: &&SampledAllocation| Some(allocation.ordinal) > last_old;
        Some(Self {
            profile,
            interval: sample.interval,
            allocations: profile.allocations.iter().filter(is_new).collect(),
        })
    }

    /// For each holder.
    pub fn stacks_of(&self, history: &PathHistory, holders: &[&Holder]) -> Vec<Vec<HolderStack>> {
        let by_stack = group_in_order(
            self.allocations
                .iter()
                .filter_map(|allocation| Some((allocation.stack?, allocation.bytes))),
        );
        let detours = Detours::new(self.profile);
        let stacks = |sizes: HolderSizes| {
            let matching = by_stack.iter().filter_map(|(stack, sampled)| {
                let is_of_store = sampled.iter().any(|bytes| sizes.stores.contains(bytes));
                let matching_samples = sampled
                    .iter()
                    .filter(|bytes| sizes.entries.contains(*bytes))
                    .count();
                (is_of_store || matching_samples > 0).then(|| HolderStack {
                    frames: self.functions(self.profile.stacks.frames(*stack)),
                    detours: detours
                        .of(*stack)
                        .into_iter()
                        .map(|frames| self.functions(frames))
                        .collect(),
                    is_of_store,
                    matching_samples,
                    bytes: sampled.iter().sum(),
                })
            });
            matching.collect()
        };
        self.sizes_of(history, holders)
            .into_iter()
            .map(stacks)
            .collect()
    }

    fn functions(&self, ids: impl IntoIterator<Item = FunctionId>) -> Vec<Function> {
        let ids = ids.into_iter();
        ids.map(|id| self.profile.functions[id].clone()).collect()
    }

    fn sizes_of(&self, history: &PathHistory, holders: &[&Holder]) -> Vec<HolderSizes> {
        let graph = &history.heap.graph;
        let own: HashMap<_, _> = holders
            .iter()
            .zip(0..)
            .map(|(holder, index)| (holder.path, index))
            .collect();
        let above = holders_above(history, holders);
        let mut exact: Vec<_> = holders.iter().map(|_| HolderSizes::default()).collect();
        for (node, path) in history.heap.names().path_of.entries() {
            let Some(path) = *path else { continue };
            let size = graph.file_size(node);
            if let Some(index) = above[path] {
                exact[index].entries.insert(size);
            } else if size >= LEAST_STORE_BYTES
                && matches!(graph.kind(node), NodeKind::Array | NodeKind::Hidden)
                && let Some(&index) = own.get(&path)
            {
                exact[index].stores.insert(size);
            }
        }
        let sampled = |sizes: HashSet<u64>| {
            sizes
                .into_iter()
                .map(|size| self.sampled_size(size))
                .collect()
        };
        exact
            .into_iter()
            .map(|sizes| HolderSizes {
                stores: sampled(sizes.stores),
                entries: sampled(sizes.entries),
            })
            .collect()
    }

    /// V8 multiplies a sample's size by the whole number of such objects that it stands for.
    fn sampled_size(&self, size: u64) -> u64 {
        let Some(interval) = self.interval else {
            return size;
        };
        let chance = 1.0 - (-(size as f64) / interval as f64).exp();
        size.saturating_mul((1.0 / chance).round() as u64)
    }
}

/// For each path: the index of the holder among whose entries it is.
fn holders_above(history: &PathHistory, holders: &[&Holder]) -> IdVec<PathId, Option<usize>> {
    let mut above = IdVec::filled(None, history.tree.paths.len());
    for (index, holder) in holders.iter().enumerate() {
        for &entry in &holder.entry_paths {
            above[entry] = Some(index);
        }
    }
    // A path comes after its parent.
    for (id, path) in history.tree.paths.entries() {
        above[id] = above[id].or(path.parent.and_then(|parent| above[parent]));
    }
    above
}

/// What was measured of one holder, for finding its line.
pub struct HolderMeasures<'a> {
    pub history: &'a PathHistory<'a>,
    pub stacks: Vec<HolderStack>,
    /// Its growth without native objects and buffers.
    pub heap_bytes: u64,
    /// Node's own code does the adding, as for listeners and timers.
    pub is_in_runtime: bool,
}

impl HolderMeasures<'_> {
    /// Whether instances of the object's class are at other paths too.
    pub fn is_class_shared(&self, object: NodeId) -> bool {
        let heap = self.history.heap;
        let class = heap.generated_location(object);
        let is_instance = |path: &&Path| {
            heap.graph.kind(path.first) == NodeKind::Object
                && heap.graph.name(path.first) == heap.graph.name(object)
                && heap.generated_location(path.first) == class
        };
        let paths = self.history.tree.paths.iter().filter(is_instance);
        let is_prototype = |path: &&Path| {
            heap.graph
                .follow(path.first, EdgeKind::Property, "constructor")
                .is_some()
        };
        class.is_known() && paths.filter(|path| !is_prototype(path)).nth(1).is_some()
    }

    fn best_stack(&self) -> Option<&HolderStack> {
        let telling = self
            .stacks
            .iter()
            .filter(|stack| stack.is_of_store || stack.matching_samples >= FEWEST_SAMPLES);
        telling.max_by_key(|stack| (stack.is_of_store, stack.matching_samples))
    }

    /// Whether it was measured that none of the user's code runs while it grows.
    pub fn lacks_users_code(&self) -> bool {
        self.best_stack().is_some_and(|stack| {
            stack
                .frames
                .iter()
                .all(|frame| frame.origin() != Origin::App)
        })
    }

    /// The user's functions on the stack that most likely makes the entries, innermost first.
    pub fn own_allocators(&self) -> impl Iterator<Item = &Function> {
        let telling = self
            .stacks
            .iter()
            .filter(|stack| stack.matching_samples >= FEWEST_SAMPLES);
        let frames = telling
            .max_by_key(|stack| stack.matching_samples)
            .into_iter()
            .flat_map(|stack| &stack.frames);
        frames.filter(|frame| frame.origin() == Origin::App)
    }

    pub fn heaviest_stack(&self) -> Vec<Function> {
        self.best_stack()
            .map(|stack| stack.frames.clone())
            .unwrap_or_default()
    }
}
