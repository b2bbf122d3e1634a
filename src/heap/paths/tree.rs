//! Paths of source-level names. Many objects share one, and it is the same in each snapshot of a process.

use crate::base::{HashMap, IdVec, Sym, define_id, stable_hash};
use crate::heap::NodeId;

/// How far up a path is searched for the step that it repeats.
const MOST_STEPS_IN_A_LOOP: usize = 24;

define_id! {
    /// A path's parent has a lower id.
    PathId
}

/// What a path starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Module,
    Global,
    Process,
    /// All timers with one callback.
    Timers {
        repeats: bool,
    },
    /// The only call of a function that is waiting at an `await` or a `yield`. What will wake it keeps changing.
    WaitingCall,
    /// Handles and the stack: native code, and the local variables of running functions.
    Native,
    /// What V8 keeps for itself.
    Engine,
}

/// How a path goes on from its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Label {
    Root(Root),
    Variable(Sym),
    Property(Sym),
    /// Any element, entry, or property of an object that is used as a map.
    Entry,
    /// The other half of an entry: a `Map`'s value, or an object's key.
    EntryHalf,
    /// One of V8's own references, which no source text names. It may have a name of V8's.
    Internal(Option<Sym>),
}

/// Whether a step that repeats an earlier one goes back to that one's path, so that a chain has few paths.
#[derive(Clone, Copy, PartialEq)]
pub enum Folding {
    Folds,
    Never,
}

pub struct Step {
    pub label: Label,
    /// Of the label's text and the target's class.
    pub hash: u64,
    pub folding: Folding,
    pub owner: NodeId,
    pub target: NodeId,
}

/// What tells a path from all others, in any snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PathKey(u64);

pub struct Path {
    pub parent: Option<PathId>,
    pub label: Label,
    pub key: PathKey,
    step_hash: u64,
    /// The first object that got this path. For the root of some timers it is their callback.
    pub first: NodeId,
    /// The object or context that refers to `first`.
    pub owner: NodeId,
    /// Its objects are the links of a chain.
    pub is_loop: bool,
}

#[derive(Clone, Copy, Default)]
pub struct PathTally {
    pub count: u32,
    /// How many entries its objects have, wherever those got their paths.
    pub entries: u32,
    /// With the objects' backing stores.
    pub own_bytes: u64,
    /// With all paths below.
    pub bytes: u64,
}

#[derive(Default)]
pub struct PathTree {
    pub paths: IdVec<PathId, Path>,
    pub tallies: IdVec<PathId, PathTally>,
    /// A step that was folded has a key of its own too, which leads to the earlier path.
    by_key: HashMap<PathKey, PathId>,
}

impl PathKey {
    fn new(parent: Option<Self>, step_hash: u64) -> Self {
        Self(stable_hash((parent, step_hash)))
    }
}

impl Path {
    /// The key that its last step would have below another parent.
    pub fn key_below(&self, parent: PathKey) -> PathKey {
        PathKey::new(Some(parent), self.step_hash)
    }
}

impl Label {
    /// Whether it stands for any one of many.
    pub fn is_any(self) -> bool {
        matches!(self, Self::Entry | Self::EntryHalf | Self::Internal(None))
    }
}

impl PathTree {
    #[inline]
    pub(super) fn extend(&mut self, parent: Option<PathId>, step: Step) -> PathId {
        let key = PathKey::new(parent.map(|parent| self.paths[parent].key), step.hash);
        if let Some(&known) = self.by_key.get(&key) {
            return known;
        }
        let path = match self.repeated_path(parent, &step) {
            Some(earlier) => {
                self.paths[earlier].is_loop = true;
                earlier
            }
            None => {
                self.tallies.push(PathTally::default());
                self.paths.push(Path {
                    parent,
                    label: step.label,
                    key,
                    step_hash: step.hash,
                    first: step.target,
                    owner: step.owner,
                    is_loop: false,
                })
            }
        };
        self.by_key.insert(key, path);
        path
    }

    /// A loop through a collection, as in `.children[*].children`, is unrolled once. Otherwise the collection at the
    /// top would be counted with all those below it, and would not show as their holder.
    fn repeated_path(&self, parent: Option<PathId>, step: &Step) -> Option<PathId> {
        if step.folding == Folding::Never {
            return None;
        }
        let mut passes_collection = false;
        let mut nearest = None;
        for ancestor in self.ancestry(parent?).take(MOST_STEPS_IN_A_LOOP) {
            let path = &self.paths[ancestor];
            if path.step_hash != step.hash {
                passes_collection |= path.label.is_any();
            } else if nearest.is_some() {
                return nearest;
            } else if passes_collection {
                nearest = Some(ancestor);
            } else {
                return Some(ancestor);
            }
        }
        None
    }

    pub(super) fn finish(&mut self) {
        self.by_key = HashMap::new();
        let mut tallies = std::mem::take(&mut self.tallies);
        self.add_up(&mut tallies);
        self.tallies = tallies;
    }

    /// Works out each path's `bytes` from the `own_bytes`.
    pub fn add_up(&self, tallies: &mut IdVec<PathId, PathTally>) {
        for path in self.paths.ids().rev() {
            let tally = &mut tallies[path];
            tally.bytes += tally.own_bytes;
            let bytes = tally.bytes;
            if let Some(parent) = self.paths[path].parent {
                tallies[parent].bytes += bytes;
            }
        }
    }

    /// The path itself, and then its ancestors.
    pub fn ancestry(&self, path: PathId) -> impl Iterator<Item = PathId> {
        std::iter::successors(Some(path), |&path| self.paths[path].parent)
    }
}
