//! Rows as a query orders and filters them.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};

use super::rows::{unsorted_children, walk};
use super::{Audience, Cell, Matcher, RowId, Rows};
use crate::base::{HashMap, HashSet};

/// More siblings than this take too long to sort between a key and its frame.
const MOST_SIBLINGS_AT_ONCE: usize = 5000;
const ROWS_PER_CANCEL_CHECK: usize = 4096;

/// Keys and flags build the same query.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub filter: String,
    pub sort: Option<Sort>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sort {
    pub key: String,
    /// Against the column's natural order, in which text rises and quantities fall.
    pub is_reversed: bool,
}

impl std::str::FromStr for Sort {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self {
            key: text.trim_start_matches('-').to_owned(),
            is_reversed: text.starts_with('-'),
        })
    }
}

pub struct Arrangement {
    pub rows: Arc<dyn Rows>,
    pub query: Query,
    /// The column, and whether it falls.
    pub order: Option<(usize, bool)>,
    pub matches: Option<Matches>,
    /// Long lists of children that a worker has put in order.
    prepared: Mutex<HashMap<RowId, Arc<[RowId]>>>,
}

#[derive(Default)]
pub struct Matches {
    rows: HashSet<RowId>,
    ancestors: HashSet<RowId>,
    /// The path to the row with the highest score.
    pub best: Vec<RowId>,
}

impl Matches {
    pub fn count(&self) -> usize {
        self.rows.len()
    }
}

impl Query {
    /// Fails if the rows have no such column to sort by.
    pub fn check(&self, rows: &dyn Rows) -> Result<()> {
        let Some(sort) = &self.sort else {
            return Ok(());
        };
        let public = rows
            .columns()
            .iter()
            .filter(|column| !matches!(column.audience, Audience::Screen | Audience::Nobody));
        let keys = public
            .map(|column| column.key.as_str())
            .collect::<Vec<_>>()
            .join(", ");
        rows.column_named(&sort.key)
            .map(drop)
            .with_context(|| format!("no column `{}` to sort by; there are: {keys}", sort.key))
    }
}

impl Arrangement {
    /// Searches all rows, unless `is_cancelled` says that the result is no longer wanted.
    pub fn new(rows: Arc<dyn Rows>, query: Query, is_cancelled: &dyn Fn() -> bool) -> Self {
        let asked = query
            .sort
            .as_ref()
            .and_then(|sort| Some((rows.column_named(&sort.key)?, sort.is_reversed)));
        let by_default = || {
            rows.columns()
                .iter()
                .position(|column| column.is_default_sort)
                .map(|column| (column, false))
        };
        let order = asked
            .or_else(by_default)
            .map(|(column, is_reversed)| (column, falls_by_nature(&*rows, column) != is_reversed));
        let matches =
            (!query.filter.trim().is_empty()).then(|| search(&*rows, &query.filter, is_cancelled));
        Self {
            rows,
            query,
            order,
            matches,
            prepared: Mutex::default(),
        }
    }

    /// Whether a match lies below the row. Its children are then filtered; those of any other row are all there.
    pub fn leads_to_match(&self, row: RowId) -> bool {
        self.matches
            .as_ref()
            .is_some_and(|matches| matches.ancestors.contains(&row))
    }

    /// Of the roots, if `parent` is `None`.
    pub fn children(&self, parent: Option<RowId>) -> Vec<RowId> {
        let mut children = unsorted_children(&*self.rows)(parent);
        if let Some(matches) = self
            .matches
            .as_ref()
            .filter(|_| parent.is_none_or(|row| self.leads_to_match(row)))
        {
            children.retain(|row| matches.rows.contains(row) || matches.ancestors.contains(row));
        }
        if let Some((column, falls)) = self.order.filter(|_| children.len() > 1) {
            let mut keyed: Vec<_> = children
                .iter()
                .map(|&row| (self.rows.cell(row, column), row))
                .collect();
            let is_null = |cell: &Cell| matches!(cell, Cell::Null);
            keyed.sort_by(|(a, _), (b, _)| {
                is_null(a)
                    .cmp(&is_null(b))
                    .then_with(|| if falls { b.compare(a) } else { a.compare(b) })
            });
            children = keyed.into_iter().map(|(_, row)| row).collect();
        }
        children
    }

    /// `None` if there are too many to order now, and `prepare` has not run.
    pub fn ready_children(&self, row: RowId) -> Option<Arc<[RowId]>> {
        if self.rows.child_count(row) <= MOST_SIBLINGS_AT_ONCE {
            return Some(self.children(Some(row)).into());
        }
        self.prepared
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&row)
            .cloned()
    }

    pub fn prepare(&self, row: RowId) {
        if self.rows.child_count(row) > MOST_SIBLINGS_AT_ONCE && self.ready_children(row).is_none()
        {
            let children = self.children(Some(row)).into();
            self.prepared
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(row, children);
        }
    }

    /// Up to `limit` rows in order, each with its depth.
    pub fn flattened(&self, limit: usize) -> Vec<(RowId, usize)> {
        let mut flat = Vec::new();
        let visit = |path: &[RowId]| match path {
            [above @ .., row] if flat.len() < limit => {
                flat.push((*row, above.len()));
                ControlFlow::Continue(())
            }
            _ => ControlFlow::Break(()),
        };
        walk(self.rows.shape(), |parent| self.children(parent), visit);
        flat
    }
}

/// Quantities and ranks are most significant at the top; names, times and lines read from the start.
fn falls_by_nature(rows: &dyn Rows, column: usize) -> bool {
    use super::Format::{Bar, Bytes, Count, Micros, Percent};
    let is_ranked = || {
        rows.roots()
            .first()
            .is_some_and(|&row| matches!(rows.cell(row, column), Cell::Ranked(..) | Cell::Bool(_)))
    };
    matches!(
        rows.columns()[column].format,
        Bar | Count | Bytes | Micros | Percent
    ) || is_ranked()
}

fn search(rows: &dyn Rows, filter: &str, is_cancelled: &dyn Fn() -> bool) -> Matches {
    let (mut matcher, mut matches) = (Matcher::new(filter), Matches::default());
    let (mut visited, mut best) = (0, None);
    // How much of the current path is known to lead to a match, so that a deep path is not marked again and again.
    let mut marked = 0;
    walk(rows.shape(), unsorted_children(rows), |path| {
        visited += 1;
        let Some((&row, above)) = path
            .split_last()
            .filter(|_| visited % ROWS_PER_CANCEL_CHECK != 0 || !is_cancelled())
        else {
            return ControlFlow::Break(());
        };
        marked = above.len().min(marked);
        rows.offer(row, &mut matcher);
        if let Some(score) = matcher.finish_row() {
            matches.rows.insert(row);
            matches.ancestors.extend(&above[marked..]);
            marked = above.len();
            let rank = Some((score, std::cmp::Reverse(path.len())));
            if rank > best {
                (best, matches.best) = (rank, path.to_vec());
            }
        }
        ControlFlow::Continue(())
    });
    matches
}
