//! Any table against its baseline.

mod columns;
mod row;

use std::cmp::Reverse;
use std::ops::ControlFlow;

pub use self::columns::ComparisonLayout;

use self::columns::with_columns;
use self::row::{ComparedList, ComparedRow, RowIdentity};
use super::rows::{children_of, walk};
use super::{Cell, Column, Linked, List, Notation, RowId, Rows, Structure, Tone};
use crate::base::{Cancellation, Change, HashMap, group_in_order, stable_hash};

pub struct Comparison<'a> {
    /// `None` for a file that has no partner. It gets the same columns, with null in them.
    pub old: Option<&'a dyn Rows>,
    pub leaves_out_same: bool,
    pub layout: ComparisonLayout,
    pub cancellation: &'a Cancellation,
}

impl Comparison<'_> {
    /// The rows of `new`, then those that only the baseline has, with a `KEY_delta` after each measure and a `change`.
    pub fn of<Subject: Clone + Send + Sync + 'static>(
        &self,
        new: &dyn Linked<Subject>,
    ) -> impl Linked<Subject> + use<Subject> {
        let old_rows = self
            .old
            .map(|old| identify(old, self.cancellation))
            .unwrap_or_default();
        let mut unmatched: HashMap<_, _> = old_rows
            .iter()
            .map(|&(row, identity)| (identity.own, row))
            .collect();
        let mut rows = Vec::new();
        for (row, identity) in self.cancellation.watch(identify(new, self.cancellation)) {
            rows.push(self.present_row(new, row, identity, unmatched.remove(&identity.own)));
        }
        if let Some(old) = self.old {
            let gone = old_rows
                .iter()
                .filter(|(_, identity)| unmatched.contains_key(&identity.own));
            rows.extend(gone.map(|&(row, identity)| gone_row(old, row, identity)));
        }
        if self.leaves_out_same {
            rows.retain(|row| row.change != Some(Change::Same));
        }
        let leading = columns::leading_measure(new.columns());
        if let Some(leading) = leading
            && self.layout == ComparisonLayout::Report
        {
            rows.sort_by_key(|row| Reverse(row.deltas[leading].as_int().map(i128::abs)));
        }
        let changes = rows.iter().filter_map(|row| row.deltas[leading?].as_int());
        let largest_change = changes.map(i128::abs).max().unwrap_or(0);
        let list = into_list(rows, new.structure()).with_fixed_roots(new.has_fixed_roots());
        with_columns(list, new.columns(), self.layout, largest_change)
    }

    fn present_row<Subject>(
        &self,
        new: &dyn Linked<Subject>,
        row: RowId,
        identity: RowIdentity,
        old_row: Option<RowId>,
    ) -> ComparedRow<Subject> {
        let columns = new.columns();
        let cells: Vec<_> = (0..columns.len())
            .map(|column| new.cell(row, column).into_owned())
            .collect();
        let delta = |column: usize| {
            let old = self.old?;
            let before = match old_row {
                Some(old_row) => old.cell(old_row, column).as_int()?,
                None => 0,
            };
            Some(cells[column].as_int()? - before)
        };
        let deltas = of_measures(columns, delta);
        let has_changed = deltas
            .iter()
            .any(|delta| delta.as_int().is_some_and(|delta| delta != 0));
        let change = match (self.old, old_row) {
            (None, _) => None,
            (Some(_), None) => Some(Change::New),
            (Some(_), Some(_)) if has_changed => Some(Change::Changed),
            (Some(_), Some(_)) => Some(Change::Same),
        };
        ComparedRow {
            identity,
            cells,
            deltas,
            change,
            subject: new.subject(row),
            tone: new.tone(row),
        }
    }
}

/// It keeps its names, and its measures are 0.
fn gone_row<Subject>(old: &dyn Rows, row: RowId, identity: RowIdentity) -> ComparedRow<Subject> {
    let cell = |(index, column): (usize, &Column)| {
        let is_a_name = column.is_identity
            || matches!(
                column.notation,
                Notation::Text | Notation::Path | Notation::Plain
            );
        if column.is_measure {
            Cell::Int(0)
        } else if is_a_name {
            old.cell(row, index).into_owned()
        } else {
            Cell::Null
        }
    };
    ComparedRow {
        identity,
        cells: old.columns().iter().enumerate().map(cell).collect(),
        deltas: of_measures(old.columns(), |column| {
            Some(-old.cell(row, column).as_int()?)
        }),
        change: Some(Change::Gone),
        subject: None,
        tone: Tone::Dim,
    }
}

fn of_measures(columns: &[Column], value: impl Fn(usize) -> Option<i128>) -> Vec<Cell<'static>> {
    let cell = |(index, column): (usize, &Column)| {
        if column.is_measure {
            value(index).into()
        } else {
            Cell::Null
        }
    };
    columns.iter().enumerate().map(cell).collect()
}

fn into_list<Subject>(
    rows: Vec<ComparedRow<Subject>>,
    structure: Structure,
) -> ComparedList<Subject> {
    if structure == Structure::Flat {
        return List::new((), rows);
    }
    let indices: HashMap<_, _> = rows
        .iter()
        .enumerate()
        .map(|(index, row)| (row.identity.own, index))
        .collect();
    let parent_of = |row: &ComparedRow<Subject>| indices.get(&row.identity.parent?).copied();
    List::tree((), rows.into_iter().map(|row| (parent_of(&row), row)))
}

/// Every row with its identity, parents first.
fn identify(rows: &dyn Rows, cancellation: &Cancellation) -> Vec<(RowId, RowIdentity)> {
    let mut identities: HashMap<RowId, RowIdentity> = HashMap::new();
    let identify_children = |parent: Option<RowId>| {
        let children = children_of(rows, parent);
        let parent = parent.map(|parent| identities[&parent].own);
        identities.extend(identify_siblings(rows, &children, parent));
        children
    };
    let mut order = Vec::new();
    walk(rows.structure(), identify_children, |_, row| {
        order.push(row);
        if cancellation.is_cancelled() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    order
        .into_iter()
        .map(|row| (row, identities[&row]))
        .collect()
}

/// Siblings whose identity columns are equal are numbered in order of line, so that moved lines make no difference.
fn identify_siblings(
    rows: &dyn Rows,
    siblings: &[RowId],
    parent: Option<u64>,
) -> Vec<(RowId, RowIdentity)> {
    if siblings.is_empty() {
        return Vec::new();
    }
    let identifying: Vec<_> = (0..rows.columns().len())
        .filter(|&index| rows.columns()[index].is_identity)
        .collect();
    let name_of = |row| {
        identifying
            .iter()
            .fold(stable_hash(parent), |hash, &column| {
                stable_hash((hash, rows.cell(row, column).raw()))
            })
    };
    let place_columns = [rows.column_named("line"), rows.column_named("column")];
    let mut identities = Vec::new();
    for (name, mut namesakes) in group_in_order(siblings.iter().map(|&row| (name_of(row), row))) {
        namesakes.sort_by_cached_key(|&row| {
            place_columns.map(|column| rows.cell(row, column?).as_int())
        });
        for (nth, row) in namesakes.into_iter().enumerate() {
            identities.push((
                row,
                RowIdentity {
                    own: stable_hash((name, nth)),
                    parent,
                },
            ));
        }
    }
    identities
}
