//! An outline in which every row is open, for a flame graph to choose the rows that it visits.

use std::sync::Arc;

use super::BranchRow;
use super::branches::ROOT_BRANCH;
use super::{Bookmark, Outline};
use crate::table::Arrangement;

impl Outline {
    /// It ignores the bookmark's folds, and hands them on unchanged. It belongs on a worker.
    pub(in crate::table) fn unfolded(arrangement: Arc<Arrangement>, bookmark: Bookmark) -> Self {
        Self::build(arrangement, None, bookmark)
    }

    /// From a root down to the cursor. It is empty if there are no rows.
    pub(in crate::table) fn cursor_path(&self) -> Vec<BranchRow> {
        if self.selected().is_none() {
            return Vec::new();
        }
        let mut path = vec![self.cursor];
        path.extend(self.ancestors(self.cursor));
        path.reverse();
        path
    }

    pub(in crate::table) fn select(&mut self, at: BranchRow) {
        self.cursor = at;
    }

    /// The roots, if `parent` is `None`. Returns `None` while a worker puts the children in order.
    pub(in crate::table) fn children(
        &mut self,
        parent: Option<BranchRow>,
    ) -> Option<impl Iterator<Item = BranchRow> + use<>> {
        let branch = match parent {
            None => Some(ROOT_BRANCH),
            Some(parent) => {
                let branch = self.child_branch(parent);
                if branch.is_none() && self.wanted == Some(self.row(parent)) {
                    return None;
                }
                branch
            }
        };
        let count = branch.map_or(0, |branch| self.branches[branch].rows.len());
        Some((0..count).filter_map(move |index| {
            Some(BranchRow {
                branch: branch?,
                index,
            })
        }))
    }
}
