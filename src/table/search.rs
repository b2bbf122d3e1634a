//! The rows of a table that a search matches.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use super::fuzzy::Closeness;
use super::rows::{children_of, walk};
use super::{Matcher, RowId, Rows};
use crate::base::{Cancellation, HashMap};

#[derive(Default)]
pub struct Matches {
    rows: HashMap<RowId, Closeness>,
    /// Each with its closest match.
    ancestors: HashMap<RowId, Closeness>,
    /// The path to the row with the highest score. Of equal scores, the one nearest to a root wins.
    pub best: Vec<RowId>,
}

impl Matches {
    pub(super) fn search(rows: &dyn Rows, filter: &str, cancellation: &Cancellation) -> Self {
        let mut matcher = Matcher::new(filter);
        let mut matches = Self::default();
        let mut best_rank = None;
        let ranking_column = rows
            .columns()
            .iter()
            .position(|column| column.ranks_matches);
        // For each closeness, how many rows of the current path have it already, so that a deep path is only added once.
        let mut marked = [0; Closeness::Fuzzy as usize + 1];
        let visit = |above: &[RowId], row: RowId| {
            if cancellation.is_cancelled() {
                return ControlFlow::Break(());
            }
            marked = marked.map(|depth| above.len().min(depth));
            rows.offer(row, &mut matcher);
            let closeness = matcher.closeness();
            if let Some(score) = matcher.finish_row() {
                matches.rows.insert(row, closeness);
                for &ancestor in &above[marked[closeness as usize]..] {
                    let closest = matches.ancestors.entry(ancestor).or_insert(closeness);
                    *closest = closeness.min(*closest);
                }
                marked[closeness as usize] = above.len();
                let prominence = ranking_column
                    .map(|column| (Reverse(closeness), rows.cell(row, column).as_int()));
                let rank = Some((prominence, score, Reverse(above.len())));
                if rank > best_rank {
                    best_rank = rank;
                    matches.best = [above, &[row]].concat();
                }
            }
            ControlFlow::Continue(())
        };
        walk(rows.structure(), |parent| children_of(rows, parent), visit);
        matches
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn contains(&self, row: RowId) -> bool {
        self.rows.contains_key(&row)
    }

    pub fn lie_below(&self, row: RowId) -> bool {
        self.ancestors.contains_key(&row)
    }

    /// Of the row itself, or of a row below it.
    pub(super) fn closeness(&self, row: RowId) -> Option<Closeness> {
        self.rows
            .get(&row)
            .into_iter()
            .chain(self.ancestors.get(&row))
            .min()
            .copied()
    }
}
