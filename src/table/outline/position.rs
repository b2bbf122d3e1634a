//! How far down the cursor is, and how many rows there are, for the scrollbar and the footer.
//!
//! Only the branches that have been fetched can be counted. After each change to the folds, a walk from the top
//! fetches those of the first rows, which for most tables is all of them.

use super::branches::{ROOT_BRANCH, WalkDirection};
use super::{BranchRow, Outline};
use crate::base::HashMap;
use crate::table::Structure;

/// The walk takes about a millisecond.
const MOST_ROWS_WALKED: usize = 1000;
/// Counting more, as deep in a very long chain, would slow every frame.
const MOST_BRANCHES_COUNTED: usize = 2000;

#[derive(Clone, Copy)]
pub struct RowPosition {
    pub rows_above: usize,
    pub rows: usize,
    pub certainty: RowCertainty,
}

/// Open rows that nobody has seen may have children that are not counted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowCertainty {
    Exact,
    /// The rows above the cursor are all counted.
    MoreMayFollow,
    Rough,
}

/// The result of the last walk from the top.
#[derive(Clone, Copy)]
pub(super) struct TopWalk {
    /// How many folds the user had changed by then.
    choices: u64,
    has_reached_end: bool,
}

impl Outline {
    pub fn position(&mut self) -> RowPosition {
        let is_all_fetched = self.is_all_fetched();
        if self.branches.len() > MOST_BRANCHES_COUNTED {
            let (place, rows) = self.rank();
            return RowPosition {
                rows_above: place - 1,
                rows,
                certainty: RowCertainty::Rough,
            };
        }
        let mut position = self.count_fetched_rows();
        if is_all_fetched {
            position.certainty = RowCertainty::Exact;
        } else if position.rows_above < MOST_ROWS_WALKED {
            position.certainty = RowCertainty::MoreMayFollow;
        }
        position
    }

    fn count_fetched_rows(&self) -> RowPosition {
        let mut position = RowPosition {
            rows_above: 0,
            rows: 0,
            certainty: RowCertainty::Rough,
        };
        // By branch on the cursor's path: the index of the row that is the cursor or holds it.
        let path: HashMap<_, _> = std::iter::once(self.cursor)
            .chain(self.ancestors(self.cursor))
            .map(|at| (at.branch, at.index))
            .collect();
        // Each with whether it lies wholly above the cursor.
        let mut pending = vec![(ROOT_BRANCH, false)];
        while let Some((id, is_above)) = pending.pop() {
            let branch = &self.branches[id];
            let rows_before = match path.get(&id) {
                Some(&index) => index,
                None if is_above => branch.rows.len(),
                None => 0,
            };
            let holds_cursor_below = path.contains_key(&id) && id != self.cursor.branch;
            position.rows += branch.rows.len();
            position.rows_above += rows_before + usize::from(holds_cursor_below);
            let children = branch.child_branches.iter();
            pending.extend(children.map(|(&index, &child)| (child, index < rows_before)));
        }
        position
    }

    fn is_all_fetched(&mut self) -> bool {
        if self.arrangement.rows.structure() == Structure::Flat || self.selected().is_none() {
            return true;
        }
        let walk = match self.top_walk {
            Some(walk) if walk.choices == self.choices.count => walk,
            _ => self.walk_from_top(),
        };
        self.top_walk = Some(walk);
        walk.has_reached_end || !self.opens_unseen_rows
    }

    fn walk_from_top(&mut self) -> TopWalk {
        let top = BranchRow::first_of(ROOT_BRANCH);
        let walked = self
            .walk(top, WalkDirection::Down)
            .take(MOST_ROWS_WALKED)
            .count();
        TopWalk {
            choices: self.choices.count,
            has_reached_end: walked < MOST_ROWS_WALKED,
        }
    }
}
