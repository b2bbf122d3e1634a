//! A cursor in a tree of which some rows are open. Every step costs the same with a million rows as with ten.
//!
//! Rows are never numbered from the top, since that would mean visiting every open row. The outline has three
//! parts instead:
//!
//! 1. [`folds`] decides whether a row is open. It records only what the user chose, by the row's path.
//! 2. [`branches`] fetches the children of an open row when a walk first passes through it, and caches them. It
//!    can then name the row above or below any row.
//! 3. [`cursor`] moves the cursor, and finds the rows of a screen by walking up and down from it.
//!
//! Because any walk may fetch children, even methods that only look at rows take `&mut self`.
//!
//! The branches depend on the order of the rows, and the folds do not. After a sort or a search the outline is
//! therefore built again, from a [`Bookmark`] that holds the folds and the cursor's path.

mod branches;
mod chains;
mod cursor;
mod folds;
mod position;
mod unfolded;

use std::sync::Arc;

pub use self::cursor::{Motion, VisibleRow};
pub use self::folds::Fold;
pub use self::position::RowCertainty;

pub(super) use self::branches::WalkDirection;

use self::branches::{Branch, BranchId, ROOT_BRANCH};
use self::cursor::ScrollState;
use self::folds::FoldChoices;
use self::position::TopWalk;
use super::{Arrangement, RowId};

/// One occurrence of a row in the outline. A `RowId` would not do, since a graph shows one row in many places.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct BranchRow {
    branch: BranchId,
    index: usize,
}

/// The part of a flame graph that is on the screen.
#[derive(Clone, Copy, Default)]
pub(super) struct FlameViewport {
    /// How many rows of the cursor's path take the full width. The last of them is the one zoomed in on.
    pub zoomed_rows: usize,
    pub top_depth: usize,
}

/// Invariants:
///
/// - The first branch holds the roots. It is the only one that can be empty.
/// - Unless there are no roots, the cursor is on a row, and all the parents of that row are open.
/// - Branches are never removed, so a `BranchRow` stays valid for the life of the outline.
pub struct Outline {
    pub arrangement: Arc<Arrangement>,
    branches: Vec<Branch>,
    choices: FoldChoices,
    /// Every row is open, whatever the choices say.
    is_unfolded: bool,
    /// Rows can be open that the user has not opened one by one in this outline.
    opens_unseen_rows: bool,
    top_walk: Option<TopWalk>,
    cursor: BranchRow,
    scroll: ScrollState,
    /// A row whose children must be prepared before it can show them.
    pub wanted: Option<RowId>,
}

/// What survives when the rows are sorted, searched or built again.
#[derive(Clone, Default)]
pub struct Bookmark {
    choices: FoldChoices,
    /// From a root down to the cursor.
    path: Vec<SoughtRow>,
    scroll: ScrollState,
    pub(super) flame_viewport: FlameViewport,
    /// For when its row is gone: the cursor's index among its siblings.
    fallback_index: Option<usize>,
}

/// A row to look for among its siblings.
#[derive(Clone, Copy)]
struct SoughtRow {
    row: RowId,
    /// Given if the table may have been built again, which can change a row's id but not its key.
    key: Option<u64>,
}

impl Outline {
    /// May sort long lists, so it belongs on a worker.
    pub fn new(arrangement: Arc<Arrangement>, open_levels: u32, bookmark: Bookmark) -> Self {
        Self::build(arrangement, Some(open_levels), bookmark)
    }

    /// Without `open_levels`, every row is open for good.
    fn build(arrangement: Arc<Arrangement>, open_levels: Option<u32>, bookmark: Bookmark) -> Self {
        let is_searched = arrangement.matches.is_some();
        let mut outline = Self {
            opens_unseen_rows: open_levels != Some(0) || is_searched || bookmark.choices.count > 0,
            top_walk: None,
            branches: vec![Branch::of_roots(&arrangement, open_levels.unwrap_or(0))],
            is_unfolded: open_levels.is_none(),
            arrangement,
            choices: bookmark.choices,
            cursor: BranchRow::first_of(ROOT_BRANCH),
            scroll: bookmark.scroll,
            wanted: None,
        };
        let depth = bookmark.path.len();
        let found = outline.descend(bookmark.path.into_iter());
        if let Some(index) = bookmark.fallback_index
            && found + 1 == depth
        {
            outline.fall_back_to(index, found == 0);
        }
        outline
    }

    pub fn bookmark(&self) -> Bookmark {
        let with_key = |row| SoughtRow {
            row,
            key: Some(self.arrangement.rows.key(row)),
        };
        let mut path: Vec<_> = self.lineage().map(with_key).collect();
        path.reverse();
        Bookmark {
            choices: self.choices.clone(),
            path,
            scroll: self.scroll,
            flame_viewport: FlameViewport::default(),
            fallback_index: None,
        }
    }

    /// For input that has grown, where a row that is gone must not send the cursor to the top.
    pub fn steady_bookmark(&self) -> Bookmark {
        Bookmark {
            fallback_index: Some(self.cursor.index),
            ..self.bookmark()
        }
    }

    /// Among the roots, or else among the children of the cursor's row.
    fn fall_back_to(&mut self, index: usize, is_root: bool) {
        let branch = if is_root {
            Some(ROOT_BRANCH)
        } else {
            self.force_open(self.cursor)
        };
        if let Some(branch) = branch
            && let Some(last) = self.branches[branch].rows.len().checked_sub(1)
        {
            self.cursor = BranchRow {
                branch,
                index: index.min(last),
            };
        }
    }

    /// Opens the path and puts the cursor at its end, in the middle of the screen. It belongs on a worker.
    pub fn reveal(&mut self, path: &[RowId]) {
        self.descend(path.iter().map(|&row| SoughtRow { row, key: None }));
        self.scroll = ScrollState::Centred;
    }

    pub fn roots(&self) -> &[RowId] {
        &self.branches[ROOT_BRANCH].rows
    }

    pub fn selected(&self) -> Option<RowId> {
        let siblings = &self.branches[self.cursor.branch].rows;
        siblings.get(self.cursor.index).copied()
    }

    /// The selected row and its parents, nearest first.
    pub fn lineage(&self) -> impl Iterator<Item = RowId> {
        let cursor = self.selected().is_some().then_some(self.cursor);
        std::iter::successors(cursor, |&at| self.parent(at)).map(|at| self.row(at))
    }

    /// The cursor's place among its siblings, from 1, and their number.
    pub fn rank(&self) -> (usize, usize) {
        let siblings = self.branches[self.cursor.branch].rows.len();
        (siblings.min(self.cursor.index + 1), siblings)
    }

    /// Moves the cursor down a path from a root, opening rows on the way. Returns how many of its rows exist.
    fn descend(&mut self, path: impl Iterator<Item = SoughtRow>) -> usize {
        let mut depth = 0;
        for sought in path {
            let branch = match depth {
                0 => Some(ROOT_BRANCH),
                _ => self.force_open(self.cursor),
            };
            let Some(found) = branch.and_then(|branch| self.find(branch, sought)) else {
                break;
            };
            self.cursor = found;
            if self.arrangement.rows.unfolded(self.row(found)).first() == Some(&sought.row) {
                self.unfold(found, sought.row);
            }
            depth += 1;
        }
        depth
    }

    /// Opens the row and orders its children now, however many there are.
    fn force_open(&mut self, at: BranchRow) -> Option<BranchId> {
        self.arrangement.prepare(self.row(at));
        if self.expansion(at).is_closed() {
            self.set_open_levels(at, 1);
        }
        self.child_branch(at)
    }

    fn find(&self, branch: BranchId, sought: SoughtRow) -> Option<BranchRow> {
        let siblings = &self.branches[branch].rows;
        let index = match sought.key {
            None => siblings.iter().position(|&row| row == sought.row),
            Some(key) => {
                // Siblings can share a key, so the one that also has the same id is preferred.
                let has_key = |row| self.arrangement.rows.key(row) == key;
                siblings
                    .iter()
                    .position(|&row| row == sought.row && has_key(row))
                    .or_else(|| siblings.iter().position(|&row| has_key(row)))
            }
        }?;
        Some(BranchRow { branch, index })
    }
}
