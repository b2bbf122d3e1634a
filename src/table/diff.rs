//! Any table against its baseline.

use std::ops::ControlFlow;

use super::rows::{unsorted_children, walk};
use super::{Cell, Column, Format, Linked, List, RowId, Rows, Shape, Tone};
use crate::base::{HashMap, group_in_order, stable_hash};

struct Row<Subject> {
    cells: Vec<Cell<'static>>,
    /// One for each measure.
    deltas: Vec<Option<i128>>,
    change: &'static str,
    subject: Option<Subject>,
    tone: Tone,
}

/// A row of one side, with what it is matched by.
struct Entry {
    row: RowId,
    identity: u64,
    parent: Option<u64>,
}

/// The rows of `new`, then those that only `old` has, with a `KEY_delta` after each measure and a column `change`.
///
/// Rows match by their identity columns and their parents'. Rows that share those are paired in order of line, so
/// that moved lines make no difference.
pub fn diff<Subject: Clone + Send + Sync + 'static>(
    new: &dyn Linked<Subject>,
    old: &dyn Rows,
    only_changed: bool,
) -> impl Linked<Subject> + use<Subject> {
    let columns = new.columns();
    let measures: Vec<_> = (0..columns.len())
        .filter(|&index| columns[index].is_measure)
        .collect();
    let (new_entries, old_entries) = (entries(new), entries(old));
    let mut unmatched: HashMap<_, _> = old_entries
        .iter()
        .map(|entry| (entry.identity, entry.row))
        .collect();
    let mut rows = Vec::new();
    for entry in &new_entries {
        let before = unmatched.remove(&entry.identity);
        let delta = |&column: &usize| {
            Some(
                new.cell(entry.row, column).as_int()?
                    - before.map_or(Some(0), |row| old.cell(row, column).as_int())?,
            )
        };
        let deltas: Vec<_> = measures.iter().map(delta).collect();
        let is_same = deltas.iter().flatten().all(|&delta| delta == 0);
        let change = before.map_or("new", |_| if is_same { "same" } else { "changed" });
        let cells = (0..columns.len())
            .map(|column| new.cell(entry.row, column).into_owned())
            .collect();
        rows.push((
            entry,
            Row {
                cells,
                deltas,
                change,
                subject: new.subject(entry.row),
                tone: new.tone(entry.row),
            },
        ));
    }
    for entry in old_entries
        .iter()
        .filter(|entry| unmatched.contains_key(&entry.identity))
    {
        let cell = |(index, column): (usize, &Column)| match column.format {
            _ if column.is_measure => Cell::Int(0),
            Format::Text | Format::Path | Format::Plain => old.cell(entry.row, index).into_owned(),
            _ if column.is_identity => old.cell(entry.row, index).into_owned(),
            _ => Cell::Null,
        };
        let deltas = measures
            .iter()
            .map(|&column| old.cell(entry.row, column).as_int().map(|value| -value))
            .collect();
        rows.push((
            entry,
            Row {
                cells: columns.iter().enumerate().map(cell).collect(),
                deltas,
                change: "gone",
                subject: None,
                tone: Tone::Dim,
            },
        ));
    }
    rows.retain(|(_, row)| !only_changed || row.change != "same");
    let leading = measures
        .iter()
        .position(|&column| columns[column].is_default_sort);
    if let Some(leading) = leading {
        rows.sort_by_key(|(_, row)| std::cmp::Reverse(row.deltas[leading].map(i128::abs)));
    }
    let places: HashMap<_, _> = rows
        .iter()
        .enumerate()
        .map(|(place, (entry, _))| (entry.identity, place))
        .collect();
    let rows = rows.into_iter().map(|(entry, row)| {
        (
            entry.parent.and_then(|parent| places.get(&parent).copied()),
            row,
        )
    });
    let list = if new.shape() == Shape::Flat {
        List::new((), rows.map(|(_, row)| row))
    } else {
        List::tree((), rows)
    };
    with_columns(list, columns, &measures, leading.is_some())
}

fn with_columns<Subject: Clone>(
    mut list: List<(), Row<Subject>, Subject>,
    columns: &[Column],
    measures: &[usize],
    is_ordered: bool,
) -> List<(), Row<Subject>, Subject> {
    for (index, column) in columns.iter().enumerate() {
        let own = Column {
            is_default_sort: column.is_default_sort && !is_ordered,
            ..column.clone()
        };
        list = list.column(own.clone(), move |(), row| row.cells[index].borrowed());
        if let Some(measure) = measures.iter().position(|&measure| measure == index) {
            let delta = Column {
                key: format!("{}_delta", column.key),
                title: format!("Δ {}", column.title),
                is_default_sort: false,
                ..own
            };
            list = list.column(delta.signed(), move |(), row| row.deltas[measure].into());
        }
    }
    let change = Column::text("change").minor();
    list.column(change, |(), row| row.change.into())
        .about(|(), row| row.subject.clone())
        .toned(|(), row| row.tone)
}

/// In the order of the rows, parents first.
fn entries(rows: &dyn Rows) -> Vec<Entry> {
    let identifying: Vec<_> = (0..rows.columns().len())
        .filter(|&index| rows.columns()[index].is_identity)
        .collect();
    let place = [rows.column_named("line"), rows.column_named("column")];
    let mut identities = HashMap::new();
    let mut identify_children = |parent: Option<RowId>| {
        let children = unsorted_children(rows)(parent);
        let above = parent
            .and_then(|parent| identities.get(&parent))
            .map(|&(identity, _)| identity);
        let name = |row| {
            identifying
                .iter()
                .fold(stable_hash(above), |hash, &column| {
                    stable_hash((hash, rows.cell(row, column).raw()))
                })
        };
        for (name, mut namesakes) in group_in_order(children.iter().map(|&row| (name(row), row))) {
            namesakes
                .sort_by_cached_key(|&row| place.map(|column| rows.cell(row, column?).as_int()));
            identities.extend(
                namesakes
                    .into_iter()
                    .enumerate()
                    .map(|(nth, row)| (row, (stable_hash((name, nth)), above))),
            );
        }
        children
    };
    let mut order = Vec::new();
    walk::<()>(rows.shape(), &mut identify_children, |path| {
        order.extend(path.last());
        ControlFlow::Continue(())
    });
    order
        .into_iter()
        .map(|row| Entry {
            row,
            identity: identities[&row].0,
            parent: identities[&row].1,
        })
        .collect()
}
