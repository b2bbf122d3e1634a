//! Some maps as a tree of their own: what they share comes once, and each side of a fork starts with what differs.

use std::cmp::Reverse;

use super::{Forest, MapId};
use crate::base::{HashMap, HashSet};

/// More chosen maps in a row with no fork are one object that gains key after key, and would hide the forks.
const MOST_CHOSEN_IN_A_RUN: usize = 8;

/// A run of maps with no fork in it.
pub struct Stretch {
    /// An index in the same list, which is lower than its own.
    pub parent: Option<usize>,
    /// From the top down. Never empty.
    pub maps: Vec<MapId>,
    /// Whether the last is one of the chosen maps.
    pub ends_in_chosen: bool,
    /// The chosen maps in it and below it.
    pub chosen_maps: u64,
}

impl Stretch {
    pub fn first(&self) -> MapId {
        self.maps[0]
    }

    pub fn last(&self) -> MapId {
        self.maps[self.maps.len() - 1]
    }
}

impl Forest {
    pub fn forks(&self, chosen: &[MapId]) -> Vec<Stretch> {
        let mut children = self.children_toward(chosen);
        let chosen: HashSet<_> = chosen.iter().copied().collect();
        let roots = children.remove(&None).unwrap_or_default();
        let mut pending: Vec<_> = roots.into_iter().map(|root| (None, root)).collect();
        let mut stretches = Vec::new();
        while let Some((mut parent, mut map)) = pending.pop() {
            let mut maps = vec![map];
            let mut below = children.remove(&Some(map)).unwrap_or_default();
            while let [only] = below[..] {
                map = only;
                maps.push(map);
                below = children.remove(&Some(map)).unwrap_or_default();
            }
            let count_chosen =
                |maps: &[MapId]| maps.iter().filter(|&map| chosen.contains(map)).count();
            let is_one_stretch = count_chosen(&maps) > MOST_CHOSEN_IN_A_RUN;
            for part in maps.split_inclusive(|map| !is_one_stretch && chosen.contains(map)) {
                stretches.push(Stretch {
                    parent,
                    maps: part.to_vec(),
                    ends_in_chosen: chosen.contains(&part[part.len() - 1]),
                    chosen_maps: count_chosen(part) as u64,
                });
                parent = Some(stretches.len() - 1);
            }
            pending.extend(below.into_iter().map(|child| (parent, child)));
        }
        for index in (0..stretches.len()).rev() {
            if let Some(parent) = stretches[index].parent {
                stretches[parent].chosen_maps += stretches[index].chosen_maps;
            }
        }
        stretches
    }

    /// By parent, the children that are one of the maps or lead to one, youngest first.
    fn children_toward(&self, maps: &[MapId]) -> HashMap<Option<MapId>, Vec<MapId>> {
        let mut children = HashMap::<_, Vec<_>>::new();
        let mut met = HashSet::new();
        for &map in maps {
            for step in self.lineage(map).take_while(|&step| met.insert(step)) {
                children.entry(self.parent(step)).or_default().push(step);
            }
        }
        for siblings in children.values_mut() {
            siblings.sort_unstable_by_key(|&map| Reverse(map));
        }
        children
    }
}
