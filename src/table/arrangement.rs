//! Rows as a query orders and filters them.

use std::cmp::Ordering;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::rows::{children_of, walk};
use super::{Cell, Matches, Query, RowId, Rows};
use crate::base::{Cancellation, HashMap};

/// More siblings than this take too long to sort between a key and its frame.
const MOST_SIBLINGS_AT_ONCE: usize = 5000;

pub struct Arrangement {
    pub rows: Arc<dyn Rows>,
    pub query: Query,
    pub order: Option<Order>,
    pub matches: Option<Matches>,
    /// Long lists of children that a worker has put in order.
    prepared: Mutex<HashMap<RowId, Arc<[RowId]>>>,
    /// Set once another arrangement has been asked for. This one stays on the screen until then, so only the sorts
    /// that belong on a worker stop.
    cancellation: Cancellation,
}

#[derive(Clone, Copy)]
pub struct Order {
    pub column: usize,
    pub falls: bool,
    /// Signs do not count.
    pub is_by_magnitude: bool,
}

impl Order {
    fn of(rows: &dyn Rows, query: &Query) -> Option<Self> {
        if let Some(sort) = &query.sort
            && let Some(column) = rows.column_named(&sort.key)
        {
            return Some(Self {
                column,
                falls: falls_by_nature(rows, column) != sort.is_reversed,
                is_by_magnitude: false,
            });
        }
        let column = rows
            .columns()
            .iter()
            .position(|column| column.is_default_sort)?;
        Some(Self {
            column,
            falls: falls_by_nature(rows, column),
            is_by_magnitude: rows.columns()[column].sorts_by_magnitude,
        })
    }

    fn key(self, rows: &dyn Rows, row: RowId) -> Cell<'_> {
        let cell = rows.cell(row, self.column);
        if self.is_by_magnitude {
            cell.unsigned()
        } else {
            cell
        }
    }

    /// Null comes last in either direction.
    fn compare(self, a: &Cell, b: &Cell) -> Ordering {
        match (a, b) {
            (Cell::Null, Cell::Null) => Ordering::Equal,
            (Cell::Null, _) => Ordering::Greater,
            (_, Cell::Null) => Ordering::Less,
            _ if self.falls => b.compare(a),
            _ => a.compare(b),
        }
    }
}

/// Quantities and ranks are most significant at the top; names, times and lines read from the start.
fn falls_by_nature(rows: &dyn Rows, column: usize) -> bool {
    if rows.columns()[column].notation.is_quantity() {
        return true;
    }
    let first_cell = rows.roots().first().map(|&row| rows.cell(row, column));
    matches!(first_cell, Some(Cell::Ranked(..) | Cell::Bool(_)))
}

impl Arrangement {
    /// For work that nothing cancels.
    pub fn new(rows: Arc<dyn Rows>, query: Query) -> Self {
        Self::cancellable(rows, query, Cancellation::default())
    }

    /// Searches all rows.
    pub fn cancellable(rows: Arc<dyn Rows>, query: Query, cancellation: Cancellation) -> Self {
        let is_searching = !query.filter.trim().is_empty();
        Self {
            order: Order::of(&*rows, &query),
            matches: is_searching.then(|| Matches::search(&*rows, &query.filter, &cancellation)),
            rows,
            query,
            prepared: Mutex::default(),
            cancellation,
        }
    }

    /// Whether a match lies below the row. Its children are then filtered; those of any other row are all there.
    pub fn leads_to_match(&self, row: RowId) -> bool {
        self.matches
            .as_ref()
            .is_some_and(|matches| matches.lie_below(row))
    }

    /// Of the roots, if `parent` is `None`.
    pub fn children(&self, parent: Option<RowId>) -> Vec<RowId> {
        let mut children = children_of(&*self.rows, parent);
        let keeps_order = parent.is_none() && self.rows.has_fixed_roots();
        let in_order = |children| {
            if keeps_order {
                children
            } else {
                self.in_order(children)
            }
        };
        let matches = match &self.matches {
            Some(matches) if parent.is_none_or(|row| matches.lie_below(row)) => matches,
            _ => return in_order(children),
        };
        children.retain(|&row| matches.contains(row) || matches.lie_below(row));
        let mut children = in_order(children);
        if self.query.sort.is_none() && !self.rows.has_fixed_order() {
            children.sort_by_cached_key(|&row| matches.closeness(row));
        }
        children
    }

    pub(super) fn in_order(&self, children: Vec<RowId>) -> Vec<RowId> {
        match self.order {
            Some(order) if children.len() > MOST_SIBLINGS_AT_ONCE => {
                self.sorted(&children, order, &self.cancellation)
            }
            Some(order) if children.len() > 1 => {
                self.sorted(&children, order, &Cancellation::default())
            }
            _ => children,
        }
    }

    fn sorted(&self, rows: &[RowId], order: Order, cancellation: &Cancellation) -> Vec<RowId> {
        let mut keyed = Vec::with_capacity(rows.len());
        keyed.extend(
            cancellation
                .watch(rows)
                .map(|&row| (order.key(&*self.rows, row), row)),
        );
        cancellation.sort_by(&mut keyed, |(a, _), (b, _)| order.compare(a, b));
        keyed.into_iter().map(|(_, row)| row).collect()
    }

    /// `None` if there are too many to order now, and `prepare` has not run.
    pub fn ready_children(&self, row: RowId) -> Option<Arc<[RowId]>> {
        if self.rows.child_count(row) <= MOST_SIBLINGS_AT_ONCE {
            return Some(self.children(Some(row)).into());
        }
        self.prepared().get(&row).cloned()
    }

    pub fn prepare(&self, row: RowId) {
        if self.rows.child_count(row) <= MOST_SIBLINGS_AT_ONCE || self.prepared().contains_key(&row)
        {
            return;
        }
        let children = self.children(Some(row));
        if !self.cancellation.is_cancelled() {
            self.prepared().insert(row, children.into());
        }
    }

    fn prepared(&self) -> MutexGuard<'_, HashMap<RowId, Arc<[RowId]>>> {
        self.prepared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_empty(&self) -> bool {
        match &self.matches {
            Some(matches) => matches.count() == 0,
            None => self.rows.roots().is_empty(),
        }
    }

    /// Up to `limit` rows in order, each with its depth.
    pub fn flattened(&self, limit: usize) -> Vec<(RowId, usize)> {
        let mut flat = Vec::new();
        let visit = |above: &[RowId], row: RowId| {
            if flat.len() == limit {
                return ControlFlow::Break(());
            }
            flat.push((row, above.len()));
            ControlFlow::Continue(())
        };
        walk(self.rows.structure(), |parent| self.children(parent), visit);
        flat
    }
}
