//! A flat table, grouped by one of its columns.

use std::sync::Arc;

use super::{Cell, Column, Linked, Matcher, Notation, RowId, Rows, Structure, Tone, Total};
use crate::base::{Cancellation, group_in_order, stable_hash, units};

/// Marks a group's row. The rest of such an id is the group's index.
const GROUP: RowId = 1 << 63;

/// Each column shows what its [`Total`] says. The first on the screen shows a group's name in place of a blank.
pub struct Grouped<Subject> {
    members: Arc<dyn Linked<Subject>>,
    columns: Vec<Column>,
    groups: Vec<RowGroup>,
    /// The longest bar of any group, which the sum of its members may take past the full width.
    longest_bar: f64,
}

struct RowGroup {
    name: String,
    members: Vec<RowId>,
    cells: Vec<Cell<'static>>,
}

impl<Subject> Grouped<Subject> {
    pub fn new(members: Arc<dyn Linked<Subject>>, by: usize, cancellation: &Cancellation) -> Self {
        let mut columns = members.columns().to_vec();
        let label_column = members.name_column();
        let named = cancellation
            .watch(members.roots())
            .map(|row| (members.cell(row, by).raw().into_owned(), row));
        let mut groups = Vec::new();
        for (name, rows) in cancellation.watch(group_in_order(named)) {
            let mut cells = totals(&*members, &rows);
            let label = match cells[label_column].raw() {
                common if !common.is_empty() => common.into_owned(),
                _ if name.is_empty() => "(none)".to_owned(),
                _ => name.clone(),
            };
            cells[label_column] = format!("{label} ({})", units::count(rows.len())).into();
            groups.push(RowGroup {
                name,
                members: rows,
                cells,
            });
        }
        // The groups' names make that column needless, unless it carries the rows' tone.
        if by != label_column && !columns[by].is_toned {
            columns[by] = columns[by].clone().reports_only();
        }
        Self {
            longest_bar: longest_bar(&columns, &groups),
            members,
            columns,
            groups,
        }
    }

    fn group(&self, row: RowId) -> Option<&RowGroup> {
        (row & GROUP != 0).then(|| &self.groups[(row & !GROUP) as usize])
    }

    /// A group stands for its first member, which is its most significant.
    fn representative(&self, row: RowId) -> RowId {
        self.group(row).map_or(row, |group| group.members[0])
    }
}

/// For each column, what its [`Total`] makes of these rows.
pub fn totals(rows: &dyn Rows, members: &[RowId]) -> Vec<Cell<'static>> {
    let columns = 0..rows.columns().len();
    columns.map(|column| total(rows, members, column)).collect()
}

fn total(rows: &dyn Rows, members: &[RowId], column: usize) -> Cell<'static> {
    let cell_of = |&row: &RowId| rows.cell(row, column);
    match rows.columns()[column].total {
        Total::Blank => Cell::Null,
        Total::Sum => sum(members.iter().map(cell_of)),
        Total::Highest => members
            .iter()
            .map(cell_of)
            .max_by(Cell::compare)
            .unwrap_or_default()
            .into_owned(),
        Total::Ratio { part, whole } => {
            let sum_of = |column| total(rows, members, column).as_int();
            let sums = sum_of(part).zip(sum_of(whole));
            sums.map(|(part, whole)| part as f64 / whole as f64).into()
        }
        Total::Common => {
            let first = members.first().map(cell_of).unwrap_or_default();
            let is_common = members
                .iter()
                .all(|row| cell_of(row).compare(&first).is_eq());
            if is_common {
                first.into_owned()
            } else {
                Cell::Null
            }
        }
    }
}

/// Null if no cell has a number.
fn sum<'a>(cells: impl Iterator<Item = Cell<'a>>) -> Cell<'static> {
    cells.fold(Cell::Null, |sum, cell| match (sum, cell) {
        (Cell::Int(sum), Cell::Int(value)) => Cell::Int(sum + value),
        (Cell::Float(sum), Cell::Float(value)) => Cell::Float(sum + value),
        (Cell::Null, first @ (Cell::Int(_) | Cell::Float(_))) => first.into_owned(),
        (sum, _) => sum,
    })
}

fn longest_bar(columns: &[Column], groups: &[RowGroup]) -> f64 {
    let mut longest = 1.0;
    if let Some(bar) = columns
        .iter()
        .position(|column| column.notation == Notation::Bar)
    {
        for group in groups {
            if let Cell::Float(length) = group.cells[bar] {
                longest = length.abs().max(longest);
            }
        }
    }
    longest
}

impl<Subject> Rows for Grouped<Subject> {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn roots(&self) -> Vec<RowId> {
        (0..self.groups.len() as RowId)
            .map(|index| index | GROUP)
            .collect()
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        let cell = match self.group(row) {
            Some(group) => group.cells[column].borrowed(),
            None => self.members.cell(row, column),
        };
        match cell {
            Cell::Float(length) if self.columns[column].notation == Notation::Bar => {
                Cell::Float(length / self.longest_bar)
            }
            cell => cell,
        }
    }

    fn structure(&self) -> Structure {
        Structure::Tree
    }

    fn children(&self, row: RowId) -> Vec<RowId> {
        self.group(row)
            .map_or_else(Vec::new, |group| group.members.clone())
    }

    fn child_count(&self, row: RowId) -> usize {
        self.group(row).map_or(0, |group| group.members.len())
    }

    fn tone(&self, row: RowId) -> Tone {
        self.members.tone(self.representative(row))
    }

    fn is_heading(&self, row: RowId) -> bool {
        self.group(row).is_some()
    }

    fn key(&self, row: RowId) -> u64 {
        match self.group(row) {
            Some(group) => stable_hash(&group.name),
            None => self.members.key(row),
        }
    }

    fn offer(&self, row: RowId, matcher: &mut Matcher) {
        match self.group(row) {
            Some(group) => matcher.offer(&group.name),
            None => self.members.offer(row, matcher),
        }
    }
}

impl<Subject> Linked<Subject> for Grouped<Subject> {
    fn subject(&self, row: RowId) -> Option<Subject> {
        self.members.subject(self.representative(row))
    }
}
