//! A row that stands for a whole chain, and unfolds to a row for each link.
//!
//! Such a row is an only child. Unfolding puts the chain's first link in its place, and the table gives the other
//! links as that one's descendants.

use super::{BranchRow, Outline};
use crate::table::RowId;

impl Outline {
    /// Leaves the cursor on the last link, which is what the folded row was about. False if the row is no chain.
    pub(super) fn unfold_at_cursor(&mut self) -> bool {
        let links = self.arrangement.rows.unfolded(self.row(self.cursor));
        let Some(&first) = links.first() else {
            return false;
        };
        self.unfold(self.cursor, first);
        for _ in &links[1..] {
            self.force_open(self.cursor);
            self.step_down();
        }
        true
    }

    pub(super) fn unfold(&mut self, at: BranchRow, first_link: RowId) {
        self.branches[at.branch].folded_row = Some(self.row(at));
        self.replace_only_row(at, first_link);
    }

    /// False unless the cursor is on the first link of an unfolded chain.
    pub(super) fn refold_at_cursor(&mut self) -> bool {
        let Some(folded) = self.branches[self.cursor.branch].folded_row.take() else {
            return false;
        };
        self.replace_only_row(self.cursor, folded);
        true
    }

    fn replace_only_row(&mut self, at: BranchRow, row: RowId) {
        self.branches[at.branch].rows = [row].into();
        self.set_open_levels(at, 1);
    }
}
