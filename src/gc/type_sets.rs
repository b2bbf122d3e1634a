//! Sets of instance types, and their sums in one collection and over all.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, PoisonError};

use super::groups::TypeGroup;
use super::{Census, Collection, GcStats, Liveness, Role, TypeId, TypeStats};
use crate::base::highs;
use crate::base::{HashMap, fold_in_order};

const OVERLAY_MEANING: &str = "Describes bytes that another row already counts.";

/// One instance type, or a group of them, in one isolate.
#[derive(PartialEq)]
pub struct TypeSet {
    pub name: String,
    pub meaning: &'static str,
    pub isolate: usize,
    pub liveness: Liveness,
    pub types: Vec<TypeId>,
}

pub type History = Arc<[Option<u64>]>;

/// An isolate, and the types that are summed in its live or dead sets.
type HistoryKey = (usize, Liveness, Vec<TypeId>);

const BRIEF_STRETCHES: usize = 8;

#[derive(Clone)]
struct SetHistories {
    whole: History,
    brief: History,
}

/// Stepping to the next collection shows the same histories again, and each takes a pass over all collections.
#[derive(Default)]
pub struct KnownHistories(Mutex<HashMap<HistoryKey, SetHistories>>);

#[derive(Clone, Copy, Default)]
pub struct TypeSums {
    pub bytes: u64,
    pub count: u64,
    /// Old versions of V8 do not tell.
    pub over_allocated: Option<u64>,
}

impl TypeSums {
    fn add(&mut self, stats: &TypeStats) {
        self.bytes += stats.bytes;
        self.count += stats.count;
        if let Some(bytes) = stats.over_allocated {
            *self.over_allocated.get_or_insert(0) += bytes;
        }
    }

    fn of<'a>(types: impl Iterator<Item = &'a TypeStats>) -> Self {
        let mut sums = Self::default();
        for stats in types {
            sums.add(stats);
        }
        sums
    }
}

impl Census {
    fn stats_of<'a>(&'a self, types: &'a [TypeId]) -> impl Iterator<Item = &'a TypeStats> {
        types.iter().filter_map(|&id| self.get(id))
    }

    pub fn sums(&self, types: &[TypeId]) -> TypeSums {
        TypeSums::of(self.stats_of(types))
    }

    /// Whatever their roles, so some bytes count twice.
    pub fn listed_sums(&self) -> TypeSums {
        TypeSums::of(self.types.iter())
    }

    /// Those of the types that it has, largest first.
    pub fn present(&self, types: &[TypeId]) -> Vec<TypeId> {
        let mut present: Vec<_> = self.stats_of(types).collect();
        present.sort_by_cached_key(|stats| Reverse(stats.bytes));
        present.into_iter().map(|stats| stats.id).collect()
    }

    /// The number of objects of these types in each size bucket.
    pub fn histogram(&self, types: &[TypeId]) -> Vec<u64> {
        let mut objects = vec![0; self.bucket_sizes.len()];
        for stats in self.stats_of(types) {
            for (sum, &more) in objects.iter_mut().zip(&stats.histogram) {
                *sum += u64::from(more);
            }
        }
        objects
    }
}

impl GcStats {
    pub fn collections(&self) -> impl Iterator<Item = &Collection> {
        self.isolates
            .iter()
            .flat_map(|isolate| &isolate.collections)
    }

    pub fn sums_with_role(&self, census: &Census, role: Role) -> TypeSums {
        TypeSums::of(self.with_role(census, role))
    }

    /// The heap's types by group, largest first.
    pub fn sums_by_group(&self, census: &Census) -> Vec<(&'static TypeGroup, TypeSums)> {
        let grouped = self
            .with_role(census, Role::Heap)
            .filter_map(|stats| Some((self.types[stats.id].group?, stats)));
        let mut groups = fold_in_order(grouped, TypeSums::add);
        groups.sort_by_cached_key(|(_, sums)| Reverse(sums.bytes));
        groups
    }

    pub fn types_with_role(&self, role: Role) -> Vec<TypeId> {
        self.types
            .ids()
            .filter(|&id| self.types[id].role == role)
            .collect()
    }

    pub fn set_of_group(
        &self,
        isolate: usize,
        liveness: Liveness,
        group: &'static TypeGroup,
    ) -> TypeSet {
        let mut types = self.types_with_role(Role::Heap);
        types.retain(|&id| self.types[id].group == Some(group));
        TypeSet {
            name: group.name.to_owned(),
            meaning: group.meaning,
            isolate,
            liveness,
            types,
        }
    }

    pub fn set_of_type(&self, isolate: usize, liveness: Liveness, id: TypeId) -> TypeSet {
        let instance_type = &self.types[id];
        let of_group = instance_type.group.map(|group| group.meaning);
        let meaning = instance_type
            .meaning()
            .or(of_group)
            .unwrap_or(OVERLAY_MEANING);
        TypeSet {
            name: instance_type.name.clone(),
            meaning,
            isolate,
            liveness,
            types: vec![id],
        }
    }

    /// `None` for a group, even if that has a single type.
    pub fn only_type_of(&self, set: &TypeSet) -> Option<TypeId> {
        set.types
            .first()
            .copied()
            .filter(|&id| set.name.starts_with(&self.types[id].name))
    }

    /// The live types of the set whose bytes rose between two collections, with the rise.
    pub fn growth_within(&self, set: &TypeSet, old: &Census, new: &Census) -> Vec<(TypeId, u64)> {
        let rise = |id| new.sums(&[id]).bytes.saturating_sub(old.sums(&[id]).bytes);
        set.types
            .iter()
            .map(|&id| (id, rise(id)))
            .filter(|&(_, bytes)| bytes > 0)
            .collect()
    }

    /// The set's bytes at each collection. An incomplete collection is a gap.
    pub fn history(&self, set: &TypeSet) -> History {
        self.histories_of(set).whole
    }

    /// The most that the set had in each of a few stretches. Unlike its history, that is quick to go through for each row.
    pub fn history_in_brief(&self, set: &TypeSet) -> History {
        self.histories_of(set).brief
    }

    fn histories_of(&self, set: &TypeSet) -> SetHistories {
        let key = (set.isolate, set.liveness, set.types.clone());
        let mut histories = self
            .histories
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let bytes = |collection: &Collection| {
            Some(collection.complete(set.liveness)?.sums(&set.types).bytes)
        };
        let collections = self.isolates[set.isolate].collections.iter();
        let work_out = || {
            let whole: History = collections.map(bytes).collect();
            SetHistories {
                brief: highs(&whole, BRIEF_STRETCHES).into(),
                whole,
            }
        };
        histories.entry(key).or_insert_with(work_out).clone()
    }

    pub fn history_of_live_heap(&self, isolate: usize) -> History {
        self.history(&TypeSet {
            name: String::new(),
            meaning: "",
            isolate,
            liveness: Liveness::Live,
            types: self.types_with_role(Role::Heap),
        })
    }
}
