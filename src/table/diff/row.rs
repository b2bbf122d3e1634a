//! One row of a comparison.

use crate::base::Change;
use crate::table::{Cell, List, Tone};

pub(super) type ComparedList<Subject> = List<(), ComparedRow<Subject>, Subject>;

pub(super) struct ComparedRow<Subject> {
    pub identity: RowIdentity,
    pub cells: Vec<Cell<'static>>,
    /// One for each column. Null but for measures.
    pub deltas: Vec<Cell<'static>>,
    pub change: Option<Change>,
    pub subject: Option<Subject>,
    pub tone: Tone,
}

/// What a row is matched by: a hash of its identity columns and its parents'.
#[derive(Clone, Copy)]
pub(super) struct RowIdentity {
    pub own: u64,
    pub parent: Option<u64>,
}

impl<Subject> ComparedRow<Subject> {
    /// What a measure was in the baseline.
    pub fn old(&self, column: usize) -> Option<i128> {
        Some(self.cells[column].as_int()? - self.deltas[column].as_int()?)
    }

    /// A measure's change as a share of this amount.
    pub fn change_over(&self, column: usize, amount: i128) -> Option<f64> {
        Some(self.deltas[column].as_int()? as f64 / amount as f64)
    }
}
