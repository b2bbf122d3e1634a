//! A tree of maps as rows, in which a chain of single steps is one row until the user unfolds it.

use super::names::chain_of_steps;
use crate::base::Id;
use crate::table::{Cell, Column, Linked, Matcher, RowId, Rows, Structure, Tone};
use crate::views::Subject;

/// A shorter chain is as quickly read in rows of its own.
const FEWEST_FOLDED: usize = 3;
/// Marks the row of a whole chain. The rest of such an id is the chain's last map.
const FOLDED: RowId = 1 << 32;

/// The maps of a log or of a snapshot, as far as they are shown.
pub trait ShownMaps: Send + Sync {
    type Map: Id;

    /// The first is the map's label.
    fn columns(&self) -> &[Column];
    fn tops(&self) -> Vec<Self::Map>;
    fn parent(&self, map: Self::Map) -> Option<Self::Map>;
    fn children(&self, map: Self::Map) -> Vec<Self::Map>;
    /// As `Rows::child_count`.
    fn child_count(&self, map: Self::Map) -> usize;
    /// The only child, if the map is an only child itself and no more than a step toward it.
    fn next_in_chain(&self, map: Self::Map) -> Option<Self::Map>;
    fn label(&self, map: Self::Map) -> String;
    fn step_name(&self, map: Self::Map) -> String;
    fn cell(&self, map: Self::Map, column: &str) -> Cell<'_>;
    fn tone(&self, map: Self::Map) -> Tone;
    fn key(&self, map: Self::Map) -> u64;
    fn offer(&self, map: Self::Map, matcher: &mut Matcher);
    fn subject(&self, map: Self::Map) -> Subject;
}

pub struct ChainedMaps<Maps>(pub Maps);

fn row_of(map: impl Id) -> RowId {
    map.index() as RowId
}

impl<Maps: ShownMaps> ChainedMaps<Maps> {
    fn last_map(&self, row: RowId) -> Maps::Map {
        Id::at((row & !FOLDED) as usize)
    }

    /// The maps that the row stands for, from the top down.
    fn chain(&self, row: RowId) -> Vec<Maps::Map> {
        if row & FOLDED == 0 {
            return vec![self.last_map(row)];
        }
        let earlier = |&map: &Maps::Map| {
            self.0
                .parent(map)
                .filter(|&parent| self.0.next_in_chain(parent).is_some())
        };
        let mut chain: Vec<_> = std::iter::successors(Some(self.last_map(row)), earlier).collect();
        chain.reverse();
        chain
    }

    fn row_from(&self, first: Maps::Map) -> RowId {
        let chain = std::iter::successors(Some(first), |&map| self.0.next_in_chain(map));
        match chain.enumerate().last() {
            Some((steps, last)) if steps + 1 >= FEWEST_FOLDED => row_of(last) | FOLDED,
            _ => row_of(first),
        }
    }
}

impl<Maps: ShownMaps> Rows for ChainedMaps<Maps> {
    fn columns(&self) -> &[Column] {
        self.0.columns()
    }

    fn roots(&self) -> Vec<RowId> {
        self.0.tops().into_iter().map(row_of).collect()
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        match (column, &self.chain(row)[..]) {
            (0, &[only]) => self.0.label(only).into(),
            (0, chain) => chain_of_steps(chain, |map| self.0.step_name(map)).into(),
            (_, chain) => self.0.cell(chain[0], &self.columns()[column].key),
        }
    }

    fn structure(&self) -> Structure {
        Structure::Chains
    }

    fn children(&self, row: RowId) -> Vec<RowId> {
        let map = self.last_map(row);
        match self.0.next_in_chain(map) {
            // The row is a link of a short or an unfolded chain, so the rest of that is not folded either.
            Some(next) => vec![row_of(next)],
            None => self
                .0
                .children(map)
                .into_iter()
                .map(|child| self.row_from(child))
                .collect(),
        }
    }

    fn child_count(&self, row: RowId) -> usize {
        self.0.child_count(self.last_map(row))
    }

    fn unfolded(&self, row: RowId) -> Vec<RowId> {
        if row & FOLDED == 0 {
            return Vec::new();
        }
        self.chain(row).into_iter().map(row_of).collect()
    }

    fn tone(&self, row: RowId) -> Tone {
        self.0.tone(self.last_map(row))
    }

    fn key(&self, row: RowId) -> u64 {
        self.0.key(self.chain(row)[0])
    }

    fn offer(&self, row: RowId, matcher: &mut Matcher) {
        for map in self.chain(row) {
            self.0.offer(map, matcher);
        }
    }
}

impl<Maps: ShownMaps> Linked<Subject> for ChainedMaps<Maps> {
    fn subject(&self, row: RowId) -> Option<Subject> {
        Some(self.0.subject(self.last_map(row)))
    }
}
