//! The frames that a search matches, and what they weigh together.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use crate::base::{Cancellation, HashMap};
use crate::table::rows::{children_of, walk};
use crate::table::weights::OutermostMatch;
use crate::table::{Arrangement, Matches, RowId, Weights};

pub struct FlameMarks {
    pub search: String,
    /// A match below another counts once.
    pub weight: u64,
    matches: Matches,
    /// The matches that have any weight, heaviest first.
    ranking: Vec<RowId>,
    /// Of each match, and of each row above one.
    parents: HashMap<RowId, RowId>,
}

impl FlameMarks {
    /// `None` without a search.
    pub(super) fn find(
        arrangement: &Arrangement,
        weights: &Weights,
        search: &str,
        cancellation: &Cancellation,
    ) -> Option<Self> {
        if search.trim().is_empty() {
            return None;
        }
        let rows = &*arrangement.rows;
        let matches = Matches::search(rows, search, cancellation);
        let towards_matches = |parent: Option<RowId>| {
            if parent.is_some_and(|row| !matches.lie_below(row)) {
                return Vec::new();
            }
            let mut children = children_of(rows, parent);
            children.retain(|&row| matches.contains(row) || matches.lie_below(row));
            children
        };
        let mut weighed = Vec::new();
        let mut parents = HashMap::new();
        let mut weight = 0_u64;
        let mut outermost = OutermostMatch::default();
        walk(rows.structure(), towards_matches, |above, row| {
            if cancellation.is_cancelled() {
                return ControlFlow::Break(());
            }
            parents.extend(above.last().map(|&parent| (row, parent)));
            if matches.lie_below(row) {
                // A step to a match then has no long list to sort on its way.
                arrangement.prepare(row);
            }
            let row_weight = weights.of(row);
            if matches.contains(row) && row_weight > 0 {
                weighed.push((Reverse(row_weight), row));
            }
            outermost.visit(above.len(), matches.contains(row));
            if outermost.depth == Some(above.len()) {
                weight = weight.saturating_add(row_weight);
            }
            ControlFlow::Continue(())
        });
        cancellation.sort_by(&mut weighed, |(a, _), (b, _)| a.cmp(b));
        Some(Self {
            search: search.to_owned(),
            weight,
            matches,
            ranking: weighed.into_iter().map(|(_, row)| row).collect(),
            parents,
        })
    }

    pub fn count(&self) -> usize {
        self.ranking.len()
    }

    pub fn contains(&self, row: RowId) -> bool {
        self.matches.contains(row)
    }

    pub fn path_to_heaviest(&self) -> Option<Vec<RowId>> {
        self.ranking.first().map(|&row| self.path_to(row))
    }

    /// The ranking comes round again. From a row that is no match, any step leads to the heaviest.
    pub(super) fn path_to_next(&self, from: Option<RowId>, step: isize) -> Option<Vec<RowId>> {
        let Some(rank) = self.ranking.iter().position(|&row| Some(row) == from) else {
            return self.path_to_heaviest();
        };
        let next = (rank as isize + step).rem_euclid(self.count() as isize);
        Some(self.path_to(self.ranking[next as usize]))
    }

    fn path_to(&self, row: RowId) -> Vec<RowId> {
        let lineage = std::iter::successors(Some(row), |row| self.parents.get(row).copied());
        let mut path: Vec<_> = lineage.collect();
        path.reverse();
        path
    }
}
