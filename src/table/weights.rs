//! Reading a tree by its weight column.

use std::cmp::Ordering;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::rows::{children_of, walk};
use super::{Arrangement, Cell, Column, RowId, Rows};

const LEAST_DEVIATIONS: f64 = 3.0;
const LEAST_PART_CHANGED: f64 = 0.2;

/// A row's weight includes that of all rows below it.
#[derive(Clone)]
pub struct Weights {
    rows: Arc<dyn Rows>,
    column: usize,
    /// Of its change since the baseline.
    delta_column: Option<usize>,
}

/// A row, as the end of the path that leads to it.
pub struct StackEnd {
    pub row: RowId,
    pub depth: usize,
    /// What its children leave of its weight. It is 0 if there is a search, and no row on the path matches.
    pub own_weight: u64,
}

impl Weights {
    /// `None` if the rows have no weight column.
    pub fn new(rows: Arc<dyn Rows>) -> Option<Self> {
        let column = rows.weight_column()?;
        let delta_column = rows.column_named(&format!("{}_delta", rows.columns()[column].key));
        Some(Self {
            rows,
            column,
            delta_column,
        })
    }

    pub fn column(&self) -> &Column {
        &self.rows.columns()[self.column]
    }

    /// A cell that holds no positive number weighs nothing.
    pub fn of(&self, row: RowId) -> u64 {
        match self.rows.cell(row, self.column) {
            Cell::Int(weight) => weight.clamp(0, u64::MAX.into()) as u64,
            Cell::Float(weight) => weight.round() as u64,
            _ => 0,
        }
    }

    /// Against the baseline, if there is one. A change within the error of sampling is none.
    pub fn trend(&self, row: RowId) -> Option<Ordering> {
        let delta = self.rows.cell(row, self.delta_column?).as_int()? as f64;
        let both = 2.0 * self.of(row) as f64 - delta;
        let error = (LEAST_DEVIATIONS * both.sqrt()).max(LEAST_PART_CHANGED * both / 2.0);
        Some(if delta.abs() > error {
            delta.total_cmp(&0.0)
        } else {
            Ordering::Equal
        })
    }

    pub fn sum(&self, rows: &[RowId]) -> u64 {
        let weights = rows.iter().map(|&row| self.of(row));
        weights.fold(0, u64::saturating_add)
    }

    fn own(&self, row: RowId) -> u64 {
        let below = self.sum(&self.rows.children(row));
        self.of(row).saturating_sub(below)
    }

    /// Visits the rows in the arrangement's order, parents first.
    ///
    /// A search keeps everything below a match, so the own weights add up to those of the outermost matches.
    pub fn visit_stacks<Found>(
        &self,
        arrangement: &Arrangement,
        mut visit: impl FnMut(StackEnd) -> ControlFlow<Found>,
    ) -> Option<Found> {
        let matches = arrangement.matches.as_ref();
        let children = |parent| arrangement.in_order(children_of(&*self.rows, parent));
        let mut outermost = OutermostMatch::default();
        walk(self.rows.structure(), children, |above, row| {
            let depth = above.len();
            outermost.visit(depth, matches.is_none_or(|matches| matches.contains(row)));
            let own_weight = match outermost.depth {
                Some(_) => self.own(row),
                None => 0,
            };
            visit(StackEnd {
                row,
                depth,
                own_weight,
            })
        })
    }
}

/// Follows a walk, and knows the match that is nearest to the root on the current path.
#[derive(Default)]
pub(super) struct OutermostMatch {
    pub depth: Option<usize>,
}

impl OutermostMatch {
    pub fn visit(&mut self, depth: usize, is_match: bool) {
        let is_below_match = self.depth.is_some_and(|outermost| outermost < depth);
        if !is_below_match {
            self.depth = is_match.then_some(depth);
        }
    }
}
