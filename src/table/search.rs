//! The rows of a table that a search matches.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use super::rows::{children_of, walk};
use super::{Matcher, RowId, Rows};
use crate::base::{Cancellation, HashSet};

#[derive(Default)]
pub struct Matches {
    rows: HashSet<RowId>,
    ancestors: HashSet<RowId>,
    /// The path to the row with the highest score. Of equal scores, the one nearest to a root wins.
    pub best: Vec<RowId>,
}

impl Matches {
    pub(super) fn search(rows: &dyn Rows, filter: &str, cancellation: &Cancellation) -> Self {
        let mut matcher = Matcher::new(filter);
        let mut matches = Self::default();
        let mut best_rank = None;
        // How many rows of the current path are in `ancestors` already, so that a deep path is only added once.
        let mut marked = 0;
        let visit = |above: &[RowId], row: RowId| {
            if cancellation.is_cancelled() {
                return ControlFlow::Break(());
            }
            marked = above.len().min(marked);
            rows.offer(row, &mut matcher);
            if let Some(score) = matcher.finish_row() {
                matches.rows.insert(row);
                matches.ancestors.extend(&above[marked..]);
                marked = above.len();
                let rank = Some((score, Reverse(above.len())));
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
        self.rows.contains(&row)
    }

    pub fn lie_below(&self, row: RowId) -> bool {
        self.ancestors.contains(&row)
    }
}
