//! How the shapes that meet at a site differ.

use super::{Addition, Log, MapId};
use crate::base::{Sym, distinct, tally};

pub struct ShapeComparison {
    pub shapes: Vec<ComparedShape>,
    /// The names that some of the shapes lack.
    pub optional_names: Vec<Sym>,
}

pub struct ComparedShape {
    pub map: MapId,
    /// In order of addition.
    pub names: Vec<Sym>,
    /// The first map on its path that none of the others has.
    pub fork: MapId,
    /// How many of its first names all the others start with too. 0 if it is alone.
    pub common_start: usize,
}

impl ShapeComparison {
    /// Compares every pair, so the maps must be few.
    pub fn of(log: &Log, maps: &[MapId]) -> Self {
        let paths: Vec<_> = maps.iter().map(|&map| log.additions(map)).collect();
        let shapes: Vec<_> = maps
            .iter()
            .enumerate()
            .map(|(index, &map)| compare(map, index, &paths))
            .collect();
        let holders = tally(
            shapes
                .iter()
                .flat_map(|shape| distinct(shape.names.iter().copied())),
        );
        let optional = holders
            .into_iter()
            .filter(|&(_, holders)| holders < shapes.len() as u64);
        Self {
            optional_names: optional.map(|(name, _)| name).collect(),
            shapes,
        }
    }
}

fn compare(map: MapId, index: usize, paths: &[Vec<Addition>]) -> ComparedShape {
    let own = &paths[index];
    let others = || paths[..index].iter().chain(&paths[index + 1..]);
    let shared_maps =
        others().map(|other| own.iter().zip(other).take_while(|(a, b)| a == b).count());
    let shared_names = others().map(|other| {
        own.iter()
            .zip(other)
            .take_while(|(a, b)| a.name == b.name)
            .count()
    });
    ComparedShape {
        map,
        names: own.iter().map(|added| added.name).collect(),
        fork: own
            .get(shared_maps.max().unwrap_or(0))
            .map_or(map, |added| added.map),
        common_start: shared_names.min().unwrap_or(0),
    }
}
